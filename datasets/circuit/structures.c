#include "datasets/circuit/structures.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/circuit/builder.h"

static int64_t *new_list(int64_t count) {
    return memset(tb_resize(NULL, (size_t)count, sizeof(int64_t)), 0,
                  (size_t)count * sizeof(int64_t));
}

// Input vector v is that of variable v.
static void add_inputs(const circuit_structure *s, circuit_graph *graph) {
    for (int64_t v = 0; v < s->variables; v++)
        circuit_add_input(graph, v, circuit_add_dense(graph, s->categories, s->latents, true));
}

static int64_t add_pair(circuit_graph *graph, int64_t a, int64_t b) {
    circuit_add_child(graph, a);
    circuit_add_child(graph, b);
    return circuit_add_product(graph);
}

static int64_t add_dense_sum(circuit_graph *graph, int64_t width, const int64_t *children,
                             int64_t count) {
    for (int64_t i = 0; i < count; i++)
        circuit_add_child(graph, children[i]);
    return circuit_add_sum(
        graph, circuit_add_dense(graph, width, count * graph->vectors[*children].width, false));
}

// z_last = e(x_last) and z_t = e(x_t) * (A z_{t+1}), with one e and one A throughout.
static void build_hmm(const circuit_structure *s, circuit_graph *graph) {
    const int64_t emissions = circuit_add_dense(graph, s->categories, s->latents, true);
    const int64_t transitions =
        s->variables > 1 ? circuit_add_dense(graph, s->latents, s->latents, false) : -1;
    circuit_add_child(graph, circuit_add_input(graph, s->variables - 1, emissions));
    int64_t z = circuit_add_product(graph);
    for (int64_t t = s->variables - 2; t >= 0; t--) {
        circuit_add_child(graph, z);
        const int64_t future = circuit_add_sum(graph, transitions);
        z = add_pair(graph, circuit_add_input(graph, t, emissions), future);
    }
    add_dense_sum(graph, 1, &z, 1);
}

// A leaf's vector is its inputs. Any other is W (inputs * its children's), once those are all made.
static void build_hclt(const circuit_structure *s, const int64_t *parents, circuit_graph *graph) {
    const int64_t n = s->variables;
    int64_t *waiting = new_list(4 * n), *tops = waiting + n, *eldest = tops + n,
            *sibling = eldest + n;
    add_inputs(s, graph);
    for (int64_t v = n - 1; v >= 0; v--)
        if (parents[v] >= 0) {
            waiting[parents[v]]++;
            sibling[v] = eldest[parents[v]];
            eldest[parents[v]] = v + 1;
        }
    for (int64_t leaf = 0; leaf < n; leaf++)
        for (int64_t v = eldest[leaf] ? -1 : leaf; v >= 0;
             v = parents[v] >= 0 && --waiting[parents[v]] == 0 ? parents[v] : -1) {
            tops[v] = v;
            if (!eldest[v] && parents[v] >= 0)
                continue;
            circuit_add_child(graph, v);
            for (int64_t child = eldest[v]; child; child = sibling[child - 1])
                circuit_add_child(graph, tops[child - 1]);
            tops[v] = add_dense_sum(graph, parents[v] < 0 ? 1 : s->latents,
                                    &(int64_t){circuit_add_product(graph)}, 1);
        }
    free(waiting);
}

// A pixel points towards the middle column, and that towards the middle row.
static int64_t comb_parent(int64_t v, int64_t side) {
    const int64_t row = v / side, column = v % side, middle = side / 2;
    if (column != middle)
        return v + (column < middle ? 1 : -1);
    return row == middle ? -1 : v + (row < middle ? side : -side);
}

static void build_tree(const circuit_structure *s, int64_t side, circuit_graph *graph) {
    int64_t *parents = new_list(s->variables);
    if (strcmp(s->name, "hclt") == 0)
        circuit_learn_tree(s, parents);
    else
        for (int64_t v = 0; v < s->variables; v++)
            parents[v] = strcmp(s->name, "hclt-comb") == 0 ? comb_parent(v, side)
                         : v                               ? (v - 1) / 2
                                                           : -1;
    build_hclt(s, parents, graph);
    free(parents);
}

enum { CELL = 4, BANDS = 8, CUTS_SEEN = 4, MAX_CELLS = 16 };

// A cell's sums are in bands that each see their own products. A larger rectangle's bands each see
// the products of four of its cuts.
static int64_t add_banded_sum(circuit_graph *graph, int64_t width, const int64_t *cuts,
                              int64_t count, bool is_cell) {
    const int64_t matrix = circuit_add_matrix(graph, width, count * width, false);
    for (int64_t j = 0; j < BANDS; j++) {
        const int64_t first = j * width / BANDS, rows = (j + 1) * width / BANDS - first;
        for (int64_t t = 0; t < (is_cell ? 1 : CUTS_SEEN) && rows > 0; t++)
            circuit_add_block(graph, is_cell ? (circuit_block){first, rows, first, rows, -1}
                                             : (circuit_block){first, rows,
                                                               (CUTS_SEEN * j + t) % count * width,
                                                               width, -1});
    }
    for (int64_t i = 0; i < count; i++)
        circuit_add_child(graph, cuts[i]);
    return circuit_add_sum(graph, matrix);
}

typedef struct {
    int64_t top, left, height, width; // In cells.
} rectangle;

static int64_t *sum_of(int64_t *sums, int64_t top, int64_t left, int64_t height, int64_t width) {
    return &sums[((top * MAX_CELLS + left) * MAX_CELLS + height - 1) * MAX_CELLS + width - 1];
}

static int64_t add_rectangle(const circuit_structure *s, int64_t side, rectangle r, int64_t *sums,
                             circuit_graph *graph) {
    int64_t cuts[2 * MAX_CELLS], count = 0;
    for (int64_t h = 1; h < r.height; h++)
        cuts[count++] = add_pair(graph, *sum_of(sums, r.top, r.left, h, r.width),
                                 *sum_of(sums, r.top + h, r.left, r.height - h, r.width));
    for (int64_t w = 1; w < r.width; w++)
        cuts[count++] = add_pair(graph, *sum_of(sums, r.top, r.left, r.height, w),
                                 *sum_of(sums, r.top, r.left + w, r.height, r.width - w));
    const bool is_cell = count == 0, is_whole = r.height * r.width * CELL * CELL == s->variables;
    for (int64_t i = 0; i < (int64_t)CELL * CELL && is_cell; i++)
        circuit_add_child(graph, (r.top * CELL + i / CELL) * side + r.left * CELL + i % CELL);
    if (is_cell)
        cuts[count++] = circuit_add_product(graph);
    if (is_whole || (!is_cell && count <= CUTS_SEEN))
        return add_dense_sum(graph, is_whole ? 1 : s->latents, cuts, count);
    return add_banded_sum(graph, s->latents, cuts, count, is_cell);
}

static void build_pd(const circuit_structure *s, int64_t side, circuit_graph *graph) {
    const int64_t cells = side / CELL;
    int64_t *sums = new_list((int64_t)MAX_CELLS * MAX_CELLS * MAX_CELLS * MAX_CELLS);
    add_inputs(s, graph);
    for (int64_t shape = 0; shape < cells * cells; shape++)
        for (int64_t place = 0; place < cells * cells; place++) {
            const rectangle r = {place / cells, place % cells, shape / cells + 1,
                                 shape % cells + 1};
            if (r.top + r.height <= cells && r.left + r.width <= cells)
                *sum_of(sums, r.top, r.left, r.height, r.width) =
                    add_rectangle(s, side, r, sums, graph);
        }
    free(sums);
}

// The product over the variables (factor x i) mod n, for i from `first` on. It recurses five deep.
// NOLINTNEXTLINE(misc-no-recursion)
static int64_t add_region(const circuit_structure *s, int64_t factor, int64_t first, int64_t count,
                          int halvings, circuit_graph *graph) {
    if (halvings == 0 || count == 1) {
        for (int64_t i = first; i < first + count; i++)
            circuit_add_child(graph, factor * i % s->variables);
        return circuit_add_product(graph);
    }
    const int64_t half = (count + 1) / 2;
    const int64_t left = add_region(s, factor, first, half, halvings - 1, graph);
    const int64_t right = add_region(s, factor, first + half, count - half, halvings - 1, graph);
    const int64_t left_sum = add_dense_sum(graph, s->latents, &left, 1);
    return add_pair(graph, left_sum, add_dense_sum(graph, s->latents, &right, 1));
}

static bool are_coprime(int64_t a, int64_t b) {
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a == 1;
}

// Each repetition orders the variables by the next factor that is coprime to their number.
static void build_rat(const circuit_structure *s, circuit_graph *graph) {
    enum { REPETITIONS = 10, HALVINGS = 5 };
    int64_t tops[REPETITIONS];
    add_inputs(s, graph);
    for (int64_t factor = 1, done = 0; done < REPETITIONS; factor++)
        if (are_coprime(factor, s->variables))
            tops[done++] = add_region(s, factor, 0, s->variables, HALVINGS, graph);
    add_dense_sum(graph, 1, tops, REPETITIONS);
}

tb_status circuit_build_structure(const circuit_structure *s, circuit_graph *graph) {
    const int64_t side = llround(sqrt((double)s->variables));
    const bool is_pd = strcmp(s->name, "pd") == 0;
    *graph = (circuit_graph){0};
    if ((is_pd || strcmp(s->name, "hclt-comb") == 0) && side * side != s->variables)
        return TB_FAIL(TB_BAD_INPUT,
                       "--circuit %s is for a square image, not for %" PRId64 " variables", s->name,
                       s->variables);
    if (is_pd && (side % CELL || side > (int64_t)CELL * MAX_CELLS))
        return TB_FAIL(TB_BAD_INPUT,
                       "--circuit pd needs a side that is a multiple of %d up to %d, not %" PRId64,
                       CELL, CELL * MAX_CELLS, side);
    if (is_pd)
        build_pd(s, side, graph);
    else if (strcmp(s->name, "hmm") == 0)
        build_hmm(s, graph);
    else if (strcmp(s->name, "rat") == 0)
        build_rat(s, graph);
    else
        build_tree(s, side, graph);
    circuit_finish_building(graph, s->variables);
    return TB_OK;
}
