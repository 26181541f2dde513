// Crosses presets and axes into cases.
#pragma once

#include "harness/results/record.h"
#include "harness/run/selection.h"

// Adds each case of a checked request to `plan`, without repeats, and with the cases of one problem
// next to each other.
tb_status run_plan(const run_request *request, results_cases *plan);

results_cases run_in_order_of_problems(const tb_catalogue *catalogue, results_cases cases);
