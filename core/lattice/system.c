#include "core/lattice/system.h"

#include "core/lattice/clover.h"

static const lattice_control always = {.idle_from = LATTICE_NEVER};

tb_status lattice_system_load(lattice_system *system, const lattice_backend *backend,
                              const lattice_gauge *gauge, double csw) {
    const tb_context *context = system->queue->context;
    TB_TRY(lattice_operator_load(context, backend, gauge, &system->op));
    for (int parity = 0; parity < 2 && csw != 0; parity++)
        TB_TRY(lattice_clover_create(context, gauge, &system->op.layout, parity,
                                     system->kappa * csw, parity >= system->parities,
                                     &system->clover[parity]));
    return TB_OK;
}

static const lattice_passes *passes_of(const lattice_system *system) {
    return system->op.backend->passes;
}

static const lattice_field *on(const lattice_vector *vector, int parity) {
    return vector ? &vector->on[parity] : NULL;
}

static const lattice_field *clover_on(const lattice_system *system, int parity) {
    return system->clover[parity].data ? &system->clover[parity] : NULL;
}

static tb_status hop(const lattice_system *system, lattice_hop_pass pass, lattice_control control) {
    pass.op = &system->op;
    return system->queue->active ? passes_of(system)->hop(system->queue, &pass, control) : TB_OK;
}

// Only the pass over the last parity takes the step.
static lattice_control for_parity(const lattice_system *system, lattice_control control,
                                  int parity) {
    control.step = parity + 1 < system->parities ? LATTICE_KEEP_ADDING : control.step;
    return control;
}

static tb_status multiply_fused(const lattice_system *system, lattice_product product,
                                lattice_control control) {
    const bool schur = system->parities == 1;
    if (schur)
        TB_TRY(hop(system,
                   (lattice_hop_pass){.adjoint = product.adjoint,
                                      .in = on(product.in, LATTICE_EVEN),
                                      .out = &system->between,
                                      .clover = clover_on(system, LATTICE_ODD)},
                   (lattice_control){.idle_from = control.idle_from}));
    for (int parity = 0; parity < system->parities; parity++) {
        const lattice_hop_pass pass = {
            .adjoint = product.adjoint,
            .subtracts = product.subtracts,
            .relaxes = product.relaxes,
            .in = schur ? &system->between : on(product.in, 1 - parity),
            .out = on(product.out, parity),
            .x = on(product.in, parity),
            .a = on(product.a, parity),
            .clover = clover_on(system, parity),
            .hop_factor = schur ? -system->kappa * system->kappa : -system->kappa,
            .factor = product.factor,
        };
        TB_TRY(hop(system, pass, for_parity(system, control, parity)));
    }
    return TB_OK;
}

tb_status lattice_multiply(const lattice_system *system, lattice_product product,
                           lattice_control control) {
    if (system->fused)
        return multiply_fused(system, product, control);
    const lattice_product bare = {.out = product.out, .in = product.in, .adjoint = product.adjoint};
    TB_TRY(multiply_fused(system, bare, (lattice_control){.idle_from = control.idle_from}));
    if (product.subtracts) { // In place, so it cannot serve where out is a.
        const lattice_factor negated = {{-product.factor.value.re, -product.factor.value.im},
                                        product.factor.scalar};
        TB_TRY(
            lattice_add(system, product.out, negated, lattice_one, product.a, control.idle_from));
    }
    return lattice_sum(system, product.out, product.a, product.in, control);
}

tb_status lattice_add(const lattice_system *system, const lattice_vector *out, lattice_factor keep,
                      lattice_factor factor, const lattice_vector *in, lattice_stage idle_from) {
    for (int parity = 0; parity < system->parities && system->queue->active; parity++)
        TB_TRY(passes_of(system)->add(
            system->queue, &(lattice_add_pass){on(out, parity), keep, factor, on(in, parity)},
            idle_from));
    return TB_OK;
}

tb_status lattice_sum(const lattice_system *system, const lattice_vector *out,
                      const lattice_vector *a, const lattice_vector *x, lattice_control control) {
    for (unsigned left = control.sums; left && system->queue->active;) {
        lattice_control now = control;
        now.sums = system->fused ? left : left & -left;
        left -= now.sums;
        now.step = left ? LATTICE_KEEP_ADDING : control.step;
        for (int parity = 0; parity < system->parities; parity++)
            TB_TRY(passes_of(system)->sum(
                system->queue, &(lattice_sum_pass){on(out, parity), on(a, parity), on(x, parity)},
                for_parity(system, now, parity)));
    }
    return TB_OK;
}

tb_status lattice_end(const lattice_system *system, lattice_ending e, lattice_control control) {
    for (int parity = 0; parity < system->parities && system->queue->active; parity++) {
        const lattice_end_pass pass = {on(e.x, parity), on(e.p, parity), on(e.r, parity),
                                       on(e.s, parity), on(e.t, parity), on(e.a, parity)};
        TB_TRY(passes_of(system)->end(system->queue, &pass, for_parity(system, control, parity)));
    }
    return TB_OK;
}

// out = A_o^-1 x. It happens twice in a solve, so a hop with the factor zero will do.
static tb_status divide_by_clover(const lattice_system *system, const lattice_vector *b,
                                  const lattice_field *x, const lattice_field *out) {
    return hop(system,
               (lattice_hop_pass){.in = on(b, LATTICE_EVEN),
                                  .out = out,
                                  .x = x,
                                  .clover = clover_on(system, LATTICE_ODD)},
               always);
}

tb_status lattice_prepare_source(const lattice_system *system, const lattice_vector *b,
                                 const lattice_vector *rhs) {
    const lattice_field *odd = on(b, LATTICE_ODD);
    if (clover_on(system, LATTICE_ODD)) {
        TB_TRY(divide_by_clover(system, b, odd, &system->between));
        odd = &system->between;
    }
    return hop(system,
               (lattice_hop_pass){.in = odd,
                                  .out = on(rhs, LATTICE_EVEN),
                                  .x = on(b, LATTICE_EVEN),
                                  .hop_factor = system->kappa},
               always);
}

tb_status lattice_reconstruct(const lattice_system *system, const lattice_vector *b,
                              const lattice_vector *x) {
    const bool has_clover = clover_on(system, LATTICE_ODD);
    const lattice_field *odd = has_clover ? &system->between : on(x, LATTICE_ODD);
    TB_TRY(hop(system,
               (lattice_hop_pass){.in = on(x, LATTICE_EVEN),
                                  .out = odd,
                                  .x = on(b, LATTICE_ODD),
                                  .hop_factor = system->kappa},
               always));
    return has_clover ? divide_by_clover(system, b, odd, on(x, LATTICE_ODD)) : TB_OK;
}
