#include "harness/suites/machine/task.h"

#include <math.h>

#include "core/base/random.h"
#include "gpu/machine/backend.h"
#include "gpu/runtime/device.h"
#include "reference/machine/backend.h"
#include "reference/machine/oracle.h"

machine_kernel machine_kernel_of(const tb_values *axes) {
    static const char *const names[] = {[MACHINE_READ] = "read",
                                        [MACHINE_COPY] = "copy",
                                        [MACHINE_TRIAD] = "triad",
                                        [MACHINE_FMA] = "fma",
                                        [MACHINE_GEMM] = "gemm"};
    machine_kernel kernel = MACHINE_READ;
    while (kernel < MACHINE_GEMM && !tb_is(axes, "kernel", names[kernel]))
        kernel++;
    return kernel;
}

int machine_buffer_count(machine_kernel kernel) {
    return kernel == MACHINE_READ ? 1 : kernel == MACHINE_TRIAD || kernel == MACHINE_GEMM ? 3 : 2;
}

// Streams get numbers of 20 bits, whose sums are exact in any order.
static tb_status add_tile(const tb_values *axes, tb_arrays *problem, tb_array tile,
                          uint32_t purpose) {
    double *values = NULL;
    TB_TRY(tb_arrays_add(problem, tile, &values));
    tb_random random = tb_random_stream((uint64_t)tb_integer(axes, "seed"), purpose, 0);
    const double grid = machine_kernel_of(axes) <= MACHINE_TRIAD ? 0x1p19 : 0x1p52;
    for (int i = 0; i < MACHINE_TILE; i++)
        values[i] = round(grid * (2 * tb_random_uniform(&random) - 1)) / grid;
    return TB_OK;
}

tb_status machine_build(const tb_values *axes, tb_arrays *problem) {
    TB_TRY(add_tile(axes, problem,
                    (tb_array){.name = "a", .shape = {MACHINE_TILE_SIDE, MACHINE_TILE_SIDE}}, 0));
    return add_tile(axes, problem,
                    (tb_array){.name = "b", .shape = {MACHINE_TILE_SIDE, MACHINE_TILE_SIDE}}, 1);
}

tb_status machine_shape_output(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    const int side = machine_kernel_of(axes) == MACHINE_READ ? 1 : MACHINE_TILE_SIDE;
    return tb_arrays_add(
        output, (tb_array){.name = "mean", .shape = {side, side}, .indices = "row,column"}, NULL);
}

tb_status machine_truth(const tb_values *axes, const tb_arrays *problem, double oracle_seconds,
                        tb_arrays *truth) {
    TB_TRY(machine_shape_output(axes, problem, truth));
    machine_oracle(machine_kernel_of(axes), tb_arrays_data(problem, "a"),
                   tb_arrays_data(problem, "b"), tb_arrays_data(truth, "mean"));
    return TB_OK;
}

typedef struct {
    const machine_backend *backend;
    machine_task task;
} machine_state;

static size_t buffer_bytes(const machine_buffer *buffer) {
    return (size_t)machine_length(buffer) * tb_precision_bytes(buffer->precision);
}

static tb_status create_buffer(const tb_context *context, machine_buffer shape,
                               machine_buffer *buffer) {
    *buffer = shape;
    return tb_pool_take(context->device, 1, buffer_bytes(buffer), &buffer->data);
}

static machine_buffer input_shape(const tb_values *axes) {
    const machine_kernel kernel = machine_kernel_of(axes);
    machine_buffer shape = {.precision = tb_precision_of(axes),
                            .down = tb_integer(axes, "chains") / MACHINE_TILE,
                            .across = 1};
    if (kernel == MACHINE_GEMM)
        shape.down = shape.across = tb_integer(axes, "order") / MACHINE_TILE_SIDE;
    else if (kernel != MACHINE_FMA)
        shape.down = (int64_t)ceil(1e6 * tb_real(axes, "megabytes") /
                                   (8.0 * MACHINE_TILE * machine_buffer_count(kernel)));
    return shape;
}

static tb_status load(const tb_context *context, void *state, const tb_values *axes,
                      const tb_arrays *problem) {
    const machine_state *machine = state;
    const machine_task *task = &machine->task;
    TB_TRY(machine->backend->fill(context, tb_arrays_data(problem, "a"), &task->a));
    return task->b.data ? machine->backend->fill(context, tb_arrays_data(problem, "b"), &task->b)
                        : TB_OK;
}

static tb_status setup(const tb_context *context, machine_state *state,
                       const machine_backend *backend, const tb_values *axes,
                       const tb_arrays *problem) {
    const machine_kernel kernel = machine_kernel_of(axes);
    machine_buffer shape = input_shape(axes);
    machine_task *task = &state->task;
    state->backend = backend;
    task->kernel = kernel;
    TB_TRY(create_buffer(context, shape, &task->a));
    if (machine_buffer_count(kernel) == 3)
        TB_TRY(create_buffer(context, shape, &task->b));
    TB_TRY(load(context, state, axes, problem));
    shape.precision = tb_arithmetic_precision(shape.precision);
    shape.down = kernel == MACHINE_READ ? 1 : shape.down;
    return create_buffer(context, shape, &task->out);
}

static tb_status setup_cpu(const tb_context *context, void *state, const tb_values *axes,
                           const tb_arrays *problem) {
    return setup(context, state, &machine_cpu_backend, axes, problem);
}

static tb_status setup_gpu(const tb_context *context, void *state, const tb_values *axes,
                           const tb_arrays *problem) {
    return setup(context, state, GPU_ONLY(machine_gpu_backend), axes, problem);
}

static tb_status poison(const tb_context *context, void *state) {
    const machine_buffer *out = &((machine_state *)state)->task.out;
    return tb_poison(context, out->data, buffer_bytes(out));
}

static tb_status run(const tb_context *context, void *state) {
    const machine_state *machine = state;
    return machine->backend->run(context, &machine->task);
}

static tb_status fetch(const tb_context *context, void *state, const tb_arrays *output,
                       tb_values *answer) {
    const machine_state *machine = state;
    const machine_task *task = &machine->task;
    double sum[MACHINE_TILE], *mean = tb_arrays_data(output, "mean");
    TB_TRY(machine->backend->add_tiles(context, &task->out, sum));
    for (int i = 1; i < MACHINE_TILE && task->kernel == MACHINE_READ; i++)
        sum[0] += sum[i];
    // Each tile of a product is the sum of `across` products of tiles.
    const double copies = (double)(task->a.down * task->a.across * task->a.across);
    for (int64_t i = 0; i < tb_array_length(&output->items[0]); i++)
        mean[i] = sum[i] / copies;
    tb_set_integer(answer, "elements", machine_length(&task->a));
    return TB_OK;
}

static tb_status supports(const tb_values *axes, bool has_tensor_cores) {
    const machine_kernel kernel = machine_kernel_of(axes);
    const tb_precision precision = tb_precision_of(axes);
    if (kernel <= MACHINE_TRIAD && precision != TB_DOUBLE)
        return TB_FAIL(TB_UNSUPPORTED, "bandwidth is measured in double");
    if (precision == TB_HALF)
        return TB_FAIL(TB_UNSUPPORTED, "half is a storage format; its arithmetic is single");
    if (precision > TB_HALF && !(has_tensor_cores && kernel == MACHINE_GEMM))
        return TB_FAIL(TB_UNSUPPORTED, "tf32 and bf16 exist only in a GPU's matrix products");
    return TB_OK;
}

static tb_status supports_cpu(const tb_values *axes) {
    return supports(axes, false);
}

static tb_status supports_gpu(const tb_values *axes) {
    return supports(axes, true);
}

static const tb_implementation cpu = {
    .name = "cpu",
    .summary = "vectorised OpenMP loops with non-temporal stores; OpenBLAS",
    .device = TB_CPU,
    .state_bytes = sizeof(machine_state),
    .supports = supports_cpu,
    .setup = setup_cpu,
    .poison = poison,
    .run = run,
    .fetch = fetch,
    .load = load,
};

static const tb_implementation gpu = {
    .name = "gpu",
    .summary = "CUDA kernels; cuBLAS",
    .device = TB_GPU,
    .state_bytes = sizeof(machine_state),
    .supports = supports_gpu,
    .setup = setup_gpu,
    .poison = poison,
    .run = run,
    .fetch = fetch,
    .load = load,
};

const tb_implementation *const machine_implementations[] = {&cpu, &gpu, NULL};
