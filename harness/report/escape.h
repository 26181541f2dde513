// Writes users' text so that it stays text: no escape code, markup, formula or command comes alive.
#pragma once

#include <stdio.h>

typedef void report_escaper(FILE *out, const char *text);

report_escaper report_put_plain;    // Control characters become '?'.
report_escaper report_put_markdown; // One line, with its punctuation escaped.
report_escaper report_put_csv;      // One field. A ' goes before what a spreadsheet would evaluate.
report_escaper report_put_xml;      // One line, for an attribute or an element.
report_escaper report_put_latex;    // One line. What pdflatex has no letter for becomes [U+4E2D].
report_escaper report_put_shell;    // One word, quoted if need be.
report_escaper report_put_gnuplot;  // A string in single quotes, where backticks are not run.

// For a data: URL.
void report_put_base64(FILE *out, const unsigned char *data, size_t size);
