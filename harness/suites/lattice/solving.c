#include "harness/suites/lattice/solving.h"

#include <stdlib.h>

#include "core/lattice/clover.h"

const char *const lattice_source_names[2] = {"source_even", "source_odd"};
const char *const lattice_solution_names[2] = {"solution_even", "solution_odd"};

tb_status lattice_add_fields(tb_arrays *arrays, const char *const names[2],
                             const tb_arrays *problem, int64_t count) {
    TB_TRY(tb_arrays_add(arrays, lattice_spinor_array(names[0], problem, count), NULL));
    return tb_arrays_add(arrays, lattice_spinor_array(names[1], problem, count), NULL);
}

void lattice_place_point_sources(const tb_arrays *arrays, int64_t first_site, double value) {
    const tb_array *even = tb_arrays_find(arrays, lattice_source_names[LATTICE_EVEN]);
    const int64_t count = even->shape[0], reals = tb_array_length(even) / count;
    for (int64_t k = 0; k < count; k++) {
        const int64_t entry = first_site * LATTICE_SPINOR_REALS + 2 * k;
        if (entry / reals % tb_ranks()->size == tb_ranks()->rank)
            ((double *)even->data)[k * reals + entry % reals] = value;
    }
}

int64_t lattice_other_site(const tb_arrays *problem, uint64_t seed) {
    const int64_t *extent = tb_arrays_find(problem, "links")->shape;
    return 1 + (int64_t)(seed % (uint64_t)(extent[0] * extent[1] * extent[2] * extent[3] / 2 - 1));
}

oracle_fields lattice_oracle_fields(const tb_arrays *arrays, const char *const names[2]) {
    return (oracle_fields){{tb_arrays_data(arrays, names[0]), tb_arrays_data(arrays, names[1])},
                           (int)tb_arrays_find(arrays, names[0])->shape[0]};
}

// With the smallest batch, of one source.
static double multigrid_bytes(const tb_values *axes) {
    lattice_shape shape;
    return lattice_shape_of(axes, &shape) == TB_OK
               ? lattice_multigrid_bytes(&shape, tb_precision_of(axes), 1)
               : 0;
}

tb_needs lattice_solving_needs(const tb_values *axes, tb_device device, double sources) {
    const lattice_solver_options options = lattice_solver_options_of(axes);
    const tb_precision precision = options.inner.precision;
    const double wide = sizeof(oracle_spinor), narrow = (double)lattice_spinor_bytes(precision),
                 sites = lattice_sites_of(axes);
    const double links = lattice_link_bytes(axes, precision, options.inner.recon) +
                         lattice_link_bytes(axes, TB_DOUBLE, options.inner.recon == 18 ? 18 : 12);
    const double clover = options.csw != 0 ? LATTICE_CLOVER_SPINORS * (wide + narrow) : 0;
    const double vectors =
        (3 * wide + 6 * narrow) / (options.even_odd ? 2 : 1) + 2 * sources * wide;
    // A CPU holds each link twice. The host has the links, a temporal frame, sources and solutions.
    const double packed = sites * ((device == TB_CPU ? 2 : 1) * links + clover + vectors) +
                          multigrid_bytes(axes),
                 unpacked = sites * (5 * sizeof(su3) + 3 * sources * wide);
    const tb_needs whole = {.host_bytes = unpacked + (device == TB_CPU ? packed : 0),
                            .device_bytes = packed,
                            .rate_kernel = "fma",
                            .rate_precision = tb_arithmetic_precision(precision)};
    return lattice_needs_of_a_rank(axes, whole);
}

// A solution is judged by its residual, so there is nothing to know beforehand.
tb_status lattice_solving_truth(const tb_values *axes, const tb_arrays *problem,
                                double oracle_seconds, tb_arrays *truth) {
    return TB_OK;
}

tb_status lattice_solving_shape_output(const tb_values *axes, const tb_arrays *problem,
                                       tb_arrays *output) {
    return lattice_add_fields(output, lattice_solution_names, problem,
                              lattice_oracle_fields(problem, lattice_source_names).count);
}

static tb_status find_residual(const tb_trial *trial, tb_pool *pool, double *residual) {
    oracle_matrix matrix = {.kappa = tb_real(trial->axes, "kappa"),
                            .csw = tb_real(trial->axes, "csw")};
    oracle_fields b = lattice_oracle_fields(trial->problem, lattice_source_names), x = b;
    TB_TRY(lattice_oracle_slab(trial->axes, trial->problem, pool, &matrix.lattice));
    for (int parity = 0; parity < 2; parity++) {
        TB_TRY(lattice_oracle_spinors(trial->axes,
                                      tb_arrays_find(trial->problem, lattice_source_names[parity]),
                                      pool, &b.on[parity]));
        TB_TRY(lattice_oracle_spinors(trial->axes,
                                      tb_arrays_find(trial->output, lattice_solution_names[parity]),
                                      pool, &x.on[parity]));
    }
    long double(*norms)[2] = NULL;
    TB_TRY(tb_pool_take(pool, b.count, sizeof *norms, &norms));
    oracle_residual_norms(&matrix, b, x, norms);
    void *of_ranks = tb_gather(tb_ranks(), norms, (size_t)b.count * sizeof *norms);
    *residual = oracle_worst_residual(of_ranks, tb_ranks()->size, b.count);
    free(of_ranks);
    return TB_OK;
}

tb_status lattice_solving_judge(const tb_trial *trial, tb_verdict *verdict) {
    tb_pool pool = {0};
    double residual = NAN;
    const tb_status status = find_residual(trial, &pool, &residual);
    tb_pool_release(&pool);
    TB_TRY(status);
    tb_verdict_add(
        verdict,
        (tb_check){.name = {"true residual"},
                   .error = residual,
                   .tolerance = tb_real(trial->axes, "tol"),
                   .is_norm = true,
                   .advice =
                       "if the two are close, rounding in double allows no better: raise --tol"});
    tb_set_real(trial->answer, "true_residual", residual);
    lattice_answer_observables(trial);
    return TB_OK;
}

// For each site of the system, an iteration is two products with the matrix and the vector work.
// Adding a hop to x is 48 flops. A batch reads the matrix once. Work in double is not counted.
// Multigrid counts its own.
tb_work lattice_solving_count(const tb_trial *trial) {
    const lattice_solver_options options = lattice_solver_options_of(trial->axes);
    const tb_precision precision = options.inner.precision;
    const bool is_cg = options.method == LATTICE_CG;
    const double hops = options.even_odd ? 2 : 1, has_clover = options.csw != 0,
                 sites = lattice_sites_of(trial->axes), rows = sites / hops;
    const double spinor = (double)lattice_spinor_bytes(precision),
                 correction =
                     (double)lattice_spinor_bytes(precision == TB_HALF ? TB_SINGLE : precision);
    const double link_bytes = lattice_link_bytes(trial->axes, precision, options.inner.recon),
                 clover_bytes = has_clover * LATTICE_CLOVER_SPINORS * spinor;
    const double matrix_bytes = hops * (2 * link_bytes + clover_bytes);
    const double flops = 2 * (hops * (LATTICE_HOP_FLOPS + has_clover * LATTICE_CLOVER_FLOPS) + 48) +
                         (is_cg ? 288 : 960);
    const double vector_bytes =
        (2 * (options.even_odd ? 5 : 2) + (is_cg ? 4 : 9)) * spinor + 2 * correction;
    const bool is_batched = tb_has(trial->answer, "batch");
    const double batch = is_batched ? tb_real(trial->answer, "batch") : 1,
                 iterations = tb_real(trial->answer, "iterations"),
                 sweeps = is_batched ? tb_real(trial->answer, "batch_iterations") : iterations;
    const double bytes = sweeps * 2 * matrix_bytes + iterations * vector_bytes;
    const bool is_counted = options.method == LATTICE_MULTIGRID;
    return (tb_work){
        .flops = is_counted ? tb_real(trial->answer, "flops") : iterations * rows * flops,
        .bytes = is_counted ? tb_real(trial->answer, "bytes") : rows * bytes,
        .footprint_bytes = multigrid_bytes(trial->axes) + sites * (link_bytes + clover_bytes) +
                           batch * rows * ((is_cg ? 4 : 7) * spinor + correction),
        .size = sites};
}
