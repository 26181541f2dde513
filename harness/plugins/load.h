// The plug-ins of this process. They stay loaded until it ends.
#pragma once

#include "harness/api/catalogue.h"
#include "harness/results/record.h"

// Points `catalogue` to one that has the plug-ins of these paths too. A file is loaded only once.
// Under `probed`, a child process tries each library first.
tb_status plugins_load(const tb_catalogue **catalogue, tb_texts paths, bool probed);

// Takes in a benchmark of this program as if a plug-in had offered it.
tb_status plugins_add_own(const tb_catalogue *catalogue, const tb_benchmark *offered,
                          const tb_benchmark **added);

// For a Python file beside the plug-in that is being loaded, on which its kernels depend too.
tb_status plugins_note_import(const char *path);

// With those files.
results_sources plugins_loaded(void);

// The paths of those that brought the benchmark or the implementation.
tb_texts plugins_needed_by(const tb_benchmark *benchmark, const tb_implementation *implementation);

bool plugins_have_benchmark(const tb_benchmark *benchmark);

// Calls tb_begin_watch for a plug-in's benchmark or implementation.
void plugins_watch_axes(const tb_benchmark *benchmark, const tb_values *axes);

// Between these two, what a plug-in prints goes to stderr. The second takes the first's result.
int plugins_divert_output(void);
void plugins_restore_output(int output);
