#include "core/markov/problem.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "core/markov/operations.h"

markov_counts markov_count_chain(const markov_chain *chain) {
    const dd_forest *f = chain->forest;
    return (markov_counts){dd_count_states(f, chain->states), dd_count_entries(f, chain->matrix),
                           dd_count_states(f, chain->initial),
                           dd_count_states(f, chain->deadlocks)};
}

enum { ROOTS = 10 };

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
    int64_t value_count;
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
    e->nodes = tb_grow(e->nodes, e->numbers.count, sizeof node);
    memcpy(e->nodes[e->numbers.count], node, sizeof node);
    return (int32_t)tb_map_intern(&e->numbers, f, e->numbers.count);
}

tb_status markov_problem_store(const markov_problem *problem, tb_arrays *arrays) {
    const markov_chain *chain = &problem->chain;
    const markov_query *q = &problem->query;
    TB_TRY(dd_status(chain->forest));
    markov_problem copy = *problem;
    exporter e = {.forest = chain->forest};
    int32_t roots[ROOTS];
    export_node(&e, DD_ZERO);
    for (int i = 0; i < ROOTS; i++)
        roots[i] = export_node(&e, *roots_of(&copy).at[i]);
    double query[] = {e.forest->bits,    chain->continuous, q->question, q->filter, q->relation,
                      q->is_probability, q->threshold,      q->from,     q->to};
    const markov_counts c = markov_count_chain(chain);
    int64_t counts[] = {(int64_t)c.states, (int64_t)c.transitions, (int64_t)c.initial,
                        (int64_t)c.deadlocks};
    const tb_array parts[] = {{"nodes", TB_INT32, {e.numbers.count, 3}, "node,part", e.nodes},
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
    markov_problem problem = {.chain.continuous = q[1] != 0,
                              .query = {(markov_question)q[2], (markov_filter)q[3],
                                        (markov_relation)q[4], q[5] != 0, q[6], q[7], q[8]}};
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

static bool meets(const markov_query *query, double value) {
    return query->relation == MARKOV_BELOW      ? value < query->threshold
           : query->relation == MARKOV_AT_MOST  ? value <= query->threshold
           : query->relation == MARKOV_AT_LEAST ? value >= query->threshold
                                                : value > query->threshold;
}

markov_truth markov_compare(const markov_query *query, double lower, double upper) {
    if (query->relation == MARKOV_UNBOUNDED || meets(query, lower) != meets(query, upper))
        return MARKOV_UNDECIDED;
    return meets(query, lower) ? MARKOV_TRUE : MARKOV_FALSE;
}
