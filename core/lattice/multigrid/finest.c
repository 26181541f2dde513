// The finest level, which is the Wilson-clover system itself, through the solvers' passes.
#include "core/lattice/clover.h"
#include "core/lattice/multigrid/level.h"

static lattice_field field_of(const lattice_level *level, int parity, const void *data) {
    return (lattice_field){&level->system->op.layout, parity, 1, (void *)data};
}

static const lattice_passes *passes_of(const lattice_level *level) {
    return level->system->op.backend->passes;
}

static const lattice_field *clover_for(const lattice_level *level, lattice_level_hop hop) {
    const lattice_field *clover = &level->system->clover[hop.parity];
    if (hop.matrix == LATTICE_BY_A && hop.parity == LATTICE_ODD)
        clover = &level->odd_clover;
    return hop.matrix != LATTICE_BY_ONE && clover->data ? clover : NULL;
}

static tb_status hop(const lattice_level *level, lattice_level_hop hop) {
    const lattice_field in = field_of(level, 1 - hop.parity, hop.in),
                        out = field_of(level, hop.parity, hop.out),
                        x = field_of(level, hop.parity, hop.x);
    const lattice_hop_pass pass = {.op = &level->system->op,
                                   .in = &in,
                                   .out = &out,
                                   .x = hop.x ? &x : NULL,
                                   .clover = clover_for(level, hop),
                                   .hop_factor = hop.factor};
    return passes_of(level)->hop(level->system->queue, &pass,
                                 (lattice_control){.idle_from = LATTICE_NEVER});
}

// A pass gives two products.
static tb_status project(const lattice_level *level, const char *vectors, int count, const void *x,
                         lattice_number *products) {
    const lattice_queue *queue = level->system->queue;
    const lattice_field out = field_of(level, LATTICE_EVEN, x);
    for (int i = 0; i < count; i += 2) {
        const int other = i + 1 < count ? i + 1 : i;
        const lattice_field first =
                                field_of(level, LATTICE_EVEN, vectors + (size_t)i * level->stride),
                            second = field_of(level, LATTICE_EVEN,
                                              vectors + (size_t)other * level->stride);
        lattice_scalars now;
        TB_TRY(passes_of(level)->sum(queue, &(lattice_sum_pass){&out, &first, &second},
                                     lattice_publishing(1 << LATTICE_A_OUT | 1 << LATTICE_X_OUT)));
        TB_TRY(tb_device_memory(level->context)->copy(&now, queue->scalars, sizeof now));
        products[i] = lattice_total(&now, LATTICE_A_OUT);
        products[other] = lattice_total(&now, LATTICE_X_OUT);
    }
    return TB_OK;
}

static tb_status combine(const lattice_level *level, void *data, lattice_number keep,
                         const char *vectors, int count, const lattice_number *factors) {
    const lattice_field out = field_of(level, LATTICE_EVEN, data);
    for (int i = 0; i == 0 || i < count; i++) {
        const lattice_field in =
            field_of(level, LATTICE_EVEN, count ? vectors + (size_t)i * level->stride : data);
        const lattice_add_pass pass = {&out, i ? lattice_one : (lattice_factor){.value = keep},
                                       count ? (lattice_factor){.value = factors[i]} : lattice_zero,
                                       &in};
        TB_TRY(passes_of(level)->add(level->system->queue, &pass, LATTICE_NEVER));
    }
    return TB_OK;
}

tb_status lattice_open_finest(lattice_level *level, const lattice_system *system,
                              const lattice_gauge *gauge, double csw) {
    static const lattice_level_calls calls = {hop, project, combine};
    const lattice_operator *op = &system->op;
    const double sites = (double)op->geometry.sites / 2;
    level->calls = &calls;
    level->system = system;
    level->kappa = system->kappa;
    level->stride = lattice_field_stride(&op->layout);
    level->hop_work = (lattice_tally){1320 * sites, sites * LATTICE_NEIGHBOURS * op->recon *
                                                        (double)tb_precision_bytes(op->precision)};
    if (csw == 0)
        return TB_OK;
    level->site_matrix_work =
        (lattice_tally){504 * sites, LATTICE_CLOVER_SPINORS * (double)level->stride};
    return lattice_clover_create(level->context, gauge, &op->layout, LATTICE_ODD,
                                 system->kappa * csw, false, &level->odd_clover);
}
