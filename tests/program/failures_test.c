// What the harness does with implementations that are wrong,
// crash or hang, and with a run cut short.

#include "tests/support/program.h"

TestSuite(failures, .init = scratch_enter, .fini = scratch_leave);

static void assert_row(const json_t *rows, const char *impl, const char *status,
                       const char *reason) {
    cr_assert_str_eq(tb_json_text_at(program_row(rows, impl), "status"), status);
    assert_contains(tb_json_text_at(program_row(rows, impl), "reason"), reason);
}

Test(failures, a_failure_shows_its_worst_entry_and_a_command_that_repeats_it) {
    const program_result result = program_run("fixture verify toy --length 8 --impl wrong,cpu");
    assert_exit(result, 1);
    assert_contains(result.out, "y[entry 5] is 0.25, and should be 12");
    const char *command =
        strstr(result.out, "to repeat it: twinbench ") + strlen("to repeat it: twinbench ");
    const program_result again = program_run("fixture %.*s", (int)strcspn(command, "\n"), command);
    assert_exit(again, 1);
    assert_contains(again.out, "0 passed, 1 failed");
}

Test(failures, only_an_output_that_passes_before_and_after_timing_gets_a_time) {
    const program_result result =
        program_run("fixture bench toy --length 8 --impl wrong,lazy,mute,cpu --sample-seconds 0.01 "
                    "--rounds 2 --json");
    assert_exit(result, 1);
    const json_t *rows = program_records(result.out, "case");
    cr_assert_eq(json_array_size(rows), 5);
    assert_row(rows, "lazy", "fail", "after timing");
    assert_row(rows, "mute", "fail", "nan");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        cr_assert_eq(json_object_get(row, "seconds") != NULL, tb_json_is(row, "impl", "cpu"));
        cr_assert_eq(json_object_get(row, "gflops") != NULL, tb_json_is(row, "impl", "cpu"));
    }
}

Test(failures, a_crash_or_a_hang_costs_one_row) {
    const program_result result =
        program_run("fixture verify toy --length 8 --impl crash,hang,cpu,noisy --timeout 3 --json");
    assert_exit(result, 3);
    const json_t *rows = program_records(result.out, "case");
    assert_row(rows, "crash", "error", "crashed");
    assert_row(rows, "hang", "error", "timed out");
    assert_row(rows, "cpu", "pass", "");
    assert_row(rows, "noisy", "pass", "");
    assert_contains(result.err, "chatter");
}

Test(failures, a_crash_while_building_costs_that_problem_alone) {
    const program_result result = program_run("fixture verify toy --length 13,14 --impl cpu,noisy");
    assert_exit(result, 3);
    assert_contains(result.out, "while building the problem");
    assert_contains(result.out, "2 passed, 0 failed, 0 skipped, 2 could not be run");
}

Test(failures, a_size_that_cannot_fit_costs_its_own_rows) {
    const program_result result = program_run("fixture verify toy --length 8,1e15 --impl cpu");
    assert_exit(result, 3);
    assert_contains(result.err, "24.0 PB of memory");
    assert_contains(result.out, "1 passed");
}

Test(failures, ctrl_c_loses_no_row_and_resume_runs_only_the_rest) {
    const program_result result =
        program_run("fixture verify toy --impl cpu,interrupt --rounds 2 --out r");
    assert_exit(result, 130);
    assert_contains(result.err, "--resume --out r");
    const char *before = scratch_read("r/results.jsonl", NULL);
    cr_assert_eq(json_array_size(program_records(before, "case")), 1);
    assert_exit(program_run("ls -d twinbench-*"), 2);

    const program_result resumed =
        program_run("touch calm; printf '{\"record\": \"ca' >>r/results.jsonl; fixture verify "
                    "--resume --out r");
    assert_exit(resumed, 0);
    const char *after = scratch_read("r/results.jsonl", NULL);
    cr_assert_eq(strncmp(before, after, strlen(before)), 0);
    cr_assert_eq(json_array_size(program_records(after, "case")), 8);
}

Test(failures, a_full_disk_leaves_whole_rows) {
    const program_result result =
        program_run("ulimit -f 8; fixture verify toy --length 20:30 --impl cpu --out r >/dev/null");
    assert_exit(result, 3);
    assert_contains(result.err, "cannot write r/results.jsonl");
    size_t size = 0;
    const char *kept = scratch_read("r/results.jsonl", &size);
    cr_assert_eq(kept[size - 1], '\n');
    cr_assert_gt(json_array_size(program_records(kept, "case")), 0);
    const program_result resumed = program_run("fixture verify --resume --out r");
    assert_contains(resumed.out, "11 passed");
}

Test(failures, results_are_never_overwritten_or_mixed) {
    assert_exit(program_run("fixture verify toy --impl cpu --out r"), 0);
    const char *before = scratch_read("r/results.jsonl", NULL);
    assert_exit(program_run("fixture verify toy --impl cpu --out r"), 2);
    assert_exit(program_run("fixture bench --resume --out r"), 2);
    cr_assert_str_eq(scratch_read("r/results.jsonl", NULL), before);
}

Test(failures, a_slow_problem_is_built_once_for_all_rounds) {
    assert_exit(program_run("fixture verify toy --length 99 --impl cpu --rounds 3"), 0);
    cr_assert_str_eq(scratch_read("builds", NULL), "x");
}

Test(failures, selftest_exposes_a_lax_check) {
    assert_exit(program_run("fixture selftest toy --impl cpu"), 0);
    const program_result result = program_run("fixture selftest toy --impl cpu --judge lax");
    assert_exit(result, 1);
    assert_contains(result.err, "a flipped sign went unnoticed");
}

Test(failures, resume_keeps_the_stored_cases_under_other_options) {
    assert_exit(program_run("fixture verify toy --length 99 --impl cpu --timeout 0.01 --out r"), 3);
    const program_result result = program_run("fixture verify --resume --out r --timeout 100");
    assert_exit(result, 0);
    assert_contains(result.out, "\n1 passed, 0 failed, 0 skipped\n");
}

Test(failures, resume_refuses_other_checks_and_changed_files) {
    const char *field = "rm -f g; twinbench dataset generate --gauge random --volume 2 --out g";
    assert_exit(program_run("%s && twinbench verify lattice/dslash --gauge g --out r", field), 0);
    assert_contains(program_run("twinbench verify --resume --out r --tolerance 1e-20").err,
                    "--tolerance was inf");
    assert_contains(program_run("%s --seed 2 && twinbench verify --resume --out r", field).err,
                    "g has changed");
}
