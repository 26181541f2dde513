// Values as people read them: rounded, and with their units.
#pragma once

#include "harness/results/record.h"

// What a table shows for a case in that column.
const char *report_cell(const results_case *c, const char *column);

// A metric's heading, or else the name itself.
const char *report_heading(const char *column);

// Whether the case's threads lacked processors so often that its time says little.
bool report_was_crowded(const results_case *c);

#define REPORT_CROWDED_NOTE                                                                        \
    "! Threads waited for a processor, so the time is too long, and the ceilings may be too low. " \
    "Use fewer --threads, or an idle machine."
