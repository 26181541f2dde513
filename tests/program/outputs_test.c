// Every output appears whole or not at all, and takes no other's place.
#include "core/base/text.h"
#include "tests/support/results.h"

static void write_results(void) {
    scratch_enter();
    test_write_results("all/old", 1, 1);
    test_write_results("all/new", 2, 1);
    const char recipe[] = "title: T\ncaption: C\nsweep: toy\nx: n\ny: seconds\n";
    scratch_write("t.recipe", recipe, strlen(recipe));
}

TestSuite(outputs, .init = write_results, .fini = scratch_leave);

// With files limited to so many blocks of 512 bytes, the command leaves only files that it makes
// without a limit too, and can then be repeated.
static void assert_whole_or_absent(const char *command, int blocks) {
    assert_exit(program_run("rm -rf out whole; %s && mv out whole", command), 0);
    const program_result cut = program_run(
        "mkdir out; { (ulimit -f %d; %s); echo exit $?; } 2>&1 | tail -n 5", blocks, command);
    assert_contains(cut.out, "exit 3\n");
    assert_contains(cut.out, "cannot write");
    cr_assert_str_empty(program_run("diff -r whole out | grep -v '^Only in whole'").out, "%s",
                        command);
    assert_exit(program_run("%s && diff -r whole out", command), 0);
}

Test(outputs, a_command_that_cannot_write_exits_3_and_can_be_repeated) {
    static const char *const commands[] = {
        "twinbench merge shard --out out",
        "twinbench plot all/old --x n --y seconds --out out",
        "twinbench figures t.recipe --from all/old --format svg --out out",
        "twinbench compare all/old all/new --out out",
        "twinbench history all --where n=1 --out out",
        "twinbench dataset generate --gauge random --volume 4 --out out/a.ildg",
        "twinbench dataset generate --model JC --taxa 300 --patterns 1 --out out/a.fasta",
        "fixture verify toy --impl cpu --length 2000 --save-output out",
    };
    assert_exit(program_run("fixture verify toy --impl cpu --length 20:60 --shard 1/1 --out shard"),
                0);
    for (int i = 0; i < TB_COUNT(commands); i++)
        assert_whole_or_absent(commands[i], 10);
    assert_exit(program_run("ulimit -f 1; twinbench report all/old --format html"), 3);
}

Test(outputs, a_picture_that_does_not_fit_is_not_left_in_part) {
    if (program_run("command -v gnuplot").status != 0)
        cr_skip_test("gnuplot is not installed");
    assert_whole_or_absent("twinbench plot all/old --x n --y seconds --format png --out out", 40);
}

Test(outputs, charts_with_long_or_like_names_keep_their_own_files) {
    static const char *const values[] = {"1,2", "1.,2", "1,+2", "1,$long,2", "1,$long,3"};
    for (int i = 0; i < TB_COUNT(values); i++)
        assert_exit(
            program_run(
                "long=$(yes 1 | head -n 60 | paste -sd,); twinbench plot all/old --x n --y seconds "
                "--where n=%s --out c",
                values[i]),
            0);
    cr_assert_str_eq(program_run("ls c/*.dat | wc -l").out, "5\n");
    assert_exit(
        program_run(
            "long=$(seq -s '' 100 140); cp t.recipe ${long}a.recipe; cp t.recipe ${long}b.recipe; "
            "twinbench figures ./1*.recipe --from all/old --format svg --out f"),
        0);
    cr_assert_str_eq(program_run("ls f/figures/*.dat | wc -l").out, "2\n");
}
