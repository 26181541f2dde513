// A case whose answer nothing confirmed keeps its time, and is no pass anywhere.
#include "tests/support/results.h"

// In "doubt", the case with n = 2 is unconfirmed in its second round.
static void write_results(void) {
    scratch_enter();
    test_write_results("all/old", 1, 1);
    test_write_results("all/doubt", 2, 1);
    test_write_results("slow", 3, 1.5);
    assert_exit(program_run("sed -i '/\"round\": 2.*\"n\": 2/s/\"pass\"/\"unconfirmed\", "
                            "\"reason\": \"no bound\"/' "
                            "all/doubt/* slow/*; ln -s all/* ."),
                0);
}

TestSuite(unconfirmed, .init = write_results, .fini = scratch_leave);

Test(unconfirmed, every_format_keeps_the_time_and_marks_it) {
    static const char *const cases[][2] = {
        {"table", "2.00 s? ±0.1%"},
        {"table", "1 cpu case unconfirmed: no bound"},
        {"table", "2 passed, 0 failed, 0 skipped, 1 unconfirmed"},
        {"table --columns n,tolerance", "UNCONFIRMED"},
        {"markdown", "UNCONFIRMED"},
        {"latex", "UNCONFIRMED"},
        {"html", "<h1>Some cases are unconfirmed</h1>"},
        {"csv --columns n,rounds,seconds", "2,3,2.002,unconfirmed\n"},
        {"junit", "time=\"2.002000000\">\n      <error message=\"unconfirmed: no bound\""},
        {"gbench", "n=2 file=a.dat+G threads=2 (unconfirmed)\""},
        {"action", "n=2 file=a.dat+G threads=2 (unconfirmed)\""},
    };
    for (int i = 0; i < TB_COUNT(cases); i++)
        assert_contains(program_run("twinbench report doubt --format %s", cases[i][0]).out,
                        cases[i][1]);
}

Test(unconfirmed, a_pass_gets_no_speed_up_over_it) {
    assert_exit(program_run("sed '1d; s/\"cpu\"/\"gpu\"/' old/* | cat doubt/* - >f"), 0);
    assert_contains(program_run("twinbench report f --format csv --columns impl,n,speedup").out,
                    "gpu,1,1,pass\ngpu,2,,pass\n");
}

Test(unconfirmed, charts_draw_it_with_a_mark) {
    assert_exit(program_run("twinbench plot doubt --x n --y seconds --out c"), 0);
    assert_contains(program_run("cat c/*.dat").out, "(unconfirmed)\n2 2.002 ");
    assert_contains(program_run("cat c/*.gp").out, "key_text[keys] = 'unconfirmed'");
}

Test(unconfirmed, no_gate_passes_it) {
    const program_result newly = program_run("twinbench compare old doubt");
    assert_exit(newly, 1);
    assert_contains(newly.out, "is now unconfirmed: no bound");
    const program_result still = program_run("twinbench compare doubt doubt --format junit");
    assert_exit(still, 3);
    assert_contains(still.out, "tests=\"3\" failures=\"0\" errors=\"1\"");
    assert_exit(program_run("twinbench compare doubt doubt --allow unconfirmed"), 0);
    assert_exit(program_run("twinbench compare doubt slow --allow unconfirmed"), 1);
    assert_exit(program_run("twinbench compare doubt old"), 0);
    assert_contains(program_run("twinbench history all").out, "is now unconfirmed");
}

#define UNSURE "toy --impl cpu --judge strict,unsure --sample-seconds 0.001 "

Test(unconfirmed, runs_and_merges_exit_3) {
    assert_exit(program_run("fixture verify " UNSURE), 3);
    assert_exit(program_run("fixture verify " UNSURE "--shard 1/1 --out s"), 3);
    const program_result merged = program_run("twinbench merge s --out m");
    assert_exit(merged, 3);
    assert_contains(merged.out, "2 passed, 0 failed, 0 skipped, 2 unconfirmed");
    assert_exit(
        program_run("fixture ab fixture fixture " UNSURE "--rounds 2 --budget 0 --threshold 1e6"),
        3);
}

Test(unconfirmed, a_recipe_may_expect_it) {
    const char recipe[] = "title: T\ncaption: C\nsweep: "
                          "toy --impl cpu --judge strict,unsure\n"
                          "x: length\ny: error\nby: judge\n";
    scratch_write("t.recipe", recipe, strlen(recipe));
    const char *const command =
        "fixture figures t.recipe --rounds 1 --sample-seconds 0.001 --format svg --out %s";
    assert_exit(program_run(command, "a"), 3);
    assert_exit(program_run("echo 'unconfirmed: judge=unsure' >>t.recipe"), 0);
    assert_exit(program_run(command, "b"), 0);
    assert_contains(scratch_read("b/figures/t.dat", NULL), "judge unsure (unconfirmed)");
    assert_contains(scratch_read("b/figures/t-table.tex", NULL), "UNCONFIRMED");
}
