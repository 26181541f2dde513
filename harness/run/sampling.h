// Times an instance until its median is known well enough.
#pragma once

#include "harness/run/timer.h"

enum { RUN_MAX_SAMPLES = 1000 };

typedef struct {
    int64_t batch; // The runs in one sample.
    int count;
    int throttled;          // Samples after which the GPU's clock was under 75% of its rating.
    double waiting_threads; // How many waited for a processor, on average.
    double seconds[RUN_MAX_SAMPLES]; // For one run.
} run_samples;

tb_status run_sample(run_timer *timer, const results_options *options, run_samples *samples);
