#include "core/lattice/multigrid/level.h"

static void count(const lattice_level *level, lattice_tally work, double times) {
    level->tally->flops += times * work.flops;
    level->tally->bytes += times * work.bytes;
}

// A complex multiply-add for each number of `terms` vectors, with `others` more that are moved.
static void count_vectors(const lattice_level *level, int terms, int others) {
    const double numbers = (double)level->shape.geometry.sites / 2 * level->shape.width;
    count(level, (lattice_tally){8 * numbers * terms, (double)level->stride * (terms + others)}, 1);
}

static tb_status hop(const lattice_level *level, lattice_level_hop pass) {
    count(level, level->hop_work, !pass.x || pass.factor != 0);
    count(level, level->site_matrix_work, pass.matrix != LATTICE_BY_ONE);
    count_vectors(level, pass.x != NULL, 2);
    return level->calls->hop(level, pass);
}

tb_status lattice_level_schur(const lattice_level *level, void *out, const void *in) {
    TB_TRY(hop(level,
               (lattice_level_hop){LATTICE_ODD, level->between, in, .matrix = LATTICE_BY_INVERSE}));
    return hop(level, (lattice_level_hop){LATTICE_EVEN, out, level->between, in, LATTICE_BY_A,
                                          -level->kappa * level->kappa});
}

tb_status lattice_level_multiply(const lattice_level *level, lattice_halves out,
                                 lattice_halves in) {
    for (int parity = 0; parity < 2; parity++)
        TB_TRY(hop(level, (lattice_level_hop){parity, out.on[parity], in.on[1 - parity],
                                              in.on[parity], LATTICE_BY_A, -level->kappa}));
    return TB_OK;
}

tb_status lattice_level_prepare(const lattice_level *level, lattice_halves b, void *rhs) {
    TB_TRY(hop(level, (lattice_level_hop){LATTICE_ODD, level->between, b.on[LATTICE_EVEN],
                                          b.on[LATTICE_ODD], LATTICE_BY_INVERSE, 0}));
    return hop(level, (lattice_level_hop){LATTICE_EVEN, rhs, level->between, b.on[LATTICE_EVEN],
                                          LATTICE_BY_ONE, level->kappa});
}

tb_status lattice_level_reconstruct(const lattice_level *level, const void *b_odd,
                                    lattice_halves x) {
    char *even = x.on[LATTICE_EVEN], *odd = x.on[LATTICE_ODD];
    if (!b_odd) {
        TB_TRY(
            hop(level, (lattice_level_hop){LATTICE_ODD, odd, even, .matrix = LATTICE_BY_INVERSE}));
        return lattice_level_combine(level, odd, lattice_complex(level->kappa, 0), NULL, 0, NULL);
    }
    TB_TRY(hop(level, (lattice_level_hop){LATTICE_ODD, level->between, even, b_odd, LATTICE_BY_ONE,
                                          level->kappa}));
    return hop(level,
               (lattice_level_hop){LATTICE_ODD, odd, even, level->between, LATTICE_BY_INVERSE, 0});
}

tb_status lattice_level_project(const lattice_level *level, const char *vectors, int count,
                                const void *x, lattice_number *products) {
    if (count == 0)
        return TB_OK;
    count_vectors(level, count, vectors != x);
    return level->calls->project(level, vectors, count, x, products);
}

tb_status lattice_level_norm(const lattice_level *level, const void *x, double *squared) {
    lattice_number product = {0};
    TB_TRY(lattice_level_project(level, x, 1, x, &product));
    *squared = product.re;
    return TB_OK;
}

tb_status lattice_level_combine(const lattice_level *level, void *out, lattice_number keep,
                                const char *vectors, int count, const lattice_number *factors) {
    count_vectors(level, count, lattice_abs2(keep) == 0 ? 1 : 2);
    return level->calls->combine(level, out, keep, vectors, count, factors);
}

tb_status lattice_level_add(const lattice_level *level, void *out, double keep,
                            lattice_number factor, const void *in) {
    return lattice_level_combine(level, out, lattice_complex(keep, 0), in, in != NULL, &factor);
}

static lattice_transfer part_of(const lattice_level *level, int parity, lattice_range range) {
    lattice_transfer transfer = level->transfers[parity];
    transfer.vectors = lattice_vector_at(level, level->basis.on[parity], range.first);
    transfer.count = range.count;
    count_vectors(level, range.count, 1);
    return transfer;
}

tb_status lattice_level_restrict(const lattice_level *level, lattice_range range, lattice_halves in,
                                 void *coefficients) {
    for (int parity = 0; parity < 2 && in.on[parity]; parity++) {
        const lattice_transfer transfer = part_of(level, parity, range);
        TB_TRY(level->kernels->restrict_to(level->context, &transfer, in.on[parity], coefficients,
                                           parity > 0));
    }
    return TB_OK;
}

tb_status lattice_level_prolong(const lattice_level *level, lattice_range range,
                                const void *coefficients, lattice_halves out, bool adds) {
    for (int parity = 0; parity < 2 && out.on[parity]; parity++) {
        const lattice_transfer transfer = part_of(level, parity, range);
        TB_TRY(
            level->kernels->prolong(level->context, &transfer, coefficients, out.on[parity], adds));
    }
    return TB_OK;
}
