// The implementations of lattice/solve and lattice/pion: one solver, on two back ends.
#include "core/lattice/field.h"
#include "gpu/lattice/backend.h"
#include "gpu/runtime/device.h"
#include "harness/suites/lattice/solving.h"
#include "reference/lattice/backend.h"

typedef struct {
    lattice_gauge gauge;
    lattice_solver solver;
    lattice_vector sources, solutions;
    double *scales;     // For each source, its norm over the one that the solver was given.
    double *correlator; // On the device.
    lattice_effort effort;
    bool needs_multigrid; // Whether BiCGstab was tried in its place, and failed.
} solving_state;

typedef struct {
    const lattice_backend *backend;
    bool fused;
} solver_design;

static const solver_design cpu = {&lattice_cpu_backend, true},
                           gpu_paper = {GPU_ONLY(lattice_gpu_backend), false},
                           gpu = {GPU_ONLY(lattice_gpu_backend), true};

static int64_t reals_per_field(const solving_state *s) {
    return s->gauge.geometry.sites / 2 * LATTICE_SPINOR_REALS;
}

static size_t correlator_bytes(const solving_state *s) {
    return (size_t)s->gauge.geometry.extent[LATTICE_T] * sizeof(double);
}

// In long double, where the squares of a tiny source do not underflow.
static void find_scales(solving_state *s, oracle_fields sources) {
    for (int k = 0; k < sources.count; k++) {
        long double norm = 0;
        for (int parity = 0; parity < 2; parity++) {
            const double *values = (const double *)sources.on[parity] + k * reals_per_field(s);
            for (int64_t i = 0; i < reals_per_field(s); i++)
                norm += (long double)values[i] * values[i];
        }
        const tb_communicator *ranks = s->gauge.geometry.communicator;
        const double own = (double)(sqrtl(norm) / LATTICE_SOURCE_NORM),
                     largest = tb_max_over(ranks, own);
        double squares = largest > 0 ? own / largest * (own / largest) : 0;
        tb_sum_over(ranks, &squares, 1);
        s->scales[k] = largest * sqrt(squares);
    }
}

static void rescale(const solving_state *s, const double *from, double *to, bool for_solver) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < s->sources.on->count * reals_per_field(s); i++)
        to[i] = for_solver ? from[i] / s->scales[i / reals_per_field(s)]
                           : from[i] * s->scales[i / reals_per_field(s)];
}

static tb_status load(const tb_context *context, void *state, const tb_values *axes,
                      const tb_arrays *problem) {
    solving_state *s = state;
    const oracle_fields sources = lattice_oracle_fields(problem, lattice_source_names);
    tb_pool pool = {0};
    double *scaled = NULL;
    find_scales(s, sources);
    tb_status status =
        tb_pool_take(&pool, sources.count * reals_per_field(s), sizeof *scaled, &scaled);
    for (int parity = 0; parity < 2 && status == TB_OK; parity++) {
        rescale(s, (const double *)sources.on[parity], scaled, true);
        status = lattice_field_upload(context, &s->gauge, scaled, &s->sources.on[parity]);
    }
    tb_pool_release(&pool);
    return status;
}

static bool is_multigrid(const solving_state *s) {
    return s->solver.options.method == LATTICE_MULTIGRID;
}

// In place of multigrid, and with no history, which has no room for it.
static tb_status try_bicgstab(solving_state *s, int max_iterations) {
    const lattice_solver_options options = s->solver.options;
    double *history = s->solver.history;
    s->solver.options.method = LATTICE_BICGSTAB;
    s->solver.options.max_iterations = max_iterations;
    s->solver.history = NULL;
    const tb_status status =
        lattice_solve(&s->solver, &s->sources, &s->solutions, &(lattice_effort){0});
    s->solver.options = options;
    s->solver.history = history;
    s->needs_multigrid = status == TB_NO_ANSWER;
    return s->needs_multigrid ? TB_OK : status;
}

// This phase tells when the set-up has paid for itself.
static tb_status time_bicgstab(const tb_context *context, solving_state *s) {
    enum { WARM_UP_ITERATIONS = 3, MAX_ITERATIONS = 5000 };
    TB_TRY(try_bicgstab(s, WARM_UP_ITERATIONS));
    tb_mark(context, "without_preconditioner");
    TB_TRY(try_bicgstab(s, MAX_ITERATIONS));
    tb_mark(context, NULL);
    return TB_OK;
}

static tb_status open_solver(const tb_context *context, solving_state *s, solver_design design,
                             const tb_values *axes, const tb_arrays *problem) {
    lattice_solver_options options = lattice_solver_options_of(axes);
    options.fused = design.fused;
    options.sources = lattice_oracle_fields(problem, lattice_source_names).count;
    TB_TRY(lattice_gauge_of(axes, problem, context->host, &s->gauge));
    TB_TRY(lattice_solver_create(&s->solver, context, design.backend, &s->gauge, &options));
    for (int parity = 0; parity < 2; parity++) {
        TB_TRY(lattice_field_create(context, &s->solver.outer.op.layout, parity, options.sources,
                                    &s->sources.on[parity]));
        TB_TRY(lattice_field_create(context, &s->solver.outer.op.layout, parity, options.sources,
                                    &s->solutions.on[parity]));
    }
    TB_TRY(tb_pool_take(context->device, 1, correlator_bytes(s), &s->correlator));
    TB_TRY(tb_pool_take(context->host, options.sources, sizeof *s->scales, &s->scales));
    return load(context, s, axes, problem);
}

// A pion is a whole job on a new field, so its runs set multigrid up themselves.
static tb_status setup_pion_cpu(const tb_context *context, void *state, const tb_values *axes,
                                const tb_arrays *problem) {
    return open_solver(context, state, cpu, axes, problem);
}

static tb_status setup_pion_gpu_paper(const tb_context *context, void *state, const tb_values *axes,
                                      const tb_arrays *problem) {
    return open_solver(context, state, gpu_paper, axes, problem);
}

static tb_status setup_pion_gpu(const tb_context *context, void *state, const tb_values *axes,
                                const tb_arrays *problem) {
    return open_solver(context, state, gpu, axes, problem);
}

static tb_status setup_solve(const tb_context *context, solving_state *s, solver_design design,
                             const tb_values *axes, const tb_arrays *problem) {
    TB_TRY(open_solver(context, s, design, axes, problem));
    if (!is_multigrid(s))
        return TB_OK;
    TB_TRY(context->observer ? time_bicgstab(context, s) : TB_OK);
    return lattice_multigrid_set_up(&s->solver.multigrid);
}

static tb_status setup_solve_cpu(const tb_context *context, void *state, const tb_values *axes,
                                 const tb_arrays *problem) {
    return setup_solve(context, state, cpu, axes, problem);
}

static tb_status setup_solve_gpu_paper(const tb_context *context, void *state,
                                       const tb_values *axes, const tb_arrays *problem) {
    return setup_solve(context, state, gpu_paper, axes, problem);
}

static tb_status setup_solve_gpu(const tb_context *context, void *state, const tb_values *axes,
                                 const tb_arrays *problem) {
    return setup_solve(context, state, gpu, axes, problem);
}

static tb_status poison(const tb_context *context, void *state) {
    const solving_state *s = state;
    for (const lattice_field *field = s->solutions.on; field < s->solutions.on + 2; field++)
        TB_TRY(tb_poison(context, field->data, lattice_field_bytes(field)));
    return tb_poison(context, s->correlator, correlator_bytes(s));
}

// The first source's history is recorded, whether it converged or not.
static tb_status solve_all(const tb_context *context, solving_state *s, bool sets_up) {
    s->effort = (lattice_effort){0};
    s->solver.multigrid.work = (lattice_tally){0};
    TB_TRY(sets_up ? lattice_multigrid_set_up(&s->solver.multigrid) : TB_OK);
    const tb_status status = lattice_solve(&s->solver, &s->sources, &s->solutions, &s->effort);
    if (context->observer && (status == TB_OK || status == TB_NO_ANSWER))
        TB_TRY(lattice_record_history(&s->solver));
    return status;
}

static tb_status solve(const tb_context *context, void *state) {
    return solve_all(context, state, false);
}

static tb_status solve_and_contract(const tb_context *context, void *state) {
    solving_state *s = state;
    TB_TRY(tb_device_memory(context)->fill(s->correlator, 0, correlator_bytes(s)));
    TB_TRY(solve_all(context, s, is_multigrid(s)));
    for (int k = 0; k < 2 * s->solutions.on->count; k++) {
        const lattice_field field = lattice_field_part(&s->solutions.on[k % 2], k / 2);
        TB_TRY(s->solver.outer.op.backend->passes->add_slice_norms(&s->solver.queue, &field,
                                                                   s->correlator));
    }
    return TB_OK;
}

// The pion's sources all have the same scale.
static tb_status fetch_correlator(const tb_context *context, const solving_state *s,
                                  double *correlator) {
    TB_TRY(tb_device_memory(context)->copy(correlator, s->correlator, correlator_bytes(s)));
    for (int t = 0; t < s->gauge.geometry.extent[LATTICE_T]; t++)
        correlator[t] *= s->scales[0] * s->scales[0];
    return TB_OK;
}

static tb_status fetch(const tb_context *context, void *state, const tb_arrays *output,
                       tb_values *answer) {
    const solving_state *s = state;
    for (int parity = 0; parity < 2; parity++) {
        double *solution = tb_arrays_data(output, lattice_solution_names[parity]);
        TB_TRY(lattice_field_download(context, &s->gauge, &s->solutions.on[parity], solution));
        rescale(s, solution, solution, false);
    }
    tb_set_integer(answer, "iterations", s->effort.iterations);
    tb_set_integer(answer, "updates", s->effort.updates);
    tb_set_integer(answer, "restarts", s->effort.restarts);
    if (s->sources.on->count > 1) {
        tb_set_integer(answer, "batch", (int)fmin(s->solver.queue.batch, s->sources.on->count));
        tb_set_integer(answer, "batch_iterations", s->effort.batch_iterations);
    }
    if (is_multigrid(s)) {
        tb_set_text(answer, "coarse_levels", lattice_show_shape(&s->solver.multigrid.shape).text);
        if (s->needs_multigrid)
            tb_set_text(answer, "unpreconditioned", "fails");
        tb_set_real(answer, "flops", s->solver.multigrid.work.flops);
        tb_set_real(answer, "bytes", s->solver.multigrid.work.bytes);
    }
    const tb_array *correlator = tb_arrays_find(output, "correlator");
    return correlator ? fetch_correlator(context, s, correlator->data) : TB_OK;
}

static tb_status supports_solve(const tb_values *axes) {
    TB_TRY(lattice_shape_of(axes, &(lattice_shape){0}));
    return lattice_supports(axes);
}

static tb_status supports_pion(const tb_values *axes) {
    TB_TRY(supports_solve(axes));
    return lattice_supports_one_rank(axes);
}

#define CPU                                                                                        \
    .name = "cpu", .device = TB_CPU,                                                               \
    .summary = "the same fused passes as gpu, vectorised, with OpenMP"
#define GPU_PAPER                                                                                  \
    .name = "gpu-paper", .device = TB_GPU, .on_request = true,                                     \
    .summary = "gpu's matrix, with a kernel for each vector operation and each sum"
#define GPU                                                                                        \
    .name = "gpu", .device = TB_GPU,                                                               \
    .summary = "five fused passes an iteration, for a batch of sources"
#define COMMON .state_bytes = sizeof(solving_state), .poison = poison, .fetch = fetch, .load = load
#define SOLVE COMMON, .supports = supports_solve, .run = solve
#define PION COMMON, .supports = supports_pion, .run = solve_and_contract

const tb_implementation *const lattice_solve_implementations[] = {
    &(const tb_implementation){CPU, SOLVE, .setup = setup_solve_cpu},
    &(const tb_implementation){GPU_PAPER, SOLVE, .setup = setup_solve_gpu_paper},
    &(const tb_implementation){GPU, SOLVE, .setup = setup_solve_gpu},
    NULL,
};

const tb_implementation *const lattice_pion_implementations[] = {
    &(const tb_implementation){CPU, PION, .setup = setup_pion_cpu},
    &(const tb_implementation){GPU_PAPER, PION, .setup = setup_pion_gpu_paper},
    &(const tb_implementation){GPU, PION, .setup = setup_pion_gpu},
    NULL,
};
