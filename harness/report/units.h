// The one unit in which a chart's axis or a table's column shows its numbers.
#pragma once

#include "harness/results/metrics.h"

typedef struct {
    const char *symbol; // "" for a plain number.
    double size;        // In the unit of the results: 1e-3 for "ms".
} report_unit;

// That of the results, such as "s", "B" or "Gflop/s". The calls below take it as `base`.
const char *report_base_unit(const results_case *c, const char *column);

// The one that makes a typical number 1 or more, and no larger than need be.
report_unit report_unit_for(const char *base, double typical);

// The one with that symbol or name, such as "us" or "GiB". Its size is 0 if there is none.
report_unit report_unit_named(const char *base, const char *name);

// The same for one that a label names, as "time (ms)" and "memory in MB" do.
report_unit report_unit_in(const char *base, const char *label);

// " (ms)", or "" if there is no unit or the label has it.
const char *report_unit_suffix(const char *base, report_unit unit, const char *label);
