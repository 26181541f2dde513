#include "core/lattice/halo.h"

#include <string.h>

static void exchange(const tb_communicator *ranks, void *first, void *last, void *before,
                     void *after, size_t bytes) {
    ranks->start_exchange((void *[]){first, last}, (void *[]){after, before}, bytes);
    ranks->finish_exchange();
}

tb_status lattice_widen(const lattice_geometry *geometry, tb_pool *pool, const void *fields,
                        int64_t parts, size_t slice_bytes, const void **wide) {
    const size_t slab = (size_t)geometry->extent[LATTICE_T] * slice_bytes,
                 halo = LATTICE_HALO_SLICES * slice_bytes;
    char *copy = NULL;
    *wide = fields;
    if (!lattice_is_split(geometry))
        return TB_OK;
    TB_TRY(tb_pool_take(pool, parts, slab + 2 * halo, &copy));
    *wide = copy;
    for (int64_t part = 0; part < parts; part++, copy += slab + 2 * halo) {
        memcpy(copy + halo, (const char *)fields + (size_t)part * slab, slab);
        exchange(geometry->communicator, copy + halo, copy + slab, copy, copy + halo + slab, halo);
    }
    return TB_OK;
}

// Each slab has a temporal frame of its own, so only its owner can tell its last links.
static tb_status fetch_entering(lattice_gauge *gauge, tb_pool *pool) {
    const lattice_geometry *geometry = &gauge->geometry;
    const int64_t sites = lattice_slice_sites(geometry);
    su3 *leaving = NULL;
    TB_TRY(tb_pool_take(pool, 3 * sites, sizeof *leaving, &leaving));
    for (int64_t i = 0; i < sites; i++)
        leaving[i] =
            lattice_link(gauge, lattice_point_of(geometry, geometry->sites - sites + i), LATTICE_T);
    exchange(geometry->communicator, leaving, leaving, leaving + sites, leaving + 2 * sites,
             (size_t)sites * sizeof *leaving);
    gauge->entering = leaving + sites;
    return TB_OK;
}

tb_status lattice_add_halo(lattice_gauge *gauge, tb_pool *pool) {
    const int64_t slice_links = lattice_slice_sites(&gauge->geometry) * LATTICE_DIMENSIONS;
    const void *wide = NULL;
    if (!lattice_is_split(&gauge->geometry))
        return TB_OK;
    TB_TRY(lattice_widen(&gauge->geometry, pool, gauge->links, 1, (size_t)slice_links * sizeof(su3),
                         &wide));
    gauge->links = (su3 *)wide + LATTICE_HALO_SLICES * slice_links;
    return fetch_entering(gauge, pool);
}

tb_status lattice_measure_slab(lattice_gauge gauge, lattice_observables *measured) {
    tb_pool pool = {0};
    const tb_status status = lattice_add_halo(&gauge, &pool);
    if (status == TB_OK)
        *measured = lattice_measure(&gauge);
    tb_pool_release(&pool);
    return status;
}
