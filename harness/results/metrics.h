// The one table of metrics, which the codec, pooling, tables, CSV and charts all read; and the
// other columns that a case has, which are its axes, its answer and its phases.
#pragma once

#include "harness/results/field.h"

typedef enum {
    RESULTS_PLAIN,
    RESULTS_TIME,
    RESULTS_RATE,  // It goes with one over the time,
    RESULTS_SHARE, // and so does this.
    RESULTS_RATIO,
    RESULTS_FACTOR,
    RESULTS_ERROR,
    RESULTS_BYTES,
    RESULTS_ENERGY,
} results_unit;

typedef enum {
    RESULTS_OF_WORST, // The value of the worst round.
    RESULTS_OF_ANY,   // The same, or failing that, of the first that has one.
    RESULTS_SUM,
    RESULTS_ALL, // True unless it is false in some round.
} results_pooling;

typedef struct {
    const char *name;
    const char *heading; // In a table.
    const char *label;   // On a chart's axis, without its unit.
    results_unit unit;
    results_field field; // Where a case has it. It is stored from here if it has a key.
    tb_value (*derive)(const results_case *c); // Optional: how to get it instead.
    results_pooling pooling;
    bool higher_is_better;
    const char *symbol; // Of its unit, if that is no time, memory, energy or share; or NULL.
    const results_check *(*check)(const results_case *c); // For an error: the check that it is of.
} results_metric;

// In the order of the CSV's columns, up to a NULL.
const results_metric *results_metric_at(int i);
const results_field *results_metric_field(int i);

// The metric of that name or heading, or NULL.
const results_metric *results_metric_named(const char *name);

// These count as axes too.
#define RESULTS_COMMON_AXES "benchmark,impl,device,status,run"

tb_value results_axis(const results_case *c, const char *name);

// "date", "commit", and "label_KEY" for each of the run's labels.
tb_texts results_run_columns(const results_run *run);

// Looks the name up among the metrics, the axes, the answer, the phases and the run's columns.
tb_value results_column(const results_case *c, const char *name);
tb_value_list results_columns(const results_case *c, tb_texts names);

// Phases are times, and answers are bytes if their names say so.
results_unit results_unit_of(const results_case *c, const char *column);

// A column's number, with an interval if it goes with the time. An error's spans its rounds.
results_interval results_interval_of(const results_case *c, const char *column);
