// Sets TeX's mathematics on one line, for the outputs that have no TeX: pictures and pages.
#pragma once

#include "harness/report/escape.h"

// How an output writes text, and marks a part of it. Each mark is a format with one "%s".
typedef struct {
    report_escaper *put;
    const char *italic, *bold, *raised, *lowered;
    const char *overlay; // Goes before the first of two scripts, so that the other starts with it.
} report_dialect;

// `tex` is what stands between the dollar signs. It fails on a command that it does not know.
tb_status report_set_formula(const char *tex, const report_dialect *dialect, const char **text);

// Fills in one of a dialect's marks.
const char *report_marked(const char *mark, const char *text);
