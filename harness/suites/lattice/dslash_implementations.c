#include "harness/suites/lattice/dslash_implementations.h"

#include <string.h>

#include "core/lattice/field.h"
#include "core/lattice/sparse.h"
#include "gpu/lattice/backend.h"
#include "gpu/runtime/device.h"
#include "gpu/runtime/sparse.h"
#include "reference/lattice/backend.h"

// cpu and gpu differ only in their back ends. cusparse shares their fields.
typedef struct {
    lattice_gauge gauge;
    lattice_operator op;
    lattice_field in, out;
    bool adjoint;
} twin_state;

static tb_status read_case(const tb_context *context, twin_state *state, const tb_values *axes,
                           const tb_arrays *problem) {
    state->adjoint = tb_is(axes, "adjoint", "yes");
    state->op = lattice_operator_of(axes);
    state->op.writes[1 - lattice_parity_of(axes)] = false;
    state->op.max_parts = (int)tb_integer(axes, "rhs");
    return lattice_gauge_of(axes, problem, context->host, &state->gauge);
}

static tb_status load_twin(const tb_context *context, void *state, const tb_values *axes,
                           const tb_arrays *problem) {
    const twin_state *twin = state;
    return lattice_field_upload(context, &twin->gauge, tb_arrays_data(problem, "source"),
                                &twin->in);
}

static tb_status create_fields(const tb_context *context, twin_state *state, const tb_values *axes,
                               const tb_arrays *problem) {
    const int parity = lattice_parity_of(axes), count = (int)tb_integer(axes, "rhs");
    TB_TRY(lattice_field_create(context, &state->op.layout, 1 - parity, count, &state->in));
    TB_TRY(lattice_field_create(context, &state->op.layout, parity, count, &state->out));
    return load_twin(context, state, axes, problem);
}

static tb_status setup_twin(const tb_context *context, twin_state *state,
                            const lattice_backend *backend, const tb_values *axes,
                            const tb_arrays *problem) {
    TB_TRY(read_case(context, state, axes, problem));
    TB_TRY(lattice_operator_load(context, backend, &state->gauge, &state->op));
    return create_fields(context, state, axes, problem);
}

static tb_status setup_cpu(const tb_context *context, void *state, const tb_values *axes,
                           const tb_arrays *problem) {
    return setup_twin(context, state, &lattice_cpu_backend, axes, problem);
}

static tb_status setup_gpu(const tb_context *context, void *state, const tb_values *axes,
                           const tb_arrays *problem) {
    return setup_twin(context, state, GPU_ONLY(lattice_gpu_backend), axes, problem);
}

static tb_status poison_twin(const tb_context *context, void *state) {
    const twin_state *twin = state;
    return tb_poison(context, twin->out.data, lattice_field_bytes(&twin->out));
}

static tb_status run_twin(const tb_context *context, void *state) {
    const twin_state *twin = state;
    return twin->op.backend->dslash(context, &twin->op, twin->adjoint, &twin->in, &twin->out);
}

static tb_status fetch_twin(const tb_context *context, void *state, const tb_arrays *output,
                            tb_values *answer) {
    const twin_state *twin = state;
    return lattice_field_download(context, &twin->gauge, &twin->out,
                                  tb_arrays_data(output, "result"));
}

static const tb_implementation cpu = {
    .name = "cpu",
    .summary = "OpenMP over blocks of sites, a vector lane to a site",
    .device = TB_CPU,
    .state_bytes = sizeof(twin_state),
    .supports = lattice_supports,
    .setup = setup_cpu,
    .poison = poison_twin,
    .run = run_twin,
    .fetch = fetch_twin,
    .load = load_twin,
};

static const tb_implementation gpu = {
    .name = "gpu",
    .summary = "a thread to a site, with streamed links and cached spinors",
    .device = TB_GPU,
    .state_bytes = sizeof(twin_state),
    .supports = lattice_supports,
    .setup = setup_gpu,
    .poison = poison_twin,
    .run = run_twin,
    .fetch = fetch_twin,
    .load = load_twin,
};

typedef struct {
    twin_state twin;
    gpu_sparse_plan *plan;
    int64_t matrix_bytes;
} sparse_state;

static tb_status supports_sparse(const tb_values *axes) {
    if (tb_precision_of(axes) == TB_HALF || lattice_alters_links(axes))
        return TB_FAIL(TB_UNSUPPORTED,
                       "a general sparse matrix holds every entry, in double or single");
    return lattice_supports_one_rank(axes);
}

static tb_status setup_sparse(const tb_context *context, void *state, const tb_values *axes,
                              const tb_arrays *problem) {
    sparse_state *sparse = state;
    twin_state *twin = &sparse->twin;
    lattice_sparse matrix;
    TB_TRY(read_case(context, twin, axes, problem));
    TB_TRY(lattice_sparse_create(context, &twin->gauge, &twin->op, lattice_parity_of(axes),
                                 twin->adjoint, &matrix));
    sparse->matrix_bytes = (int64_t)context->device->bytes;
    TB_TRY(create_fields(context, twin, axes, problem));
    const gpu_sparse_product product = {
        twin->op.precision, matrix.rows,   matrix.entries, twin->in.count, matrix.row_starts,
        matrix.columns,     matrix.values, twin->in.data,  twin->out.data, .is_real = false};
    return gpu_sparse_prepare(context, &product, &sparse->plan);
}

static tb_status run_sparse(const tb_context *context, void *state) {
    return gpu_sparse_multiply(((sparse_state *)state)->plan);
}

static tb_status fetch_sparse(const tb_context *context, void *state, const tb_arrays *output,
                              tb_values *answer) {
    tb_set_integer(answer, "matrix_bytes", ((sparse_state *)state)->matrix_bytes);
    return fetch_twin(context, state, output, answer);
}

static const tb_implementation cusparse = {
    .name = "cusparse",
    .summary = "D as a general sparse matrix in compressed rows",
    .device = TB_GPU,
    .on_request = true,
    .state_bytes = sizeof(sparse_state),
    .supports = supports_sparse,
    .setup = setup_sparse,
    .poison = poison_twin,
    .run = run_sparse,
    .fetch = fetch_sparse,
    .load = load_twin,
};

typedef struct {
    oracle_lattice lattice;
    int parity;
    bool adjoint;
    int64_t rows;
    const oracle_spinor *source;
    oracle_spinor *result;
} oracle_state;

oracle_spinor lattice_dslash_oracle_row(const oracle_lattice *lattice, int parity, bool adjoint,
                                        const oracle_spinor *source, int64_t row) {
    const int *extent = lattice->extent;
    const int64_t slice = (int64_t)extent[0] / 2 * extent[1] * extent[2],
                  rows = slice * (extent[3] - 2 * lattice->halo_slices);
    return oracle_dslash_at(
        lattice, adjoint, source + row / rows * slice * extent[3],
        oracle_site(lattice, parity, lattice->halo_slices * slice + row % rows));
}

static tb_status supports_oracle(const tb_values *axes) {
    if (tb_precision_of(axes) != TB_DOUBLE || lattice_alters_links(axes))
        return TB_FAIL(TB_UNSUPPORTED, "the oracle uses the links as they are, in double");
    return lattice_supports_one_rank(axes);
}

static tb_status setup_oracle(const tb_context *context, void *state, const tb_values *axes,
                              const tb_arrays *problem) {
    const tb_array *source = tb_arrays_find(problem, "source");
    oracle_state *oracle = state;
    *oracle = (oracle_state){.lattice = lattice_oracle_of(axes, problem),
                             .parity = lattice_parity_of(axes),
                             .adjoint = tb_is(axes, "adjoint", "yes"),
                             .rows = tb_array_length(source) / LATTICE_SPINOR_REALS,
                             .source = source->data};
    return tb_pool_take(context->host, oracle->rows, sizeof(oracle_spinor), &oracle->result);
}

static tb_status load_oracle(const tb_context *context, void *state, const tb_values *axes,
                             const tb_arrays *problem) {
    ((oracle_state *)state)->source = tb_arrays_data(problem, "source");
    return TB_OK;
}

static tb_status run_oracle(const tb_context *context, void *state) {
    const oracle_state *oracle = state;
#pragma omp parallel for
    for (int64_t row = 0; row < oracle->rows; row++)
        oracle->result[row] = lattice_dslash_oracle_row(&oracle->lattice, oracle->parity,
                                                        oracle->adjoint, oracle->source, row);
    return TB_OK;
}

static tb_status fetch_oracle(const tb_context *context, void *state, const tb_arrays *output,
                              tb_values *answer) {
    const oracle_state *oracle = state;
    memcpy(tb_arrays_data(output, "result"), oracle->result,
           (size_t)oracle->rows * sizeof(oracle_spinor));
    return TB_OK;
}

static const tb_implementation oracle = {
    .name = "oracle",
    .summary = "the textbook sum with full gamma matrices; its own rows are checked against cpu",
    .device = TB_CPU,
    .on_request = true,
    .state_bytes = sizeof(oracle_state),
    .supports = supports_oracle,
    .setup = setup_oracle,
    .run = run_oracle,
    .fetch = fetch_oracle,
    .load = load_oracle,
};

const tb_implementation *const lattice_dslash_implementations[] = {&oracle, &cpu, &gpu, &cusparse,
                                                                   NULL};
