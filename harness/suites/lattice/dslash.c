// lattice/dslash: the Wilson hopping term, from one parity to the other.
#include <omp.h>

#include "core/lattice/compression.h"
#include "datasets/lattice/generate.h"
#include "harness/suites/lattice/dslash_implementations.h"
#include "harness/suites/suites.h"

static const tb_axis parity_axis = {
    .name = "parity",
    .summary = "the sites that are written",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .fallback = "even",
    .choices = "even,odd",
};

static const tb_axis adjoint_axis = {
    .name = "adjoint",
    .summary = "whether to apply the adjoint of D",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .fallback = "no",
    .choices = "no,yes",
};

static tb_needs needs(const tb_values *axes, tb_device device) {
    const tb_precision precision = tb_precision_of(axes);
    const double sites = lattice_sites_of(axes), spinors = sites / 2 * tb_real(axes, "rhs");
    const double packed_links =
        sites * lattice_link_bytes(axes, precision, (int)tb_integer(axes, "recon"));
    const double packed_field = spinors * (double)lattice_spinor_bytes(precision);
    // The links, two temporal frames, and the source, truth and output.
    const double unpacked = sites * sizeof(su3) * (tb_is(axes, "gauge-fix", "temporal") ? 6 : 4) +
                            3 * spinors * sizeof(oracle_spinor);
    const tb_needs whole = {
        .host_bytes =
            unpacked + (device == TB_CPU ? packed_links + 2 * packed_field : packed_field),
        .device_bytes = packed_links + 2 * packed_field,
        .rate_kernel = "fma",
        .rate_precision = tb_arithmetic_precision(precision),
    };
    return lattice_needs_of_a_rank(axes, whole);
}

static tb_status draw_source(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                             tb_arrays *arrays) {
    const tb_array source = lattice_spinor_array("source", problem, tb_integer(axes, "rhs"));
    double *spinors = NULL;
    TB_TRY(tb_arrays_add(arrays, source, &spinors));
    const lattice_geometry slab = lattice_slab_for(axes);
    lattice_generate_spinors(seed, &slab, source.shape[0], spinors);
    return TB_OK;
}

static tb_status build(const tb_values *axes, tb_arrays *problem) {
    TB_TRY(lattice_build_links(axes, problem));
    return draw_source(axes, problem, (uint64_t)tb_integer(axes, "seed"), problem);
}

static tb_status shape_output(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    return tb_arrays_add(output, lattice_spinor_array("result", problem, tb_integer(axes, "rhs")),
                         NULL);
}

static tb_status add_sample(const tb_values *axes, int64_t rows, int64_t count, tb_arrays *truth,
                            int64_t **sample) {
    TB_TRY(tb_add_sample(truth, "result", (uint64_t)tb_integer(axes, "seed"), rows, count, sample));
    return tb_arrays_add(truth, (tb_array){.name = "result", .shape = {count, 4, 3, 2}}, NULL);
}

static tb_status ask_oracle(const tb_values *axes, const tb_arrays *problem, const int64_t *sample,
                            int64_t count, tb_pool *pool, oracle_spinor *result) {
    const int parity = lattice_parity_of(axes);
    const bool adjoint = tb_is(axes, "adjoint", "yes");
    oracle_lattice lattice;
    const oracle_spinor *source = NULL;
    TB_TRY(lattice_oracle_slab(axes, problem, pool, &lattice));
    TB_TRY(lattice_oracle_spinors(axes, tb_arrays_find(problem, "source"), pool, &source));
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        result[i] =
            lattice_dslash_oracle_row(&lattice, parity, adjoint, source, sample ? sample[i] : i);
    return TB_OK;
}

static tb_status find_truth(const tb_values *axes, const tb_arrays *problem, double oracle_seconds,
                            tb_arrays *truth) {
    const double rows_per_core_second = 4e5, fewest_rows = 64;
    const tb_array *source = tb_arrays_find(problem, "source");
    const int64_t rows = tb_array_length(source) / LATTICE_SPINOR_REALS;
    const int64_t count =
        (int64_t)fmin((double)rows, fmax(fewest_rows, oracle_seconds * rows_per_core_second *
                                                          omp_get_max_threads()));
    int64_t *sample = NULL;
    TB_TRY(count < rows ? add_sample(axes, rows, count, truth, &sample)
                        : shape_output(axes, problem, truth));

    tb_pool pool = {0};
    const tb_status status =
        ask_oracle(axes, problem, sample, count, &pool, tb_arrays_data(truth, "result"));
    tb_pool_release(&pool);
    return status;
}

// An entry is a sum of 48 products, each of rounded numbers: an error of a few u at any volume.
// With 8 numbers, the links' own errors are u times their condition.
static tb_status judge(const tb_trial *trial, tb_verdict *verdict) {
    const tb_precision precision = tb_precision_of(trial->axes);
    tb_pool pool = {0};
    lattice_gauge gauge;
    TB_TRY(lattice_gauge_of(trial->axes, trial->problem, &pool, &gauge));
    const lattice_condition condition =
        lattice_link_condition(&gauge, (int)tb_integer(trial->axes, "recon"), precision);
    tb_pool_release(&pool);
    const double u = tb_unit_roundoff(precision);
    tb_compare(verdict, trial->output, trial->truth, "result",
               (tb_tolerance){.norm = u * (24 + 8 * condition.rms),
                              .worst = u * (184 + 8 * condition.worst)});
    lattice_answer_observables(trial);
    return TB_OK;
}

// Each site that is written moves eight links, one spinor in and one out.
// The paper's model reads all eight neighbours.
static tb_work count(const tb_trial *trial) {
    const tb_precision precision = tb_precision_of(trial->axes);
    const double sites = lattice_sites_of(trial->axes),
                 spinors = sites / 2 * tb_real(trial->axes, "rhs");
    const double links = tb_has(trial->answer, "matrix_bytes")
                             ? tb_real(trial->answer, "matrix_bytes")
                             : sites * lattice_link_bytes(trial->axes, precision,
                                                          (int)tb_integer(trial->axes, "recon"));
    const double field = spinors * (double)lattice_spinor_bytes(precision);
    return (tb_work){.flops = LATTICE_HOP_FLOPS * spinors,
                     .bytes = links + 2 * field,
                     .model_bytes = links + 9 * field,
                     .footprint_bytes = links + 2 * field,
                     .size = sites};
}

#define EVERY_FORMAT "precision=double,single,half recon=18,12,8"

const tb_benchmark lattice_dslash_benchmark = {
    .name = "lattice/dslash",
    .summary = "the Wilson-Dirac hopping term of lattice QCD",
    .one_run = "one parity, all right-hand sides, with the fields on the device",
    .headline = "plaquette",
    .size_unit = "lattice sites",
    .size_axes = "volume",
    .throughput = "gflops",
    .axes = (const tb_axis *const[]){LATTICE_FIELD_AXES, &lattice_rhs_axis, &parity_axis,
                                     &adjoint_axis, LATTICE_STORAGE_AXES, NULL},
    .implementations = lattice_dslash_implementations,
    .quick = {(const char *const[]){"gauge=random volume=8,16,24", NULL}, EVERY_FORMAT},
    .full = {(const char *const[]){"gauge=random volume=8,12,16,20,24,24^3x64,32,32^3x64", NULL},
             EVERY_FORMAT " gauge-fix=none,temporal"},
    .selftest = {(const char *const[]){"gauge=random volume=4x4x4x8", NULL}, EVERY_FORMAT},
    .faults = TB_FAULTS_OF_ARRAYS,
    .resolve = lattice_resolve,
    .validate = lattice_validate,
    .needs = needs,
    .build = build,
    .truth = find_truth,
    .shape_output = shape_output,
    .judge = judge,
    .count = count,
    .vary = draw_source,
};
