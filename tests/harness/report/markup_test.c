// An author's text in each output, and the units that a label names.
#include "harness/report/markup.h"
#include "harness/report/units.h"
#include "tests/support/scratch.h"

TestSuite(markup, .init = scratch_enter, .fini = scratch_leave);

Test(markup, formulas_are_set_for_pictures_and_pages) {
    static const char *const cases[][3] = {
        {"$10^{-3}$", "10^{−3}", "10<sup>−3</sup>"},
        {"$m_\\mathrm{q}=\\beta$", "{/:Italic m}_{q} = {/:Italic β}",
         "<i>m</i><sub>q</sub> = <i>β</i>"},
        {"$\\frac{1+2}{\\log 3}$", "(1 + 2)/(log 3)", "(1 + 2)/(log 3)"},
        {"$\\frac{\\|1-2\\|}{12}$", "||1 − 2||/12", "||1 − 2||/12"},
        {"$2^{10}_3$", "2@_{3}^{10}", "2<sub>3</sub><sup>10</sup>"},
        {"a_b <i> $5 and $10", "a\\_b <i> $5 and $10{}", "a_b &#60;i&#62; $5 and $10"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        assert_ok(report_check_markup(cases[i][0], true));
        cr_expect_str_eq(report_as_enhanced(cases[i][0]), cases[i][1]);
        cr_expect_str_eq(report_as_html(cases[i][0]), cases[i][2]);
    }
}

Test(markup, latex_gets_mathematics_and_references_and_nothing_else) {
    static const char *const cases[][2] = {
        {"50% of $a_1$, see~\\cite[p.~2]{a_b}", "50\\% of $a_1$, see~\\cite[p.~2]{a_b}"},
        {"50\\% ~ \\emph{a_b} $ε%$", "50\\% \\textasciitilde{} \\emph{a\\_b} $\\varepsilon \\%$"},
        {"\\input{x} \\$x\\$", "\\textbackslash{}input\\{x\\} \\$x\\$"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++)
        cr_expect_str_eq(report_as_latex(cases[i][0]), cases[i][1]);
}

Test(markup, what_cannot_be_set_is_refused) {
    assert_refused(report_check_markup("$x^{2$", false), "braces");
    assert_refused(report_check_markup("$\\mine$", true), "cannot show \\mine");
    assert_refused(report_check_markup("$x^$", true), "missing");
    assert_refused(report_check_markup("\\cite{a}", true), "caption");
    assert_ok(report_check_markup("$\\mine$ \\cite{a}", false));
}

// Every text of five of these signs.
Test(markup, data_stays_text) {
    static const char signs[] = "$\\{}~_x";
    const int count = TB_COUNT(signs) - 1;
    for (int number = 0; number < count * count * count * count * count; number++) {
        char text[6] = "";
        for (int i = 0, rest = number; i < 5; i++, rest /= count)
            text[i] = signs[rest % count];
        cr_assert_str_eq(report_as_plain(report_literal(text)), text);
        report_check_markup(text, true); // As markup it may be refused, but must not crash.
    }
    cr_assert_str_eq(report_as_plain(report_literal("~\\cite{a}")), "~\\cite{a}");
}

Test(markup, a_label_may_name_its_unit) {
    static const char *const cases[][3] = {{"s", "time ($\\mu$s)", "µs"},
                                           {"s", "$t$ / s", "s"},
                                           {"s", "time in minutes", "min"},
                                           {"s", "time of $s$ steps", ""},
                                           {"s", "min time", ""},
                                           {"B", "memory [GiB]", "GiB"},
                                           {"Gflop/s", "TFLOPS", "Tflop/s"},
                                           {"Gflop/s", "speed", ""},
                                           {"s", "time (min of 3 rounds)", ""},
                                           {"s", "time, min over rounds", ""},
                                           {"s", "time ($h = 0.1$)", ""},
                                           {"B", "memory ($B = 64$)", ""},
                                           {"s", "time (s per run)", "s"},
                                           {"s", "time in s (median)", "s"},
                                           {"s", "time (min)", "min"}};
    for (int i = 0; i < TB_COUNT(cases); i++)
        cr_expect_str_eq(report_unit_in(cases[i][0], cases[i][1]).symbol, cases[i][2], "%s",
                         cases[i][1]);
}

Test(markup, tex_ways_to_type_signs_are_understood) {
    static const char *const cases[][2] = {
        {"Fig.~3, 32~GB, at~$x~y$", "Fig.~3, 32~GB, at~$x~y$"},
        {"2--8 -- or---``so''", "2\u20138 \u2013 or\u2014\u201cso\u201d"},
        {"~5 (~6) --tol f''", "\\textasciitilde{}5 (\\textasciitilde{}6) {-}-tol f{'}'"},
        {"\\(x^2\\) \\texttt{a--b} \\ref{a--b}", "\\(x^2\\) \\texttt{a{-}-b} \\ref{a--b}"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++)
        cr_expect_str_eq(report_as_latex(report_with_tex_signs(cases[i][0])), cases[i][1]);
    cr_expect_str_eq(report_as_html("\\(2^3\\)"), "2<sup>3</sup>");
    cr_expect_str_eq(report_as_plain(report_literal("\\(a~b--c\\)")), "\\(a~b--c\\)");
}
