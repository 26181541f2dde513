// The circuit benchmarks, as a user runs them.
#include "tests/support/program.h"

#define ONE_CASE " --impl cpu --precision double --json"
#define WRITE_DATA "for i in 1 2 3 4 5 6; do printf '0,0,1,1\\n1,1,0,0\\n1,?,0,0\\n'; done >d.csv; "

TestSuite(circuits, .init = scratch_enter, .fini = scratch_leave);

static json_t *only_row(program_result result) {
    assert_exit(result, 0);
    return program_row(program_records(result.out, "case"), "cpu");
}

static double answer_of(const json_t *row, const char *key) {
    return tb_json_number_at(json_object_get(row, "answer"), key);
}

Test(circuits, a_trained_circuit_is_saved_once_and_reads_back) {
#define TRAIN                                                                                      \
    "twinbench verify circuit/em --circuit hclt --latents 8 --data d.csv --test-data d.csv "       \
    "--update epoch "                                                                              \
    "--pseudocount 0.01 --epochs 30 --save-circuit out/c.jpc"
    const json_t *trained = only_row(program_run(WRITE_DATA TRAIN ONE_CASE));
    cr_assert_float_eq(answer_of(trained, "mean_log_likelihood"), -0.6365, 0.01);
    cr_assert_eq(answer_of(trained, "checked_epochs"), 30);
    cr_assert_lt(answer_of(trained, "closest_epoch_share"), 1);
    cr_assert_lt(answer_of(trained, "epoch_error"), answer_of(trained, "epoch_tolerance"));
    const json_t *read = only_row(
        program_run("twinbench verify circuit/forward --circuit out/c.jpc --data d.csv" ONE_CASE));
    cr_assert_float_eq(answer_of(read, "mean_log_likelihood"),
                       answer_of(trained, "test_log_likelihood"), 1e-13);
    const program_result again = program_run(TRAIN);
    assert_exit(again, 2);
    assert_contains(again.err, "will not be overwritten");
    assert_contains(program_run("twinbench dataset info out/c.jpc").out, "smooth and decomposable");
}

Test(circuits, a_stand_in_is_named_and_is_itself_checked) {
    const program_result result =
        program_run("twinbench verify circuit --circuit hmm --latents 16 --categories 9 --batch 40 "
                    "--oracle-seconds 0.001 --impl oracle,cpu --precision double --json");
    assert_exit(result, 0);
    cr_assert_eq(json_array_size(program_records(result.out, "case")), 6);
    assert_contains(result.out, "the stand-in against the oracle");
}

Test(circuits, a_timed_row_has_its_layers_and_the_documented_work) {
    const json_t *row = only_row(program_run(
        "twinbench bench circuit/flows --circuit hmm --latents 8 --variables 3 --categories 2 "
        "--batch 10 --path blocks --rounds 1 --sample-seconds 0.01 --out r" ONE_CASE));
    const double seconds = tb_json_number_at(json_object_get(row, "seconds"), "median");
    cr_assert_float_eq(1e9 * tb_json_number_at(row, "gflops") * seconds, 6 * 10 * (2 * 64 + 8),
                       1e-6);
    cr_assert_eq(answer_of(row, "sum_read_bytes"), 8 * (10 * 3 * 8 + 64 + 8));
    cr_assert_eq(answer_of(row, "sum_reloaded_bytes"), 8 * 11 * (2 * 64 + 8));
    cr_assert_gt(tb_json_number_at(json_object_get(row, "phases"), "product_layers"), 0);
}

Test(circuits, a_check_that_cannot_fail_confirms_nothing) {
    const char *const commands[][2] = {
        {"printf 'jpc 1\\nC 0 0 1 0 -800\\n' >c.jpc; echo 1 >d.csv; twinbench verify "
         "circuit/forward --circuit c.jpc --data d.csv" ONE_CASE,
         "under 2e-308"},
        {"twinbench verify circuit/em --circuit hmm --latents 8 --variables 6 --categories 4 "
         "--batch 1 --rows 600 --step 0.9 --pseudocount 1e-7 --threads 1 --impl cpu --precision "
         "single --json",
         "would pass too"}};
    for (int i = 0; i < TB_COUNT(commands); i++) {
        const program_result result = program_run("%s", commands[i][0]);
        assert_contains(result.out, "\"status\": \"unconfirmed\"");
        assert_contains(result.out, commands[i][1]);
    }
    only_row(program_run(
        "echo 0 >d.csv; twinbench verify circuit/forward --circuit c.jpc --data d.csv" ONE_CASE));
}
