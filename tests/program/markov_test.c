// The Markov benchmarks, as a user runs them.
#include "tests/support/program.h"

#define ON_CPU " --impl cpu --precision double --json"

TestSuite(chains, .init = scratch_enter, .fini = scratch_leave);

static json_t *rows_of(program_result result, size_t count) {
    assert_exit(result, 0);
    json_t *rows = program_records(result.out, "case");
    cr_assert_eq(json_array_size(rows), count, "%s", result.out);
    return rows;
}

static double answer_of(const json_t *rows, size_t i, const char *key) {
    return tb_json_number_at(json_object_get(json_array_get(rows, i), "answer"), key);
}

Test(chains, a_file_of_properties_and_a_range_of_constants_are_swept) {
    static const char properties[] = "const int K;\nlabel \"poor\" = x = 0;\n"
                                     "\"soon\": P=? [ F<=K \"poor\" ]\nR=? [ C<=K ];\n";
    scratch_write("p.pctl", properties, strlen(properties));
    const json_t *rows = rows_of(program_run("twinbench verify markov/check --chain walk --const "
                                             "N=1,K=0:1 --property p.pctl" ON_CPU),
                                 4);
    const double values[] = {0, 0, 0.255, 1};
    for (size_t i = 0; i < 4; i++)
        cr_assert_float_eq(answer_of(rows, i, "value"), values[i], 1e-14);
    rows_of(program_run("twinbench verify markov/check --chain walk --const N=1,K=1 --property "
                        "p.pctl#soon" ON_CPU),
            1);
}

Test(chains, a_sweep_of_levels_trades_submatrices_for_instances) {
    const json_t *rows = rows_of(
        program_run(
            "twinbench verify markov/jacobi --chain factory --const B=3 --level 0,5,11" ON_CPU),
        3);
    cr_assert_eq(answer_of(rows, 0, "instances"), 1);
    cr_assert_eq(answer_of(rows, 0, "stored_entries"), answer_of(rows, 0, "transitions"));
    cr_assert_eq(answer_of(rows, 2, "instances"), answer_of(rows, 0, "transitions"));
    cr_assert_lt(answer_of(rows, 1, "matrix_bytes"), answer_of(rows, 0, "matrix_bytes") / 4);
    cr_assert_eq(answer_of(rows, 1, "flops"), 2 * answer_of(rows, 1, "transitions") + 2048);
}

Test(chains, the_oracles_own_row_passes_on_each_kind_of_system) {
    rows_of(program_run(
                "twinbench verify markov/jacobi --chain walk --const N=7 --property 'S=? [ x=0 ]' "
                "--property 'P=? [ F x=0 ]' --property 'R=? [ F \"deadlock\" ]' "
                "--impl oracle,cpu-hybrid --precision double --json"),
            6);
}

Test(chains, the_cap_reports_an_interval_and_says_so) {
    const program_result result =
        program_run("twinbench verify markov/check --chain walk --const N=9 --property 'P=? [ F "
                    "x=0 ]' --max-iterations 50" ON_CPU);
    const json_t *rows = rows_of(result, 1);
    cr_assert(answer_of(rows, 0, "lower") < 0.589 && answer_of(rows, 0, "upper") > 0.59);
    assert_contains(result.err, "not converged within --max-iterations");
}

Test(chains, the_usual_rule_shows_its_true_error) {
    const json_t *rows = rows_of(
        program_run(
            "twinbench verify markov/check --chain walk --const N=9 --property 'P=? [ F x=0 ]' "
            "--stop relative --epsilon 1e-3" ON_CPU),
        1);
    cr_assert_gt(answer_of(rows, 0, "true_error"), 0.01);
}

Test(chains, a_fault_that_only_a_state_shows_is_bad_input) {
    static const char model[] = "dtmc module m x : [0..1]; [] true -> (x' = x + 1); endmodule";
    scratch_write("m.pm", model, strlen(model));
    const program_result result = program_run("twinbench verify markov --chain m.pm");
    assert_exit(result, 2);
    assert_contains(result.err, "m.pm:1:39: the update sets x to 2");
}

Test(chains, a_chain_too_large_is_refused_with_its_size_but_can_be_counted) {
    const program_result result =
        program_run("twinbench verify markov/jacobi --chain factory --const B=999 --impl cpu");
    assert_exit(result, 3);
    assert_contains(result.err, "8000000000000 states");
    assert_contains(program_run("twinbench dataset info " TB_SOURCE_ROOT
                                "/datasets/samples/factory.sm --const B=999")
                        .out,
                    "8000000000000");
}

Test(chains, the_labels_beside_a_list_of_transitions_are_an_input) {
    const json_t *rows = rows_of(
        program_run(
            "printf '2 2\\n0 1 3\\n1 0 1\\n' >c.tra; printf '0=\"up\"\\n1: 0\\n' | gzip >c.lab.gz; "
            "twinbench verify markov/check --chain c.tra --property 'S=? [ \"up\" ]'" ON_CPU),
        1);
    cr_assert_float_eq(answer_of(rows, 0, "value"), 0.75, 1e-6);
    cr_assert_not_null(
        json_object_get(json_object_get(json_array_get(rows, 0), "inputs"), "chain.lab"));
}
