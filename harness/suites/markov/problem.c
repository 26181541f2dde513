#include "harness/suites/markov/problem.h"

#include <math.h>

#include "core/base/random.h"
#include "core/markov/graph.h"
#include "core/markov/operations.h"
#include "harness/suites/markov/printing.h"

// States are numbered in 32 bits.
static const double max_states = 2e9;

// The vectors of the problem, the truth, the output and a CPU's iteration.
static const double jacobi_state_bytes = 48, check_state_bytes = 120;

static tb_status follow(const tb_values *axes, bool types_only, markov_parts *parts) {
    const markov_recipe recipe = {tb_text(axes, "chain"), tb_text(axes, "const"),
                                  tb_text(axes, "property"), tb_text(axes, "chain-type")};
    return markov_follow_recipe(&recipe, types_only, parts);
}

static tb_status validate(const tb_values *axes, bool needs_system, tb_values *remarks) {
    markov_parts parts = {0};
    const markov_query *query = &parts.problem.query;
    tb_status status = follow(axes, true, &parts);
    if (*parts.warning.text)
        tb_set_text(remarks, "warning", parts.warning.text);
    if (status == TB_OK && needs_system && (parts.problem.formula.count > 0 || query->is_negated))
        status = TB_FAIL(TB_BAD_INPUT,
                         "%s is no single until or average, as markov/jacobi needs; markov/check "
                         "takes it",
                         parts.property);
    if (status == TB_OK && needs_system &&
        (query->question == MARKOV_NEXT || query->from > 0 || isfinite(query->to)))
        status = TB_FAIL(TB_BAD_INPUT,
                         "%s takes steps, and has no linear system for markov/jacobi; markov/check "
                         "takes it",
                         parts.property);
    tb_pool_release(&parts.pool);
    return status;
}

tb_status markov_validate_jacobi(const tb_values *axes, tb_values *remarks) {
    return validate(axes, true, remarks);
}

tb_status markov_validate_check(const tb_values *axes, tb_values *remarks) {
    return validate(axes, false, remarks);
}

static tb_status check_room(const markov_chain *chain, const char *name, double state_bytes) {
    const double states = dd_count_states(chain->forest, chain->states);
    const tb_words count = tb_show(states < 0x1p53 ? "%.0f" : "%.3g", states);
    if (states * state_bytes > tb_available_bytes())
        return TB_FAIL(TB_NO_MEMORY,
                       "%s has %s states, which need %s of memory, and %s is available", name,
                       count.text, tb_show_bytes(states * state_bytes).text,
                       tb_show_bytes(tb_available_bytes()).text);
    return states > max_states
               ? TB_FAIL(TB_NO_MEMORY, "%s has %s states, and the limit is 2e9", name, count.text)
               : TB_OK;
}

// Fills in the problem's unknown and certain states.
static markov_step choose_step(markov_problem *p, bool is_probe) {
    p->unknown = p->chain.states;
    if (is_probe || p->query.question == MARKOV_LONG_RUN)
        return (markov_step){.iteration = is_probe ? MARKOV_JACOBI : MARKOV_BALANCE};
    const bool is_until = p->query.question == MARKOV_UNTIL;
    const markov_partition part = is_until
                                      ? markov_partition_until(&p->chain, p->hold, p->target)
                                      : markov_partition_reward(&p->chain, p->reward, p->target);
    p->unknown = part.unknown;
    p->certain = is_until ? part.certain : DD_ZERO;
    return (markov_step){.iteration = MARKOV_JACOBI, .has_constant = true};
}

static tb_status add_start(uint64_t seed, int64_t rows, tb_arrays *problem) {
    enum { STREAM_LENGTH = 1024 };
    double *x = NULL;
    TB_TRY(tb_arrays_add(problem, (tb_array){"x", TB_FLOAT64, {rows}, .indices = "state"}, &x));
#pragma omp parallel for schedule(static)
    for (int64_t first = 0; first < rows; first += STREAM_LENGTH) {
        tb_random random = tb_random_stream(seed, 0, (uint64_t)first);
        for (int64_t i = first; i < rows && i < first + STREAM_LENGTH; i++)
            x[i] = tb_random_uniform(&random);
    }
    return TB_OK;
}

static tb_status store(const tb_values *axes, bool is_check, markov_parts *parts,
                       tb_arrays *problem) {
    markov_problem *p = &parts->problem;
    TB_TRY(follow(axes, false, parts));
    TB_TRY(check_room(&p->chain, tb_text(axes, "chain"),
                      is_check ? check_state_bytes : jacobi_state_bytes));
    const markov_step step = choose_step(p, is_check);
    TB_TRY(markov_problem_store(p, problem));
    TB_TRY(markov_store_printing(parts, problem));
    if (p->unknown == DD_ZERO)
        return TB_FAIL(TB_UNSUPPORTED,
                       "the graph settles this property, and leaves nothing to iterate");
    char *text = (char *)(parts->property ? parts->property : "");
    int32_t kind[] = {step.iteration, step.has_constant};
    TB_TRY(tb_arrays_add_copy(problem, (tb_array){"step", TB_INT32, {2}, .data = kind}));
    TB_TRY(tb_arrays_add_copy(
        problem, (tb_array){"property", TB_UINT8, {(int64_t)strlen(text) + 1}, .data = text}));
    return add_start((uint64_t)tb_integer(axes, "seed"),
                     (int64_t)dd_count_states(p->chain.forest, p->unknown), problem);
}

static tb_status build(const tb_values *axes, bool is_check, tb_arrays *problem) {
    markov_parts parts = {0};
    const tb_status status = store(axes, is_check, &parts, problem);
    tb_pool_release(&parts.pool);
    return status;
}

tb_status markov_build_jacobi(const tb_values *axes, tb_arrays *problem) {
    return build(axes, false, problem);
}

tb_status markov_build_check(const tb_values *axes, tb_arrays *problem) {
    return build(axes, true, problem);
}

tb_status markov_vary_jacobi(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                             tb_arrays *varied) {
    return add_start(seed, markov_step_of(problem).rows, varied);
}

tb_status markov_vary_check(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                            tb_arrays *varied) {
    TB_TRY(markov_problem_perturb(problem, seed, varied));
    return markov_vary_jacobi(axes, problem, seed, varied);
}

markov_step markov_step_of(const tb_arrays *problem) {
    const int32_t *kind = tb_arrays_data(problem, "step");
    const tb_array *x = tb_arrays_find(problem, "x");
    return (markov_step){(markov_iteration)kind[0], kind[1], x->shape[0], x->data};
}
