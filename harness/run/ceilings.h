// The measured limits of the machine, and each row's share of them.
#pragma once

#include "harness/run/preflight.h"

// Measures what the plan's cases need, on their devices and at their thread counts. A ceiling that
// cannot be measured is left out, with a warning.
tb_status run_measure_ceilings(const tb_catalogue *catalogue, const run_gpu *gpu,
                               results_cases plan, const results_options *options,
                               results_ceilings *ceilings);

// Gives a timed row its roofline: max(flops / rate, bytes / bandwidth) over its time. Each rank
// counts as a machine with those ceilings.
void run_add_roofline(const tb_catalogue *catalogue, results_ceilings ceilings, results_case *row);
