// Times runs of an instance: by the host's clock on a CPU, and by events on a GPU.
#pragma once

#include "harness/run/instance.h"

// Starts zeroed, but for its instance.
typedef struct {
    run_instance *instance;
    tb_pool pool;
    const int64_t *other_data; // What is read to empty the host's caches.
    int64_t other_count;
    int empty_batches;  // Those that have been timed,
    double own_seconds; // and the quickest of them.
} run_timer;

// The seconds of `count` runs in a row, on the slowest rank. If they overwrite their input, the
// count must be 1.
tb_status run_time_batch(run_timer *timer, int64_t count, double *seconds);

// The seconds of one run, without what the timer itself costs.
tb_status run_time_alone(run_timer *timer, double *seconds);

// Empties the caches of the instance's device. A GPU may still be at it when this returns.
tb_status run_evict_cache(run_timer *timer);
tb_status run_evict_host_cache(run_timer *timer);

// The size of the last-level cache of a device.
double run_cache_bytes(tb_device device);

// Ranks take the slowest one's time, so they also agree on what follows from it.
double run_slowest(double seconds);

void run_timer_release(run_timer *timer);
