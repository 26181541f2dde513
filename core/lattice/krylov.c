#include "core/lattice/krylov.h"

enum {
    OUT_OUT = 1 << LATTICE_OUT_OUT,
    X_X = 1 << LATTICE_X_X,
    A_OUT = 1 << LATTICE_A_OUT,
    X_OUT = 1 << LATTICE_X_OUT,
    A_X = 1 << LATTICE_A_X,
};

static lattice_control then(unsigned sums, lattice_step step) {
    return (lattice_control){LATTICE_HALTING, sums, step};
}

static tb_status copy(const lattice_solver *s, const lattice_vector *out,
                      const lattice_vector *in) {
    return lattice_add(&s->inner, out, lattice_zero, lattice_one, in, LATTICE_NEVER);
}

// |r|^2 and <a, r>.
static tb_status measure_r(const lattice_solver *s, const lattice_vector *a, double *r_r,
                           lattice_number *a_r) {
    lattice_scalars now;
    TB_TRY(lattice_sum(&s->inner, &s->r, a, NULL, lattice_publishing(OUT_OUT | A_OUT)));
    TB_TRY(lattice_read_scalars(s, &now));
    *r_r = now.totals[LATTICE_OUT_OUT];
    *a_r = lattice_total(&now, LATTICE_A_OUT);
    return TB_OK;
}

static tb_status end_in_steps(const lattice_solver *s, bool is_cg) {
    const lattice_system *inner = &s->inner;
    TB_TRY(
        lattice_add(inner, &s->x, lattice_one, lattice_plus(LATTICE_ALPHA), &s->p, LATTICE_HALTED));
    if (!is_cg) {
        TB_TRY(lattice_add(inner, &s->x, lattice_one, lattice_plus(LATTICE_OMEGA), &s->r,
                           LATTICE_HALTED));
        TB_TRY(lattice_add(inner, &s->r, lattice_one, lattice_minus(LATTICE_OMEGA), &s->t,
                           LATTICE_HALTED));
        TB_TRY(lattice_add(inner, &s->p, lattice_one, lattice_minus(LATTICE_OMEGA), &s->v,
                           LATTICE_HALTED));
    }
    return lattice_add(inner, &s->p, lattice_plus(LATTICE_BETA), lattice_plus(LATTICE_GAMMA), &s->r,
                       LATTICE_HALTED);
}

// See lattice_end_pass.
static tb_status end_iteration(const lattice_solver *s) {
    const bool is_cg = s->options.method == LATTICE_CG;
    if (!s->inner.fused)
        return end_in_steps(s, is_cg);
    for (int i = 0; i < s->inner.parities; i++) {
        const lattice_end_pass pass = {&s->x.on[i], &s->p.on[i], &s->r.on[i],
                                       is_cg ? NULL : &s->t.on[i], is_cg ? NULL : &s->v.on[i]};
        TB_TRY(s->inner.op.backend->passes->end(&s->queue, &pass));
    }
    return TB_OK;
}

// v = M p; alpha; r -= alpha M' v; beta; x and p.
static tb_status iterate_cg(const lattice_solver *s) {
    const lattice_system *inner = &s->inner;
    const lattice_control to_beta = then(OUT_OUT | X_OUT, LATTICE_CG_BETA);
    TB_TRY(lattice_multiply(inner, (lattice_product){.out = &s->v, .in = &s->p},
                            then(OUT_OUT, LATTICE_CG_ALPHA)));
    if (inner->fused) {
        TB_TRY(lattice_multiply(inner,
                                (lattice_product){.out = &s->r,
                                                  .in = &s->v,
                                                  .a = &s->r,
                                                  .adjoint = true,
                                                  .subtracts = true,
                                                  .factor = lattice_plus(LATTICE_ALPHA)},
                                to_beta));
    } else {
        TB_TRY(lattice_multiply(inner,
                                (lattice_product){.out = &s->t, .in = &s->v, .adjoint = true},
                                then(0, LATTICE_KEEP_ADDING)));
        TB_TRY(lattice_add(inner, &s->r, lattice_one, lattice_minus(LATTICE_ALPHA), &s->t,
                           LATTICE_HALTING));
        TB_TRY(lattice_sum(inner, &s->r, NULL, &s->t, to_beta));
    }
    return end_iteration(s);
}

// The old direction is first made orthogonal to the new residual:
// p = r + beta (p - r <r, p> / |r|^2).
static tb_status resume_cg(lattice_solver *s, const lattice_vector *residual, bool afresh,
                           double *r_r) {
    lattice_number p_r;
    TB_TRY(lattice_multiply(
        &s->outer, (lattice_product){.out = &s->normal_residual, .in = residual, .adjoint = true},
        lattice_publishing(0)));
    TB_TRY(copy(s, &s->r, &s->normal_residual));
    TB_TRY(measure_r(s, afresh ? &s->r : &s->p, r_r, &p_r));
    s->scalars.rho = lattice_complex(*r_r, 0);
    const double per_rho = afresh ? 0 : s->scalars.beta_per_rho.re;
    const lattice_factor of_p = {.value = {per_rho * *r_r, 0}},
                         of_r = {.value = {1 - per_rho * p_r.re, per_rho * p_r.im}};
    return lattice_add(&s->inner, &s->p, of_p, of_r, &s->r, LATTICE_NEVER);
}

// v = M p; alpha; r -= alpha v; t = M r; omega and beta; x, r and p.
static tb_status iterate_bicgstab(const lattice_solver *s) {
    const lattice_system *inner = &s->inner;
    TB_TRY(lattice_multiply(inner, (lattice_product){.out = &s->v, .in = &s->p, .a = &s->r0},
                            then(A_OUT, LATTICE_BICGSTAB_ALPHA)));
    TB_TRY(lattice_add(inner, &s->r, lattice_one, lattice_minus(LATTICE_ALPHA), &s->v,
                       LATTICE_HALTING));
    TB_TRY(lattice_multiply(inner, (lattice_product){.out = &s->t, .in = &s->r, .a = &s->r0},
                            then(OUT_OUT | X_X | A_OUT | X_OUT | A_X, LATTICE_BICGSTAB_OMEGA)));
    return end_iteration(s);
}

// Ten times the rounding error of <r0, r> over |r|, squared.
// The entries' errors add up like a random walk.
static double rho_noise(const lattice_system *inner, double r0_r0) {
    const double u = tb_unit_roundoff(inner->op.precision),
                 entries = 6.0 * (double)inner->op.geometry.sites * inner->parities *
                           inner->op.geometry.communicator->size;
    return 100 * u * u * r0_r0 / entries;
}

// On the whole lattice, r0 = r would make rho vanish after one step from a point source, since a
// hop and its reverse cancel. M r does not.
static tb_status resume_bicgstab(lattice_solver *s, const lattice_vector *residual, bool afresh,
                                 double *r_r) {
    TB_TRY(copy(s, &s->r, residual));
    if (afresh && s->options.even_odd)
        TB_TRY(copy(s, &s->r0, &s->r));
    else if (afresh)
        TB_TRY(lattice_multiply(&s->inner, (lattice_product){.out = &s->r0, .in = &s->r},
                                lattice_publishing(0)));
    TB_TRY(measure_r(s, &s->r0, r_r, &s->scalars.rho));
    if (afresh)
        s->scalars.rho_noise = rho_noise(&s->inner, *r_r);
    const lattice_factor beta = {.value = lattice_times(s->scalars.rho, s->scalars.beta_per_rho)};
    return lattice_add(&s->inner, &s->p, afresh ? lattice_zero : beta, lattice_one, &s->r,
                       LATTICE_NEVER);
}

const lattice_krylov lattice_krylov_methods[] = {
    [LATTICE_CG] = {.resume = resume_cg, .iterate = iterate_cg},
    [LATTICE_BICGSTAB] = {.resume = resume_bicgstab, .iterate = iterate_bicgstab},
};
