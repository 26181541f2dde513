// Alignments, trees and protein matrices for `twinbench dataset`.
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "datasets/phylo/nexus.h"
#include "datasets/phylo/protein.h"
#include "datasets/phylo/recipe.h"
#include "datasets/phylo/taxa.h"
#include "harness/cli/command.h"
#include "harness/cli/dataset.h"

// Without a model, the letters say what they are.
static phylo_alphabet guess_alphabet(const phylo_alignment *alignment) {
    const phylo_data_type type = phylo_alignment_type(alignment);
    if (type == PHYLO_MULTISTATE)
        return (phylo_alphabet){type, .states = (int)strlen(PHYLO_MULTISTATE_SYMBOLS)};
    return type == PHYLO_DNA ? (phylo_alphabet){type, .states = 4}
                             : (phylo_alphabet){PHYLO_PROTEIN, .states = 20};
}

static tb_status describe_alignment(const tb_source *source, tb_pool *pool) {
    phylo_alignment *alignment = NULL;
    int32_t *rows = NULL;
    TB_TRY(phylo_alignment_parse(source, pool, &alignment));
    TB_TRY(tb_pool_take(pool, alignment->taxa, sizeof *rows, &rows));
    for (int t = 0; t < alignment->taxa; t++)
        rows[t] = t;
    const phylo_alphabet alphabet = guess_alphabet(alignment);
    phylo_patterns patterns;
    TB_TRY(
        phylo_patterns_read(alignment, (phylo_reading){&alphabet, .rows = rows}, pool, &patterns));
    double unclear = 0;
    for (int64_t i = 0; i < patterns.count * patterns.taxa; i++)
        unclear += patterns.tips[i] >= alphabet.states ? patterns.counts[i / patterns.taxa] : 0;
    cli_print_file_name(source->path);
    printf("format      %s alignment (%s)\ntaxa        %d\n", phylo_data_type_name(alphabet.type),
           alignment->format, alignment->taxa);
    printf("columns     %" PRId64 ", in %" PRId64 " patterns\n", patterns.sites, patterns.count);
    if (patterns.sites < alignment->sites)
        printf("excluded    %" PRId64 " more columns\n", alignment->sites - patterns.sites);
    printf("unclear     %.3g%% of the cells are gaps, missing or ambiguous\n",
           100 * unclear / (double)patterns.sites / patterns.taxa);
    return TB_OK;
}

static void print_tree(const phylo_tree *tree, int *children) {
    int max_children = 0, zeros = 0;
    double total = 0, longest = 0;
    for (const phylo_node *node = tree->node; node->parent >= 0; node++) {
        max_children = (int)fmax(max_children, ++children[node->parent]);
        zeros += node->length == 0;
        total += node->length;
        longest = fmax(longest, node->length);
    }
    printf("format      %s tree%s\ntaxa        %d\n",
           phylo_is_nexus(&tree->source) ? "NEXUS" : "Newick",
           tree->has_others ? ", the first of several" : "", tree->taxa);
    printf("children    %d at the root, and at most %d\n", children[tree->nodes - 1], max_children);
    printf("branches    %d, of which %d have length zero\n", tree->nodes - 1, zeros);
    printf("length      %.6g in all, and at most %.6g\n", total, longest);
}

static tb_status describe_tree(const tb_source *source, bool named, tb_pool *pool) {
    phylo_tree tree;
    int *children = NULL;
    TB_TRY(phylo_tree_parse(source, pool, &tree));
    TB_TRY(tb_pool_take(pool, tree.nodes, sizeof *children, &children));
    tb_map tips = {0};
    const tb_status status = phylo_index_tips(&tree, &tips);
    tb_map_release(&tips);
    TB_TRY(status);
    if (!named)
        cli_print_file_name(source->path);
    print_tree(&tree, children);
    return TB_OK;
}

static tb_status describe_matrix(const tb_source *source) {
    double numbers[PHYLO_PROTEIN_NUMBERS];
    TB_TRY(phylo_protein_parse(source, numbers));
    cli_print_file_name(source->path);
    puts("format      PAML matrix of amino-acid exchangeabilities and frequencies");
    return TB_OK;
}

// A NEXUS file may hold both an alignment and a tree.
static tb_status describe_nexus(const tb_source *source, tb_pool *pool) {
    const bool has_matrix = phylo_nexus_has(source, "data,characters", "matrix");
    if (has_matrix)
        TB_TRY(describe_alignment(source, pool));
    return !has_matrix || phylo_nexus_has(source, "trees", "tree")
               ? describe_tree(source, has_matrix, pool)
               : TB_OK;
}

tb_status cli_describe_phylo(const char *path, const cli_arguments *arguments, tb_pool *pool) {
    tb_source source;
    const tb_status status = tb_source_read(path, pool, &source);
    if (status != TB_OK)
        return source.is_binary ? TB_UNSUPPORTED : status;
    if (phylo_is_nexus(&source))
        return describe_nexus(&source, pool);
    if (phylo_looks_like_alignment(&source))
        return describe_alignment(&source, pool);
    const char after_counts = source.text[strspn(source.text, " \t\n0123456789")];
    if (after_counts == '(' || after_counts == '[')
        return describe_tree(&source, false, pool);
    return after_counts == '.' || isdigit((unsigned char)source.text[strspn(source.text, " \t\n")])
               ? describe_matrix(&source)
               : TB_UNSUPPORTED;
}

// It takes what the axis of that name does.
static tb_status read_recipe(const cli_arguments *arguments, phylo_recipe *recipe) {
    int patterns = 1000;
    *recipe = (phylo_recipe){.tree = cli_text(arguments, "tree", NULL),
                             .taxa = 64,
                             .model = cli_text(arguments, "model", NULL),
                             .genetic_code = cli_text(arguments, "genetic-code", NULL),
                             .length_scale = 1};
    if (recipe->tree && cli_has(arguments, "taxa"))
        tb_say("warning: --taxa applies only to a random tree");
    TB_TRY(cli_integer(arguments, "taxa", 2, PHYLO_MAX_TAXA, &recipe->taxa));
    TB_TRY(cli_integer(arguments, "patterns", 1, 1000000000, &patterns));
    recipe->patterns = patterns;
    return cli_read_seed(arguments, &recipe->seed);
}

// `tree_path` is NULL if the tree is the user's own.
static tb_status write_files(const char *path, const char *tree_path, const phylo_recipe *recipe,
                             phylo_parts *parts) {
    if (tree_path && strcmp(path, tree_path) == 0)
        return TB_FAIL(TB_BAD_INPUT, "--out names the alignment; its tree gets the ending .nwk");
    TB_TRY(tb_check_new_text_file(path));
    if (tree_path)
        TB_TRY(tb_check_new_text_file(tree_path));
    tb_arrays unused = {0};
    const tb_status status = phylo_make_problem(recipe, parts, &unused);
    tb_arrays_release(&unused);
    TB_TRY(status);
    TB_TRY(tb_write_file(path, phylo_fasta_write, parts));
    printf("simulated   %" PRId64 " %s patterns in %" PRId64 " sites, under %s\n\n",
           parts->patterns.count, phylo_data_type_name(parts->model.alphabet.type),
           parts->patterns.sites, parts->model.text);
    const tb_status written =
        tree_path ? tb_write_file(tree_path, phylo_newick_write, &parts->tree) : TB_OK;
    if (written != TB_OK)
        remove(path); // Or it would bar another try.
    return written;
}

tb_status cli_generate_alignment(const char *path, const cli_arguments *arguments, tb_pool *pool) {
    phylo_recipe recipe;
    TB_TRY(read_recipe(arguments, &recipe));
    const char *dot = strrchr(path, '.');
    const size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    char *tree_path = recipe.tree ? NULL : tb_format("%.*s.nwk", (int)stem, path);
    phylo_parts parts = {0};
    tb_status status = write_files(path, tree_path, &recipe, &parts);
    tb_pool_release(&parts.pool);
    if (status == TB_OK)
        status = cli_describe_dataset(path, arguments);
    if (status == TB_OK && tree_path) {
        putchar('\n');
        status = cli_describe_dataset(tree_path, arguments);
    }
    free(tree_path);
    return status;
}
