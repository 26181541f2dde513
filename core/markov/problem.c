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

// That a check typically makes.
enum { NODES_A_STORED_NODE = 2 };

enum { MATRIX_ROOT = 0, REWARD_ROOT = 7, ROOTS = 11 };

// The arrays "query" and "formula" have a query's members after so many numbers of their own.
enum { QUERY_START = 2, PART_START = 7, QUERY_NUMBERS = 8, QUERY_CONTINUOUS = 1 };
enum { PART_NUMBERS = PART_START + QUERY_NUMBERS, QUERY_ZEROS = QUERY_START + QUERY_NUMBERS };
enum { QUERY_REACHED = QUERY_ZEROS + 1 };

static void write_query(const markov_query *q, double *numbers) {
    const double members[QUERY_NUMBERS] = {q->question,  q->filter, q->relation, q->is_probability,
                                           q->threshold, q->from,   q->to,       q->is_negated};
    memcpy(numbers, members, sizeof members);
}

static markov_query read_query(const double *q) {
    return (markov_query){(markov_question)q[0],
                          (markov_filter)q[1],
                          (markov_relation)q[2],
                          q[3] != 0,
                          q[4],
                          q[5],
                          q[6],
                          q[7] != 0};
}

static void write_part(const markov_part *p, double *numbers) {
    const double members[PART_START] = {p->kind,    p->operands[0], p->operands[1], p->operands[2],
                                        p->diagram, p->operation,   p->reduction};
    memcpy(numbers, members, sizeof members);
    write_query(&p->query, numbers + PART_START);
}

static markov_part read_part(const double *p) {
    return (markov_part){
        (markov_part_kind)p[0], {(int)p[1], (int)p[2], (int)p[3]}, (dd)p[4], (dd_operator)p[5],
        (markov_reduction)p[6], read_query(p + PART_START)};
}

bool markov_is_unbounded(const markov_query *query) {
    return query->question != MARKOV_NEXT && isinf(query->to);
}

int markov_slots_before(const markov_formula *formula, int part) {
    int slots = 0;
    for (const markov_part *p = formula->parts; p < formula->parts + part; p++)
        slots += p->kind == MARKOV_PART_OPERATOR && markov_is_unbounded(&p->query);
    return slots;
}

int markov_slot_count(const markov_problem *problem) {
    const markov_formula *formula = &problem->formula;
    return formula->count > 0 ? markov_slots_before(formula, formula->count)
                              : markov_is_unbounded(&problem->query);
}

const char *markov_filter_fault(markov_reduction reduction, double sure, double possible) {
    if (reduction == MARKOV_STATE && sure > 1)
        return "several states pass this filter, which needs just one";
    const bool takes_none =
        reduction == MARKOV_COUNT || reduction == MARKOV_SUM || reduction == MARKOV_EXISTS;
    return possible == 0 && !takes_none ? "no reachable state passes this filter" : NULL;
}

typedef struct {
    dd *at[ROOTS];
} root_list;

static root_list roots_of(markov_problem *p) {
    return (root_list){{&p->chain.matrix, &p->chain.states, &p->chain.initial, &p->chain.deadlocks,
                        &p->focus, &p->hold, &p->target, &p->reward, &p->unknown, &p->certain,
                        &p->printed}};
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

// Later diagrams will share no node with earlier ones but the leaf 0.
static void set_apart(exporter *e) {
    tb_map_release(&e->numbers);
    tb_map_intern(&e->numbers, DD_ZERO, 0);
}

static void export_parts(exporter *e, markov_part_kind kind, markov_formula *formula) {
    for (markov_part *part = formula->parts; part < formula->parts + formula->count; part++)
        if (part->kind == kind)
            part->diagram = (dd)export_node(e, part->diagram);
}

// The formula's diagrams become the numbers of their nodes.
static void export_problem(exporter *e, markov_problem *problem, int32_t roots[ROOTS]) {
    export_node(e, DD_ZERO);
    roots[MATRIX_ROOT] = export_node(e, problem->chain.matrix);
    set_apart(e);
    roots[REWARD_ROOT] = export_node(e, problem->reward);
    export_parts(e, MARKOV_PART_OPERATOR, &problem->formula);
    set_apart(e);
    for (int i = 0; i < ROOTS; i++)
        if (i != MATRIX_ROOT && i != REWARD_ROOT)
            roots[i] = export_node(e, *roots_of(problem).at[i]);
    export_parts(e, MARKOV_PART_VALUES, &problem->formula);
}

static tb_status store_questions(const markov_problem *problem, int bits, tb_arrays *arrays) {
    const markov_formula *formula = &problem->formula;
    double query[] = {bits, problem->chain.continuous, [QUERY_ZEROS] = problem->prints_zeros,
                      [QUERY_REACHED] = problem->chain.all_reached};
    double *parts = NULL;
    write_query(&problem->query, query + QUERY_START);
    TB_TRY(tb_arrays_add_copy(arrays,
                              (tb_array){"query", TB_FLOAT64, {TB_COUNT(query)}, NULL, query}));
    if (formula->count == 0)
        return TB_OK;
    TB_TRY(tb_arrays_add(arrays,
                         (tb_array){"formula", TB_FLOAT64, .shape = {formula->count, PART_NUMBERS}},
                         &parts));
    for (int i = 0; i < formula->count; i++, parts += PART_NUMBERS)
        write_part(&formula->parts[i], parts);
    return TB_OK;
}

tb_status markov_problem_store(const markov_problem *problem, tb_arrays *arrays) {
    const markov_chain *chain = &problem->chain;
    TB_TRY(dd_status(chain->forest));
    markov_problem copy = *problem;
    exporter e = {.forest = chain->forest};
    int32_t roots[ROOTS];
    export_problem(&e, &copy, roots);
    const markov_counts c = markov_count_chain(chain);
    int64_t counts[] = {(int64_t)c.states, (int64_t)c.transitions, (int64_t)c.initial,
                        (int64_t)c.deadlocks};
    const tb_array parts[] = {{"nodes", TB_INT32, {e.node_count, 3}, "node,part", e.nodes},
                              {"values", TB_FLOAT64, {e.value_count}, NULL, e.values},
                              {"roots", TB_INT32, {ROOTS}, NULL, roots},
                              {"counts", TB_INT64, {TB_COUNT(counts)}, NULL, counts}};
    tb_status status = store_questions(&copy, e.forest->bits, arrays);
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
    const tb_array *formula = tb_arrays_find(arrays, "formula");
    markov_problem problem = {.chain.continuous = q[QUERY_CONTINUOUS] != 0,
                              .chain.all_reached = q[QUERY_REACHED] != 0,
                              .query = read_query(q + QUERY_START),
                              .formula.count = formula ? (int)formula->shape[0] : 0,
                              .prints_zeros = q[QUERY_ZEROS] != 0};
    for (int64_t i = 0; formula && i < formula->shape[0]; i++)
        problem.formula.parts[i] = read_part((const double *)formula->data + i * PART_NUMBERS);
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
    dd_reserve(forest, NODES_A_STORED_NODE * count);
    for (int64_t i = 0; i < count; i++, node += 3)
        loaded[i] = node[0] < 0
                        ? dd_constant(forest, values[node[1]])
                        : dd_branch(forest, (uint32_t)node[0], loaded[node[1]], loaded[node[2]]);
    const root_list roots = roots_of(problem);
    for (int i = 0; i < ROOTS; i++)
        *roots.at[i] = dd_keep(forest, loaded[*roots.at[i]]);
    for (int i = 0; i < problem->formula.count; i++)
        problem->formula.parts[i].diagram =
            dd_keep(forest, loaded[problem->formula.parts[i].diagram]);
    return dd_status(forest);
}

// The query of each operator, and the last of the nodes that their rewards have.
static int list_queries(markov_problem *p, markov_query **queries, dd *last_reward) {
    int count = 0;
    *last_reward = p->query.is_probability ? DD_ZERO : p->reward;
    if (p->formula.count == 0)
        queries[count++] = &p->query;
    for (markov_part *part = p->formula.parts; part < p->formula.parts + p->formula.count; part++)
        if (part->kind == MARKOV_PART_OPERATOR) {
            queries[count++] = &part->query;
            *last_reward = part->diagram > *last_reward ? part->diagram : *last_reward;
        }
    return count;
}

tb_status markov_problem_perturb(const tb_arrays *arrays, uint64_t seed, tb_arrays *varied) {
    TB_TRY(tb_arrays_add_copy(varied, *tb_arrays_find(arrays, "values")));
    const int32_t(*nodes)[3] = (const int32_t(*)[3])tb_arrays_data(arrays, "nodes");
    double *values = tb_arrays_data(varied, "values");
    int bits = 0;
    markov_problem p = markov_problem_peek(arrays, &bits);
    markov_query *queries[MARKOV_MAX_PARTS];
    dd last_reward = DD_ZERO;
    const int count = list_queries(&p, queries, &last_reward);
    bool counts_steps = false;
    for (int i = 0; i < count && !p.chain.continuous; i++)
        counts_steps |= queries[i]->from > 0 || isfinite(queries[i]->to);
    tb_random random = tb_random_stream(seed, 1, 0);
    for (dd node = 1; node <= p.chain.matrix && !counts_steps; node++)
        if (nodes[node][0] < 0)
            values[nodes[node][1]] *=
                1 + (tb_random_bits(&random) % 2 ? 0.01 : -0.01) * (1 + tb_random_uniform(&random));
    const double growth = 0.06 + 0.03 * tb_random_uniform(&random);
    for (dd node = p.chain.matrix + 1; node <= last_reward; node++)
        if (nodes[node][0] < 0)
            values[nodes[node][1]] *= 1 + growth;
    p.chain.continuous = !counts_steps;
    for (int i = 0; i < count && counts_steps; i++)
        if (queries[i]->is_probability) {
            queries[i]->from += ceil(growth * queries[i]->from);
            queries[i]->to += ceil(growth * queries[i]->to);
        }
    return store_questions(&p, bits, varied);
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
