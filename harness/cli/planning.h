// From patterns and axes to a plan that is ready to run: the start of verify, bench and selftest.
#pragma once

#include "harness/cli/command.h"
#include "harness/run/preflight.h"
#include "harness/run/selection.h"

// --device and --require-gpu; and --plugin.
extern const cli_option cli_gpu_options[], cli_plugin_options[];

// Points `catalogue` to one with the plug-ins of --plugin.
tb_status cli_load_plugins(const tb_catalogue **catalogue, const cli_arguments *arguments);

run_request cli_request(const tb_catalogue *catalogue, const cli_arguments *arguments,
                        const char *preset);

typedef struct {
    const tb_catalogue *catalogue;
    results_cases cases;
    int device;
    run_gpu gpu;
} cli_plan;

// Checks the request, and gives its cases.
tb_status cli_plan_cases(const run_request *request, results_cases *cases);

void cli_warn_of_idle_axes(const cli_arguments *arguments, results_cases cases);

// Finds the GPU, and settles the cases that cannot run.
tb_status cli_preflight(const cli_arguments *arguments, cli_plan *plan);

// For --dry-run.
void cli_print_plan(const cli_plan *plan);
