// Histories of nightly runs, whose times are written out here.
#include "core/base/text.h"
#include "tests/support/program.h"

TestSuite(history, .init = scratch_enter, .fini = scratch_leave);

// A run of one round for each of the microseconds. Case 0 takes those, and the others 100.
static void write_nights(const char *microseconds, int cases) {
    const tb_texts times = tb_split(microseconds, " ");
    assert_exit(program_run("rm -rf all; mkdir all"), 0);
    for (int day = 1; day <= times.count; day++) {
        FILE *file = fopen(tb_show("all/%d.jsonl", day).text, "w");
        fprintf(file,
                "{\"record\": \"run\", \"format\": 1, \"commit\": \"c%d\", \"date\": "
                "\"2026-01-%02dT02:00:00Z\", \"labels\": {\"job\": \"<b>%d\"}}\n",
                day, day, day);
        for (int n = 0; n < cases; n++)
            fprintf(
                file,
                "{\"record\": \"case\", \"benchmark\": \"toy/x\", \"impl\": \"cpu\", \"round\": 1, "
                "\"axes\": {\"n\": %d}, \"status\": \"pass\", \"seconds\": {\"median\": %se-6, "
                "\"low\": 9e-5, \"high\": 5e-4}}\n",
                n, n == 0 ? times.items[day - 1] : "100");
        fclose(file);
    }
}

#define EIGHT_NIGHTS "124 173 122 174 186 440 436 411"

Test(history, the_runs_on_each_side_are_the_evidence) {
    static const char *const cases[][3] = {
        {EIGHT_NIGHTS, "c6  c5", "steps: 1\n"},
        {"124 173 122 440 436 411 174 186 130", "faster", "steps: 2\n"},
        {"124 173 122 174 186", "runs: 5", "steps: 0\n"},
        {"124 173 122 174 186 440", "5 before and 1 after", "steps: 0, undecided: 1\n"},
        {"124 440", "undecided  time +254.8%", "steps: 0, undecided: 1\n"},
        {"100 101 99 300 100 102 101", "c4  c3", "steps: 0, undecided: 1\n"},
        {"100 101", "runs: 2", "steps: 0\n"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        write_nights(cases[i][0], 1);
        const program_result result = program_run("twinbench history all --charts none");
        assert_exit(result, 0);
        assert_contains(result.out, cases[i][1]);
        assert_contains(result.out, cases[i][2]);
    }
}

Test(history, only_a_new_step_for_the_worse_fails) {
    static const struct {
        const char *times, *options;
        int status;
    } cases[] = {
        {EIGHT_NIGHTS, "", 1},
        {EIGHT_NIGHTS, "--allow 'n=0 slower'", 0},
        {EIGHT_NIGHTS, "--since c6", 0},
        {EIGHT_NIGHTS, "--since nothing", 2},
        {EIGHT_NIGHTS " 420 430", "", 0},
        {EIGHT_NIGHTS " 420 430", "--since 2026-01-05", 1},
        {"411 436 440 430 420 124 173 122", "", 0},
        {"100 101 99 100 200", "", 0},
        {"100 101 99 100 200", "--strict", 1},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        write_nights(cases[i].times, 2);
        assert_exit(
            program_run("twinbench history all --charts none --fail-on-step %s", cases[i].options),
            cases[i].status);
    }
}

Test(history, it_draws_what_has_stepped_with_the_times_of_the_report) {
    write_nights("100 101 99 100 102 440 436 431", 1000);
    assert_exit(program_run("twinbench history all --label job"), 0);
    cr_assert_str_eq(program_run("ls all/history/*.dat | wc -l").out, "1\n");
    assert_contains(program_run("cat all/history/*.dat").out, "\n5 0.00044 9e-05 0.0005 ");
    assert_contains(program_run("cat all/history/*.gp").out, "('2026-01-02' 1)");
    const char *page = scratch_read("all/history/history.html", NULL);
    const char *steps = strstr(page, "<h2>Steps"), *cases = strstr(page, "<h2>Cases");
    cr_assert(steps && steps == strstr(page, "<h2>") && cases > steps);
    assert_contains(page, "<td>&#60;b&#62;6</td>");
    assert_exit(program_run("twinbench history all --where n=7,8 --out two"), 0);
    cr_assert_str_eq(program_run("ls two/*.dat | wc -l").out, "2\n");
}

Test(history, csv_has_a_row_for_each_case_and_run) {
    write_nights(EIGHT_NIGHTS, 2);
    const char *csv = program_run("twinbench history all --format csv --charts none | tee csv").out;
    assert_contains(csv, "run,label,date,commit,label_job,benchmark,impl,device,n,status,seconds,");
    assert_contains(csv,
                    "all/6.jsonl,c6,2026-01-06T02:00:00Z,c6,<b>6,toy/x,cpu,,0,pass,0.00044,9e-05,"
                    "0.0005,,,slower,time +179.7%,2.79");
    cr_assert_str_eq(program_run("wc -l <csv").out, "17\n");
}

Test(history, the_table_says_which_steps_are_new) {
    write_nights("100 101 99 100 200 202 199 201 200 400 404 398", 1);
    const char *table = program_run("twinbench history all --charts none | tr -s ' '").out;
    assert_contains(table, "time +100.4%\n");
    assert_contains(table, "time +99.9% new\n");
}
