// Tables and charts of a results file that is written out here.
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/program.h"

// As JSON, a name that is a formula, markup, a shell command and a terminal code at once.
#define AWKWARD "=a|b_<i>*'`touch pwned`'\\\"\\u001b[2J\\n"

static void add_row(FILE *file, const char *impl, const char *gauge, int size, int round,
                    double seconds) {
    fprintf(file,
            "{\"record\": \"case\", \"benchmark\": \"toy/x\", \"impl\": \"%s\", \"round\": %d, "
            "\"axes\": {\"gauge\": \"%s\", \"n\": %d}, \"status\": \"pass\", \"error\": 1e-8, "
            "\"tolerance\": 1e-6, \"checks\": [{\"error\": 1e-8}], "
            "\"answer\": {\"lnL\": \"-inf\"}, \"size\": %d, \"seconds\": {\"median\": %g, "
            "\"low\": %g, \"high\": %g}, \"gflops\": %g, \"future\": 1}\n",
            impl, round, gauge, size, size, seconds, seconds, seconds, 8 / seconds);
}

static void write_results(void) {
    scratch_enter();
    FILE *file = fopen("results.jsonl", "w");
    fputs(
        "{\"record\": \"run\", \"format\": 1, \"benchmarks\": {\"toy/x\": {\"headline\": "
        "\"lnL\", \"size_axes\": \"n\", \"throughput\": \"gflops\"}}}\n{\"record\": \"future\"}\n",
        file);
    for (int round = 1; round <= 3; round++)
        for (int size = 1; size <= 2; size++) {
            add_row(file, "cpu", "plain", size, round, 4 * size);
            add_row(file, "gpu", "plain", size, round, size * (double[]){0.5, 2, 1}[round - 1]);
            add_row(file, "gpu", AWKWARD, size, round, 1);
        }
    fputs("{\"record\": \"case\", \"benchm", file);
    fclose(file);
}

TestSuite(report, .init = write_results, .fini = scratch_leave);

Test(report, rounds_are_pooled_and_speed_ups_survive_a_filter) {
    const program_result result = program_run(
        "twinbench report . --format csv --where impl=gpu --where gauge=plain --where n=1.0 "
        "--columns impl,rounds,seconds,seconds_low,seconds_high,gflops,speedup,lnL");
    assert_exit(result, 0);
    cr_assert_str_eq(result.out, "impl,rounds,seconds,seconds_low,seconds_high,gflops,speedup,"
                                 "lnL\ngpu,3,1,0.5,2,8,4,-inf\n");
    assert_contains(program_run("twinbench report . --baseline gpu --where impl=cpu").out, "0.25x");
}

Test(report, a_case_that_failed_in_any_round_has_no_time) {
    const program_result result = program_run(
        "sed '0,/\"pass\"/s//\"fail\"/; /\"fail\"/s/\"seconds\"/\"gone\"/' results.jsonl >f; "
        "twinbench report f --format csv --where impl=cpu --columns n,status,seconds");
    cr_assert_str_eq(result.out, "n,status,seconds\n1,fail,\n2,pass,8\n");
}

Test(report, the_first_rounds_joules_stand_for_the_case) {
    const program_result result =
        program_run("sed '/\"round\": 1/s/\"future\": 1/\"joules\": 0.25/; /\"round\": "
                    "2/s/1e-8/2e-8/' results.jsonl >f; twinbench report f");
    assert_contains(result.out, "250 mJ");
}

Test(report, users_text_stays_text) {
    assert_contains(program_run("twinbench report . --format csv").out,
                    "\"'=a|b_<i>*'`touch pwned`'\"\"?[2J\n\"");
    assert_contains(program_run("twinbench report . --format markdown").out,
                    "=a\\|b\\_\\<i\\>\\*'\\`touch pwned\\`'\" \\[2J ");
    cr_assert_null(strchr(program_run("twinbench report .").out, '\033'));
}

Test(report, bad_results_and_names_are_refused) {
    static const char *const cases[][2] = {
        {": >f; twinbench report f", "holds no cases"},
        {"echo hello >f; twinbench report f", "line 1"},
        {"sed 's/\"format\": 1/\"format\": 2/' results.jsonl >f; twinbench report f", "newer"},
        {"sed '4s/}$//' results.jsonl >f; twinbench report f", "line 4"},
        {"head -n 5 results.jsonl >g; cat g g >f; twinbench report f", "twice"},
        {"head -n 5 results.jsonl | sed '$s/}$/,}/' >f; twinbench report f", "line 5"},
        {"twinbench report . --columns gflop", "did you mean 'gflops'"},
        {"twinbench report . --where gage=x", "did you mean 'gauge'"},
        {"twinbench report . --where n=3", "the values are 1,2"},
        {"twinbench report . --baseline tpu", "cpu,gpu"},
        {"twinbench plot . --x n", "both --x and --y"},
        {"twinbench plot . --x n --y impl", "nothing to draw"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result = program_run("%s", cases[i][0]);
        assert_exit(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

Test(report, too_many_axes_or_panels_are_refused) {
    static const char *const cases[][3] = {
        {"s/.gauge.:/\\\"a$i\\\":/", "report f", "over 256 different axes"},
        {"s/plain/g$i/", "plot f --x n --y seconds", "over 36 panels"}};
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result =
            program_run("{ head -n 1 results.jsonl; for i in $(seq 600); do sed -n \"3{%s;p}\" "
                        "results.jsonl; done; } >f; "
                        "twinbench %s",
                        cases[i][0], cases[i][1]);
        assert_exit(result, 2);
        assert_contains(result.err, cases[i][2]);
    }
}

Test(report, a_filter_that_keeps_nothing_names_a_few_values_and_the_nearest) {
    const program_result result =
        program_run("{ head -n 1 results.jsonl; for i in $(seq 600); do sed -n "
                    "\"3{s/plain/field$i/;p}\" results.jsonl; done; } >f; "
                    "twinbench report f --where gauge=feld599");
    assert_exit(result, 2);
    assert_contains(result.err, ",field20 and 580 more; did you mean 'field599'?");
}

Test(report, the_last_dash_is_solid_and_no_two_curves_look_alike) {
    assert_exit(program_run("sed -i '/\"cpu\"/s/\"n\": 1/&, \"m\": 1/; /plain.*\"n\": 2/s/\"n\": "
                            "2/&, \"m\": 2/' results.jsonl; program=$(command -v twinbench); "
                            "PATH=/nowhere $program plot . --x n --y gflops --by impl,m"),
                0);
    cr_assert_str_eq(
        program_run("sed -n 's/.*curve.b. = \\([0-9]\\).*dash.b. = \\([0-9]\\).*/\\1:\\2/p' "
                    "charts/*.gp | sort -u | xargs")
            .out,
        "1:2 2:3 3:1 4:1\n");
}

Test(report, a_scale_is_finite_whatever_the_numbers) {
    static const char *const edits[] = {
        "s/\"low\": 4,/\"low\": 0,/", "s/\"gflops\": 2,/\"gflops\": 1e-320,/",
        "s/\"gflops\": 2,/\"gflops\": 1.7e308,/", "s/\"gflops\": 2,/\"gflops\": -1.7e308,/"};
    for (int i = 0; i < TB_COUNT(edits); i++) {
        const program_result result =
            program_run("sed '/cpu/%s' results.jsonl >f; ! cmp -s f results.jsonl && twinbench "
                        "plot f --x n --y gflops",
                        edits[i]);
        assert_exit(result, 0);
        const char *script = scratch_read("charts/toy-x-gflops-against-n.gp", NULL);
        const double least = strtod(strstr(script, "y_least = ") + strlen("y_least = "), NULL),
                     most = strtod(strstr(script, "y_most = ") + strlen("y_most = "), NULL);
        cr_assert(isfinite(most - least) && least < 1 && most >= 16, "%s: %g to %g", edits[i],
                  least, most);
    }
}

Test(report, without_gnuplot_charts_keep_their_script_and_data) {
    const program_result result = program_run(
        "program=$(command -v twinbench); PATH=/nowhere $program plot . --x n --y gflops");
    assert_exit(result, 0);
    assert_contains(result.err, "gnuplot is not installed");
    const char *data = scratch_read("charts/toy-x-gflops-against-n.dat", NULL);
    assert_contains(data, "# gauge plain, impl gpu\n1 8 4 16\n2 4 2 8\n");
    assert_contains(scratch_read("charts/toy-x-gflops-against-n.gp", NULL), "array panel_title[2]");
}

Test(report, runs_are_never_joined_into_one_curve) {
    assert_exit(program_run("grep -v '\"n\": 2' results.jsonl >a; grep -v '\"n\": 1' results.jsonl "
                            ">b; twinbench plot a b --where gauge=plain"),
                0);
    assert_contains(scratch_read("charts/toy-x-throughput-gauge-plain.dat", NULL),
                    "# run b, impl gpu\n2 4 2 8\n");
}

Test(report, gnuplot_draws_every_kind_and_runs_nothing) {
    if (program_run("command -v gnuplot").status != 0)
        cr_skip_test("gnuplot is not installed");
    const program_result result =
        program_run("twinbench plot . --format svg,png,pdf && twinbench plot . --x gauge --y "
                    "seconds && twinbench plot . --x seconds --y error --by gauge,impl,n");
    assert_exit(result, 0);
    assert_contains(scratch_read("charts/toy-x-throughput.svg", NULL), "touch pwned");
    cr_assert_eq(strncmp(scratch_read("charts/toy-x-throughput.png", NULL), "\x89PNG", 4), 0);
    cr_assert_eq(strncmp(scratch_read("charts/toy-x-throughput.pdf", NULL), "%PDF", 4), 0);
    cr_assert_neq(access("charts/pwned", F_OK), 0);
}
