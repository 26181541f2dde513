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

// Makes |r|^2 the peak, and gives <a, r>.
static tb_status measure_r(lattice_solver *s, const lattice_vector *a, lattice_number a_r[]) {
    lattice_scalars now[LATTICE_MAX_BATCH];
    TB_TRY(lattice_sum(&s->inner, &s->r, a, NULL, lattice_publishing(OUT_OUT | A_OUT)));
    TB_TRY(lattice_read_scalars(s, now));
    LATTICE_EACH_SOURCE (k, s->queue.active) {
        s->scalars[k].peak = now[k].totals[LATTICE_OUT_OUT];
        a_r[k] = lattice_total(&now[k], LATTICE_A_OUT);
    }
    return TB_OK;
}

// p = of_p p + of_r r, for one source.
static tb_status complete_p(lattice_solver *s, int k, lattice_number of_p, lattice_number of_r) {
    const lattice_sources all = s->queue.active;
    s->queue.active = lattice_only(k);
    TB_TRY(lattice_add(&s->inner, &s->p, (lattice_factor){.value = of_p},
                       (lattice_factor){.value = of_r}, &s->r, LATTICE_NEVER));
    s->queue.active = all;
    return TB_OK;
}

// On the whole lattice, r0 = r would make rho vanish after one step from a point source, since a
// hop and its reverse cancel. M r does not.
static tb_status choose_r0(lattice_solver *s) {
    const lattice_product of_r = {.out = &s->r0, .in = &s->r},
                          of_r0 = {.out = &s->r0_image, .in = &s->r0, .adjoint = true};
    TB_TRY(s->options.even_odd ? copy(s, &s->r0, &s->r)
                               : lattice_multiply(&s->inner, of_r, lattice_publishing(0)));
    s->queue.active &= s->looking_ahead;
    return lattice_multiply(&s->inner, of_r0, lattice_publishing(0));
}

// p = r for those sources.
static tb_status start_afresh(lattice_solver *s, lattice_sources sources) {
    const lattice_sources all = s->queue.active;
    s->queue.active = sources;
    TB_TRY(copy(s, &s->p, &s->r));
    TB_TRY(s->options.method == LATTICE_BICGSTAB ? choose_r0(s) : TB_OK);
    s->queue.active = all;
    return TB_OK;
}

// See lattice_end_pass. Here BiCGstab has s in r, and has kept v.
static tb_status end_in_steps(const lattice_solver *s) {
    const lattice_system *inner = &s->inner;
    TB_TRY(
        lattice_add(inner, &s->x, lattice_one, lattice_plus(LATTICE_ALPHA), &s->p, LATTICE_HALTED));
    if (s->options.method == LATTICE_BICGSTAB) {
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

// v = M p; alpha; r -= alpha M' v; beta; x and p.
static tb_status iterate_cg(lattice_solver *s) {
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
        return lattice_end(inner, (lattice_ending){.x = &s->x, .p = &s->p, .r = &s->r},
                           (lattice_control){.idle_from = LATTICE_HALTED});
    }
    TB_TRY(lattice_multiply(inner, (lattice_product){.out = &s->t, .in = &s->v, .adjoint = true},
                            then(0, LATTICE_KEEP_ADDING)));
    TB_TRY(lattice_add(inner, &s->r, lattice_one, lattice_minus(LATTICE_ALPHA), &s->t,
                       LATTICE_HALTING));
    TB_TRY(lattice_sum(inner, &s->r, NULL, &s->t, to_beta));
    return end_in_steps(s);
}

static tb_status take_normal_residual(const lattice_solver *s, const lattice_vector *residual) {
    TB_TRY(lattice_multiply(
        &s->outer, (lattice_product){.out = &s->normal_residual, .in = residual, .adjoint = true},
        lattice_publishing(0)));
    return copy(s, &s->r, &s->normal_residual);
}

// The old direction is first made orthogonal to the new residual:
// p = r + beta (p - r <r, p> / |r|^2).
static tb_status resume_cg(lattice_solver *s, lattice_sources afresh) {
    lattice_number p_r[LATTICE_MAX_BATCH] = {0};
    TB_TRY(start_afresh(s, afresh));
    TB_TRY(measure_r(s, &s->p, p_r));
    LATTICE_EACH_SOURCE (k, s->queue.active) {
        const double r_r = s->scalars[k].peak, per_rho = s->scalars[k].beta_per_rho.re;
        s->scalars[k].rho = lattice_complex(r_r, 0);
        if (!(afresh & lattice_only(k)))
            TB_TRY(complete_p(s, k, lattice_complex(per_rho * r_r, 0),
                              lattice_complex(1 - per_rho * p_r[k].re, per_rho * p_r[k].im)));
    }
    return TB_OK;
}

// t = M s; omega and beta.
static tb_status find_omega(const lattice_solver *s, const lattice_vector *half_step) {
    return lattice_multiply(&s->inner,
                            (lattice_product){.out = &s->t, .in = half_step, .a = &s->r0},
                            then(OUT_OUT | X_X | A_OUT | X_OUT | A_X, LATTICE_BICGSTAB_OMEGA));
}

// v = M p; alpha.
static tb_status find_alpha(const lattice_solver *s) {
    return lattice_multiply(&s->inner, (lattice_product){.out = &s->v, .in = &s->p, .a = &s->r0},
                            then(A_OUT, LATTICE_BICGSTAB_ALPHA));
}

static tb_status iterate_bicgstab_in_steps(const lattice_solver *s) {
    TB_TRY(find_alpha(s));
    TB_TRY(lattice_add(&s->inner, &s->r, lattice_one, lattice_minus(LATTICE_ALPHA), &s->v,
                       LATTICE_HALTING));
    TB_TRY(find_omega(s, &s->r));
    return end_in_steps(s);
}

// <r0, M p> is <M' r0, p>. A source that looks ahead takes alpha from that, as soon as it has p,
// and so makes s in one product without storing M p. That saves a pass, but near a singular matrix
// it is less forgiving of rounding. So a source gives it up at its first restart.
static tb_status prime_bicgstab(lattice_solver *s) {
    s->queue.active &= s->looking_ahead;
    return lattice_sum(&s->inner, &s->p, &s->r0_image, NULL, then(A_OUT, LATTICE_BICGSTAB_ALPHA));
}

// s = r - alpha M p, in the place of v; omega and beta; x, r and p.
static tb_status iterate_bicgstab(lattice_solver *s) {
    const lattice_system *inner = &s->inner;
    if (!inner->fused)
        return iterate_bicgstab_in_steps(s);
    const lattice_sources all = s->queue.active, ahead = all & s->looking_ahead;
    const lattice_product half_step = {&s->v, &s->p, &s->r, .subtracts = true,
                                       .factor = lattice_plus(LATTICE_ALPHA)};
    lattice_ending ending = {.x = &s->x, .p = &s->p, .r = &s->r, .s = &s->v, .t = &s->t};
    s->queue.active = all & ~ahead;
    TB_TRY(find_alpha(s));
    TB_TRY(lattice_add(inner, &s->v, lattice_minus(LATTICE_ALPHA), lattice_one, &s->r,
                       LATTICE_HALTING));
    s->queue.active = ahead;
    TB_TRY(lattice_multiply(inner, half_step, then(0, LATTICE_KEEP_ADDING)));

    s->queue.active = all;
    TB_TRY(find_omega(s, &s->v));

    s->queue.active = all & ~ahead;
    TB_TRY(lattice_end(inner, ending, (lattice_control){.idle_from = LATTICE_HALTED}));
    s->queue.active = ahead;
    ending.a = &s->r0_image;
    TB_TRY(lattice_end(inner, ending,
                       (lattice_control){LATTICE_HALTED, A_OUT, LATTICE_BICGSTAB_ALPHA}));
    s->queue.active = all;
    return TB_OK;
}

// Ten times the rounding error of <r0, r> over |r|, squared.
// The entries' errors add up like a random walk.
static double rho_noise(const lattice_system *inner, double r0_r0) {
    const double u = tb_unit_roundoff(inner->op.precision),
                 entries = 6.0 * (double)inner->op.geometry.sites * inner->parities *
                           inner->op.geometry.communicator->size;
    return 100 * u * u * r0_r0 / entries;
}

static tb_status take_residual(const lattice_solver *s, const lattice_vector *residual) {
    return copy(s, &s->r, residual);
}

static tb_status resume_bicgstab(lattice_solver *s, lattice_sources afresh) {
    lattice_number rho[LATTICE_MAX_BATCH] = {0};
    TB_TRY(start_afresh(s, afresh));
    TB_TRY(measure_r(s, &s->r0, rho));
    LATTICE_EACH_SOURCE (k, s->queue.active) {
        lattice_scalars *scalars = &s->scalars[k];
        scalars->rho = rho[k];
        if (afresh & lattice_only(k))
            scalars->rho_noise = rho_noise(&s->inner, scalars->peak);
        else
            TB_TRY(
                complete_p(s, k, lattice_times(rho[k], scalars->beta_per_rho), lattice_one.value));
    }
    return TB_OK;
}

const lattice_krylov lattice_krylov_methods[] = {
    [LATTICE_CG] = {take_normal_residual, resume_cg, NULL, iterate_cg},
    [LATTICE_BICGSTAB] = {take_residual, resume_bicgstab, prime_bicgstab, iterate_bicgstab},
};
