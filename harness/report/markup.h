// Text that an author wrote. It is plain, but for mathematics between dollar signs, \cite, \ref and
// their kin, \emph, \textbf and \texttt, and a backslash before a sign that is meant as itself.
// Text from data joins it through report_literal.
#pragma once

#include "core/base/list.h"

// The kin of \cite and \ref that only a package has.
#define REPORT_OTHER_CITES "citep,citet,citealp,citeauthor,citeyear,parencite,textcite,autocite"
#define REPORT_OTHER_REFS "autoref,cref,Cref"

// Puts the signs themselves for TeX's ways to type them: "Fig.~3", "2--8" and ``quotes''.
const char *report_with_tex_signs(const char *markup);

// A note on the commands that a caption would show as text, or NULL. The caption may be NULL.
const char *report_note_on_commands(const char *markup);

// Markup that reads exactly as the text.
const char *report_literal(const char *text);

// Refuses what LaTeX could not set. If it `is_drawn`, also what only LaTeX can.
tb_status report_check_markup(const char *markup, bool is_drawn);

const char *report_as_plain(const char *markup);
const char *report_as_html(const char *markup);
const char *report_as_latex(const char *markup);
const char *report_as_enhanced(const char *markup); // For gnuplot.

// About how many pixels it takes in a picture.
double report_width_of(const char *markup);

// Breaks it into lines of about that width, after commas if it can.
tb_texts report_break_lines(const char *markup, double width);

// Such as "$2.5\times10^{-6}$" and "$10^{3}$", to at most that many digits.
const char *report_power_of_ten(double number, int digits);
