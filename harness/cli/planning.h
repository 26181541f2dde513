// From patterns and axes to an admitted plan: the start of verify, bench and selftest.
#pragma once

#include "harness/cli/command.h"
#include "harness/run/admission.h"

// --device and --require-gpu.
extern const cli_option cli_gpu_options[];

typedef struct {
    json_t *cases;
    int device;
    run_gpu gpu;
} cli_plan;

// Warns of axes that apply to no case. Release the cases whatever this returns.
tb_status cli_make_plan(const tb_catalogue *catalogue, const cli_arguments *arguments,
                        const char *preset, cli_plan *plan);
