// The plug-ins of this process. They stay loaded until it ends.
#pragma once

#include "harness/run/case.h"

// Points `catalogue` to one that has the plug-ins of these paths too. A file is loaded only once.
// Under `rehearsed`, a child process tries each first.
tb_status run_load_plugins(const tb_catalogue **catalogue, const json_t *paths, bool rehearsed);

// A new array of the paths of the plug-ins that a case needs, or NULL if it needs none.
json_t *run_plugins_of(const run_case *subject);

bool run_is_from_plugin(const run_case *subject);
bool run_benchmark_is_from_plugin(const tb_benchmark *benchmark);

// Calls tb_begin_watch if a plug-in will read the case's axes.
void run_watch_axes(const run_case *subject);

// Takes in a benchmark of this program as if a plug-in had offered it.
tb_status run_add_as_plugin(const tb_catalogue *catalogue, const tb_benchmark *offered,
                            const tb_benchmark **added);

// An array with the "path" and "sha256" of each, or NULL.
json_t *run_loaded_plugins(void);

// Between these two, what a plug-in prints goes to stderr. The second takes the first's result.
int run_divert_output(void);
void run_restore_output(int output);
