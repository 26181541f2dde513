// One benchmark's table for people, before it takes the form of text, Markdown, LaTeX or HTML.
#pragma once

#include "harness/report/grid.h"
#include "harness/report/notes.h"
#include "harness/report/pivot.h"
#include "harness/report/request.h"

typedef struct {
    const char *benchmark, *one_run;
    const char *settings; // The axes that do not vary.
    tb_texts columns;
    results_cases cases; // All but the skipped ones, which are left to the notes.
    report_grid grid;    // The headings, and then a row for each of those cases.
    tb_texts footnotes;
    report_notes notes;
} report_sheet;

typedef TB_LIST(report_sheet) report_sheets;

// If no columns are chosen, each has the usual ones, of which a `brief` sheet keeps only what fits
// a printed page.
report_sheets report_sheets_of(const results_set *set, const report_request *request, bool brief);

// The same table with one unit a column, as the request wants it. The sheet has cases.
tb_status report_pivot_of(const results_set *set, const report_sheet *sheet,
                          const report_request *request, report_pivot *pivot);

// Names the cases' size by its unit, and a speed-up by its baseline, unless they have names.
void report_add_usual_names(const results_set *set, results_cases cases, report_names *names);
