// What can be settled before any long work.
#pragma once

#include "gpu/runtime/device.h"
#include "harness/run/case.h"

typedef struct {
    bool present;
    gpu_description description;
    char absence[256]; // Why there is none.
} run_gpu;

run_gpu run_find_gpu(int device);

// The device for a node's task of that number, where the tasks take turns among the cards.
int run_choose_gpu(int task);

bool run_plan_wants_gpu(results_cases plan);

// Gives a status and a reason to each case of the plan that cannot run: skipped for want of a GPU
// or of support, and an error for want of memory. Records each input file's hash, and refuses a
// file that its benchmark finds bad. A doubt about a file becomes the warning of its first case.
tb_status run_preflight(const tb_catalogue *catalogue, const run_gpu *gpu, results_cases plan);
