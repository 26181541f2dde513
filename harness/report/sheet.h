// One benchmark's table for people, before it takes the form of text, Markdown, LaTeX or HTML.
#pragma once

#include "harness/results/set.h"

typedef struct {
    const char *benchmark, *one_run;
    char *settings;    // The axes that do not vary.
    json_t *columns;   // Their names.
    json_t *cases;     // All but the skipped ones, which are left to the notes.
    json_t *grid;      // The headings, and then a row of texts for each of those cases.
    json_t *footnotes; // Sentences.
    json_t *notes;     // From report_notes.
} report_sheet;

// `chosen` are the names of the columns; if there are none, it has the usual ones, of which a
// `brief` one keeps only what fits a printed page.
report_sheet report_sheet_of(const results_set *set, const char *benchmark, const json_t *cases,
                             const json_t *chosen, bool brief);

void report_sheet_release(report_sheet *sheet);
