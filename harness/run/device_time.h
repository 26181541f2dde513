// What a short run takes on the GPU itself, apart from the host's work in launching it.
#pragma once

#include "harness/run/instance.h"

// Keeps the GPU busy for `hold_seconds` while `count` runs are queued, and times them from then on.
// `in_time` is whether all were queued by then.
tb_status run_time_queued(run_instance *instance, int64_t count, double hold_seconds,
                          double *seconds, bool *in_time);

// `run_seconds` is the whole time of a run. The result is 0 if it cannot be told, as when a run
// waits for the device.
tb_status run_time_on_device(run_instance *instance, double run_seconds, double *seconds);
