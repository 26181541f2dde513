// By the matrix-forest theorem, a solution is a quotient of two sums of products, each of which has
// one factor from every row. So a relative error of d in one row's numbers moves it by at most 2 d,
// to first order. Each step is exact but for such errors, and `roundings` adds them up.
#include "reference/markov/oracle_elimination.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

// An update looks up an edge, which takes as long as so many visits to a stored entry.
enum { UPDATE_VISITS = 64 };

// So many updates for each entry are not counted, so that size alone never stops it.
enum { FREE_UPDATES = 8 };

// Of an edge and its slots, while their arrays grow.
enum { EDGE_BYTES = 128 };

// A number that is not negative and never underflows: digits * radix^exponent.
typedef struct {
    long double digits;
    int64_t exponent;
} wide;

static const long double radix = 0x1p2048L, max_digits = 0x1p1024L;

static wide normalised(long double digits, int64_t exponent) {
    if (digits >= max_digits)
        return (wide){digits / radix, exponent + 1};
    if (digits > 0 && digits < 1 / max_digits)
        return (wide){digits * radix, exponent - 1};
    return (wide){digits, exponent};
}

static wide times(wide a, wide b) {
    return normalised(a.digits * b.digits, a.exponent + b.exponent);
}

static wide over(wide a, wide b) {
    return normalised(a.digits / b.digits, a.exponent - b.exponent);
}

static wide plus(wide a, wide b) {
    if (a.digits == 0 || b.digits == 0)
        return a.digits == 0 ? b : a;
    if (a.exponent == b.exponent)
        return normalised(a.digits + b.digits, a.exponent);
    const wide large = a.exponent > b.exponent ? a : b, small = a.exponent > b.exponent ? b : a;
    if (large.exponent > small.exponent + 1)
        return large;
    return normalised(large.digits + small.digits / radix, large.exponent);
}

static double to_double(wide a) {
    if (a.digits == 0 || a.exponent == 0)
        return markov_oracle_rounded(a.digits);
    return a.exponent > 0 ? INFINITY : DBL_MIN;
}

// Edges count from 1, and 0 ends a list.
typedef struct {
    wide weight;
    int32_t from, to, next_out, next_in;
} edge;

typedef struct {
    wide leaving, earned, time; // The weight of leaving the part, and two right sides.
    int32_t first_out, first_in;
    int32_t outs, ins; // Edges to and from the states that remain.
    bool is_eliminated;
} node;

typedef struct {
    tb_pool pool;
    node *nodes;
    int32_t *order; // The eliminated states in turn, and then the others.
    int64_t count, eliminated;
    edge *edges;
    int64_t edge_count, max_edges;
    int32_t *slots; // A hash table of the edges.
    int64_t slot_count;
    double updates, max_updates, roundings;
} graph;

static int32_t *slot_of(const graph *g, int32_t from, int32_t to) {
    const uint64_t hash = ((uint64_t)from * 0x9e3779b1u + (uint64_t)to) * 0x9e3779b97f4a7c15u;
    for (uint64_t i = hash >> 32;; i++) {
        int32_t *slot = &g->slots[i & (uint64_t)(g->slot_count - 1)];
        if (*slot == 0 || (g->edges[*slot].from == from && g->edges[*slot].to == to))
            return slot;
    }
}

static void grow_slots(graph *g) {
    g->slot_count = g->slot_count ? 2 * g->slot_count : 1024;
    g->slots = tb_resize(g->slots, (size_t)g->slot_count, sizeof *g->slots);
    memset(g->slots, 0, (size_t)g->slot_count * sizeof *g->slots);
    for (int32_t k = 1; k < g->edge_count; k++)
        *slot_of(g, g->edges[k].from, g->edges[k].to) = k;
}

static void add_weight(graph *g, int32_t from, int32_t to, wide weight) {
    if (2 * g->edge_count > g->slot_count)
        grow_slots(g);
    int32_t *slot = slot_of(g, from, to);
    if (*slot != 0) {
        g->edges[*slot].weight = plus(g->edges[*slot].weight, weight);
        return;
    }
    node *source = &g->nodes[from], *target = &g->nodes[to];
    g->edges = tb_grow(g->edges, g->edge_count, sizeof *g->edges);
    g->edges[g->edge_count] = (edge){weight, from, to, source->first_out, target->first_in};
    *slot = source->first_out = target->first_in = (int32_t)g->edge_count++;
    source->outs++;
    target->ins++;
}

static void add_row(graph *g, const markov_oracle_rows *rows, markov_oracle_part part, int32_t i) {
    const int32_t state = part.states[i];
    for (int64_t k = rows->starts[state]; k < rows->starts[state + 1]; k++) {
        const int32_t place = part.places[rows->columns[k]];
        const wide weight = normalised(rows->weights[k], 0);
        if (place >= 0)
            add_weight(g, i, place, weight);
        else
            g->nodes[i].leaving = plus(g->nodes[i].leaving, weight);
        g->roundings += 2;
    }
}

// Drops a state's edges to eliminated states, and divides its row by the sum of its weights.
static void normalise_row(graph *g, node *pivot) {
    wide exit = pivot->leaving;
    for (int32_t *link = &pivot->first_out; *link != 0;) {
        edge *out = &g->edges[*link];
        if (g->nodes[out->to].is_eliminated) {
            *link = out->next_out;
            continue;
        }
        exit = plus(exit, out->weight);
        g->nodes[out->to].ins--;
        link = &out->next_out;
    }
    for (int32_t k = pivot->first_out; k != 0; k = g->edges[k].next_out)
        g->edges[k].weight = over(g->edges[k].weight, exit);
    pivot->leaving = over(pivot->leaving, exit);
    pivot->earned = over(pivot->earned, exit);
    pivot->time = over(pivot->time, exit);
}

// Replaces an edge into the pivot by edges to where the pivot leads. A loop cancels.
static void bypass(graph *g, const node *pivot, edge in) {
    node *source = &g->nodes[in.from];
    source->outs--;
    source->leaving = plus(source->leaving, times(in.weight, pivot->leaving));
    source->earned = plus(source->earned, times(in.weight, pivot->earned));
    source->time = plus(source->time, times(in.weight, pivot->time));
    for (int32_t k = pivot->first_out; k != 0; k = g->edges[k].next_out)
        if (g->edges[k].to != in.from)
            add_weight(g, in.from, g->edges[k].to, times(in.weight, g->edges[k].weight));
}

static double cost_of(const node *pivot) {
    return (double)pivot->ins * pivot->outs;
}

// A changed number has the roundings of the pivot's sum, a division, a product and an addition.
// Substituting back into the pivot's own row adds no more than that again.
static bool eliminate(graph *g, node *pivot) {
    if (g->updates + cost_of(pivot) > g->max_updates ||
        (double)g->edge_count + cost_of(pivot) > (double)g->max_edges)
        return false;
    g->updates += cost_of(pivot);
    g->roundings += 2 * (pivot->ins + 1.0) * (pivot->outs + 4.0);
    normalise_row(g, pivot);
    pivot->is_eliminated = true;
    for (int32_t k = pivot->first_in; k != 0; k = g->edges[k].next_in)
        if (!g->nodes[g->edges[k].from].is_eliminated)
            bypass(g, pivot, g->edges[k]);
    return true;
}

// Each pass takes the states that cost no more than a limit, which rises when few do. By then the
// rest would cost at least about a third of the limit each.
static bool eliminate_all_but(graph *g, int64_t kept) {
    for (double limit = 1; g->count - g->eliminated > kept;) {
        const int64_t before = g->eliminated;
        for (int64_t i = before; i < g->count && g->count - g->eliminated > kept; i++) {
            const int32_t state = g->order[i];
            if (cost_of(&g->nodes[state]) > limit)
                continue;
            if (!eliminate(g, &g->nodes[state]))
                return false;
            g->order[i] = g->order[g->eliminated];
            g->order[g->eliminated++] = state;
        }
        if (32 * (g->eliminated - before) > g->count - before)
            continue;
        if (g->updates + limit * (double)(g->count - g->eliminated) / 3 > g->max_updates)
            return false;
        limit = 1.25 * limit + 1;
    }
    return true;
}

// The right sides are b and 1. Release the graph after a failure too.
static tb_status reduce(markov_oracle_matrix *m, markov_oracle_part part, const double *b,
                        int64_t kept, graph *g, bool *is_reduced) {
    double entries = 0;
    for (int64_t i = 0; i < part.count; i++)
        entries += (double)(m->rows.starts[part.states[i] + 1] - m->rows.starts[part.states[i]]);
    const double room = tb_available_bytes() / 2 - (double)part.count * sizeof(node);
    const double share = fmax(0, m->visits) / 2;
    *g = (graph){.count = part.count,
                 .max_edges = (int64_t)fmin(INT32_MAX / 2, room / EDGE_BYTES),
                 .max_updates =
                     FREE_UPDATES * entries + fmax(share, m->answer_visits) / UPDATE_VISITS};
    *is_reduced = false;
    if (entries > (double)g->max_edges)
        return TB_OK;
    TB_TRY(tb_pool_take(&g->pool, part.count, sizeof *g->nodes, &g->nodes));
    TB_TRY(tb_pool_take(&g->pool, part.count, sizeof *g->order, &g->order));
    g->edges = tb_grow(NULL, g->edge_count++, sizeof *g->edges);
    for (int32_t i = 0; i < part.count; i++) {
        g->order[i] = i;
        g->nodes[i].earned = normalised(b[part.states[i]], 0);
        g->nodes[i].time = normalised(1, 0);
        add_row(g, &m->rows, part, i);
    }
    *is_reduced = eliminate_all_but(g, kept);
    m->visits -= fmin(share, fmax(0, g->updates - FREE_UPDATES * entries) * UPDATE_VISITS);
    return TB_OK;
}

static void release(graph *g) {
    free(g->edges);
    free(g->slots);
    tb_pool_release(&g->pool);
}

// Counting an epsilon, which is two roundings, for each covers the higher orders. The right side
// and the result are rounded doubles.
static void narrow(const graph *g, wide value, double *lower, double *upper) {
    const double error = g->roundings * (double)LDBL_EPSILON + 4 * DBL_EPSILON;
    const double x = to_double(value);
    *lower = fmin(*upper, fmax(*lower, x * (1 - error)));
    *upper = fmax(*lower, fmin(*upper, x * (1 + error)));
}

tb_status markov_oracle_eliminate_values(markov_oracle_matrix *m, markov_oracle_part part,
                                         const double *b, double *const ends[2]) {
    graph g;
    bool is_reduced = false;
    const tb_status status = reduce(m, part, b, 0, &g, &is_reduced);
    for (int64_t i = part.count - 1; i >= 0 && is_reduced; i--) {
        node *x = &g.nodes[g.order[i]];
        const int32_t state = part.states[g.order[i]];
        for (int32_t k = x->first_out; k != 0; k = g.edges[k].next_out)
            x->earned = plus(x->earned, times(g.edges[k].weight, g.nodes[g.edges[k].to].earned));
        narrow(&g, x->earned, &ends[0][state], &ends[1][state]);
    }
    release(&g);
    return status;
}

// The average is what is earned between two visits to the last state, over the time between them.
tb_status markov_oracle_eliminate_average(markov_oracle_matrix *m, markov_oracle_part part,
                                          const double *reward, double ends[2]) {
    graph g;
    bool is_reduced = false;
    const tb_status status = reduce(m, part, reward, 1, &g, &is_reduced);
    if (is_reduced) {
        const node *last = &g.nodes[g.order[part.count - 1]];
        narrow(&g, over(last->earned, last->time), &ends[0], &ends[1]);
    }
    release(&g);
    return status;
}
