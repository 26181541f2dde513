#include "datasets/lattice/generate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/random.h"
#include "datasets/lattice/gauge_file.h"
#include "datasets/lattice/heat_bath.h"

// The purposes of random streams. Each update takes one of its own, from the last on.
enum { FOR_LINKS, FOR_SPINORS, FOR_UPDATES };

// Cached fields carry this number. Raise it when a seed starts to give another field.
enum { QUENCHED_RECIPE = 1 };
enum { BLOCK_UPDATES = 80, LATTICE_UPDATES = 8 };

void lattice_generate_spinors(uint64_t seed, const lattice_geometry *geometry, int64_t fields,
                              double *spinors) {
    const int64_t sites = geometry->sites / 2, whole = sites * geometry->communicator->size;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < fields * sites; i++) {
        tb_random random = tb_random_stream(
            seed, FOR_SPINORS,
            (uint64_t)(i / sites * whole + lattice_first_site(geometry) / 2 + i % sites));
        tb_random_gaussians(&random, spinors + i * LATTICE_SPINOR_REALS, LATTICE_SPINOR_REALS);
    }
}

static void fill_with_unit(const lattice_gauge *gauge) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < gauge->geometry.sites * LATTICE_DIMENSIONS; i++)
        gauge->links[i] = su3_identity;
}

static void fill_with_random(const lattice_gauge *gauge, uint64_t seed) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < gauge->geometry.sites * LATTICE_DIMENSIONS; i++) {
        tb_random random = tb_random_stream(
            seed, FOR_LINKS,
            (uint64_t)(lattice_first_site(&gauge->geometry) * LATTICE_DIMENSIONS + i));
        su3 link = {{{0}}};
        tb_random_gaussians(&random, (double *)link.e, 12);
        // Twice, since once leaves a rounding error that grows as the two rows near each other.
        gauge->links[i] = su3_reunitarised(su3_reunitarised(link));
    }
}

// A block that tiles the lattice. Its longest extent is cut again and again, but not below 8,
// until thermalising it costs no more than the sweeps of the whole.
static lattice_geometry choose_block(lattice_geometry block) {
    const int64_t small_enough = block.sites / 32;
    while (block.sites > small_enough) {
        int cut = -1, parts = 1;
        for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
            for (int by = 2; block.extent[mu] / by >= 8; by++)
                if (block.extent[mu] % (2 * by) == 0 &&
                    (cut < 0 || block.extent[mu] > block.extent[cut])) {
                    cut = mu;
                    parts = by;
                }
        if (cut < 0)
            break;
        block.extent[cut] /= parts;
        block.sites /= parts;
    }
    return block;
}

static void tile(const lattice_gauge *block, const lattice_gauge *gauge) {
#pragma omp parallel for schedule(static)
    for (int64_t site = 0; site < gauge->geometry.sites; site++) {
        lattice_point point = lattice_point_of(&gauge->geometry, site);
        for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
            point.x[mu] %= block->geometry.extent[mu];
        memcpy(gauge->links + site * LATTICE_DIMENSIONS, lattice_stored_link(block, point, 0),
               LATTICE_DIMENSIONS * sizeof(su3));
    }
}

static tb_status thermalise(const lattice_gauge *gauge, double beta, uint64_t seed) {
    tb_pool pool = {0};
    lattice_gauge block = {.geometry = choose_block(gauge->geometry)};
    TB_TRY(
        tb_pool_take(&pool, block.geometry.sites * LATTICE_DIMENSIONS, sizeof(su3), &block.links));
    fill_with_unit(&block);
    uint32_t purpose = FOR_UPDATES;
    for (int i = 0; i < BLOCK_UPDATES; i++)
        lattice_update(&block, beta, seed, purpose++);
    tile(&block, gauge);
    for (int i = 0; i < LATTICE_UPDATES; i++)
        lattice_update(gauge, beta, seed, purpose++);
    lattice_reunitarise(gauge);
    tb_pool_release(&pool);
    return TB_OK;
}

static lattice_geometry whole_of(lattice_geometry slab) {
    slab.extent[LATTICE_T] *= slab.communicator->size;
    slab.sites *= slab.communicator->size;
    slab.communicator = &tb_single_rank;
    return slab;
}

// With no gauge field, it only checks the file.
static tb_status read_cached(const char *path, const lattice_geometry *whole,
                             const lattice_gauge *gauge) {
    lattice_file file;
    tb_status status = lattice_file_open(path, lattice_geometry_show(whole).text, &file);
    if (status == TB_OK)
        status = gauge ? lattice_file_read(&file, gauge) : lattice_file_check_sum(&file);
    lattice_file_close(&file);
    return status;
}

// The heat bath needs the whole field. The first rank leaves it in the cache, and each reads its
// slab.
static tb_status share_cached(const char *path, lattice_gauge whole, const lattice_gauge *slab,
                              double beta, uint64_t seed) {
    tb_pool pool = {0};
    tb_status status = TB_OK;
    if (slab->geometry.communicator->rank == 0 &&
        read_cached(path, &whole.geometry, NULL) != TB_OK) {
        status = tb_pool_take(&pool, whole.geometry.sites * LATTICE_DIMENSIONS, sizeof(su3),
                              &whole.links);
        status = status == TB_OK ? thermalise(&whole, beta, seed) : status;
        status = status == TB_OK ? lattice_file_write(path, "nersc", &whole) : status;
    }
    tb_pool_release(&pool);
    TB_TRY(status);
    tb_wait_for(slab->geometry.communicator);
    if (read_cached(path, &whole.geometry, slab) != TB_OK)
        return TB_FAIL(TB_SYSTEM_ERROR, "%s; the ranks must share TWINBENCH_CACHE", tb_reason());
    return TB_OK;
}

// For a single rank, a cache that is damaged, full or cannot be written only costs time.
static tb_status fill_with_quenched(const lattice_gauge *gauge, double beta, uint64_t seed) {
    const lattice_gauge whole = {.geometry = whole_of(gauge->geometry)};
    char *folder = tb_cache_folder();
    if (!folder)
        return lattice_is_split(&gauge->geometry)
                   ? TB_FAIL(TB_SYSTEM_ERROR,
                             "ranks get a quenched field through the cache; set TWINBENCH_CACHE")
                   : thermalise(gauge, beta, seed);
    char *path =
        tb_format("%s/quenched%d-%s-beta%s-seed%" PRIu64 ".nersc", folder, QUENCHED_RECIPE,
                  lattice_geometry_show(&whole.geometry).text, tb_show_exactly(beta).text, seed);
    tb_status status = TB_OK;
    if (lattice_is_split(&gauge->geometry)) {
        status = share_cached(path, whole, gauge, beta, seed);
    } else if (read_cached(path, &whole.geometry, gauge) != TB_OK) {
        status = thermalise(gauge, beta, seed);
        if (status == TB_OK)
            lattice_file_write(path, "nersc", gauge);
    }
    free(path);
    free(folder);
    return status;
}

tb_status lattice_generate_gauge(const char *kind, double beta, uint64_t seed,
                                 const lattice_gauge *gauge) {
    if (strcmp(kind, "quenched") == 0)
        return fill_with_quenched(gauge, beta, seed);
    if (strcmp(kind, "random") == 0)
        fill_with_random(gauge, seed);
    else
        fill_with_unit(gauge);
    return TB_OK;
}
