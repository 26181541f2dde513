#include "harness/suites/lattice/fields.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/lattice/halo.h"
#include "datasets/lattice/gauge_file.h"
#include "datasets/lattice/generate.h"

static tb_status read_links(const tb_values *axes, const lattice_gauge *gauge,
                            lattice_observables *measured) {
    lattice_file file;
    tb_status status = lattice_file_open(tb_text(axes, "gauge"), tb_text(axes, "volume"), &file);
    if (status == TB_OK)
        status = lattice_file_read(&file, gauge);
    *measured = file.measured;
    lattice_file_close(&file);
    if (status == TB_OK && tb_is(axes, "reunitarise", "yes"))
        lattice_reunitarise(gauge);
    return status;
}

static tb_status generate_links(const tb_values *axes, const lattice_gauge *gauge,
                                lattice_observables *measured) {
    TB_TRY(lattice_generate_gauge(tb_text(axes, "gauge"), tb_real(axes, "beta"),
                                  (uint64_t)tb_integer(axes, "seed"), gauge));
    return lattice_measure_slab(*gauge, measured);
}

tb_status lattice_build_links(const tb_values *axes, tb_arrays *problem) {
    lattice_gauge gauge = {.geometry = lattice_slab_for(axes)};
    lattice_observables *measured = NULL;
    const int *extent = gauge.geometry.extent;
    TB_TRY(
        tb_arrays_add(problem,
                      (tb_array){.name = "links",
                                 .shape = {extent[3], extent[2], extent[1], extent[0], 4, 3, 3, 2}},
                      &gauge.links));
    TB_TRY(tb_arrays_add(problem, (tb_array){.name = "observables", .shape = {2}}, &measured));
    return lattice_reads_file(axes) ? read_links(axes, &gauge, measured)
                                    : generate_links(axes, &gauge, measured);
}

tb_status lattice_validate(const tb_values *axes, tb_values *remarks) {
    lattice_file file;
    const bool is_open =
        lattice_file_open(tb_text(axes, "gauge"), tb_text(axes, "volume"), &file) == TB_OK;
    if (is_open && file.header.checksum_words == 0) {
        char *warning =
            tb_format("%s states no checksum, so damage to it could go unnoticed", file.path);
        tb_set_text(remarks, "warning", warning);
        free(warning);
    }
    tb_arrays problem = {0};
    // Ranks check the rest on their own slabs, since the whole may fit on no one machine.
    const tb_status status = is_open && tb_integer(axes, "ranks") > 1
                                 ? lattice_file_check_sum(&file)
                                 : lattice_build_links(axes, &problem);
    lattice_file_close(&file);
    tb_arrays_release(&problem);
    return status;
}

void lattice_answer_observables(const tb_trial *trial) {
    const lattice_observables *measured = tb_arrays_data(trial->problem, "observables");
    tb_set_real(trial->answer, "plaquette", measured->plaquette);
    tb_set_real(trial->answer, "link_trace", measured->link_trace);
}

tb_array lattice_spinor_array(const char *name, const tb_arrays *problem, int64_t count) {
    const int64_t *extent = tb_arrays_find(problem, "links")->shape;
    tb_array array = {.shape = {count, extent[0], extent[1], extent[2], extent[3] / 2, 4, 3, 2},
                      .indices = "rhs,t,z,y,x/2,spin,colour,part"};
    snprintf(array.name, sizeof array.name, "%s", name);
    return array;
}

tb_status lattice_gauge_of(const tb_values *axes, const tb_arrays *problem, tb_pool *pool,
                           lattice_gauge *gauge) {
    *gauge = (lattice_gauge){.geometry = lattice_slab_for(axes),
                             .links = tb_arrays_data(problem, "links")};
    TB_TRY(tb_is(axes, "gauge-fix", "temporal") ? lattice_fix_temporal_gauge(gauge, pool) : TB_OK);
    return lattice_add_halo(gauge, pool);
}

oracle_lattice lattice_oracle_of(const tb_values *axes, const tb_arrays *problem) {
    const tb_array *links = tb_arrays_find(problem, "links");
    return (oracle_lattice){
        .extent = {(int)links->shape[3], (int)links->shape[2], (int)links->shape[1],
                   (int)links->shape[0]},
        .links = links->data,
        .anisotropy = tb_real(axes, "anisotropy"),
        .antiperiodic = tb_is(axes, "time-boundary", "antiperiodic"),
    };
}

static tb_status widen(const tb_values *axes, tb_pool *pool, const tb_array *array, int64_t parts,
                       const void **wide) {
    const lattice_geometry slab = lattice_slab_for(axes);
    return lattice_widen(
        &slab, pool, array->data, parts,
        (size_t)(tb_array_length(array) / parts / slab.extent[LATTICE_T]) * sizeof(double), wide);
}

tb_status lattice_oracle_slab(const tb_values *axes, const tb_arrays *problem, tb_pool *pool,
                              oracle_lattice *lattice) {
    const tb_communicator *ranks = tb_ranks();
    const void *links = NULL;
    *lattice = lattice_oracle_of(axes, problem);
    if (ranks->size == 1)
        return TB_OK;
    TB_TRY(widen(axes, pool, tb_arrays_find(problem, "links"), 1, &links));
    lattice->links = links;
    lattice->halo_slices = LATTICE_HALO_SLICES;
    lattice->slices = ranks->size * lattice->extent[LATTICE_T];
    lattice->first_slice =
        lattice->slices + ranks->rank * lattice->extent[LATTICE_T] - LATTICE_HALO_SLICES;
    lattice->extent[LATTICE_T] += 2 * LATTICE_HALO_SLICES;
    return TB_OK;
}

tb_status lattice_oracle_spinors(const tb_values *axes, const tb_array *spinors, tb_pool *pool,
                                 const oracle_spinor **wide) {
    const void *copy = NULL;
    TB_TRY(widen(axes, pool, spinors, spinors->shape[0], &copy));
    *wide = copy;
    return TB_OK;
}
