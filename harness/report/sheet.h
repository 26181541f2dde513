// One benchmark's table for people, before it takes the form of text, Markdown, LaTeX or HTML.
#pragma once

#include "harness/report/grid.h"
#include "harness/report/notes.h"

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
report_sheets report_sheets_of(const results_set *set, tb_texts chosen, bool brief);
