// The scalar half of CG and BiCGstab, for one source. It lives on the device and is advanced there,
// after the pass that made its sums, so iterations can be queued without waiting for any of them.
//
// All norms here are squared.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "core/base/status.h"

typedef struct {
    double re, im;
} lattice_number;

// The sums that a pass can make of its output `out` and its inputs `a` and `x`, with <u, v> = sum
// u* v. Each is the place of its real part; an inner product's imaginary part follows.
enum {
    LATTICE_OUT_OUT = 0,
    LATTICE_X_X = 1,
    LATTICE_A_OUT = 2,
    LATTICE_X_OUT = 4,
    LATTICE_A_X = 6,
    LATTICE_SUMS = 8,
};

// The factors that passes can refer to. An iteration ends with p = gamma r + beta (p - omega v).
enum {
    LATTICE_ONE,
    LATTICE_ALPHA,
    LATTICE_OMEGA,
    LATTICE_OMEGA_PER_ALPHA,
    LATTICE_BETA,
    LATTICE_GAMMA,
    LATTICE_FACTORS,
};

// Queued passes do nothing from a certain stage on. The iteration that halts is finished, but
// leaves gamma = 0 and beta = 1, so that the host can complete p from the true residual.
typedef enum { LATTICE_RUNNING, LATTICE_HALTING, LATTICE_HALTED, LATTICE_NEVER } lattice_stage;

typedef enum {
    LATTICE_NO_TROUBLE,
    LATTICE_BREAKDOWN,
    LATTICE_NOT_A_NUMBER,
    LATTICE_DIVERGENCE,
    LATTICE_STAGNATION,
    LATTICE_ITERATION_CAP,
} lattice_trouble;

typedef enum {
    LATTICE_KEEP_ADDING, // More passes will add to the sums.
    LATTICE_PUBLISH,     // For the host.
    LATTICE_CG_ALPHA,
    LATTICE_CG_BETA,
    LATTICE_BICGSTAB_ALPHA,
    LATTICE_BICGSTAB_OMEGA,
} lattice_step;

// A solve has stagnated when it has not gained 1% in this many
// iterations more than it took to get there.
enum { LATTICE_PATIENCE = 500 };

typedef struct {
    double sums[LATTICE_SUMS], totals[LATTICE_SUMS]; // Under way, and as the latest step took them.
    lattice_number factors[LATTICE_FACTORS];
    lattice_number rho;          // <r0, r>, which for CG is |r|^2.
    lattice_number beta_per_rho; // beta over the new rho.
    double residual;             // The estimate of |b - M x|.
    double trusted;              // CG: below this, subtracting from `residual` has lost its digits.
    double rho_noise;            // BiCGstab: below this times |r|, rho is rounding error alone.
    double peak;                 // The largest |r| since the last halt.
    double best;
    // It halts when |r| < delta peak, |r| < floor,
    // or the residual is under `target` or over `ceiling`.
    double delta, floor, target, ceiling;
    double *history; // The residual after each iteration, or NULL.
    int iterations, best_iteration, max_iterations;
    int laps; // Since the host last stepped in: the iterations, and one that broke down.
    lattice_stage stage;
    lattice_trouble trouble;
} lattice_scalars;

TB_SHARED lattice_number lattice_complex(double re, double im) {
    const lattice_number z = {re, im};
    return z;
}

TB_SHARED double lattice_abs2(lattice_number z) {
    return z.re * z.re + z.im * z.im;
}

TB_SHARED lattice_number lattice_conjugate(lattice_number z) {
    return lattice_complex(z.re, -z.im);
}

TB_SHARED lattice_number lattice_scaled(lattice_number z, double factor) {
    return lattice_complex(factor * z.re, factor * z.im);
}

TB_SHARED lattice_number lattice_times(lattice_number a, lattice_number b) {
    return lattice_complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

// z - a b
TB_SHARED lattice_number lattice_minus_product(lattice_number z, lattice_number a,
                                               lattice_number b) {
    const lattice_number product = lattice_times(a, b);
    return lattice_complex(z.re - product.re, z.im - product.im);
}

TB_SHARED lattice_number lattice_over(lattice_number a, lattice_number b) {
    const double inverse = 1 / lattice_abs2(b);
    return lattice_times(a, lattice_complex(b.re * inverse, -b.im * inverse));
}

TB_SHARED lattice_number lattice_total(const lattice_scalars *s, int sum) {
    return lattice_complex(s->totals[sum], s->totals[sum + 1]);
}

TB_SHARED lattice_trouble lattice_find_trouble(const lattice_scalars *s, double r_r) {
    if (isnan(r_r) || isnan(s->residual))
        return LATTICE_NOT_A_NUMBER;
    if (s->residual > s->ceiling)
        return LATTICE_DIVERGENCE;
    if (s->iterations >= s->max_iterations)
        return LATTICE_ITERATION_CAP;
    return s->iterations - s->best_iteration > LATTICE_PATIENCE + s->best_iteration
               ? LATTICE_STAGNATION
               : s->trouble;
}

// Counts an iteration that left |r|^2 = r_r,
// and decides whether it is the last before the host steps in.
TB_SHARED void lattice_conclude(lattice_scalars *s, double r_r, lattice_number beta) {
    s->iterations++;
    s->laps++;
    if (s->history)
        s->history[s->iterations] = s->residual;
    s->peak = fmax(s->peak, r_r);
    if (s->residual < 0.98 * s->best) {
        s->best = s->residual;
        s->best_iteration = s->iterations;
    }
    s->trouble = lattice_find_trouble(s, r_r);
    const bool halts = s->trouble != LATTICE_NO_TROUBLE || s->residual <= s->target ||
                       r_r <= s->floor || r_r < s->delta * s->peak;
    s->stage = halts ? LATTICE_HALTING : LATTICE_RUNNING;
    s->factors[LATTICE_BETA] = halts ? lattice_complex(1, 0) : beta;
    s->factors[LATTICE_GAMMA] = lattice_complex(halts ? 0 : 1, 0);
}

// alpha = rho / <r0, v> for BiCGstab, and |r|^2 / |M p|^2 for CG.
TB_SHARED void lattice_find_alpha(lattice_scalars *s, lattice_number divisor) {
    if (lattice_abs2(divisor) <= 1e-32 * lattice_abs2(s->rho)) {
        s->trouble = LATTICE_BREAKDOWN;
        s->stage = LATTICE_HALTED;
        s->laps++;
    } else {
        s->factors[LATTICE_ALPHA] = lattice_over(s->rho, divisor);
    }
}

// After out = r - alpha x. beta is Polak and Ribiere's, which forgives rounding: <r_new, r_new - r>
// over |r|^2. CG minimises |b - M x|^2, and each step lowers it by alpha |r|^2.
TB_SHARED void lattice_find_cg_beta(lattice_scalars *s) {
    const double alpha = s->factors[LATTICE_ALPHA].re, before = s->rho.re,
                 r_r = s->totals[LATTICE_OUT_OUT];
    const double change = -alpha * s->totals[LATTICE_X_OUT], lowered = s->residual - alpha * before;
    s->residual = lowered > s->trusted ? lowered : s->residual * (r_r / before);
    s->beta_per_rho = lattice_complex(1 / before, 0);
    s->rho = lattice_complex(r_r, 0);
    lattice_conclude(s, r_r, lattice_complex((change > 0 ? change : r_r) / before, 0));
}

// After t = M s, with out = t, x = s and a = r0. The new r = s - omega t is not made yet, but its
// norm and <r0, r> follow from these sums.
TB_SHARED void lattice_find_omega(lattice_scalars *s) {
    const lattice_number s_t = lattice_total(s, LATTICE_X_OUT),
                         r0_s = lattice_total(s, LATTICE_A_X);
    const double t_t = s->totals[LATTICE_OUT_OUT], inverse = t_t == 0 ? 0 : 1 / t_t;
    const lattice_number omega = lattice_complex(s_t.re * inverse, -s_t.im * inverse);
    const lattice_number taken = lattice_times(omega, lattice_total(s, LATTICE_A_OUT));
    s->factors[LATTICE_OMEGA] = omega;
    s->factors[LATTICE_OMEGA_PER_ALPHA] = lattice_over(omega, s->factors[LATTICE_ALPHA]);
    s->beta_per_rho = lattice_over(s->factors[LATTICE_ALPHA], lattice_times(omega, s->rho));
    s->rho = lattice_complex(r0_s.re - taken.re, r0_s.im - taken.im);
    const double before = s->residual;
    s->residual = fabs(s->totals[LATTICE_X_X] - lattice_abs2(s_t) * inverse);
    if (lattice_abs2(omega) == 0 ||
        lattice_abs2(s->rho) <= s->rho_noise * fmax(before, s->residual))
        s->trouble = LATTICE_BREAKDOWN;
    lattice_conclude(s, s->residual, lattice_times(s->rho, s->beta_per_rho));
}

// Called once a pass has added to `sums`, and also where its stage made it do nothing.
TB_SHARED void lattice_advance(lattice_scalars *s, lattice_step step) {
    if (step == LATTICE_KEEP_ADDING)
        return;
    for (int i = 0; i < LATTICE_SUMS; i++) {
        s->totals[i] = s->sums[i];
        s->sums[i] = 0;
    }
    if (step == LATTICE_PUBLISH)
        return;
    if (s->stage != LATTICE_RUNNING)
        s->stage = LATTICE_HALTED;
    else if (step == LATTICE_CG_ALPHA)
        lattice_find_alpha(s, lattice_complex(s->totals[LATTICE_OUT_OUT], 0));
    else if (step == LATTICE_BICGSTAB_ALPHA)
        lattice_find_alpha(s, lattice_total(s, LATTICE_A_OUT));
    else if (step == LATTICE_CG_BETA)
        lattice_find_cg_beta(s);
    else
        lattice_find_omega(s);
}
