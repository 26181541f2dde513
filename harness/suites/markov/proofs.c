#include "harness/suites/markov/proofs.h"

#include <math.h>

#include "core/markov/checker.h"
#include "reference/markov/backend.h"

// One thread's time for a visit to a stored entry.
static const double visit_seconds = 1.5e-9;

static const double oracle_entry_bytes = 16, oracle_state_bytes = 160;

markov_oracle_chain markov_oracle_chain_of(const tb_arrays *problem) {
    const tb_array *nodes = tb_arrays_find(problem, "nodes");
    int bits = 0;
    const markov_problem p = markov_problem_peek(problem, &bits);
    return (markov_oracle_chain){bits,
                                 nodes->shape[0],
                                 (const int32_t(*)[3])nodes->data,
                                 tb_arrays_data(problem, "values"),
                                 (int32_t)p.chain.matrix,
                                 (int32_t)p.chain.states,
                                 (int32_t)p.reward,
                                 (int32_t)p.unknown,
                                 (int32_t)p.certain};
}

double markov_visits_within(double seconds) {
    const double max_visits = 1e12; // Some chains would take for ever.
    return fmin(max_visits, seconds / visit_seconds);
}

bool markov_oracle_has_room(const tb_arrays *problem) {
    const int64_t *counts = tb_arrays_data(problem, "counts");
    return oracle_state_bytes * (double)counts[0] + oracle_entry_bytes * (double)counts[1] <=
           tb_available_bytes();
}

#define ARE_ALIKE(own, oracles) _Static_assert((int)(own) == (int)(oracles), "the codes differ")
ARE_ALIKE(MARKOV_INSTANT, MARKOV_ORACLE_INSTANT);
ARE_ALIKE(MARKOV_ABOVE, MARKOV_ORACLE_ABOVE);
ARE_ALIKE(DD_CEILING, MARKOV_ORACLE_CEILING);
ARE_ALIKE(MARKOV_ARGMAX, MARKOV_ORACLE_ARGMAX);
ARE_ALIKE(MARKOV_PART_FILTER, MARKOV_ORACLE_FILTER);

static markov_oracle_term term_of(const markov_formula *formula, int number) {
    const markov_part *p = &formula->parts[number];
    const markov_query *q = &p->query;
    return (markov_oracle_term){
        .kind = (markov_oracle_kind)p->kind,
        .operands = {p->operands[0], p->operands[1], p->operands[2]},
        .diagram = (int32_t)p->diagram,
        .operation = (markov_oracle_operation)p->operation,
        .reduction = (markov_oracle_reduction)p->reduction,
        .slot = markov_is_unbounded(q) ? markov_slots_before(formula, number) : -1,
        .query = {(markov_oracle_path)q->question, (markov_oracle_relation)q->relation,
                  q->is_probability, q->is_negated, q->threshold, q->from, q->to}};
}

// A lone operator becomes a formula for its value. Its bound is left to the judge.
static void spell_out_operator(markov_problem *p) {
    markov_part *parts = p->formula.parts;
    parts[0] = (markov_part){MARKOV_PART_VALUES, .diagram = p->hold};
    parts[1] = (markov_part){MARKOV_PART_VALUES, .diagram = p->target};
    parts[2] = (markov_part){MARKOV_PART_OPERATOR, {0, 1}, p->reward, .query = p->query};
    parts[2].query.relation = MARKOV_UNBOUNDED;
    p->formula.count = 3;
}

tb_status markov_narrow_ends(const tb_arrays *problem, markov_oracle_task task, double *ends) {
    const markov_oracle_chain chain = markov_oracle_chain_of(problem);
    markov_problem p = markov_problem_peek(problem, &(int){0});
    markov_oracle_term terms[MARKOV_MAX_PARTS];
    double found[2][2];
    if (p.formula.count == 0)
        spell_out_operator(&p);
    for (task.terms = terms; task.term_count < p.formula.count; task.term_count++)
        terms[task.term_count] = term_of(&p.formula, task.term_count);
    task.focus = (int32_t)p.focus;
    task.printed = (int32_t)p.printed;
    task.printed_ends = ends + MARKOV_FOCUS_ENDS;
    task.continuous = p.chain.continuous;
    task.states = *(const int64_t *)tb_arrays_data(problem, "counts");
    TB_TRY(markov_oracle_check(&chain, &task, found[0], found[1]));
    const int sources[] = {p.query.filter == MARKOV_GREATEST, p.query.filter != MARKOV_LEAST};
    for (int64_t i = 0; i < 2; i++) {
        ends[2 * i] = fmax(ends[2 * i], found[sources[i]][0]);
        ends[2 * i + 1] = fmin(ends[2 * i + 1], found[sources[i]][1]);
    }
    return TB_OK;
}

static tb_status make_certificate(const tb_arrays *problem, const markov_settings *settings,
                                  tb_pool *scratch, double *entries) {
    const tb_context context = {.host = scratch, .device = scratch};
    markov_certificate certificate = {0};
    markov_problem p;
    TB_TRY(markov_problem_load(problem, scratch, &p));
    tb_status status = markov_check(&context, settings, &p, &certificate, &(markov_result){0});
    if (status == TB_OK)
        status = markov_certificate_read(&certificate, &context, &p.chain, entries);
    markov_certificate_release(&certificate);
    return status;
}

// Where `cpu` cannot take the chain, the oracle is left to itself.
tb_status markov_narrow_ends_with_help(const tb_arrays *problem, markov_oracle_task task,
                                       double max_iterations, double *ends) {
    const markov_problem p = markov_problem_peek(problem, &(int){0});
    const int64_t count = *(const int64_t *)tb_arrays_data(problem, "counts") *
                          MARKOV_CERTIFICATE_ROWS * markov_slot_count(&p);
    const markov_settings settings = {
        {&markov_cpu_backend, TB_DOUBLE, MARKOV_AUTO_LEVEL, .omega = 0.9},
        MARKOV_BY_INTERVAL,
        task.epsilon / 4,
        (int64_t)max_iterations,
        .is_automatic = true,
        .certifies_rare_events = true};
    tb_pool pool = {0}, scratch = {0};
    double *entries = NULL;
    TB_TRY(tb_pool_take(&pool, count, sizeof *entries, &entries));
    task.certificate =
        make_certificate(problem, &settings, &scratch, entries) == TB_OK ? entries : NULL;
    tb_pool_release(&scratch);
    const tb_status status = markov_narrow_ends(problem, task, ends);
    tb_pool_release(&pool);
    return status;
}
