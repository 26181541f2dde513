// Crosses presets and axes into cases.
#pragma once

#include "harness/run/selection.h"

// Appends a case record for each case of a checked request to `plan`, without repeats, and with the
// cases of one problem next to each other.
tb_status run_plan(const run_request *request, json_t *plan);
