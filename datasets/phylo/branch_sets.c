#include "datasets/phylo/branch_sets.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char keywords[] = "all,tips,inner";

typedef struct {
    phylo_scanner scanner;
    const phylo_tree *tree;
    const tb_map *tips;
    uint8_t *members; // Of the current set. The root has a place too.
} parser;

#define FAIL(p, ...) TB_FAIL_AT((p)->scanner.source, (p)->scanner.at, __VA_ARGS__)

char *phylo_branch_sets_file(const char *text) {
    return !tb_listed(keywords, text) && access(text, F_OK) == 0 ? tb_copy(text) : NULL;
}

static tb_status find_taxon(const parser *p, const char *name, int *node) {
    *node = phylo_find_tip(p->tips, name);
    if (*node >= 0)
        return TB_OK;
    return FAIL(p,
                "'%.200s' is neither a taxon of the tree, a file, nor one of all, tips, inner, "
                "#N-M, stem(A,B) and clade(A,B)%s",
                name, tb_suggest(keywords, name).text);
}

static tb_status take_ancestor(parser *p, int *ancestor) {
    const phylo_node *nodes = p->tree->node;
    *ancestor = -1;
    for (bool more = true; more;) {
        char *name = NULL;
        int tip = 0;
        TB_TRY(phylo_take_word(&p->scanner, ",);\n", &name));
        TB_TRY(find_taxon(p, name, &tip));
        *ancestor = *ancestor < 0 ? tip : *ancestor;
        while (tip < nodes[*ancestor].first || tip > *ancestor)
            *ancestor = nodes[*ancestor].parent;
        TB_TRY(phylo_take_mark(&p->scanner, ',', &more));
    }
    bool closed = false;
    TB_TRY(phylo_take_mark(&p->scanner, ')', &closed));
    return closed ? TB_OK : FAIL(p, "expected ')' after the taxa");
}

static tb_status take_clade(parser *p, bool only_stem) {
    int ancestor = 0;
    p->scanner.at++;
    TB_TRY(take_ancestor(p, &ancestor));
    if (only_stem && p->tree->node[ancestor].parent < 0)
        return FAIL(p, "the ancestor of those taxa is the root, which has no branch above it");
    for (int i = only_stem ? ancestor : p->tree->node[ancestor].first; i <= ancestor; i++)
        p->members[i] = 1;
    return TB_OK;
}

static tb_status take_numbers(parser *p, const char *word) {
    char *end = NULL;
    const long first = strtol(word + 1, &end, 10);
    const long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
    if (*end || first < 1 || last < first || last >= p->tree->nodes)
        return FAIL(p, "'%.40s': branches are numbered from 1 to %d", word, p->tree->nodes - 1);
    memset(p->members + first - 1, 1, (size_t)(last - first + 1));
    return TB_OK;
}

static tb_status take_item(parser *p) {
    TB_TRY(phylo_skip_space(&p->scanner));
    const bool quoted = *p->scanner.at == '\'' || *p->scanner.at == '"';
    char *word = NULL;
    int tip = 0;
    TB_TRY(phylo_take_word(&p->scanner, ",;(\n[", &word));
    if (*p->scanner.at == '(' && tb_listed("stem,clade", word))
        return take_clade(p, strcmp(word, "stem") == 0);
    if (!quoted && *word == '#')
        return take_numbers(p, word);
    if (quoted || !tb_listed(keywords, word)) {
        TB_TRY(find_taxon(p, word, &tip));
        p->members[tip] = 1;
        return TB_OK;
    }
    for (int i = 0; i < p->tree->nodes; i++)
        p->members[i] |= strcmp(word, p->tree->node[i].name ? "inner" : "tips") != 0;
    return TB_OK;
}

static tb_status take_set(parser *p) {
    memset(p->members, 0, (size_t)p->tree->nodes);
    for (;; p->scanner.at++) {
        TB_TRY(take_item(p));
        TB_TRY(phylo_skip(&p->scanner, " \t"));
        if (*p->scanner.at != ',')
            break;
    }
    return strchr(";\n", *p->scanner.at) ? phylo_skip(&p->scanner, " \t\n;")
                                         : FAIL(p, "expected ',' or ';', and found %s",
                                                tb_show_character(p->scanner.at).text);
}

// Only counts the sets if `members` is NULL.
static tb_status take_sets(parser *p, uint8_t *members, int64_t *count) {
    const size_t branches = (size_t)p->tree->nodes - 1;
    p->scanner.at = p->scanner.source->text;
    for (*count = 0; *count == 0 || *p->scanner.at; ++*count) {
        TB_TRY(take_set(p));
        if (members)
            memcpy(members + *count * branches, p->members, branches);
    }
    return TB_OK;
}

tb_status phylo_add_branch_sets(const char *text, const phylo_tree *tree, const tb_map *tips,
                                tb_pool *pool, tb_arrays *problem) {
    tb_source source = {.path = "--branch-sets"};
    char *path = phylo_branch_sets_file(text);
    const bool is_file = path;
    free(path);
    TB_TRY(is_file ? tb_source_read(text, pool, &source)
                   : phylo_keep_text(pool, text, text + strlen(text), &source.text));
    parser p = {{&source, source.text, pool}, tree, .tips = tips};
    TB_TRY(tb_pool_take(pool, tree->nodes, 1, &p.members));
    tb_array sets = {"set_members", TB_UINT8, {0, tree->nodes - 1}, .indices = "set,branch"};
    uint8_t *members = NULL;
    TB_TRY(take_sets(&p, NULL, &sets.shape[0]));
    TB_TRY(tb_arrays_add(problem, sets, &members));
    return take_sets(&p, members, &sets.shape[0]);
}
