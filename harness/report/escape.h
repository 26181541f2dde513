// Writes users' text so that it stays text: no escape code, markup, formula or command comes alive.
#pragma once

#include <stdio.h>

#include "core/base/list.h"

typedef void report_escaper(FILE *out, const char *text);

report_escaper report_put_plain;    // Control characters become '?'.
report_escaper report_put_markdown; // One line, with its punctuation escaped.
report_escaper report_put_csv;      // One field. A ' goes before what a spreadsheet would evaluate.
report_escaper report_put_xml;      // One line, for an attribute or an element.
report_escaper report_put_latex;    // One line. What pdflatex has no letter for becomes [U+4E2D].

report_escaper report_put_gnuplot; // A string in single quotes, where backticks are not run.

// What an escaper writes, as a text.
const char *report_escaped(report_escaper *put, const char *text);

// A line of text, after a start that is written as it is.
void report_put_line(FILE *out, report_escaper *put, const char *start, const char *text);

// report_put_xml, between two pieces of markup.
void report_put_between(FILE *out, const char *before, const char *text, const char *after);

// A command line, whose words are quoted if need be.
const char *report_shell_line(tb_texts words);

// For a data: URL.
const char *report_base64(const unsigned char *data, size_t size);
