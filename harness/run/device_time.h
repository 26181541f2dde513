// What a short run takes on the GPU itself, apart from the host's work in launching it.
#pragma once

#include "harness/run/instance.h"

// `run_seconds` is the whole time of a run. The result is 0 if it cannot be told, as when a run
// waits for the device.
tb_status run_time_on_device(run_instance *instance, double run_seconds, double *seconds);
