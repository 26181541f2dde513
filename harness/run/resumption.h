// Whether a run may add to stored results.
#pragma once

#include "core/base/json.h"
#include "core/base/status.h"

// Refuses records from another build or machine, with other checks,
// or of input files that have changed.
tb_status run_check_resumable(const json_t *records, const json_t *run, const json_t *plan);
