// Each case's trend over many runs, and its steps, as a JSON document.
// docs/regressions.md describes its keys.
#pragma once

#include "harness/compare/findings.h"

// `runs` are from compare_list_archive. They are read one at a time, and why one cannot be goes to
// `faults`. Returns a new document, without its steps in time.
json_t *compare_history(json_t *runs, compare_limits limits, json_t *faults);

// Finds the steps in time of the document's cases, once those are final.
void compare_add_time_steps(json_t *document, double threshold);
