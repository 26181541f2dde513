// From patterns and axes to an admitted plan: the start of verify, bench and selftest.
#pragma once

#include "harness/cli/command.h"
#include "harness/run/admission.h"

// --device and --require-gpu; and --plugin.
extern const cli_option cli_gpu_options[], cli_plugin_options[];

// Points `catalogue` to one with the plug-ins of --plugin.
tb_status cli_load_plugins(const tb_catalogue **catalogue, const cli_arguments *arguments);

typedef struct {
    json_t *cases;
    int device;
    run_gpu gpu;
} cli_plan;

// Appends the cases that the arguments' patterns and axes ask for.
tb_status cli_plan_cases(const tb_catalogue *catalogue, const cli_arguments *arguments,
                         const char *preset, json_t *cases);

void cli_warn_of_idle_axes(const cli_arguments *arguments, const json_t *cases);

// Finds the GPU and admits the plan's cases.
tb_status cli_admit(const tb_catalogue *catalogue, const cli_arguments *arguments, cli_plan *plan);
