// The measured limits of the machine, and each row's share of them.
#pragma once

#include "harness/run/admission.h"
#include "harness/run/options.h"

// Measures what the plan's admitted cases need, on their devices and at their thread counts.
// Appends {"device", "threads", "kernel", "precision", and "gflops" or "gbytes_per_second"} for
// each to `ceilings`. One that cannot be measured is left out, with a warning.
tb_status run_measure_ceilings(const tb_catalogue *catalogue, const run_gpu *gpu,
                               const json_t *plan, const run_options *options, json_t *ceilings);

// Gives a timed row its "roofline": max(flops / rate, bytes / bandwidth) over its time.
// Each rank counts as a machine with those ceilings.
void run_add_roofline(const tb_catalogue *catalogue, const json_t *ceilings, json_t *row);
