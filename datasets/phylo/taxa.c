#include "datasets/phylo/taxa.h"

#include <stdlib.h>
#include <string.h>

static char *with_underscores(const char *name) {
    return tb_replace(tb_copy(name), ' ', '_');
}

// Names as they are spelt come first, so the looser keys never hide one.
tb_status phylo_index_tips(const phylo_tree *tree, tb_map *tips) {
    for (int i = 0; i < tree->nodes; i++) {
        const phylo_node *node = &tree->node[i];
        if (node->name && tb_map_intern_text(tips, node->name, i) != i)
            return TB_FAIL_AT(&tree->source, node->at,
                              "duplicate name: the tree has the taxon '%.200s' twice", node->name);
    }
    for (int i = 0; i < tree->nodes; i++) {
        char *key = tree->node[i].name ? with_underscores(tree->node[i].name) : NULL;
        if (key)
            tb_map_intern_text(tips, key, i);
        free(key);
    }
    return TB_OK;
}

int phylo_find_tip(const tb_map *tips, const char *name) {
    char *key = with_underscores(name);
    const int64_t node = tb_map_get_text(tips, tb_map_get_text(tips, name) >= 0 ? name : key);
    free(key);
    return (int)node;
}

static int tip_of_row(const tb_map *tips, const char *name) {
    char *first_word = tb_format("%.*s", (int)strcspn(name, " \t"), name);
    const int whole = phylo_find_tip(tips, name), node = phylo_find_tip(tips, first_word);
    free(first_word);
    return whole >= 0 ? whole : node;
}

static bool is_number(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

// Returns whether any row has a number for its name.
static bool index_rows(const phylo_alignment *alignment, tb_map *rows) {
    bool any_number = false;
    for (int r = 0; r < alignment->taxa; r++) {
        char *key = with_underscores(alignment->rows[r].name);
        tb_map_intern_text(rows, key, r);
        key[strcspn(alignment->rows[r].name, " \t")] = '\0';
        tb_map_intern_text(rows, key, r);
        any_number |= is_number(key);
        free(key);
    }
    return any_number;
}

static tb_status resolve_names(phylo_tree *tree, const phylo_alignment *alignment, tb_map *rows,
                               bool *numbered) {
    const bool numbers_are_names = index_rows(alignment, rows);
    for (phylo_node *node = tree->node; node < tree->node + tree->nodes; node++) {
        if (!node->name || phylo_find_tip(rows, node->name) >= 0)
            continue;
        char *bare = node->name;
        int64_t number = 0;
        if (bare[phylo_unmarked_length(bare)])
            TB_TRY(
                phylo_keep_text(alignment->pool, bare, bare + phylo_unmarked_length(bare), &bare));
        if (phylo_find_tip(rows, bare) >= 0) {
            node->name = bare;
        } else if (!numbers_are_names && is_number(bare) && tb_parse_integer(bare, &number) &&
                   number >= 1 && number <= alignment->taxa) {
            node->name = alignment->rows[number - 1].name;
            *numbered = true;
        }
    }
    return TB_OK;
}

tb_status phylo_resolve_paml_names(phylo_tree *tree, const phylo_alignment *alignment,
                                   bool *numbered) {
    tb_map rows = {0};
    *numbered = false;
    const tb_status status = resolve_names(tree, alignment, &rows, numbered);
    tb_map_release(&rows);
    return status;
}

typedef struct {
    int count;
    const char *at; // The first one's place.
    char names[700];
} unmatched;

static void add_unmatched(unmatched *list, const char *name, const char *at) {
    const size_t used = strlen(list->names);
    list->at = list->count++ ? list->at : at;
    if (list->count <= 12 && used < sizeof list->names - 120)
        snprintf(list->names + used, sizeof list->names - used, "%s'%.100s'", used ? ", " : "",
                 name);
    else if (list->names[used - 1] != '.')
        snprintf(list->names + used, sizeof list->names - used, ", ...");
}

// The caller frees the text.
static char *describe(const unmatched *list, const tb_source *source, const char *where) {
    if (list->count == 0)
        return tb_copy("");
    tb_set_reason_at(source, list->at, "%d only in the %s: %s", list->count, where, list->names);
    return tb_format("; %s", tb_reason());
}

static tb_status refuse_unmatched(const phylo_tree *tree, const phylo_alignment *alignment,
                                  const unmatched *in_tree, const unmatched *in_alignment) {
    char *first = describe(in_tree, &tree->source, "tree");
    char *second = describe(in_alignment, &alignment->source, "alignment");
    tb_set_reason("the tree and the alignment have different taxa%s%s", first, second);
    free(second);
    free(first);
    return TB_BAD_INPUT;
}

tb_status phylo_match_taxa(const phylo_tree *tree, const tb_map *tips,
                           const phylo_alignment *alignment, int32_t *rows) {
    unmatched in_tree = {0}, in_alignment = {0};
    memset(rows, 0xff, (size_t)tree->taxa * sizeof *rows);
    for (int r = 0; r < alignment->taxa; r++) {
        const phylo_row *row = &alignment->rows[r];
        const int node = tip_of_row(tips, row->name);
        int32_t *found = node < 0 ? NULL : &rows[tree->node[node].taxon];
        if (found && *found >= 0)
            return TB_FAIL_AT(&alignment->source, row->at,
                              "duplicate name: '%.200s' and '%.200s' are both the tree's '%.200s'",
                              alignment->rows[*found].name, row->name, tree->node[node].name);
        if (found)
            *found = r;
        else
            add_unmatched(&in_alignment, row->name, row->at);
    }
    for (const phylo_node *node = tree->node; node < tree->node + tree->nodes; node++)
        if (node->name && rows[node->taxon] < 0)
            add_unmatched(&in_tree, node->name, node->at);
    return in_tree.count + in_alignment.count
               ? refuse_unmatched(tree, alignment, &in_tree, &in_alignment)
               : TB_OK;
}
