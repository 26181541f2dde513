#include "datasets/phylo/recipe.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "datasets/phylo/branch_sets.h"
#include "datasets/phylo/partition_columns.h"
#include "datasets/phylo/simulate.h"

static const double max_length = 1e12;

static void warn(phylo_parts *parts, const char *path, const char *text) {
    const size_t used = strlen(parts->warning);
    snprintf(parts->warning + used, sizeof parts->warning - used, "%s%.300s: %s", used ? "; " : "",
             path, text);
}

static tb_status get_tree(const phylo_recipe *recipe, phylo_parts *parts) {
    if (!recipe->tree)
        return phylo_tree_generate(recipe->taxa, recipe->seed, &parts->pool, &parts->tree);
    const phylo_tree *tree = &parts->tree;
    tb_source source;
    TB_TRY(tb_source_read(recipe->tree, &parts->pool, &source));
    TB_TRY(phylo_tree_parse(&source, &parts->pool, &parts->tree));
    if (tree->has_others)
        warn(parts, recipe->tree, "holds several trees, and only the first is used");
    for (int i = 0; i < tree->nodes - 1; i++)
        if (tree->node[i].length * recipe->length_scale > max_length)
            return TB_FAIL_AT(&source, tree->node[i].at, "the length %g is over the limit of %g",
                              tree->node[i].length * recipe->length_scale, max_length);
    return TB_OK;
}

// Gives the tree's tips the names of its rows.
static tb_status get_alignment(const phylo_recipe *recipe, phylo_parts *parts,
                               phylo_alignment **alignment) {
    tb_source source;
    bool numbered = false;
    TB_TRY(tb_source_read(recipe->alignment, &parts->pool, &source));
    TB_TRY(phylo_alignment_parse(&source, &parts->pool, alignment));
    if ((*alignment)->has_others)
        warn(parts, recipe->alignment, "holds several matrices, and only the first is used");
    TB_TRY(phylo_resolve_paml_names(&parts->tree, *alignment, &numbered));
    if (numbered && !parts->tree.has_counts)
        warn(parts, recipe->tree, "its numbers are taken for the alignment's rows, from 1");
    return TB_OK;
}

static tb_status read_patterns(const phylo_recipe *recipe, const phylo_alignment *alignment,
                               const tb_map *tips, phylo_parts *parts) {
    int32_t *rows = NULL;
    TB_TRY(tb_pool_take(&parts->pool, parts->tree.taxa, sizeof *rows, &rows));
    TB_TRY(phylo_match_taxa(&parts->tree, tips, alignment, rows));
    if (parts->model.alphabet.type == PHYLO_CODONS && alignment->sites % 3)
        warn(parts, recipe->alignment,
             tb_show("its length of %" PRId64 " is no multiple of 3, and the rest is left out",
                     alignment->sites)
                 .text);
    const phylo_alphabet *alphabet = &parts->model.alphabet;
    int32_t *owners = NULL;
    if (recipe->partitions)
        TB_TRY(phylo_assign_columns(&parts->partition_file, alignment, phylo_site_width(alphabet),
                                    &parts->pool, &owners));
    const phylo_reading how = {alphabet, rows, recipe->stops_are_missing, owners,
                               parts->partition_file.entries.count};
    return phylo_patterns_read(alignment, how, &parts->pool, &parts->patterns);
}

// Only checks the recipe if `lazy`, unless the patterns may be too many to come by.
static tb_status simulate_patterns(const phylo_recipe *recipe, bool lazy, phylo_parts *parts) {
    const int states = parts->model.alphabet.states;
    const double distinct = pow(states, parts->tree.taxa) - parts->model.variable_only * states;
    phylo_categories categories;
    if ((double)recipe->patterns > distinct)
        return TB_FAIL(TB_BAD_INPUT,
                       "--patterns %" PRId64 ": %d taxa with %d states have only %.0f",
                       recipe->patterns, parts->tree.taxa, states, distinct);
    TB_TRY(phylo_categories_make(&parts->model, NULL, &parts->pool, &categories));
    if (lazy && parts->tree.taxa > 16)
        return TB_OK;
    return phylo_simulate(&parts->tree, &categories, recipe->patterns, parts->model.variable_only,
                          recipe->seed, &parts->pool, &parts->patterns);
}

tb_status phylo_read_models(const phylo_recipe *recipe, phylo_parts *parts) {
    phylo_partition_file *file = &parts->partition_file;
    if (!recipe->partitions)
        return phylo_model_parse(recipe->model, recipe->genetic_code, &parts->pool, &parts->model);
    if (!recipe->alignment)
        return TB_FAIL(TB_BAD_INPUT, "--partitions needs --alignment");
    TB_TRY(phylo_partition_file_read(recipe->partitions, recipe->model, &parts->pool, file));
    TB_EACH (text, file->warnings)
        warn(parts, recipe->partitions, text);
    if (recipe->model && !file->takes_fallback)
        warn(parts, recipe->partitions, "gives every partition a model, so --model is not used");
    return phylo_check_partition_models(file, recipe->genetic_code, &parts->pool, &parts->model);
}

static tb_status gather_with(const phylo_recipe *recipe, bool lazy, tb_map *tips,
                             phylo_parts *parts, tb_arrays *problem) {
    TB_TRY(phylo_read_models(recipe, parts));
    TB_TRY(get_tree(recipe, parts));
    phylo_alignment *alignment = NULL;
    if (recipe->alignment)
        TB_TRY(get_alignment(recipe, parts, &alignment));
    TB_TRY(phylo_index_tips(&parts->tree, tips));
    if (recipe->branch_sets)
        TB_TRY(
            phylo_add_branch_sets(recipe->branch_sets, &parts->tree, tips, &parts->pool, problem));
    TB_TRY(alignment ? read_patterns(recipe, alignment, tips, parts)
                     : simulate_patterns(recipe, lazy, parts));
    if (recipe->partitions)
        return phylo_file_partitions(&parts->partition_file, recipe->genetic_code, &parts->patterns,
                                     &parts->pool, &parts->partitioning);
    return phylo_one_partition(&parts->model, &parts->patterns, &parts->pool, &parts->partitioning);
}

static tb_status gather(const phylo_recipe *recipe, bool lazy, phylo_parts *parts,
                        tb_arrays *problem) {
    tb_map tips = {0};
    const tb_status status = gather_with(recipe, lazy, &tips, parts, problem);
    tb_map_release(&tips);
    return status;
}

tb_status phylo_check_recipe(const phylo_recipe *recipe, phylo_parts *parts) {
    tb_arrays unused = {0};
    const tb_status status = gather(recipe, true, parts, &unused);
    tb_arrays_release(&unused);
    return status;
}

static tb_status add_tree(const phylo_tree *tree, double length_scale, tb_arrays *problem) {
    const int branches = tree->nodes - 1;
    int64_t name_bytes = 0;
    for (int i = 0; i < branches; i++)
        name_bytes += tree->node[i].name ? (int64_t)strlen(tree->node[i].name) + 1 : 0;
    int32_t *parents = NULL, *taxa = NULL;
    double *lengths = NULL;
    char *names = NULL;
    TB_TRY(tb_arrays_add(problem, (tb_array){"parents", TB_INT32, .shape = {branches}}, &parents));
    TB_TRY(
        tb_arrays_add(problem, (tb_array){"node_taxa", TB_INT32, .shape = {tree->nodes}}, &taxa));
    TB_TRY(tb_arrays_add(problem, (tb_array){"lengths", .shape = {branches}}, &lengths));
    TB_TRY(
        tb_arrays_add(problem, (tb_array){"taxon_names", TB_UINT8, .shape = {name_bytes}}, &names));
    for (int i = 0; i < branches; i++) {
        parents[i] = tree->node[i].parent;
        taxa[i] = tree->node[i].taxon;
        lengths[i] = tree->node[i].length * length_scale;
        names = tree->node[i].name ? stpcpy(names, tree->node[i].name) + 1 : names;
    }
    taxa[branches] = -1;
    return TB_OK;
}

static tb_status add_symbols(const phylo_patterns *patterns, int states, tb_arrays *problem) {
    uint8_t *allowed = NULL;
    TB_TRY(tb_arrays_add(
        problem, (tb_array){"symbol_states", TB_UINT8, .shape = {patterns->symbols, states}},
        &allowed));
    for (int k = 0; k < patterns->symbols; k++)
        for (int s = 0; s < states; s++)
            *allowed++ =
                k < states ? k == s : !patterns->ambiguous[k] || patterns->ambiguous[k] >> s & 1;
    return TB_OK;
}

static tb_status add_copies(const phylo_parts *parts, tb_arrays *problem) {
    const phylo_patterns *patterns = &parts->patterns;
    const phylo_categories *categories = &parts->partitioning.categories;
    const int64_t count = categories->count, states = categories->states;
    const tb_array arrays[] = {
        {"tips", TB_UINT8, {patterns->count, patterns->taxa}, .data = patterns->tips},
        {"counts", TB_FLOAT64, {patterns->count}, .data = patterns->counts},
        {"first_sites", TB_INT64, {patterns->count}, .data = patterns->first_sites},
        {"rate_matrices", TB_FLOAT64, {count, states, states}, .data = categories->rate_matrices},
        {"frequencies", TB_FLOAT64, {count, states}, .data = categories->frequencies},
        {"rates", TB_FLOAT64, {count}, .data = categories->rates},
        {"weights", TB_FLOAT64, {count}, .data = categories->weights},
    };
    for (int i = 0; i < TB_COUNT(arrays); i++)
        TB_TRY(tb_arrays_add_copy(problem, arrays[i]));
    const tb_array sites = {
        "site_patterns", TB_INT64, {patterns->file_sites}, .data = patterns->site_patterns};
    return sites.data ? tb_arrays_add_copy(problem, sites) : TB_OK;
}

static tb_status add_partitions(const phylo_partitioning *partitioning, tb_arrays *problem) {
    const int64_t members = sizeof(phylo_partition) / sizeof(int64_t);
    return tb_arrays_add_copy(problem, (tb_array){"partitions",
                                                  TB_INT64,
                                                  {partitioning->count, members},
                                                  .data = partitioning->partition});
}

tb_status phylo_make_problem(const phylo_recipe *recipe, phylo_parts *parts, tb_arrays *problem) {
    TB_TRY(gather(recipe, false, parts, problem));
    TB_TRY(add_tree(&parts->tree, recipe->length_scale, problem));
    TB_TRY(add_symbols(&parts->patterns, parts->model.alphabet.states, problem));
    if (recipe->partitions || parts->model.variable_only)
        TB_TRY(add_partitions(&parts->partitioning, problem));
    return add_copies(parts, problem);
}

static const char *taxon_name(const tb_arrays *problem, int taxon) {
    const char *name = tb_arrays_data(problem, "taxon_names");
    while (taxon-- > 0)
        name += strlen(name) + 1;
    return name;
}

// A clade's nodes come right before its own, and no node before them has its parent among them.
char *phylo_branch_name(const tb_arrays *problem, int branch) {
    const phylo_problem tree = phylo_problem_of(problem);
    int first = branch, last = branch;
    while (first > 0 && tree.parents[first - 1] <= branch)
        first--;
    while (tree.node_taxa[last] < 0)
        last--;
    if (tree.node_taxa[branch] >= 0)
        return tb_copy(taxon_name(problem, tree.node_taxa[branch]));
    return tb_format("stem(%s,%s)", taxon_name(problem, tree.node_taxa[first]),
                     taxon_name(problem, tree.node_taxa[last]));
}

static void put_sequence(FILE *file, const phylo_parts *parts, int taxon) {
    enum { LINE = 60 };
    const phylo_patterns *patterns = &parts->patterns;
    size_t written = 0;
    for (int64_t c = 0; c < patterns->count; c++) {
        char letters[4];
        phylo_spell_state(&parts->model.alphabet, patterns->tips[c * patterns->taxa + taxon],
                          letters);
        for (int64_t copy = 0; copy < (int64_t)patterns->counts[c]; copy++) {
            fputs(written % LINE ? "" : "\n", file);
            fputs(letters, file);
            written += strlen(letters);
        }
    }
    fputc('\n', file);
}

tb_status phylo_fasta_write(FILE *file, const void *subject) {
    const phylo_parts *parts = subject;
    if (!phylo_letter_states(&parts->model.alphabet, '?'))
        return TB_FAIL(TB_BAD_INPUT, "a file can spell only 32 states");
    for (const phylo_node *node = parts->tree.node; node < parts->tree.node + parts->tree.nodes;
         node++)
        if (node->name) {
            fprintf(file, ">%s", node->name);
            put_sequence(file, parts, node->taxon);
        }
    return TB_OK;
}
