// lattice/pion: C(t), the sum of |M^-1 e|^2 over the twelve unit sources e at the origin and the
// sites of slice t. It depends on neither the gamma basis nor the gauge, so other codes can
// confirm it.
#include "harness/suites/lattice/solving.h"
#include "harness/suites/suites.h"

enum { SOURCES = 12 };

static tb_needs needs(const tb_values *axes, tb_device device) {
    return lattice_solving_needs(axes, device, SOURCES);
}

static tb_status add_sources(const tb_arrays *problem, int64_t site, tb_arrays *arrays) {
    TB_TRY(lattice_add_fields(arrays, lattice_source_names, problem, SOURCES));
    lattice_place_point_sources(arrays, site, 1);
    return TB_OK;
}

static tb_status build(const tb_values *axes, tb_arrays *problem) {
    TB_TRY(lattice_build_links(axes, problem));
    return add_sources(problem, 0, problem);
}

static tb_status vary(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                      tb_arrays *varied) {
    return add_sources(problem, lattice_other_site(problem, seed), varied);
}

static tb_array correlator_array(const tb_arrays *problem) {
    return (tb_array){.name = "correlator",
                      .shape = {tb_arrays_find(problem, "links")->shape[0]},
                      .indices = "t"};
}

static tb_status shape_output(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    TB_TRY(lattice_solving_shape_output(axes, problem, output));
    return tb_arrays_add(output, correlator_array(problem), NULL);
}

// A solution is only good to about tol of its norm, so slices that hold less say little.
static void count_unresolved(const tb_trial *trial, const double *correlator, int slices) {
    const double floor = pow(100 * tb_real(trial->axes, "tol"), 2) * correlator[0];
    int count = 0;
    for (int t = 0; t < slices; t++)
        count += correlator[t] < floor;
    if (count > 0)
        tb_set_integer(trial->answer, "unresolved_slices", count);
}

// The solutions are judged by their residuals, and the correlator against the oracle's contraction
// of them. Its rounding errors add up like a random walk over the sites of a slice.
static tb_status judge(const tb_trial *trial, tb_verdict *verdict) {
    TB_TRY(lattice_solving_judge(trial, verdict));
    const oracle_lattice lattice = lattice_oracle_of(trial->axes, trial->problem);
    const int slices = lattice.extent[LATTICE_T];
    tb_arrays truth = {0};
    double *expected = NULL;
    TB_TRY(tb_arrays_add(&truth, correlator_array(trial->problem), &expected));
    oracle_correlator(&lattice, lattice_oracle_fields(trial->output, lattice_solution_names),
                      expected);
    const double norm =
        tb_unit_roundoff(TB_DOUBLE) * (16 + 2 * sqrt(lattice_sites_of(trial->axes) / slices));
    tb_compare(verdict, trial->output, &truth, "correlator",
               (tb_tolerance){norm, norm * sqrt(slices)});
    tb_arrays_release(&truth);
    const double *correlator = tb_arrays_data(trial->output, "correlator");
    tb_set_reals(trial->answer, "correlator", correlator, slices);
    count_unresolved(trial, correlator, slices);
    return TB_OK;
}

#define TWO_PRECISIONS "precision=double,half recon=12"

const tb_benchmark lattice_pion_benchmark = {
    .name = "lattice/pion",
    .summary = "the pion's correlator from a point source",
    .one_run = "twelve solves and their contraction, on the device",
    .headline = "iterations,preconditioner_seconds,correlator,unresolved_slices",
    .size_unit = "lattice sites",
    .size_axes = "volume",
    .throughput = "gflops",
    .axes = (const tb_axis *const[]){LATTICE_MATRIX_AXES, LATTICE_SOLVER_AXES, NULL},
    .implementations = lattice_pion_implementations,
    .quick = {(const char *const[]){"gauge=quenched volume=4x4x4x8 kappa=0.14", NULL},
              TWO_PRECISIONS},
    .full = {(const char *const[]){"gauge=quenched volume=16^3x32 kappa=0.15", NULL},
             TWO_PRECISIONS},
    .selftest = {(const char *const[]){"gauge=random volume=4 kappa=0.15", NULL}, TWO_PRECISIONS},
    .faults = TB_FAULTS_OF_ARRAYS,
    .resolve = lattice_solving_resolve,
    .validate = lattice_validate,
    .needs = needs,
    .build = build,
    .truth = lattice_solving_truth,
    .shape_output = shape_output,
    .judge = judge,
    .count = lattice_solving_count,
    .stop_early = lattice_solving_stop_early,
    .vary = vary,
};
