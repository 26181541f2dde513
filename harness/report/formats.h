// The formats of `twinbench report`. A new one is a file with its printer, and a row in formats.c.
#pragma once

#include <stdio.h>

#include "harness/report/request.h"
#include "harness/results/set.h"

typedef tb_status report_printer(FILE *out, const results_set *set, const report_request *request);

report_printer report_table, report_markdown, report_latex, report_html, report_csv, report_junit,
    report_gbench, report_action;

typedef struct {
    const char *name;
    report_printer *print;
    const char *options; // Those of `report` that it takes, beside those that all do.
    bool has_only_times; // Cases without one are left out.
    bool has_charts;
    bool is_for_print; // It gets cases without their folders.
} report_format;

typedef TB_LIST(const report_format) report_format_list;

extern const report_format_list report_formats;

// The columns that a row of CSV has of its own, if it is one of these REPORT_ROW_KINDS.
tb_texts report_columns_per(const char *per);

// `own` has the columns that are the row's, and not its case's.
void report_print_csv_row(FILE *out, tb_texts columns, const results_case *c, tb_value own);

// A case's name in another tool. It has every axis, so it stays whatever is run beside it.
const char *report_export_name(const results_set *set, const results_case *c);

// The same for tools that know only times, which get an unconfirmed one under a name of its own.
const char *report_name_of_time(const results_set *set, const results_case *c);

const char *report_accuracy(const results_case *c);
