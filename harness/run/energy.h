// The energy of one run on a GPU.
#pragma once

#include "harness/run/instance.h"

// Keeps the card busy with batches of runs for at least `seconds`, and a step or two of its
// counter. `*joules` is NaN where there is no counter.
tb_status run_meter_energy(run_instance *instance, int64_t batch, double seconds, double *joules);
