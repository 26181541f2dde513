// Finding the tree in a file, and making one up.
#include "datasets/phylo/tree.h"

#include <math.h>
#include <string.h>

#include "core/base/list.h"
#include "core/base/map.h"
#include "core/base/random.h"
#include "datasets/phylo/nexus.h"

// The names for which a tree's tokens stand.
typedef struct {
    tb_map places; // From each token to its place among the names.
    tb_texts names;
    tb_texts labels; // Of the TAXA block.
} translation;

// Returns whether the token is new.
static bool add_name(translation *t, const char *token, const char *name) {
    TB_PUSH(&t->names, name);
    return tb_map_intern_text(&t->places, token, t->names.count - 1) == t->names.count - 1;
}

static tb_status take_translation(phylo_scanner *scanner, translation *t) {
    for (bool more = true; more;) {
        char *token = NULL, *name = NULL;
        TB_TRY(phylo_take_word(scanner, PHYLO_NEXUS_ENDS, &token));
        TB_TRY(phylo_take_word(scanner, ",;[\n", &name));
        if ((!add_name(t, token, name) || !*name) && *token)
            return TB_FAIL_AT(scanner->source, scanner->at, "TRANSLATE has %s for '%.200s'",
                              *name ? "two names" : "no name", token);
        TB_TRY(phylo_take_mark(scanner, ',', &more));
    }
    return TB_OK;
}

static tb_status take_labels(phylo_scanner *scanner, translation *t) {
    for (char *name = NULL;;) {
        TB_TRY(phylo_take_word(scanner, PHYLO_NEXUS_ENDS, &name));
        if (!*name)
            return TB_OK;
        TB_PUSH(&t->labels, name);
    }
}

// A tree may name a taxon by its number in the TAXA block, unless that is another's name.
static void number_labels(translation *t) {
    tb_map labels = {0};
    TB_EACH (label, t->labels)
        tb_map_intern_text(&labels, label, 0);
    for (int i = 0; i < t->labels.count; i++)
        if (tb_map_get_text(&labels, tb_show("%d", i + 1).text) < 0)
            add_name(t, tb_show("%d", i + 1).text, t->labels.items[i]);
    tb_map_release(&labels);
}

static const char *translation_of(const translation *t, const char *token) {
    int64_t place = tb_map_get_text(&t->places, token);
    if (place < 0)
        place = tb_map_get_text(&t->places, tb_substring(token, phylo_unmarked_length(token)));
    return place >= 0 && place < t->names.count ? t->names.items[place] : NULL;
}

static tb_status translate(phylo_tree *tree, translation *t, tb_pool *pool) {
    if (t->names.count == 0)
        number_labels(t);
    for (phylo_node *node = tree->node; node < tree->node + tree->nodes; node++) {
        const char *name = node->name ? translation_of(t, node->name) : NULL;
        if (name)
            TB_TRY(phylo_keep_text(pool, name, name + strlen(name), &node->name));
    }
    return TB_OK;
}

static tb_status take_tree_command(phylo_scanner *scanner, phylo_tree *tree) {
    bool found = false;
    TB_TRY(phylo_take_mark(scanner, '*', &found));
    TB_TRY(phylo_take_word(scanner, "=;[(", NULL));
    TB_TRY(phylo_take_mark(scanner, '=', &found));
    return found ? phylo_newick_parse(scanner, tree)
                 : TB_FAIL_AT(scanner->source, scanner->at, "expected '=' after the tree's name");
}

static bool is_at_tree(const phylo_nexus *nexus) {
    return phylo_nexus_is_at(nexus, "trees", "tree") || phylo_nexus_is_at(nexus, "trees", "utree");
}

static tb_status find_in_nexus(phylo_tree *tree, tb_pool *pool, translation *t) {
    phylo_nexus nexus = phylo_nexus_open(&tree->source, pool);
    do {
        TB_TRY(phylo_nexus_next(&nexus));
        if (phylo_nexus_is_at(&nexus, "taxa", "taxlabels"))
            TB_TRY(take_labels(&nexus.scanner, t));
        if (phylo_nexus_is_at(&nexus, "trees", "translate"))
            TB_TRY(take_translation(&nexus.scanner, t));
    } while (*nexus.command && !is_at_tree(&nexus));
    if (!*nexus.command)
        return TB_FAIL(TB_BAD_INPUT, "%s: this NEXUS file has no tree", tree->source.path);
    TB_TRY(take_tree_command(&nexus.scanner, tree));
    tree->has_others = phylo_nexus_next(&nexus) == TB_OK && is_at_tree(&nexus);
    return translate(tree, t, pool);
}

// PAML and PHYLIP put a line of counts before their trees.
static tb_status find_in_newick(phylo_tree *tree, tb_pool *pool) {
    phylo_scanner scanner = {&tree->source, tree->source.text, pool};
    TB_TRY(phylo_skip_space(&scanner));
    tree->has_counts = *scanner.at != '(';
    TB_TRY(phylo_skip(&scanner, " \t\n0123456789"));
    if (*scanner.at != '(')
        return TB_FAIL_AT(&tree->source, scanner.at,
                          "not a tree: Newick starts with '(', and NEXUS with #NEXUS");
    TB_TRY(phylo_newick_parse(&scanner, tree));
    tree->has_others = phylo_skip(&scanner, " \t\n;") == TB_OK && *scanner.at == '(';
    return TB_OK;
}

tb_status phylo_tree_parse(const tb_source *source, tb_pool *pool, phylo_tree *tree) {
    *tree = (phylo_tree){.source = *source};
    if (!phylo_is_nexus(source))
        return find_in_newick(tree, pool);
    translation t = {0};
    const tb_status status = find_in_nexus(tree, pool, &t);
    tb_map_release(&t.places);
    return status;
}

// In a Yule tree, every split of a clade's taxa into two runs is equally likely.
tb_status phylo_tree_generate(int taxa, uint64_t seed, tb_pool *pool, phylo_tree *tree) {
    enum { NAME_BYTES = 16, PURPOSE = 0x7472 };
    const double mean_length = 0.1;
    char *names = NULL;
    *tree = (phylo_tree){.nodes = 2 * taxa - 1, .taxa = taxa};
    TB_TRY(tb_pool_take(pool, tree->nodes, sizeof *tree->node, &tree->node));
    TB_TRY(tb_pool_take(pool, taxa, NAME_BYTES, &names));
    tb_random random = tb_random_stream(seed, PURPOSE, 0);
    tree->node[tree->nodes - 1].parent = -1;
    for (int i = tree->nodes - 1; i >= 0; i--) {
        phylo_node *node = &tree->node[i];
        const int size = (i - node->first) / 2 + 1;
        node->length = -mean_length * log(tb_random_uniform(&random));
        node->taxon = size == 1 ? --taxa : -1;
        if (size == 1) {
            node->name = names + (int64_t)node->taxon * NAME_BYTES;
            snprintf(node->name, NAME_BYTES, "t%d", node->taxon + 1);
            continue;
        }
        const int left = node->first + 2 * (int)(tb_random_bits(&random) % (uint64_t)(size - 1));
        tree->node[left] = (phylo_node){.parent = i, .first = node->first};
        tree->node[i - 1] = (phylo_node){.parent = i, .first = left + 1};
    }
    return TB_OK;
}
