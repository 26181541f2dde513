#include "datasets/phylo/branch_sets.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/map.h"
#include "core/phylo/problem.h"

// Up to so many entries, the problem has the sets as a matrix too.
enum { MAX_MEMBER_ENTRIES = 1 << 26 };

static const char keywords[] = "all,tips,inner";

typedef struct {
    phylo_scanner scanner;
    const phylo_tree *tree;
    const tb_map *tips;
    phylo_set_run *runs; // From malloc.
    int64_t run_count;
    int32_t set;
} parser;

#define FAIL(p, ...) TB_FAIL_AT((p)->scanner.source, (p)->scanner.at, __VA_ARGS__)

char *phylo_branch_sets_file(const char *text) {
    return !tb_listed(keywords, text) && access(text, F_OK) == 0 ? tb_copy(text) : NULL;
}

// The root has no branch.
static void add_nodes(parser *p, int first, int last) {
    last -= last == p->tree->nodes - 1;
    p->runs = tb_grow(p->runs, p->run_count, sizeof *p->runs);
    p->runs[p->run_count++] = (phylo_set_run){p->set, first, last - first + 1};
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

// Of the nodes from `low` to `high`. Both ends climb, since on a ladder one has far to go.
static int common_ancestor(const phylo_node *nodes, int low, int high) {
    for (int a = low, b = high;; a = nodes[a].parent, b = nodes[b].parent) {
        if (a >= high)
            return a;
        if (nodes[b].first <= low)
            return b;
    }
}

static tb_status take_ancestor(parser *p, int *ancestor) {
    int low = p->tree->nodes, high = 0;
    for (bool more = true; more;) {
        char *name = NULL;
        int tip = 0;
        TB_TRY(phylo_take_word(&p->scanner, ",);\n", &name));
        TB_TRY(find_taxon(p, name, &tip));
        low = tip < low ? tip : low;
        high = tip > high ? tip : high;
        TB_TRY(phylo_take_mark(&p->scanner, ',', &more));
    }
    *ancestor = common_ancestor(p->tree->node, low, high);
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
    add_nodes(p, only_stem ? ancestor : p->tree->node[ancestor].first, ancestor);
    return TB_OK;
}

static tb_status take_numbers(parser *p, const char *word) {
    char *end = NULL;
    const long first = strtol(word + 1, &end, 10);
    const long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
    if (*end || first < 1 || last < first || last >= p->tree->nodes)
        return FAIL(p, "'%.40s': branches are numbered from 1 to %d", word, p->tree->nodes - 1);
    add_nodes(p, (int)first - 1, (int)last - 1);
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
        add_nodes(p, tip, tip);
        return TB_OK;
    }
    if (strcmp(word, "all") == 0) {
        add_nodes(p, 0, p->tree->nodes - 1);
        return TB_OK;
    }
    const bool tips = strcmp(word, "tips") == 0;
    for (int i = 0; i < p->tree->nodes; i++)
        if ((p->tree->node[i].taxon >= 0) == tips)
            add_nodes(p, i, i);
    return TB_OK;
}

static int by_first_branch(const void *a, const void *b) {
    return ((const phylo_set_run *)a)->first - ((const phylo_set_run *)b)->first;
}

// Joins those from `first` on that touch or overlap.
static void join_runs(parser *p, int64_t first) {
    phylo_set_run *last = p->runs + first;
    qsort(last, (size_t)(p->run_count - first), sizeof *last, by_first_branch);
    for (const phylo_set_run *run = last + 1; run < p->runs + p->run_count; run++)
        if (run->first > last->first + last->count)
            *++last = *run;
        else if (run->first + run->count > last->first + last->count)
            last->count = run->first + run->count - last->first;
    p->run_count = last + 1 - p->runs;
}

static tb_status take_set(parser *p) {
    const int64_t first = p->run_count;
    for (;; p->scanner.at++) {
        TB_TRY(take_item(p));
        TB_TRY(phylo_skip(&p->scanner, " \t"));
        if (*p->scanner.at != ',')
            break;
    }
    join_runs(p, first);
    return strchr(";\n", *p->scanner.at) ? phylo_skip(&p->scanner, " \t\n;")
                                         : FAIL(p, "expected ',' or ';', and found %s",
                                                tb_show_character(p->scanner.at).text);
}

static tb_status add_members(const parser *p, tb_arrays *problem) {
    const int64_t branches = p->tree->nodes - 1;
    uint8_t *members = NULL;
    if (p->set * branches > MAX_MEMBER_ENTRIES)
        return TB_OK;
    TB_TRY(tb_arrays_add(
        problem, (tb_array){"set_members", TB_UINT8, {p->set, branches}, .indices = "set,branch"},
        &members));
    for (const phylo_set_run *run = p->runs; run < p->runs + p->run_count; run++)
        memset(members + run->set * branches + run->first, 1, (size_t)run->count);
    return TB_OK;
}

static tb_status take_sets(parser *p, tb_arrays *problem) {
    for (; p->set == 0 || *p->scanner.at; p->set++)
        TB_TRY(take_set(p));
    TB_TRY(tb_arrays_add_copy(
        problem, (tb_array){"set_runs", TB_INT32, {p->run_count, 3}, .data = p->runs}));
    return add_members(p, problem);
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
    const tb_status status = take_sets(&p, problem);
    free(p.runs);
    return status;
}
