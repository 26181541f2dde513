// compare, history and the exports, on results that are made up.
#include <unistd.h>

#include "core/base/text.h"
#include "tests/support/results.h"

static void write_results(void) {
    scratch_enter();
    test_write_results("old", 1, 1);
    test_write_results("same", 2, 1.02);
    test_write_results("slow", 3, 1.15);
}

TestSuite(compare, .init = write_results, .fini = scratch_leave);

// Compares with a copy that sed has edited. SECOND picks the case with n = 2.
#define SECOND "/\"n\": 2/"
static program_result compare_edited(const char *edit, const char *options) {
    return program_run("sed '%s' old/results.jsonl >new; twinbench compare old new %s", edit,
                       options);
}

Test(compare, each_case_gets_a_ratio_and_a_verdict) {
    const program_result result = program_run("twinbench compare old slow --json");
    assert_exit(result, 1);
    const json_t *cases = json_object_get(program_json(result), "cases"),
                 *slow = json_array_get(cases, 1);
    cr_assert(tb_json_is(json_array_get(cases, 0), "verdict", "same"));
    cr_assert(tb_json_is(slow, "verdict", "slower"));
    cr_assert_float_eq(tb_json_number_at(slow, "ratio"), 1.15, 1e-6);
    cr_assert(tb_json_number_at(slow, "low") > 1.14 && tb_json_number_at(slow, "high") < 1.16);
    assert_exit(program_run("twinbench compare old same"), 0);
    assert_exit(program_run("twinbench compare old same >/dev/full"), 3);
    assert_exit(program_run("twinbench compare old slow --allow 'slow*'"), 0);
    assert_exit(program_run("twinbench compare old same --threshold 1"), 1);
    assert_exit(program_run("twinbench compare old slow --where n=1,3"), 0);
    const program_result back = program_run("twinbench compare slow old");
    assert_exit(back, 0);
    assert_contains(back.out, "1 faster, 2 same");
}

Test(compare, regressions_in_all_else_fail_too) {
    static const char *const cases[][3] = {
        {SECOND "s/\"pass\"/\"fail\", \"reason\": \"wrong\"/", "fails", "newly fails: wrong"},
        {SECOND "{/\"round\": 3/s/\"pass\"/\"error\"/}", "fails", "newly fails"},
        {SECOND "s/\"pass\"/\"skipped\"/", "skipped", "is now skipped"},
        {SECOND "d", "vanished", "not in the new results"},
        {SECOND "s/f00d/beef/", "vanished", "an input file has changed"},
        {SECOND "s/1e-14/3e-13/g", "less-accurate", "error (y) from 1.0e-14 to 3.0e-13"},
        {SECOND "s/1e-14/3e-13/g; s/1e-12/1e-9/g", "less-accurate", "error (y)"},
        {SECOND "s/: 100}/: 110}/", "more-iterations", "iterations from 100 to 110"},
        {SECOND "s/5000/6000/", "more-memory", "memory from 5.00 kB to 6.00 kB"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result = compare_edited(cases[i][0], "");
        assert_exit(result, 1);
        assert_contains(result.out, cases[i][2]);
        assert_exit(program_run("twinbench compare old new --allow 'toy cpu n=2 %s'", cases[i][1]),
                    0);
        assert_exit(program_run("twinbench compare old new --allow 'n=2 slower' --allow n=1"), 1);
    }
}

Test(compare, harmless_changes_pass) {
    static const char *const edits[] = {
        "s/1e-14/5e-14/g",       "s/: 100}/: 103}/",         "s/5000/10/",
        "s,a.dat,moved/b.dat,g", "s/\"n\": 1,/\"n\": 1.0,/", "/\"round\": 2/s/1e-14/9e-13/g"};
    for (int i = 0; i < TB_COUNT(edits); i++) {
        const program_result result = compare_edited(edits[i], "--strict");
        assert_exit(result, 0);
        assert_contains(result.out, ": 3 same\n");
    }
    assert_exit(compare_edited(SECOND "d", "--allow 'toy/* cpu n=2 file=*'"), 0);
    assert_contains(program_run("twinbench compare new old").out, "2 same, 1 added");
    assert_exit(program_run("sed s/1e-14/0/g old/results.jsonl >a; sed s/1e-14/1e-16/g "
                            "old/results.jsonl >b; twinbench compare a b"),
                0);
}

Test(compare, undecided_cases_fail_only_under_strict) {
    const program_result result =
        compare_edited(SECOND "{/\"round\": 1/s/\"median\": 2.0/\"median\": 2.3/}", "");
    assert_exit(result, 0);
    assert_contains(result.out, "too ");
    assert_contains(result.out, "1 case is undecided");
    assert_exit(program_run("twinbench compare old new --strict"), 1);
    assert_exit(program_run("twinbench compare old new --strict --allow n=2"), 0);
}

Test(compare, a_broken_old_side_hides_nothing) {
    const char *const command = "sed '%s' old/results.jsonl >f; twinbench compare f slow %s";
    const program_result all =
        program_run(command, "s/\"pass\"/\"fail\", \"reason\": \"wrong\"/", "");
    assert_exit(all, 2);
    assert_contains(all.out, "the old side failed: wrong");
    assert_exit(program_run(command, "/\"round\": 3/s/pass/error/", ""), 1);
    assert_exit(program_run(command, SECOND "s/pass/error/", ""), 0);
    assert_exit(program_run(command, SECOND "s/pass/error/", "--strict"), 1);
}

Test(compare, a_comparison_without_a_verdict_is_not_called_passed) {
    const program_result result = compare_edited("s/\"seconds\"/\"s\"/", "--format markdown");
    assert_contains(result.out, "### Inconclusive");
    cr_assert_null(strstr(result.out, "no change found"));
    assert_exit(result, 3);
}

Test(compare, a_gate_that_judged_no_time_is_red) {
    const program_result result = program_run(
        "sed '/\"round\": [23]/d; s/\"rounds\": 3/\"rounds\": 1/' old/results.jsonl >a; "
        "sed 's/\"median\": /&1/' a >b; twinbench compare a b --format junit");
    assert_exit(result, 3);
    assert_contains(result.out, "errors=\"1\" skipped=\"3\"");
    assert_exit(program_run("twinbench compare a b --strict"), 3);
    assert_exit(program_run("twinbench compare a b --allow slower"), 0);
    assert_exit(program_run("sed -i 's/\"seconds\"/\"s\"/' a b; twinbench compare a b"), 0);
}

Test(compare, an_error_that_leaves_zero_counts_beyond_two_roundings) {
    const char *const command =
        "sed 's/1e-14/0/g; s/1e-12/%s/g; s/\"n\":/\"precision\": \"%s\", &/' old/results.jsonl >a; "
        "sed 's/\"error\": 0/\"error\": %s/g' a >b; twinbench compare a b";
    assert_exit(program_run(command, "1e-15", "double", "1.1e-16"), 0);
    assert_exit(program_run(command, "1e-15", "double", "4.4e-16"), 0);
    assert_exit(program_run(command, "1e-15", "double", "9e-16"), 1);
    assert_exit(program_run(command, "5e-7", "single", "1.2e-7"), 0);
    assert_exit(program_run(command, "1e-10", "half", "9e-11"), 1);
}

Test(compare, every_command_refuses_a_damaged_file_alike) {
    static const char *const commands[] = {
        "compare old bad",    "compare bad old",   "report bad", "plot bad",
        "figures --from bad", "merge bad --out m", "history .",  "verify --resume --out bad"};
    assert_exit(program_run("mkdir bad; sed '3s/\"median\"/\"samples\": [oops, 1], &/' "
                            "old/results.jsonl >bad/results.jsonl"),
                0);
    for (int i = 0; i < TB_COUNT(commands); i++) {
        const program_result result = program_run("twinbench %s", commands[i]);
        assert_exit(result, 2);
        assert_contains(result.err, "bad/results.jsonl, line 3: not a results record");
    }
}

Test(compare, changed_axes_and_checks_bring_warnings) {
    static const char *const cases[][2] = {
        {"s/\"n\":/\"tile\": 4, &/", "only one side of toy/x has --tile"},
        {"s/\"y\"/\"z\"/", "the check 'y' of toy/x is gone"},
        {"s/1e-12/1e-9/g", "more than twice its old tolerance"},
        {"", "the same run"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result = compare_edited(cases[i][0], "");
        assert_contains(result.out, ": 3 same\n");
        assert_contains(result.err, cases[i][1]);
    }
    assert_exit(compare_edited("s/\"n\":/\"m\":/", ""), 2);
}

Test(compare, a_method_that_is_now_automatic_is_held_against_the_one_that_was_named) {
    assert_exit(
        program_run("for m in jacobi seidel auto; do sed 's/\"n\":/\"method\": \"'$m'\", &/' "
                    "old/results.jsonl >$m; done; sed -i 's/\"iterations\": /&9/' auto; "
                    "! cmp -s auto jacobi && grep -q '\"iterations\": 9' auto"),
        0);
    const program_result result = program_run("twinbench compare jacobi auto");
    assert_exit(result, 0);
    assert_contains(result.out, ": 3 same\n");
    assert_contains(result.err, "only the new side of toy/x leaves --method to auto");
    assert_exit(program_run("twinbench compare jacobi seidel"), 2);
}

Test(compare, other_conditions_bring_warnings) {
    const program_result result = compare_edited(
        "s/Z80/6502/; s/Haswell/Prescott/; s/\"threads\": 2/\"threads\": 8/", "--allow lattice");
    assert_exit(result, 0);
    assert_contains(result.out, "3 same");
    assert_contains(result.err, "processors differ: Z80, then 6502");
    assert_contains(result.err, "BLAS kernels differ");
    assert_contains(result.err, "thread counts differ: 2, then 8");
    assert_contains(result.err, "--allow 'lattice' matches no case");
}

Test(compare, bad_results_never_pass) {
    static const char *const cases[][2] = {
        {": >f", "holds no cases"},
        {"head -n 1 old/results.jsonl >f", "holds no cases"},
        {"head -c -20 old/results.jsonl >f", "its last line breaks off"},
        {"head -n 9 old/results.jsonl >f", "breaks off in round 3 of 3"},
        {"sed 's/\"format\": 1/\"format\": 2/' old/results.jsonl >f", "newer"},
        {"sed 's,toy/x,toy/y,' old/results.jsonl >f", "no case in common"},
        {"sed s/f00d/beef/ old/results.jsonl >f", "input files differ"},
        {"sed '3s/}$//' old/results.jsonl >f", "line 3"},
        {"cat old/results.jsonl same/results.jsonl >f", "twice"},
        {"rm f", "No such file"},
    };
    for (int i = 0; i < 2 * TB_COUNT(cases); i++) {
        const program_result result =
            program_run("%s; twinbench compare %s", cases[i / 2][0], i % 2 ? "f old" : "old f");
        assert_exit(result, 2);
        assert_contains(result.err, cases[i / 2][1]);
    }
    assert_exit(program_run("sed s/pass/skipped/ old/results.jsonl >f; twinbench compare f f"), 2);
    assert_contains(program_run("head -n 7 old/results.jsonl >f; twinbench compare f old").err,
                    "2 of its 3 rounds");
    assert_exit(program_run("twinbench compare f old --strict"), 2);
}

// Names that are a formula, markup, a format, a shell command and a terminal code at once.
static void make_names_awkward(void) {
    static const char edit[] = "s/\"impl\": \"cpu\"/\"impl\": \"=a|b_<i>\\&%s*`touch "
                               "pwned`\\\\\"\\\\u001b[2J\\\\n\"/; s,toy/x,@toy,";
    assert_exit(program_run("sed -i '%s' */results.jsonl", edit), 0);
}

Test(compare, users_text_stays_text_in_every_format) {
    make_names_awkward();
    assert_exit(program_run("twinbench compare old slow --out c"), 1);
    cr_assert_null(strchr(scratch_read("c/comparison.txt", NULL), '\033'));
    assert_contains(scratch_read("c/comparison.md", NULL),
                    "\\@toy =a\\|b\\_\\<i\\>\\&%s\\*\\`touch");
    assert_contains(scratch_read("c/comparison.csv", NULL), "\n\"'@toy =a|b");
    assert_contains(scratch_read("c/comparison.csv", NULL), ",\"'=a|b");
    assert_xml(scratch_read("c/comparison.xml", NULL));
    assert_contains(scratch_read("c/comparison.xml", NULL), "tests=\"3\" failures=\"1\"");
    assert_xml(program_run("twinbench report slow --format junit").out);
    assert_exit(program_run("twinbench history . --out h"), 0);
    if (program_run("command -v gnuplot").status != 0)
        cr_skip_test("the charts need gnuplot");
    assert_contains(scratch_read("c/comparison.svg", NULL), "%s*`touch pwned`");
    assert_contains(program_run("cat h/*.svg").out, "%s*`touch pwned`");
    cr_assert(access("c/pwned", F_OK) != 0 && access("h/pwned", F_OK) != 0);
}

Test(compare, history_names_the_commits_of_steps) {
    for (int day = 1; day <= 12; day++)
        test_write_results(tb_show("all/%d", day).text, day, day >= 5 && day < 10 ? 1.3 : 1);
    const program_result result =
        program_run("sed -i '/\"n\": 3/s/1e-14/5e-13/g' all/1[12]/results.jsonl; twinbench history "
                    "all --format markdown | tr -s ' '");
    assert_contains(result.out, "| c5 | c4 | 2026-01-05T00:00:00Z | toy/x cpu n=2 | slower | time "
                                "+30.0% | |\n| c10 | c9 |");
    assert_contains(result.out,
                    "| c11 | c10 | 2026-01-11T00:00:00Z | toy/x cpu n=3 | less-accurate |");
    assert_contains(result.out, "runs: 12, cases: 3, steps: 3");
    cr_assert_str_eq(program_run("ls all/history/*.dat | wc -l").out, "2\n");
    assert_contains(program_run("twinbench history all --label tag --order label --where n=3").out,
                    "v90  v89");
    assert_contains(program_run("twinbench history all --label tg").err, "the keys are tag");
    const program_result damaged =
        program_run(": >all/7/results.jsonl; twinbench history all --where n=1");
    assert_exit(damaged, 2);
    assert_contains(damaged.err, "all/7/results.jsonl is empty");
    assert_contains(damaged.out, "runs: 11");
    assert_exit(program_run("twinbench history old"), 2);
}

Test(compare, exports_have_what_their_readers_need) {
    const json_t *gbench = program_json(program_run("twinbench report slow --format gbench")),
                 *rows = json_object_get(gbench, "benchmarks");
    cr_assert(json_is_array(json_object_get(json_object_get(gbench, "context"), "caches")));
    cr_assert_eq(json_array_size(rows), 9);
    const json_t *last = json_array_get(rows, 2);
    cr_assert(tb_json_is(last, "name", "toy/x cpu n=1 file=a.dat+G threads=2") &&
              tb_json_is(last, "time_unit", "ns"));
    cr_assert_float_eq(tb_json_number_at(last, "real_time"), 1.001e9, 1, "the median comes last");
    const json_t *action = program_json(program_run("twinbench report old slow --format action"));
    cr_assert_eq(json_array_size(action), 6);
    assert_contains(tb_json_text_at(json_array_get(action, 4), "name"),
                    "n=2 file=a.dat+G threads=2 run=slow");
    cr_assert_float_eq(tb_json_number_at(json_array_get(action, 4), "value"), 2.3023e9, 1);
    const program_result junit =
        program_run("sed '/\"n\": 1/s/pass/fail/; /\"n\": 2/s/pass/skipped/; s/\"seconds\"/\"s\"/' "
                    "old/results.jsonl >f; twinbench report f --format junit");
    assert_contains(junit.out, "tests=\"3\" failures=\"1\" errors=\"0\" skipped=\"1\"");
    assert_exit(program_run("twinbench report f --format gbench"), 2);
    const program_result torn =
        program_run("head -c -20 old/results.jsonl >f; twinbench report f --format junit");
    assert_contains(torn.out, "errors=\"1\"");
    assert_contains(torn.err, "f is cut short");
}
