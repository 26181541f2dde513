// The quantities that tables and charts can show: metrics, axes, answers and phases, each by name.
#pragma once

#include "core/base/text.h"
#include "harness/results/set.h"

typedef enum {
    REPORT_TEXT,
    REPORT_TIME,
    REPORT_RATE,
    REPORT_RATIO, // A rate that does not go with the time.
    REPORT_SHARE,
    REPORT_FACTOR,
    REPORT_ERROR,
    REPORT_BYTES,
    REPORT_ENERGY
} report_style;

typedef struct {
    const char *name;
    const char *heading; // In a table.
    const char *label;   // On a chart's axis.
    report_style style;
    const char *key, *inner_key; // Where it is in a case, if not under its name.
} report_metric;

// The metric of that name, or NULL. "time" is "seconds", and "verdict" is "status".
const report_metric *report_metric_named(const char *name);

// The case's value, or NULL. Names are looked up among metrics, axes, the answer and the phases.
json_t *report_value(const json_t *row, const char *name);

// Phases are times, and answers are bytes if their names say so.
report_style report_style_of(const json_t *row, const char *name);

// The value as a table shows it, rounded and with its unit. The caller frees it.
char *report_cell(const json_t *row, const char *name);

// Refuses a name that is no metric and that no case has, and suggests the nearest.
tb_status report_check_column(const json_t *cases, const char *name);

// Whether any case has a value of that name.
bool report_any_has(const json_t *cases, const char *name);

// Splits a comma-separated list into an array of names.
void report_add_names(json_t *names, const char *list);
