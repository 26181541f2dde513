// The kernels that the timing itself needs. Their buffers last as long as the process.
#include "gpu/runtime/launch.cuh"

namespace {

// Reads, so that the lines left behind are clean and cost the next kernel no write-backs.
__global__ void read_through(uint4 *buffer, int64_t count) {
    const int64_t i = gpu::thread_in_grid();
    if (i < count && buffer[i].x != 0) // Never true, which the compiler cannot know.
        buffer[i].y = 0;
}

// Counts cycles between two ticks of the wall clock, so that its grain does not matter.
__global__ void count_cycles(double *hertz) {
    const uint64_t span_nanoseconds = 20000, entry = gpu::nanoseconds();
    uint64_t start = entry;
    while (start == entry)
        start = gpu::nanoseconds();
    const long long first_cycle = clock64();
    uint64_t end = start;
    while (end - start < span_nanoseconds)
        end = gpu::nanoseconds();
    *hertz = 1e9 * static_cast<double>(clock64() - first_cycle) / static_cast<double>(end - start);
}

__global__ void idle(uint64_t span_nanoseconds) {
    const uint64_t start = gpu::nanoseconds();
    while (gpu::nanoseconds() - start < span_nanoseconds)
        __nanosleep(200);
}

template <class Item>
tb_status allocate_once(Item *&buffer, int64_t count) {
    return buffer
               ? TB_OK
               : gpu_memory()->allocate(count * sizeof(Item), reinterpret_cast<void **>(&buffer));
}

} // namespace

tb_status gpu_evict_cache(void) {
    static uint4 *buffer;
    const auto count = static_cast<int64_t>(4 * gpu_opened()->cache_bytes / sizeof *buffer);
    TB_TRY(allocate_once(buffer, count));
    // Lines that a kernel has pinned would outlast any reading.
    TB_TRY(gpu_wait());
    TB_TRY(gpu_check(cudaCtxResetPersistingL2Cache(), "to unpin the cache's lines"));
    return gpu::launch({gpu_stream(), gpu::blocks_for(count, 256), 256}, read_through, buffer,
                       count);
}

tb_status gpu_hold(double seconds) {
    constexpr int threads = 256;
    int blocks = 0;
    TB_TRY(gpu_check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, threads, 0),
                     "to size a kernel"));
    return gpu::launch(
        {gpu_stream(), static_cast<unsigned>(blocks * gpu_opened()->multiprocessors), threads},
        idle, static_cast<uint64_t>(1e9 * seconds));
}

tb_status gpu_clock_share(double *share) {
    static double *hertz;
    TB_TRY(allocate_once(hertz, 1));
    TB_TRY(gpu::launch({gpu_stream(), 1, 1}, count_cycles, hertz));
    TB_TRY(gpu_memory()->copy(share, hertz, sizeof *share));
    *share /= gpu_opened()->clock_hertz;
    return TB_OK;
}
