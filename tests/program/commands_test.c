// The real program, as a user runs it.
#include <unistd.h>

#include "tests/support/device.h"
#include "tests/support/program.h"

TestSuite(commands, .init = scratch_enter, .fini = scratch_leave);

#define SMALL "lattice/dslash --volume 4 --impl cpu --precision single --recon 12"

Test(commands, bench_writes_what_it_prints_with_consistent_rates) {
    const program_result result = program_run(
        "twinbench bench " SMALL
        " --rounds 2 --sample-seconds 0.01 --cache cold --label branch=a=b --json --out r");
    assert_exit(result, 0);
    cr_assert_str_eq(result.out, scratch_read("r/results.jsonl", NULL));
    const json_t *run = json_array_get(program_records(result.out, "run"), 0),
                 *rows = program_records(result.out, "case"), *row = json_array_get(rows, 1);
    cr_assert(tb_json_is(json_object_get(run, "labels"), "branch", "a=b"));
    cr_assert_eq(json_array_size(json_object_get(run, "ceilings")), 4);
    cr_assert_eq(tb_json_number_at(row, "round"), 2);
    const json_t *seconds = json_object_get(row, "seconds");
    const double median = tb_json_number_at(seconds, "median");
    cr_assert(tb_json_number_at(seconds, "low") <= median &&
              median <= tb_json_number_at(seconds, "high"));
    cr_assert_float_eq(tb_json_number_at(row, "gflops") * median * 1e9, 128 * 1320, 1e-6);
    cr_assert_float_eq(tb_json_number_at(row, "gbytes_per_second") * median * 1e9, 128 * 576, 1e-6);
    cr_assert_float_eq(tb_json_number_at(row, "model_gbytes_per_second") * median * 1e9, 128 * 1248,
                       1e-6);
    cr_assert_gt(tb_json_number_at(row, "roofline"), 0);
    cr_assert_eq(access("r/charts/lattice-dslash-throughput.gp", R_OK), 0);
}

Test(commands, selftest_catches_every_fault) {
    const program_result result = program_run("twinbench selftest");
    assert_exit(result, 0);
    assert_contains(result.out, "single passed off as double");
}

Test(commands, bad_input_gets_one_line_and_its_exit_status) {
    static const struct {
        const char *arguments, *words;
        int status;
    } cases[] = {
        {"bnech", "did you mean 'bench'", 2},
        {"bench latice", "did you mean 'lattice'", 2},
        {"bench lattice --volmue 4", "did you mean 'volume'", 2},
        {"bench --jsno", "did you mean 'json'", 2},
        {"bench --precision singel", "did you mean 'single'", 2},
        {"bench --impl cpy", "did you mean 'cpu'", 2},
        {"bench --gauge randon", "did you mean 'random'", 2},
        {"bench --recon 9", "not one of 18,12,8", 2},
        {"bench machine --volume 4", "not an axis of the selected", 2},
        {"bench --volume 4x4x5x8", "must be even", 2},
        {"bench --rounds 0", "--rounds", 2},
        {"bench --out", "needs a value", 2},
        {"bench " SMALL " --out /dev/null/r", "cannot write to the folder", 2},
        {"bench lattice/dslash --volume 200 --impl cpu", "of memory", 3},
        {"bench " SMALL " --require-gpu --device 1000", "no GPU", 3},
        {"bench lattice/dslash --impl cpu --precision bf16", "nothing could be run", 3},
        {"report nowhere", "No such file", 2},
        {"dataset generate --gauge unit --volume 3 --out f", "must be even", 2},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result = program_run("twinbench %s", cases[i].arguments);
        assert_exit(result, cases[i].status);
        const char *last_line = strrchr(result.err, '\n'),
                   *first_error = strstr(result.err, "twinbench: warning")
                                      ? strchr(result.err, '\n') + 1
                                      : result.err;
        assert_contains(first_error, cases[i].words);
        cr_assert_eq(strchr(first_error, '\n'), last_line, "%s", result.err);
        cr_assert_str_empty(result.out);
    }
    cr_assert_neq(access("results", F_OK), 0);
}

Test(commands, without_a_gpu_its_rows_say_why_they_were_skipped) {
    const program_result result =
        program_run("twinbench verify lattice/dslash --volume 4 --device 1000 --json");
    assert_exit(result, 0);
    const json_t *row = program_row(program_records(result.out, "case"), "gpu");
    cr_assert(tb_json_is(row, "status", "skipped"));
    assert_contains(tb_json_text_at(row, "reason"), "no GPU");
}

Test(commands, a_generated_file_is_the_field_that_its_seed_gives) {
    assert_exit(program_run("twinbench dataset generate --gauge random --volume 4 "
                            "--seed 3000000000 --out 'my field, 1.lime'"),
                0);
    assert_exit(
        program_run("twinbench dataset generate --gauge unit --volume 4 --out 'my field, 1.lime'"),
        2);
    const program_result result =
        program_run("twinbench verify " SMALL
                    " --gauge random --gauge 'my field, 1.lime' --seed 3000000000 --json");
    assert_exit(result, 0);
    const json_t *rows = program_records(result.out, "case"), *from_file = json_array_get(rows, 1);
    cr_assert(json_equal(json_object_get(json_array_get(rows, 0), "answer"),
                         json_object_get(from_file, "answer")));
    cr_assert(tb_json_is(json_object_get(from_file, "axes"), "reunitarise", "yes"));
    const char *hash =
        tb_json_text_at(json_object_get(json_object_get(from_file, "inputs"), "gauge"), "sha256");
    cr_assert_eq(strncmp(program_run("sha256sum 'my field, 1.lime'").out, hash, 64), 0);
}

Test(commands, the_sample_passes_in_every_format) {
    const program_result result = program_run(
        "twinbench verify lattice/dslash --gauge '" TB_SOURCE_ROOT
        "/datasets/samples/quenched-4x4x4x8.nersc' --gauge-fix none,temporal --impl cpu");
    assert_exit(result, 0);
    assert_contains(result.out, "18 passed");
}

Test(commands, rows_say_what_they_were_checked_against) {
    const program_result result =
        program_run("twinbench verify lattice/dslash --volume 4 --rhs 3 --impl oracle,cpu "
                    "--precision double --recon 18 --oracle-seconds 0 --json");
    assert_exit(result, 0);
    const json_t *rows = program_records(result.out, "case");
    cr_assert(tb_json_is(program_row(rows, "cpu"), "checked_against", "oracle (sample)"));
    cr_assert(tb_json_is(program_row(rows, "oracle"), "checked_against", "cpu"));
}

Test(commands, the_users_tolerance_can_only_tighten) {
    assert_exit(program_run("twinbench verify " SMALL " --tolerance 1e-6"), 0);
    assert_exit(program_run("twinbench verify " SMALL " --tolerance 1e-9"), 1);
    assert_exit(program_run("fixture verify toy --impl wrong --tolerance 100"), 1);
}

Test(commands, outputs_and_truths_can_be_saved) {
    assert_exit(program_run("twinbench verify " SMALL " --profile --save-output saved"), 0);
    assert_exit(program_run("ls saved/*/problem/links.npy saved/*/truth/result.npy "
                            "saved/*/cpu-single-12-*/result.npy"),
                0);
}

Test(commands, list_shows_only_the_precisions_that_can_be_run) {
    assert_contains(program_run("twinbench list markov/check").out, "--precision double,single ");
    assert_contains(program_run("twinbench list lattice/solve").out,
                    "--precision double,single,half ");
    assert_contains(program_run("twinbench list circuit/flows").out,
                    "--precision double,single,tf32,bf16 ");
}

Test(commands, list_help_and_dry_run_describe_without_running) {
    assert_contains(program_run("twinbench list '*/dslash'").out, "--recon 18,12,8");
    assert_contains(program_run("twinbench bench --help").out, "--resume");
    const program_result result = program_run("twinbench bench " SMALL " --threads 1:3 --dry-run");
    assert_contains(result.out, "3 cases, of which 3 would run");
    cr_assert_neq(access("results", F_OK), 0);
}

ParameterizedTestParameters(commands, the_ceilings_catch_faults_on_every_device) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, commands, the_ceilings_catch_faults_on_every_device) {
    test_device device;
    test_device_open(&device, name->name);
    const program_result result =
        program_run("twinbench selftest machine --impl %s", device.is_gpu ? "gpu" : "cpu");
    test_device_close(&device);
    assert_exit(result, 0);
    assert_contains(result.out, "machine/flops");
}
