// With L one damped Jacobi step, the method (van der Vorst, 1992) runs on I - L^k. Those k sweeps
// draw the spectrum away from the unit circle, where a chain's cycles put it, and they outweigh the
// passes and waits between them.
//
// In the long run I - L^k is singular, and the average g is unknown too. The equations are then
// (I - L^k) x + g T = C, where T and C are the time and the reward of k steps, and g is tied to the
// sum of x.
#include "core/markov/krylov.h"

enum { MAX_STARTS = 3 };

// The residual may rise this far above its least, and may take so many iterations to halve, beyond
// those that led up to them.
static const double max_rise = 1e6;
enum { PATIENCE = 30 };

// A chain that drifts one way for many steps makes the residual climb from the start. A hasty
// attempt ends if it is twice running this far above its least, before it has made headway.
static const double hasty_rise = 4, headway = 1e-2;

typedef struct {
    markov_proof *proof;
    int steps;
    bool is_hasty;
    const double *constant;
    double *x, *r, *p, *v, *times;
    double time_sum;

    double rho, next_rho, alpha, omega; // The method's own, and no relaxation.
    double norm, first_norm, best_norm; // Of the residual.
    int64_t iterations, best_iteration, rises;
} krylov;

// out = k steps from `in`. It overwrites the first spare.
static tb_status take_steps(const krylov *k, const double *in, const double *constant,
                            double *out) {
    const double omega = k->proof->solver->settings.method.omega;
    double *const buffers[] = {k->proof->spares[0], out};
    const markov_walk walk = {
        markov_proof_step(k->proof, omega, in, constant, buffers[k->steps % 2]),
        buffers[1 - k->steps % 2], .steps = k->steps};
    return markov_proof_walk(k->proof, &walk, 1);
}

// out = sign (in + g T - k steps from `in`), where `sum` is that of `in`.
static tb_status compare_steps(const krylov *k, const double *in, double sum,
                               const double *constant, double sign, markov_combination how,
                               markov_totals *totals) {
    TB_TRY(take_steps(k, in, constant, how.out));
    how.in[0] = in;
    how.in[1] = how.out;
    how.in[2] = k->times;
    how.factors[0] = sign;
    how.factors[1] = -sign;
    how.factors[2] = k->times ? sign * sum / k->time_sum : 0;
    return markov_proof_combine(k->proof, how, totals);
}

static tb_status measure(const krylov *k, double *vector, markov_totals *totals) {
    return markov_proof_combine(
        k->proof, (markov_combination){.out = vector, .in = {vector}, .factors = {1}}, totals);
}

// From the true residual of x as it is.
static tb_status start(krylov *k) {
    markov_totals of_x, of_r;
    TB_TRY(measure(k, k->x, &of_x));
    TB_TRY(compare_steps(k, k->x, of_x.sum, k->constant, -1, (markov_combination){.out = k->r},
                         &of_r));
    k->next_rho = of_r.dot;
    k->norm = k->first_norm = k->best_norm = sqrt(of_r.squares);
    k->iterations = k->best_iteration = k->rises = 0;
    return TB_OK;
}

static tb_status choose_direction(krylov *k, markov_totals *of_p) {
    markov_combination how = {.out = k->p, .in = {k->r}, .factors = {1}};
    if (k->iterations > 0) {
        const double beta = k->next_rho / k->rho * (k->alpha / k->omega);
        how = (markov_combination){
            .out = k->p, .in = {k->r, k->p, k->v}, .factors = {1, beta, -beta * k->omega}};
    }
    k->rho = k->next_rho;
    return markov_proof_combine(k->proof, how, k->times ? of_p : NULL);
}

// An omega of 1 is k plain steps, which always make headway; less would stall the method. A
// breakdown leaves x as it is, and the norm NaN.
static tb_status iterate(krylov *k) {
    markov_proof *proof = k->proof;
    double *s = k->r, *t = proof->spares[1];
    markov_totals of_p = {0}, of_v, of_s = {0}, of_t, of_r;
    TB_TRY(choose_direction(k, &of_p));
    TB_TRY(compare_steps(k, k->p, of_p.sum, NULL, 1, (markov_combination){.out = k->v}, &of_v));
    k->alpha = k->rho / of_v.dot;
    TB_TRY(markov_proof_combine(
        proof, (markov_combination){.out = s, .in = {k->r, k->v}, .factors = {1, -k->alpha}},
        k->times ? &of_s : NULL));
    TB_TRY(compare_steps(k, s, of_s.sum, NULL, 1, (markov_combination){.out = t, .partner = s},
                         &of_t));
    k->omega = of_t.dot > of_t.squares ? of_t.dot / of_t.squares : 1;
    k->iterations++;
    k->norm = NAN;
    if (!isfinite(k->alpha + k->omega))
        return TB_OK;
    TB_TRY(markov_proof_combine(proof,
                                (markov_combination){.out = k->x,
                                                     .in = {k->x, k->p, s},
                                                     .factors = {1, k->alpha, k->omega}},
                                NULL));
    TB_TRY(markov_proof_combine(
        proof, (markov_combination){.out = k->r, .in = {s, t}, .factors = {1, -k->omega}}, &of_r));
    k->next_rho = of_r.dot;
    k->norm = sqrt(of_r.squares);
    return TB_OK;
}

static bool has_hope(const krylov *k) {
    const bool climbs = k->rises >= 2 && k->best_norm > headway * k->first_norm;
    return k->norm <= max_rise * k->best_norm && !(k->is_hasty && climbs) &&
           k->iterations <= 2 * k->best_iteration + PATIENCE;
}

// Whether the residual came down to the target.
static tb_status reduce(krylov *k, double target, bool *reached) {
    while (k->norm > target && has_hope(k) && markov_proof_can_afford(k->proof, 2 * k->steps)) {
        TB_TRY(iterate(k));
        k->rises = k->norm > hasty_rise * k->best_norm ? k->rises + 1 : 0;
        if (k->norm < k->best_norm / 2) {
            k->best_norm = k->norm;
            k->best_iteration = k->iterations;
        }
    }
    *reached = k->norm <= target && markov_proof_can_afford(k->proof, 0);
    return TB_OK;
}

// A rough solution of t = P t + 1, the expected number of steps. `ones` is a vector to overwrite.
static tb_status find_steps(krylov k, double *ones, bool *found) {
    markov_proof *proof = k.proof;
    TB_TRY(markov_proof_clear(proof, proof->t));
    TB_TRY(markov_proof_combine(
        proof, (markov_combination){.out = ones, .in = {proof->t}, .shift = 1}, NULL));
    k.x = proof->t;
    k.constant = ones;
    TB_TRY(start(&k));
    double descent = 0, target = k.norm / 30;
    for (*found = true; *found && descent < 0.25; target = k.norm / 10) {
        TB_TRY(reduce(&k, target, found));
        if (*found)
            TB_TRY(markov_proof_descent(proof, &descent));
        *found &= descent >= 0.25 || k.norm > 1e-6;
    }
    return TB_OK;
}

static tb_status find_times(krylov *k, double *times) {
    markov_totals of_times;
    TB_TRY(take_steps(k, k->x, k->proof->t, times));
    TB_TRY(measure(k, times, &of_times));
    k->times = times;
    k->time_sum = of_times.sum;
    return TB_OK;
}

// Each proof shows how much further the residual must fall. If it fell and the intervals did not,
// the recurrence has drifted from the true residual, and another start may help.
static tb_status converge(krylov *k, bool x_bounds_itself, bool *has_drifted) {
    markov_proof *proof = k->proof;
    TB_TRY(start(k));
    markov_progress before = {INFINITY, false}, now;
    for (double fall = 1e-3;; before = now) {
        bool reached = false;
        TB_TRY(reduce(k, fall * k->norm, &reached));
        *has_drifted = false;
        if (!reached)
            return TB_OK;
        markov_totals of_x;
        TB_TRY(measure(k, k->x, &of_x));
        TB_TRY(markov_prove(proof, fmax(0, -of_x.least), x_bounds_itself, &now));
        if (proof->is_settled || now.is_at_rounding)
            return TB_OK;
        *has_drifted = k->norm <= 1e-16 * k->first_norm ||
                       (k->norm < 1e-9 * k->first_norm && now.excess > 0.9 * before.excess);
        if (*has_drifted)
            return TB_OK;
        fall = fmax(1e-4, fmin(0.3, 0.7 / now.excess));
    }
}

// If every state earns a like amount, x - P x is positive enough, and x can serve as t.
static tb_status solve(markov_proof *proof, int steps, bool is_hasty) {
    krylov k = {proof, steps, is_hasty, proof->constant, .x = proof->x};
    bool x_bounds_itself = false, goes_on = true;
    if (!markov_proof_can_afford(proof, 4 * k.steps))
        return TB_OK;
    TB_TRY(markov_proof_reserve(proof, MARKOV_MAX_SPARES));
    TB_TRY(markov_proof_clear(proof, proof->x));
    k.r = proof->spares[2];
    k.p = proof->spares[3];
    k.v = proof->spares[4];
    if (proof->is_long_run) {
        TB_TRY(find_times(&k, proof->spares[5]));
    } else {
        markov_totals earned;
        TB_TRY(measure(&k, proof->constant, &earned));
        x_bounds_itself = earned.least > 1e-3 * earned.greatest;
        if (!x_bounds_itself)
            TB_TRY(find_steps(k, proof->spares[5], &goes_on));
    }
    for (int i = 0; i < MAX_STARTS && goes_on && markov_proof_can_afford(proof, 3 * k.steps); i++)
        TB_TRY(converge(&k, x_bounds_itself, &goes_on));
    return TB_OK;
}

// Rows of many entries outweigh the passes by themselves.
tb_status markov_try_bicgstab(markov_proof *proof) {
    const bool is_dense = proof->stage->system.figures.entries > 32 * proof->rows;
    return solve(proof, is_dense ? 1 : 8, true);
}

tb_status markov_solve_by_bicgstab(markov_proof *proof) {
    return solve(proof, 32, false);
}
