#include "core/markov/problem.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/map.h"
#include "core/base/random.h"
#include "core/markov/operations.h"

markov_counts markov_count_chain(const markov_chain *chain) {
    const dd_forest *f = chain->forest;
    return (markov_counts){dd_count_states(f, chain->states), dd_count_entries(f, chain->matrix),
                           dd_count_states(f, chain->initial),
                           dd_count_states(f, chain->deadlocks)};
}

enum { MATRIX_ROOT = 0, REWARD_ROOT = 7, ROOTS = 10 };

// Places in the array "query".
enum { QUERY_CONTINUOUS = 1, QUERY_FROM = 7, QUERY_TO = 8 };

typedef struct {
    dd *at[ROOTS];
} root_list;

static root_list roots_of(markov_problem *p) {
    return (root_list){{&p->chain.matrix, &p->chain.states, &p->chain.initial, &p->chain.deadlocks,
                        &p->focus, &p->hold, &p->target, &p->reward, &p->unknown, &p->certain}};
}

typedef struct {
    const dd_forest *forest;
    tb_map numbers;
    int32_t (*nodes)[3];
    double *values;
    int64_t node_count, value_count;
} exporter;

static int32_t export_node(exporter *e, dd f) { // NOLINT(misc-no-recursion)
    const int64_t known = tb_map_get(&e->numbers, f);
    if (known >= 0)
        return (int32_t)known;
    int32_t node[3] = {-1, (int32_t)e->value_count, 0};
    if (dd_is_leaf(e->forest, f)) {
        e->values = tb_grow(e->values, e->value_count, sizeof *e->values);
        e->values[e->value_count++] = dd_value(e->forest, f);
    } else {
        node[0] = (int32_t)dd_top(e->forest, f);
        for (int i = 0; i < 2; i++)
            node[1 + i] = export_node(e, e->forest->nodes[f].children[i]);
    }
    e->nodes = tb_grow(e->nodes, e->node_count, sizeof node);
    memcpy(e->nodes[e->node_count], node, sizeof node);
    return (int32_t)tb_map_intern(&e->numbers, f, e->node_count++);
}

// Later diagrams will share none of its nodes but the leaf 0.
static int32_t export_apart(exporter *e, dd f) {
    const int32_t root = export_node(e, f);
    tb_map_release(&e->numbers);
    e->numbers = (tb_map){0};
    tb_map_intern(&e->numbers, DD_ZERO, 0);
    return root;
}

tb_status markov_problem_store(const markov_problem *problem, tb_arrays *arrays) {
    const markov_chain *chain = &problem->chain;
    const markov_query *q = &problem->query;
    TB_TRY(dd_status(chain->forest));
    markov_problem copy = *problem;
    exporter e = {.forest = chain->forest};
    int32_t roots[ROOTS];
    export_node(&e, DD_ZERO);
    roots[MATRIX_ROOT] = export_apart(&e, chain->matrix);
    roots[REWARD_ROOT] = export_apart(&e, problem->reward);
    for (int i = 0; i < ROOTS; i++)
        if (i != MATRIX_ROOT && i != REWARD_ROOT)
            roots[i] = export_node(&e, *roots_of(&copy).at[i]);
    double query[] = {e.forest->bits,    chain->continuous, q->question, q->filter, q->relation,
                      q->is_probability, q->threshold,      q->from,     q->to};
    const markov_counts c = markov_count_chain(chain);
    int64_t counts[] = {(int64_t)c.states, (int64_t)c.transitions, (int64_t)c.initial,
                        (int64_t)c.deadlocks};
    const tb_array parts[] = {{"nodes", TB_INT32, {e.node_count, 3}, "node,part", e.nodes},
                              {"values", TB_FLOAT64, {e.value_count}, NULL, e.values},
                              {"roots", TB_INT32, {ROOTS}, NULL, roots},
                              {"query", TB_FLOAT64, {TB_COUNT(query)}, NULL, query},
                              {"counts", TB_INT64, {TB_COUNT(counts)}, NULL, counts}};
    tb_status status = TB_OK;
    for (int i = 0; i < TB_COUNT(parts) && status == TB_OK; i++)
        status = tb_arrays_add_copy(arrays, parts[i]);
    tb_map_release(&e.numbers);
    free(e.nodes);
    free(e.values);
    return status;
}

markov_problem markov_problem_peek(const tb_arrays *arrays, int *bits) {
    const double *q = tb_arrays_data(arrays, "query");
    const int32_t *roots = tb_arrays_data(arrays, "roots");
    markov_problem problem = {.chain.continuous = q[QUERY_CONTINUOUS] != 0,
                              .query = {(markov_question)q[2], (markov_filter)q[3],
                                        (markov_relation)q[4], q[5] != 0, q[6], q[QUERY_FROM],
                                        q[QUERY_TO]}};
    for (int i = 0; i < ROOTS; i++)
        *roots_of(&problem).at[i] = (dd)roots[i];
    *bits = (int)q[0];
    return problem;
}

tb_status markov_problem_load(const tb_arrays *arrays, tb_pool *pool, markov_problem *problem) {
    const int64_t count = tb_arrays_find(arrays, "nodes")->shape[0];
    const int32_t *node = tb_arrays_data(arrays, "nodes");
    const double *values = tb_arrays_data(arrays, "values");
    int bits = 0;
    dd *loaded = NULL;
    TB_TRY(tb_pool_take(pool, count, sizeof *loaded, &loaded));
    *problem = markov_problem_peek(arrays, &bits);
    dd_forest *forest = problem->chain.forest = dd_open(pool, bits);
    for (int64_t i = 0; i < count; i++, node += 3)
        loaded[i] = node[0] < 0
                        ? dd_constant(forest, values[node[1]])
                        : dd_branch(forest, (uint32_t)node[0], loaded[node[1]], loaded[node[2]]);
    const root_list roots = roots_of(problem);
    for (int i = 0; i < ROOTS; i++)
        *roots.at[i] = dd_keep(forest, loaded[*roots.at[i]]);
    return dd_status(forest);
}

tb_status markov_problem_perturb(const tb_arrays *arrays, uint64_t seed, tb_arrays *varied) {
    TB_TRY(tb_arrays_add_copy(varied, *tb_arrays_find(arrays, "values")));
    TB_TRY(tb_arrays_add_copy(varied, *tb_arrays_find(arrays, "query")));
    const int32_t(*nodes)[3] = (const int32_t(*)[3])tb_arrays_data(arrays, "nodes");
    double *values = tb_arrays_data(varied, "values"), *query = tb_arrays_data(varied, "query");
    const markov_problem p = markov_problem_peek(arrays, &(int){0});
    const bool counts_steps = !p.chain.continuous && (p.query.from > 0 || isfinite(p.query.to));
    tb_random random = tb_random_stream(seed, 1, 0);
    for (dd node = 1; node <= p.chain.matrix && !counts_steps; node++)
        if (nodes[node][0] < 0)
            values[nodes[node][1]] *=
                1 + (tb_random_bits(&random) % 2 ? 0.01 : -0.01) * (1 + tb_random_uniform(&random));
    const double growth = 0.06 + 0.03 * tb_random_uniform(&random);
    for (dd node = p.chain.matrix + 1; node <= p.reward && !p.query.is_probability; node++)
        if (nodes[node][0] < 0)
            values[nodes[node][1]] *= 1 + growth;
    query[QUERY_CONTINUOUS] = !counts_steps;
    if (counts_steps && p.query.is_probability) {
        query[QUERY_FROM] += ceil(growth * p.query.from);
        query[QUERY_TO] += ceil(growth * p.query.to);
    }
    return TB_OK;
}

static bool meets(const markov_query *query, double value) {
    switch (query->relation) {
    case MARKOV_BELOW:
        return value < query->threshold;
    case MARKOV_AT_MOST:
        return value <= query->threshold;
    case MARKOV_AT_LEAST:
        return value >= query->threshold;
    default:
        return value > query->threshold;
    }
}

markov_truth markov_compare(const markov_query *query, double lower, double upper) {
    if (query->relation == MARKOV_UNBOUNDED || meets(query, lower) != meets(query, upper))
        return MARKOV_UNDECIDED;
    return meets(query, lower) ? MARKOV_TRUE : MARKOV_FALSE;
}
