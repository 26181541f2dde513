// A table for print: one unit a column, perhaps with axes across the columns, and the best marked.
#pragma once

#include "harness/report/digits.h"
#include "harness/report/look.h"
#include "harness/report/names.h"

typedef struct {
    report_table_look look; // Its `rows` and `values` replace the next two.
    tb_texts columns;
    tb_texts labels; // Those of the columns that name the rows.
    bool completes;  // Whether the labels gain the axes that it takes to tell all rows apart.
    tb_texts problem_axes;
    tb_texts contest; // The columns that cases agree in, if they vie for the best down a column.
    report_names names;
} report_pivot_request;

typedef struct {
    const char *group; // A heading that it shares with its neighbours, or "".
    const char *heading;
    bool is_label;
    report_entries entries;
} report_column;

typedef struct {
    TB_LIST(report_column) columns;
    int rows;
    tb_texts notes; // On the marks that it has.
} report_pivot;

// There is at least one case.
tb_status report_make_pivot(const report_pivot_request *request, results_cases cases,
                            report_pivot *pivot);
