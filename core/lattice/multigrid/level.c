#include "core/lattice/multigrid/level.h"

#include <string.h>

#include "core/lattice/clover.h"
#include "core/lattice/field.h"

tb_status lattice_level_take(const lattice_level *level, int parities, int count,
                             lattice_vector *vector) {
    for (int parity = 0; parity < parities; parity++)
        TB_TRY(lattice_field_create(lattice_context_of(level), &level->system.op.layout, parity,
                                    count, &vector->on[parity]));
    return TB_OK;
}

// Each source does the flops and moves the `vectors`, and they share the other bytes.
static void count(const lattice_level *level, double flops, double vectors, double shared_bytes) {
    const int sources = lattice_source_count(level->system.queue->active);
    level->tally->flops += sources * flops;
    level->tally->bytes +=
        sources * vectors * (double)lattice_field_stride(&level->system.op.layout) + shared_bytes;
}

// A complex multiply-add for each number of a vector.
static double term_flops(const lattice_level *level) {
    return 8 * (double)level->shape.geometry.sites / 2 * level->shape.width;
}

static void count_matrix(const lattice_level *level, const lattice_coarse_matrix *m, int vectors) {
    const double entries = (double)m->sites * m->terms * m->width * m->width;
    count(level, 8 * entries, vectors, 4 * entries);
}

void lattice_count_hops(const lattice_level *level, int hops) {
    const lattice_operator *op = &level->system.op;
    const double sites = (double)op->geometry.sites / 2, clover = level->odd_clover.data != NULL;
    const double site_bytes =
        LATTICE_NEIGHBOURS * op->recon * (double)tb_precision_bytes(op->precision) +
        clover * LATTICE_CLOVER_SPINORS * (double)lattice_spinor_bytes(op->precision);
    for (int i = 0; i < hops; i++)
        if (level->number > 0)
            count_matrix(level, level->coarse.links, 3);
        else
            count(level, sites * (LATTICE_HOP_FLOPS + clover * LATTICE_CLOVER_FLOPS), 3,
                  sites * site_bytes);
}

tb_status lattice_level_multiply(const lattice_level *level, lattice_product product) {
    lattice_count_hops(level, 2);
    return lattice_multiply(&level->system, product, lattice_publishing(0));
}

tb_status lattice_level_apply(const lattice_level *level, const lattice_coarse_matrix *matrix,
                              double factor, const lattice_field *out, const lattice_field *in) {
    const lattice_coarse_product product = {matrix, .out = out, .in = in,
                                            .of_product = {factor, 0}};
    count_matrix(level, matrix, 2);
    return lattice_kernels_of(level)->multiply(level->system.queue, &product);
}

tb_status lattice_level_unscale(const lattice_level *level, const lattice_field *out,
                                const lattice_field **field) {
    if (level->number == 0)
        return TB_OK;
    const lattice_field *in = *field;
    *field = out;
    return lattice_level_apply(level, &level->coarse.site_matrices[in->parity], 1, out, in);
}

tb_status lattice_level_project(const lattice_level *level, lattice_series series,
                                const lattice_field *x, lattice_terms products[]) {
    count(level, series.count * term_flops(level), series.count, 0);
    return lattice_kernels_of(level)->project(level->system.queue, &series, x, products);
}

tb_status lattice_level_combine(const lattice_level *level, lattice_combination combination) {
    const int terms = combination.series.count;
    count(level, terms * term_flops(level), terms + 1, 0);
    return lattice_kernels_of(level)->combine(level->system.queue, &combination);
}

tb_status lattice_level_mix(const lattice_level *level, const lattice_field *out,
                            lattice_series series, const lattice_number *factors) {
    lattice_terms of_sources[LATTICE_MAX_BATCH];
    LATTICE_EACH_SOURCE (k, level->system.queue->active)
        memcpy(of_sources[k], factors, (size_t)series.count * sizeof *factors);
    return lattice_level_combine(level, (lattice_combination){out, false, series, of_sources});
}

static lattice_transfer transfer_of(const lattice_level *level, const lattice_vector *basis,
                                    int face, const lattice_field *fine,
                                    const lattice_vector *coarse) {
    const lattice_aggregates *aggregates = &level->aggregates[fine->parity];
    const int layers = face == LATTICE_WHOLE ? 1 : level->shape.block[face / 2];
    const double share = 1.0 / layers;
    count(level, share * level->shape.vectors * term_flops(level), share,
          share * (double)lattice_field_bytes(basis->on));
    return (lattice_transfer){.basis = &basis->on[fine->parity],
                              .fine = fine,
                              .coarse = coarse->on,
                              .owners = aggregates->owners,
                              .members = aggregates->members[face],
                              .adds = fine->parity == LATTICE_ODD,
                              .room = level->room};
}

tb_status lattice_level_restrict(const lattice_level *level, const lattice_vector *basis, int face,
                                 const lattice_field *fine, const lattice_vector *coarse) {
    const lattice_transfer transfer = transfer_of(level, basis, face, fine, coarse);
    return lattice_kernels_of(level)->restrict_to(level->system.queue, &transfer);
}

tb_status lattice_level_prolong(const lattice_level *level, const lattice_vector *basis,
                                const lattice_vector *coarse, const lattice_field *fine) {
    const lattice_transfer transfer = transfer_of(level, basis, LATTICE_WHOLE, fine, coarse);
    return lattice_kernels_of(level)->prolong(level->system.queue, &transfer);
}
