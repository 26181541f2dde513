#include "gpu/runtime/device.h"

#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "gpu/runtime/check.h"

enum { OLDEST_POSSIBLE_GPU = 80 };

static struct {
    gpu_description description;
    cudaStream_t stream;
    cudaEvent_t *stamps;
    int stamp_count;
} device;

static tb_status count_devices(int *count) {
    const cudaError_t error = cudaGetDeviceCount(count);
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (error == cudaErrorStubLibrary || (error == cudaErrorInsufficientDriver && driver == 0))
        return TB_FAIL(TB_UNSUPPORTED, "no GPU: no NVIDIA driver is installed");
    if (error != cudaSuccess)
        return TB_FAIL(TB_UNSUPPORTED, "no GPU: %s", cudaGetErrorString(error));
    return TB_OK;
}

tb_status gpu_describe(int index, gpu_description *description) {
    int count = 0, kilohertz = 0;
    TB_TRY(count_devices(&count));
    if (index >= count)
        return TB_FAIL(TB_UNSUPPORTED, "no GPU %d: this machine has %d, counted from 0", index,
                       count);
    struct cudaDeviceProp properties;
    const char *action = "to describe the device";
    TB_TRY(gpu_check(cudaGetDeviceProperties(&properties, index), action));
    TB_TRY(gpu_check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, index), action));
    *description = (gpu_description){
        .index = index,
        .compute_capability = 10 * properties.major + properties.minor,
        .multiprocessors = properties.multiProcessorCount,
        .runtime_version = CUDART_VERSION,
        .memory_bytes = (double)properties.totalGlobalMem,
        .cache_bytes = properties.l2CacheSize,
        .clock_hertz = 1e3 * kilohertz,
    };
    snprintf(description->name, sizeof description->name, "%s", properties.name);
    if (description->compute_capability < OLDEST_POSSIBLE_GPU)
        return TB_FAIL(TB_UNSUPPORTED,
                       "no GPU: the GPU code needs sm_%d or later, and the %s is sm_%d",
                       OLDEST_POSSIBLE_GPU, description->name, description->compute_capability);
    if (description->compute_capability < TB_OLDEST_GPU)
        return TB_FAIL(
            TB_UNSUPPORTED,
            "no GPU: this build is for sm_%d and later; set up with -Dgpu_arch=%d for this card",
            TB_OLDEST_GPU, description->compute_capability);
    return gpu_check(cudaDriverGetVersion(&description->driver_version), action);
}

tb_status gpu_open(int index) {
    if (device.stream)
        return TB_OK;
    TB_TRY(gpu_describe(index, &device.description));
    TB_TRY(gpu_check(cudaSetDevice(index), "to open the device"));
    return gpu_check(cudaStreamCreate(&device.stream), "to create a stream");
}

const gpu_description *gpu_opened(void) {
    return &device.description;
}

void *gpu_stream(void) {
    return device.stream;
}

tb_status gpu_wait(void) {
    return gpu_check(cudaDeviceSynchronize(), "in a kernel");
}

static tb_status device_fill(void *data, int byte, size_t bytes) {
    TB_TRY(gpu_check(cudaMemsetAsync(data, byte, bytes, device.stream), "to fill memory"));
    return gpu_wait();
}

static tb_status device_allocate(size_t bytes, void **data) {
    const cudaError_t error = cudaMalloc(data, bytes);
    size_t free_bytes = 0, total_bytes = 0;
    if (error == cudaErrorMemoryAllocation &&
        cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess)
        return TB_FAIL(TB_NO_MEMORY, "out of GPU memory: %s more is needed, and %s is free",
                       tb_show_bytes((double)bytes).text, tb_show_bytes((double)free_bytes).text);
    TB_TRY(gpu_check(error, "to allocate memory"));
    const tb_status status = device_fill(*data, 0, bytes);
    if (status != TB_OK)
        cudaFree(*data);
    return status;
}

static void device_release(void *data, size_t bytes) {
    cudaFree(data);
}

static tb_status device_copy(void *to, const void *from, size_t bytes) {
    TB_TRY(
        gpu_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device.stream), "to copy"));
    return gpu_wait();
}

const tb_memory *gpu_memory(void) {
    static const tb_memory memory = {.allocate = device_allocate,
                                     .release = device_release,
                                     .copy = device_copy,
                                     .fill = device_fill};
    return &memory;
}

static void release_pinned(void *data, size_t bytes) {
    cudaFreeHost(data);
}

tb_status gpu_take_pinned(tb_pool *pool, int64_t count, size_t size, void *pointer) {
    const size_t bytes = (size_t)count * size;
    void *data = NULL;
    TB_TRY(gpu_check(cudaHostAlloc(&data, bytes, cudaHostAllocMapped), "to pin memory"));
    tb_pool_adopt(pool, memset(data, 0, bytes), bytes, release_pinned);
    memcpy(pointer, &data, sizeof data);
    return TB_OK;
}

tb_status gpu_stamp(int slot) {
    while (device.stamp_count <= slot) {
        device.stamps =
            tb_resize(device.stamps, (size_t)device.stamp_count + 1, sizeof(cudaEvent_t));
        TB_TRY(
            gpu_check(cudaEventCreate(&device.stamps[device.stamp_count]), "to create an event"));
        device.stamp_count++;
    }
    return gpu_check(cudaEventRecord(device.stamps[slot], device.stream), "to record an event");
}

tb_status gpu_seconds_between(int from, int to, double *seconds) {
    float milliseconds = 0;
    TB_TRY(gpu_check(cudaEventSynchronize(device.stamps[to]), "in a kernel"));
    TB_TRY(gpu_check(cudaEventElapsedTime(&milliseconds, device.stamps[from], device.stamps[to]),
                     "to read an event"));
    *seconds = 1e-3 * milliseconds;
    return TB_OK;
}
