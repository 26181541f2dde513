// A coarse level: a dense matrix for each site and for each of its eight links.
#include "core/lattice/multigrid/level.h"

static int64_t half_sites(const lattice_level *level) {
    return level->shape.geometry.sites / 2;
}

static lattice_coarse_vectors vectors_of(const lattice_level *level, const void *first, int count) {
    return (lattice_coarse_vectors){first, half_sites(level) * level->shape.width, count};
}

static tb_status hop(const lattice_level *level, lattice_level_hop hop) {
    const lattice_coefficient *const matrices[] = {[LATTICE_BY_ONE] = NULL,
                                                   [LATTICE_BY_A] =
                                                       level->site_matrices[hop.parity],
                                                   [LATTICE_BY_INVERSE] = level->inverses};
    const lattice_coarse_hop pass = {half_sites(level),
                                     level->shape.width,
                                     level->neighbours[hop.parity],
                                     level->links[hop.parity],
                                     matrices[hop.matrix],
                                     hop.in,
                                     hop.x,
                                     (float)hop.factor,
                                     hop.out};
    return level->kernels->hop(level->context, &pass);
}

static tb_status project(const lattice_level *level, const char *vectors, int count, const void *x,
                         lattice_number *products) {
    TB_TRY(level->kernels->project(level->context, vectors_of(level, vectors, count), x,
                                   level->products));
    return tb_device_memory(level->context)
        ->copy(products, level->products, (size_t)count * sizeof *products);
}

static tb_status combine(const lattice_level *level, void *out, lattice_number keep,
                         const char *vectors, int count, const lattice_number *factors) {
    return level->kernels->combine(level->context, out, keep, vectors_of(level, vectors, count),
                                   factors);
}

typedef struct {
    const lattice_geometry *geometry;
    int parity;
} sublattice;

static void list_neighbours(void *packed, const void *subject) {
    const sublattice *s = subject;
    int32_t *neighbours = packed;
    for (int64_t half = 0; half < s->geometry->sites / 2; half++) {
        const int64_t site = lattice_site_of(s->geometry, s->parity, half);
        for (int direction = 0; direction < LATTICE_NEIGHBOURS; direction++)
            *neighbours++ = (int32_t)(lattice_neighbour(s->geometry, site, direction) / 2);
    }
}

static tb_status take_matrices(lattice_level *level, int parity) {
    tb_pool *pool = level->context->device;
    const int64_t sites = half_sites(level), links = sites * LATTICE_NEIGHBOURS;
    const size_t bytes =
        (size_t)(level->shape.width * level->shape.width) * sizeof(lattice_coefficient);
    TB_TRY(tb_pool_take(pool, links, bytes, &level->links[parity]));
    TB_TRY(tb_pool_take(pool, sites, bytes, &level->site_matrices[parity]));
    TB_TRY(parity == LATTICE_ODD ? tb_pool_take(pool, sites, bytes, &level->inverses) : TB_OK);
    TB_TRY(tb_pool_take(pool, links, sizeof(int32_t), &level->neighbours[parity]));
    return tb_upload(level->context, "upload_tables", level->neighbours[parity],
                     (size_t)links * sizeof(int32_t), list_neighbours,
                     &(sublattice){&level->shape.geometry, parity});
}

tb_status lattice_open_coarse(lattice_level *level) {
    static const lattice_level_calls calls = {hop, project, combine};
    const double entries = (double)half_sites(level) * level->shape.width * level->shape.width;
    level->calls = &calls;
    level->kappa = 1;
    level->stride = (size_t)(half_sites(level) * level->shape.width) * sizeof(lattice_coefficient);
    level->site_matrix_work = (lattice_tally){8 * entries, entries * sizeof(lattice_coefficient)};
    level->hop_work = (lattice_tally){LATTICE_NEIGHBOURS * level->site_matrix_work.flops,
                                      LATTICE_NEIGHBOURS * level->site_matrix_work.bytes};
    TB_TRY(take_matrices(level, LATTICE_EVEN));
    TB_TRY(take_matrices(level, LATTICE_ODD));
    return tb_pool_take(level->context->device, LATTICE_MAX_TERMS, sizeof *level->products,
                        &level->products);
}
