// The published results are also those that every later release must open whole.
#include "tests/support/program.h"

#define BASELINES "'" TB_SOURCE_ROOT "/datasets/baselines'"

TestSuite(baseline, .init = scratch_enter, .fini = scratch_leave);

Test(baseline, opens_whole) {
    const program_result figures = program_run("twinbench report " BASELINES "/h200/figures");
    assert_exit(figures, 0);
    assert_contains(figures.out, "598 passed, 0 failed, 8 skipped, 12 unconfirmed");
    cr_assert_str_empty(figures.err);
    assert_contains(program_run("twinbench report " BASELINES "/h100/headlines").out,
                    "83 passed, 0 failed, 0 skipped");
    assert_contains(program_run("twinbench report " BASELINES "/h200/jobs").out,
                    "24 passed, 0 failed, 0 skipped");
}

#define JOBS BASELINES "/h200/jobs "

Test(baseline, a_heading_marks_the_settings_that_some_rows_lack) {
    const char *marked = "precision double, seed 1; in some rows: genetic-code standard, "
                         "stop-codons missing, taxa 64, patterns 3000";
    assert_contains(program_run("twinbench report " JOBS).out, marked);
    assert_contains(program_run("twinbench compare " JOBS JOBS).out, marked);
}

Test(baseline, printed_bounds_hold_their_value) {
    assert_contains(program_run("twinbench report " JOBS "--columns lower,upper").out,
                    "33.333332    33.333335");
}

Test(baseline, can_be_compared_with) {
    const program_result result = program_run("twinbench compare " BASELINES
                                              "/two-cores/avx512 " BASELINES "/two-cores/avx2");
    assert_exit(result, 1);
    assert_contains(result.out, "2 slower, 4 undecided");
}

Test(baseline, has_every_figure) {
    const program_result result =
        program_run("twinbench figures --from " BASELINES "/h200/figures --format svg --out all");
    assert_exit(result, 0);
    assert_contains(result.err, "figures drawn: 22 of 22");
    assert_contains(scratch_read("all/figures/markov-speedup-table.tex", NULL), "0.0015");
    cr_assert_null(strstr(scratch_read("all/figures/markov-speedup-table.tex", NULL), "0.00$"));
}
