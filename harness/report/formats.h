// The formats of `twinbench report`.
#pragma once

#include <stdio.h>

#include "harness/results/set.h"

#define REPORT_FORMATS "table,markdown,latex,html,csv,junit,gbench,action"

// `columns` is an array of names, or empty for the format's own choice.
typedef void report_format(FILE *out, const results_set *set, const json_t *columns);

// For people: a table for each benchmark, with rounded numbers and notes.
report_format report_table, report_markdown, report_latex;

// For programs: one table of all cases, with all their digits, in seconds and bytes.
report_format report_csv;

// For CI servers. It takes no columns.
report_format report_junit;

// The timed cases, for Google Benchmark's compare.py and Bencher, and for github-action-benchmark's
// customSmallerIsBetter. They take no columns.
report_format report_gbench, report_action;
