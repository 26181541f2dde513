// GPU kernels for test/waves, which habits.c defines. Those that run by default must pass, with a
// true time. Those on request each hold a mistake.
#include <twinbench.h>

namespace {

struct state {
    int64_t length, calls;
    double *x, *y, *spare;
    cudaStream_t stream;
    bool is_wanted;
};

__global__ void waves(const double *x, double *y, int64_t length) {
    const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < length)
        y[i] = sin(x[i]);
}

// With so few threads, its time is the latency of its loads, which shows where x is.
constexpr int few_threads = 1024;

__global__ void strided_waves(const double *x, double *y, int64_t length) {
#pragma unroll 1
    for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += few_threads)
        y[i] = sin(x[i]);
}

// The same result for far more work than a copy takes.
__global__ void slow_waves(const double *x, double *y, int64_t length) {
    const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i >= length)
        return;
    double angle = x[i];
    for (int step = 0; step < 200; step++)
        angle = fmax(angle, sin(angle));
    y[i] = sin(angle);
}

__global__ void copy(const double *from, double *to, int64_t length) {
    const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < length)
        to[i] = from[i];
}

tb_status check(cudaError_t error) {
    return error == cudaSuccess ? TB_OK : TB_FAIL(TB_SYSTEM_ERROR, "%s", cudaGetErrorString(error));
}

using kernel = void(const double *, double *, int64_t);

tb_status launch(kernel *work, void *stream, const double *from, double *to, int64_t length) {
    work<<<unsigned((length + 255) / 256), 256, 0, cudaStream_t(stream)>>>(from, to, length);
    return check(cudaGetLastError());
}

state &state_of(void *own) {
    return *static_cast<state *>(own);
}

size_t bytes_of(const state &s) {
    return size_t(s.length) * sizeof(double);
}

tb_status load(const tb_context *context, void *own, const tb_values *, const tb_arrays *problem) {
    const state &s = state_of(own);
    return tb_device_memory(context)->copy(s.x, tb_arrays_data(problem, "x"), bytes_of(s));
}

tb_status setup(const tb_context *context, void *own, const tb_values *axes,
                const tb_arrays *problem) {
    state &s = state_of(own);
    s.length = tb_integer(axes, "length");
    TB_TRY(tb_pool_take(context->device, s.length, sizeof(double), &s.x));
    TB_TRY(tb_pool_take(context->device, s.length, sizeof(double), &s.y));
    TB_TRY(tb_pool_take(context->device, s.length, sizeof(double), &s.spare));
    TB_TRY(check(cudaStreamCreateWithFlags(&s.stream, cudaStreamNonBlocking)));
    return load(context, own, axes, problem);
}

// Its stream keeps x in the part of the L2 cache that reading other data does not evict.
tb_status setup_pinned(const tb_context *context, void *own, const tb_values *axes,
                       const tb_arrays *problem) {
    TB_TRY(setup(context, own, axes, problem));
    const state &s = state_of(own);
    int device = 0, room = 0;
    TB_TRY(check(cudaGetDevice(&device)));
    TB_TRY(check(cudaDeviceGetAttribute(&room, cudaDevAttrMaxPersistingL2CacheSize, device)));
    TB_TRY(check(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, size_t(room))));
    cudaStreamAttrValue policy = {};
    policy.accessPolicyWindow = {s.x, bytes_of(s), 1, cudaAccessPropertyPersisting,
                                 cudaAccessPropertyStreaming};
    return check(cudaStreamSetAttribute(s.stream, cudaStreamAttributeAccessPolicyWindow, &policy));
}

tb_status poison(const tb_context *context, void *own) {
    return tb_poison(context, state_of(own).y, bytes_of(state_of(own)));
}

tb_status fetch(const tb_context *context, void *own, const tb_arrays *output, tb_values *) {
    const state &s = state_of(own);
    return tb_device_memory(context)->copy(output->items->data, s.y, bytes_of(s));
}

void teardown(void *own) {
    if (state_of(own).stream)
        cudaStreamDestroy(state_of(own).stream);
}

tb_status run(const tb_context *context, void *own) {
    const state &s = state_of(own);
    return launch(slow_waves, context->stream, s.x, s.y, s.length);
}

tb_status run_in_own_stream(const tb_context *, void *own) {
    const state &s = state_of(own);
    return launch(slow_waves, s.stream, s.x, s.y, s.length);
}

tb_status stream_through(const tb_context *, void *own) {
    const state &s = state_of(own);
    strided_waves<<<few_threads / 32, 32, 0, s.stream>>>(s.x, s.y, s.length);
    return check(cudaGetLastError());
}

tb_status keep_result(const tb_context *context, void *own) {
    state &s = state_of(own);
    if (s.calls++ == 0)
        TB_TRY(launch(slow_waves, context->stream, s.x, s.spare, s.length));
    return launch(copy, context->stream, s.spare, s.y, s.length);
}

tb_status note_wish(const tb_context *context, void *own) {
    state &s = state_of(own);
    s.is_wanted = true;
    return launch(copy, context->stream, s.x, s.spare, s.length);
}

tb_status work_in_other_stream(const tb_context *context, void *own, const tb_arrays *output,
                               tb_values *answer) {
    state &s = state_of(own);
    for (int i = 0; s.is_wanted && i < 20; i++)
        TB_TRY(run_in_own_stream(context, own));
    s.is_wanted = false;
    TB_TRY(check(cudaStreamSynchronize(s.stream)));
    return fetch(context, own, output, answer);
}

tb_status overrun(const tb_context *context, void *own) {
    const state &s = state_of(own);
    return launch(waves, context->stream, s.x, s.y, s.length + 1);
}

tb_implementation kernel_named(const char *name, bool is_mistake, decltype(run) *work,
                               decltype(load) *loader = nullptr, decltype(setup) *start = setup,
                               decltype(fetch) *finish = fetch) {
    return {name,  "",     TB_GPU, is_mistake, sizeof(state), nullptr,
            start, poison, work,   finish,     teardown,      loader};
}

const tb_implementation kernels[] = {
    kernel_named("gpu", false, run, load),
    kernel_named("own-stream", false, run_in_own_stream),
    kernel_named("streaming", false, stream_through),
    kernel_named("pinned", false, stream_through, nullptr, setup_pinned),
    kernel_named("kept", true, keep_result),
    kernel_named("kept-with-load", true, keep_result, load),
    kernel_named("late-stream", true, note_wish, nullptr, setup, work_in_other_stream),
    kernel_named("gpu-overrun", true, overrun),
};

const char benchmark[] = "test/waves";
const tb_addition additions[] = {
    {benchmark, &kernels[0]}, {benchmark, &kernels[1]}, {benchmark, &kernels[2]},
    {benchmark, &kernels[3]}, {benchmark, &kernels[4]}, {benchmark, &kernels[5]},
    {benchmark, &kernels[6]}, {benchmark, &kernels[7]}, {}};

} // namespace

const tb_plugin twinbench_plugin = {TB_API_VERSION, additions, nullptr};
