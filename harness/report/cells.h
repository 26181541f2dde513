// Values as people read them: rounded, and with their units.
#pragma once

#include "harness/results/record.h"

// What a table shows for a case in that column.
const char *report_cell(const results_case *c, const char *column);

// A metric's heading, or else the name itself.
const char *report_heading(const char *column);
