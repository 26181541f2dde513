// Whether a run may add to stored results.
#pragma once

#include "harness/results/file.h"

// Refuses results from another build or machine, with other checks, or of input files that have
// changed.
tb_status run_check_resumable(const results_file *stored, const results_run *run,
                              results_cases plan);
