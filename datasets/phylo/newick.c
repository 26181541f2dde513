// Newick, without recursion.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/phylo/problem.h"
#include "datasets/phylo/tree.h"

enum { MAX_NODES = 4 * PHYLO_MAX_TAXA };

typedef struct {
    phylo_scanner *scanner;
    phylo_tree *tree;
    int32_t *open; // The first node within each '(' that is not closed yet.
    int depth, room;
    double least;         // The length furthest below zero,
    const char *least_at; // and its place in the file.
} parser;

// At least as many as the tree can have, unless that is over the limit.
static int count_nodes(const char *text) {
    int count = 1;
    for (; *text && count < MAX_NODES; text++)
        count += *text == '(' || *text == ',';
    return count;
}

size_t phylo_unmarked_length(const char *name) {
    const char *end = name + strlen(name), *mark = end;
    while (mark > name && strchr("0123456789.' ", mark[-1]))
        mark--;
    if (mark == name || !strchr("#$", mark[-1]) || !strpbrk(mark, "0123456789"))
        return (size_t)(end - name);
    for (mark--; mark > name && strchr("' ", mark[-1]);)
        mark--;
    return (size_t)(mark - name);
}

// After a blank, a mark is no part of the name. Without one, only the alignment can tell.
static void cut_paml_mark(char *word) {
    char *mark = strrchr(word, ' ');
    if (mark && (mark[1] == '#' || mark[1] == '$'))
        *mark = '\0';
    tb_trim(word);
}

static tb_status skip_paml_mark(phylo_scanner *scanner) {
    TB_TRY(phylo_skip_space(scanner));
    return *scanner->at == '#' || *scanner->at == '$' ? phylo_take_word(scanner, ":,);[", NULL)
                                                      : TB_OK;
}

static tb_status take_length(parser *p, phylo_node *node) {
    phylo_scanner *scanner = p->scanner;
    bool has_length = false;
    node->length = NAN;
    TB_TRY(skip_paml_mark(scanner));
    TB_TRY(phylo_take_mark(scanner, ':', &has_length));
    if (!has_length)
        return TB_OK;
    TB_TRY(phylo_skip_space(scanner));
    const char *start = scanner->at;
    char *end = NULL;
    node->length = strtod(start, &end);
    const int shown = (int)fmin(40, (double)strcspn(start, ",();[\n"));
    if (end == start || !isfinite(node->length) || !strchr(" \t\n,);[#$", *end))
        return TB_FAIL_AT(scanner->source, start, "'%.*s' is not a branch length", shown, start);
    if (node->length < p->least) {
        p->least = node->length;
        p->least_at = start;
    }
    scanner->at = end;
    return skip_paml_mark(scanner);
}

// `first` is the first node of its subtree: itself for a tip.
static tb_status take_node(parser *p, int32_t first) {
    phylo_tree *tree = p->tree;
    phylo_scanner *scanner = p->scanner;
    const bool is_tip = first == tree->nodes;
    if (tree->nodes == p->room || (is_tip && tree->taxa == PHYLO_MAX_TAXA))
        return TB_FAIL_AT(scanner->source, scanner->at, "the limits are %d taxa and %d nodes",
                          PHYLO_MAX_TAXA, MAX_NODES);
    TB_TRY(phylo_skip_space(scanner));
    phylo_node *node = &tree->node[tree->nodes++];
    *node = (phylo_node){-1, is_tip ? tree->taxa++ : -1, first, .at = scanner->at};
    TB_TRY(phylo_take_word(scanner, ":,();[\n", is_tip ? &node->name : NULL));
    if (is_tip && *node->at != '\'' && *node->at != '"')
        cut_paml_mark(node->name);
    if (is_tip && !*node->name)
        return TB_FAIL_AT(scanner->source, node->at,
                          *node->at ? "a tip has no name" : "the tree is cut short");
    for (int32_t child = tree->nodes - 2; child >= first; child = tree->node[child].first - 1)
        tree->node[child].parent = tree->nodes - 1;
    return take_length(p, node);
}

static tb_status take_openings(parser *p) {
    for (bool opens = true; opens;) {
        TB_TRY(phylo_take_mark(p->scanner, '(', &opens));
        if (opens && p->depth == p->room)
            return TB_FAIL_AT(p->scanner->source, p->scanner->at, "the limit is %d nodes",
                              MAX_NODES);
        if (opens)
            p->open[p->depth++] = p->tree->nodes;
    }
    return TB_OK;
}

static tb_status check_length(const parser *p) {
    const phylo_node *node = &p->tree->node[p->tree->nodes - 1];
    if (!isnan(node->length))
        return TB_OK;
    const char *name = p->tree->node[node->first].name;
    const bool after_comma = node->name && *name >= '0' && *name <= '9' && node->at[-1] == ',';
    return TB_FAIL_AT(p->scanner->source, node->at, "the branch above %s'%.200s' has no length%s",
                      node->name ? "" : "a clade that starts with ", name,
                      after_comma ? "; if that is the rest of a number, write a decimal point"
                                  : "");
}

// After a node: the clades that it ends, up to a comma or the root.
static tb_status take_closings(parser *p) {
    phylo_scanner *scanner = p->scanner;
    while (p->depth > 0) {
        TB_TRY(phylo_skip_space(scanner));
        const char mark = *scanner->at;
        if (mark == ';' || !mark)
            return TB_FAIL_AT(scanner->source, scanner->at, "the tree ends with %d '(' not closed",
                              p->depth);
        if (mark != ',' && mark != ')')
            return TB_FAIL_AT(scanner->source, scanner->at, "expected ',' or ')', and found %s",
                              tb_show_character(scanner->at).text);
        const phylo_node *last = &p->tree->node[p->tree->nodes - 1];
        if (mark == ')' && p->depth == 1 && last->first == 0 && isnan(last->length)) {
            scanner->at++; // Spare parentheses around the root.
            p->depth--;
            return TB_OK;
        }
        TB_TRY(check_length(p));
        scanner->at++;
        if (mark == ',')
            return TB_OK;
        TB_TRY(take_node(p, p->open[--p->depth]));
    }
    return TB_OK;
}

// A length that is the difference of two rounded heights can be a hair below zero.
static tb_status clear_negative_lengths(const parser *p) {
    double longest = 0;
    for (phylo_node *node = p->tree->node; node->parent >= 0; node++) {
        node->length = node->length > 0 ? node->length : 0;
        longest = fmax(longest, node->length);
    }
    if (-p->least > fmax(1e-12, 1e-5 * fmin(longest, 1)))
        return TB_FAIL_AT(p->scanner->source, p->least_at, "the branch length %g is negative",
                          p->least);
    return TB_OK;
}

tb_status phylo_newick_parse(phylo_scanner *scanner, phylo_tree *tree) {
    parser p = {scanner, tree, .room = count_nodes(scanner->at)};
    const char *start = scanner->at;
    TB_TRY(tb_pool_take(scanner->pool, p.room, sizeof *tree->node, &tree->node));
    TB_TRY(tb_pool_take(scanner->pool, p.room, sizeof *p.open, &p.open));
    do {
        TB_TRY(take_openings(&p));
        TB_TRY(take_node(&p, tree->nodes));
        TB_TRY(take_closings(&p));
    } while (p.depth > 0);
    TB_TRY(phylo_skip_space(scanner));
    if (*scanner->at && *scanner->at != ';')
        return TB_FAIL_AT(scanner->source, scanner->at,
                          "every '(' is closed, so expected ';', and found %s",
                          tb_show_character(scanner->at).text);
    return tree->taxa >= 2 ? clear_negative_lengths(&p)
                           : TB_FAIL_AT(scanner->source, start, "a tree needs at least two taxa");
}

static void put_name(FILE *file, const char *name) {
    const bool quoted = name[strcspn(name, " \t\n()[]':;,\"")];
    fputs(quoted ? "'" : "", file);
    for (; *name; name++)
        fprintf(file, *name == '\'' ? "'%c" : "%c", *name);
    fputs(quoted ? "'" : "", file);
}

tb_status phylo_newick_write(FILE *file, const void *subject) {
    const phylo_tree *tree = subject;
    const phylo_node *node = tree->node;
    for (int i = 0; i < tree->nodes; i++) {
        if (node[i].name) {
            fputs(i > 0 ? "," : "", file);
            for (int k = node[i].parent; k >= 0 && node[k].first == i; k = node[k].parent)
                fputc('(', file);
            put_name(file, node[i].name);
        } else {
            fputc(')', file);
        }
        if (node[i].parent >= 0)
            fprintf(file, ":%s", tb_show_exactly(node[i].length).text);
    }
    fputs(";\n", file);
    return TB_OK;
}
