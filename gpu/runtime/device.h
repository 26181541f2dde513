// The one GPU that a process works on, and its one stream. Builds without CUDA have none.
#pragma once

#include "core/base/memory.h"

TB_BEGIN_C

// The address of something that only builds with CUDA define, and NULL in the others. The harness
// calls no GPU implementation unless a device is open.
#if TB_HAVE_CUDA
#define GPU_ONLY(symbol) (&(symbol))
#else
#define GPU_ONLY(symbol) NULL
#endif

typedef struct {
    char name[256];
    int index;
    int compute_capability; // 90 for sm_90.
    int multiprocessors;
    int driver_version, runtime_version; // 13000 for CUDA 13.0.
    double memory_bytes, cache_bytes, clock_hertz;
} gpu_description;

// Fails with TB_UNSUPPORTED, and the reason, where there is no such device. Creates no context.
tb_status gpu_describe(int index, gpu_description *description);

// Everything below needs an open device.
tb_status gpu_open(int index);

const gpu_description *gpu_opened(void);
const tb_memory *gpu_memory(void);
void *gpu_stream(void);

// Zeroed host memory that kernels can read and write in place.
tb_status gpu_take_pinned(tb_pool *pool, int64_t count, size_t size, void *pointer);

// Waits for all queued work, and reports its errors.
tb_status gpu_wait(void);

// Queues a time stamp. Slots count from 0, and can be reused.
tb_status gpu_stamp(int slot);

// Waits for the stamp `to`.
tb_status gpu_seconds_between(int from, int to, double *seconds);

// Waits, unpins all lines of the L2 cache, and queues a pass over enough other data to empty it.
tb_status gpu_evict_cache(void);

// Queues a kernel that fills the device for that long, so that no stream's work can start.
tb_status gpu_hold(double seconds);

// The multiprocessors' clock rate right after the queued work, as a share of the rated one.
tb_status gpu_clock_share(double *share);

TB_END_C
