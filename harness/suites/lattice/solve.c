// lattice/solve: M x = b for the Wilson or Wilson-clover matrix.
#include "datasets/lattice/generate.h"
#include "harness/suites/lattice/solving.h"
#include "harness/suites/suites.h"

static const tb_axis source_axis = {
    .name = "source",
    .summary =
        "normal numbers everywhere, or one entry: each spin and colour in turn, from the origin on",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .fallback = "gaussian",
    .choices = "gaussian,point",
};

static const tb_axis source_scale_axis = {
    .name = "source-scale",
    .summary = "the size of the source's entries",
    .kind = TB_REALS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "1",
    .least = 1e-250,
    .most = 1e250,
};

static tb_needs needs(const tb_values *axes, tb_device device) {
    return lattice_solving_needs(axes, device, tb_real(axes, "rhs"));
}

static void fill_with_gaussians(const tb_values *axes, const tb_array *source, int parity,
                                uint64_t seed) {
    double *values = source->data;
    const double scale = tb_real(axes, "source-scale");
    const int64_t length = tb_array_length(source);
    const lattice_geometry slab = lattice_slab_for(axes);
    lattice_generate_spinors(seed | (uint64_t)parity << 63, &slab, source->shape[0], values);
    for (int64_t i = 0; i < length; i++)
        values[i] *= scale;
}

// Point sources start at the even site `first_site`.
static tb_status add_sources(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                             int64_t first_site, tb_arrays *arrays) {
    TB_TRY(lattice_add_fields(arrays, lattice_source_names, problem, tb_integer(axes, "rhs")));
    if (tb_is(axes, "source", "point"))
        lattice_place_point_sources(arrays, first_site, tb_real(axes, "source-scale"));
    else
        for (int parity = 0; parity < 2; parity++)
            fill_with_gaussians(axes, tb_arrays_find(arrays, lattice_source_names[parity]), parity,
                                seed);
    return TB_OK;
}

static tb_status build(const tb_values *axes, tb_arrays *problem) {
    TB_TRY(lattice_build_links(axes, problem));
    return add_sources(axes, problem, (uint64_t)tb_integer(axes, "seed"), 0, problem);
}

static tb_status vary(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                      tb_arrays *varied) {
    return add_sources(axes, problem, seed, lattice_other_site(problem, seed), varied);
}

#define EVERY_FORMAT " precision=double,single,half recon=12 mixing=reliable,defect"

const tb_benchmark lattice_solve_benchmark = {
    .name = "lattice/solve",
    .summary =
        "mixed-precision CG, BiCGstab and multigrid for the Wilson and Wilson-clover matrices",
    .one_run = "a solve for each source, from its preparation to the whole solution, on the device",
    .headline =
        "iterations,updates,restarts,peak_bytes,coarse_levels,preconditioner_seconds,break_even",
    .size_unit = "lattice sites",
    .size_axes = "volume",
    .throughput = "gflops",
    .axes = (const tb_axis *const[]){LATTICE_MATRIX_AXES, &lattice_rhs_axis, &source_axis,
                                     &source_scale_axis, LATTICE_SOLVER_AXES, NULL},
    .implementations = lattice_solve_implementations,
    .quick = {(const char *const[]){"gauge=quenched volume=8 kappa=0.15", NULL},
              "solver=cg,bicgstab" EVERY_FORMAT},
    .full = {(const char *const[]){"gauge=quenched volume=16,24^3x64 kappa=0.15,0.155",
                                   "gauge=quenched volume=16 kappa=0.132 csw=1.769", NULL},
             "solver=cg,bicgstab" EVERY_FORMAT},
    .selftest = {(const char *const[]){"gauge=random volume=4 kappa=0.15 csw=0,1", NULL},
                 "solver=cg,bicgstab,multigrid" EVERY_FORMAT},
    .faults = TB_FAULTS_OF_ARRAYS,
    .resolve = lattice_solving_resolve,
    .validate = lattice_validate,
    .needs = needs,
    .build = build,
    .truth = lattice_solving_truth,
    .shape_output = lattice_solving_shape_output,
    .judge = lattice_solving_judge,
    .count = lattice_solving_count,
    .stop_early = lattice_solving_stop_early,
    .vary = vary,
};
