#include "core/markov/unbounded.h"

#include <float.h>

#include "core/markov/jacobi.h"
#include "core/markov/krylov.h"
#include "core/markov/operations.h"
#include "core/markov/stationary.h"

typedef struct {
    tb_status (*solve)(markov_proof *proof);
    markov_used name;
    bool is_limited;
} attempt;

// Each list is tried in order, until an attempt settles the bounds. BiCGstab is quickest where a
// chain mixes, and Jacobi where it drifts. Drift seldom outlasts the limit, so by then BiCGstab is
// worth a harder try.
static const attempt for_absorbing[] = {{markov_solve_in_order, MARKOV_USED_TOPOLOGICAL, false},
                                        {markov_try_bicgstab, MARKOV_USED_BICGSTAB, false},
                                        {markov_solve_all_at_once, MARKOV_USED_JACOBI, true},
                                        {markov_solve_by_bicgstab, MARKOV_USED_BICGSTAB, false},
                                        {markov_solve_all_at_once, MARKOV_USED_JACOBI, false},
                                        {0}};
static const attempt for_long_run[] = {{markov_try_bicgstab, MARKOV_USED_BICGSTAB, false},
                                       {markov_solve_by_totals, MARKOV_USED_JACOBI, true},
                                       {markov_solve_by_bicgstab, MARKOV_USED_BICGSTAB, false},
                                       {markov_solve_by_totals, MARKOV_USED_JACOBI, false},
                                       {0}};

static double limit_of(const markov_proof *proof) {
    return 8192 + 32 * sqrt((double)proof->rows);
}

// A proof subtracts, which leaves too few of single's digits.
static bool seeks_proof(const markov_settings *settings) {
    return settings->is_automatic && settings->stop == MARKOV_BY_INTERVAL &&
           settings->method.precision == TB_DOUBLE;
}

static tb_status try_each(markov_proof proof, const markov_chain *chain, dd b, bool *is_settled) {
    tb_status status = markov_proof_open(&proof, chain, b);
    const double max_sweeps = proof.max_sweeps;
    for (const attempt *a = proof.is_long_run ? for_long_run : for_absorbing;
         a->solve && status == TB_OK && !proof.is_settled && !proof.is_beyond_proof; a++) {
        proof.max_sweeps =
            a->is_limited ? fmin(max_sweeps, proof.sweeps + limit_of(&proof)) : max_sweeps;
        status = a->solve(&proof);
        proof.solver->tally.used |= proof.is_settled ? a->name : 0;
    }
    *is_settled = proof.is_settled;
    markov_proof_close(&proof);
    return status;
}

tb_status markov_solve_absorbing(markov_solver *solver, const markov_chain *chain, dd unknown, dd b,
                                 double ceiling, markov_bounds *bounds) {
    if (markov_is_settled(bounds) || dd_and(chain->forest, unknown, bounds->set) == DD_ZERO)
        return TB_OK;
    const bool proves = seeks_proof(&solver->settings);
    bool is_settled = false;
    markov_stage stage;
    tb_status status = markov_stage_open(&stage, solver, chain, unknown,
                                         proves ? MARKOV_BRIEF : MARKOV_JACOBI, bounds->set);
    if (status == TB_OK && proves)
        status = try_each((markov_proof){&stage, solver, bounds, .is_long_run = false}, chain, b,
                          &is_settled);
    if (status == TB_OK && !is_settled) {
        solver->tally.used |= MARKOV_USED_JACOBI;
        status = markov_iterate_absorbing(&stage, solver, chain, b, ceiling, bounds);
    }
    markov_stage_close(&stage, solver);
    return status;
}

// The certificate's interval is wider than the iteration's by up to the ratio of the exit rates, so
// the iteration goes well beyond epsilon.
static tb_status iterate_and_certify(markov_stage *stage, markov_solver *solver,
                                     const markov_chain *chain, dd reward,
                                     const markov_bounds *bounds) {
    markov_bounds narrow = *bounds;
    markov_proof proof = {stage, solver, &narrow, .is_long_run = true};
    const int64_t before = solver->tally.iterations;
    narrow.epsilon /= 1e4;
    narrow.query = NULL;
    TB_TRY(markov_iterate_long_run(stage, solver, chain, reward, &narrow));
    const int64_t iterations = solver->tally.iterations;
    if (iterations == solver->settings.max_iterations || narrow.lower[0] < DBL_MIN / DBL_EPSILON)
        return TB_OK;
    tb_status status = markov_proof_open(&proof, chain, reward);
    if (status == TB_OK)
        status = markov_certify_rare_average(
            &proof, chain->forest, narrow.lower[0] / 2 + narrow.upper[0] / 2, iterations - before);
    solver->tally.iterations = iterations;
    markov_proof_close(&proof);
    return status;
}

tb_status markov_solve_long_run(markov_solver *solver, const markov_chain *chain, dd component,
                                dd reward, markov_bounds *bounds) {
    if (markov_is_settled(bounds))
        return TB_OK;
    const bool proves = seeks_proof(&solver->settings);
    const markov_iteration plain =
        solver->settings.stop == MARKOV_BY_INTERVAL ? MARKOV_JACOBI : MARKOV_BALANCE;
    bool is_settled = false;
    markov_stage stage;
    tb_status status = markov_stage_open(&stage, solver, chain, component,
                                         proves ? MARKOV_BRIEF : plain, bounds->set);
    if (status == TB_OK && proves)
        status = try_each((markov_proof){&stage, solver, bounds, .is_long_run = true}, chain,
                          reward, &is_settled);
    if (status == TB_OK && !is_settled) {
        solver->tally.used |= MARKOV_USED_JACOBI;
        status = proves && solver->settings.certifies_rare_events
                     ? iterate_and_certify(&stage, solver, chain, reward, bounds)
                     : markov_iterate_long_run(&stage, solver, chain, reward, bounds);
    }
    markov_stage_close(&stage, solver);
    return status;
}
