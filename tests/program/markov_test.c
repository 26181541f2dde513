// The Markov benchmarks, as a user runs them.
#include <math.h>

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

static json_t *unconfirmed_row(const char *command, const char *reason) {
    json_t *rows = program_records(program_run("%s", command).out, "case");
    const json_t *row = json_array_get(rows, 0);
    cr_assert_str_eq(json_string_value(json_object_get(row, "status")), "unconfirmed");
    assert_contains(json_string_value(json_object_get(row, "reason")), reason);
    return rows;
}

#define RUIN "twinbench verify markov/check --chain walk --property 'P=? [ F x=0 ]' "

Test(chains, the_usual_rule_is_no_pass_where_it_misses) {
    const json_t *rows = unconfirmed_row(RUIN "--const N=9 --stop relative --epsilon 1e-3" ON_CPU,
                                         "the true error is 0.");
    cr_assert_gt(answer_of(rows, 0, "true_error"), 0.01);
    assert_contains(program_run(RUIN "--const N=1 --stop absolute --omega 1" ON_CPU).out,
                    "\"status\": \"pass\"");
}

Test(chains, a_wide_interval_of_the_oracles_confirms_nothing) {
    unconfirmed_row("twinbench verify markov/check --chain walk --property 'P=? [ F<=900 x=0 ]' "
                    "--const N=22 --oracle-seconds 0.001" ON_CPU,
                    "too wide");
    unconfirmed_row("twinbench verify markov/check --chain repair --const N=3 "
                    "--property 'filter(argmax, P=? [ X !\"init\" ])'" ON_CPU,
                    "hangs on a tie");
}

Test(chains, a_table_shows_an_interval_that_holds_the_value) {
    assert_contains(
        program_run("twinbench verify markov/check --chain walk --const N=20 --impl cpu "
                    "--property 'P=? [ F \"both_rich\" ]'")
            .out,
        "0.096101671, 0.096101673");
}

static const char *text_of(const json_t *rows, size_t i, const char *key) {
    return json_string_value(
        json_object_get(json_object_get(json_array_get(rows, i), "answer"), key));
}

Test(chains, an_unbounded_property_is_confirmed_however_little_time_the_oracle_has) {
    const json_t *rows = rows_of(
        program_run(RUIN "--property 'S=? [ P>0.5 [ F x=0 ] ] / 2' --property 'P<1 [ F x=0 ]' "
                         "--const N=22 --method auto,jacobi --oracle-seconds 0.001" ON_CPU),
        6);
    for (size_t i = 0; i < 6; i++)
        cr_assert_str_eq(json_string_value(json_object_get(json_array_get(rows, i), "status")),
                         "pass");
    cr_assert_str_eq(text_of(rows, 0, "solver"), "bicgstab");
    cr_assert_str_eq(text_of(rows, 0, "proof"), "certificate");
    cr_assert_str_eq(text_of(rows, 1, "solver"), "jacobi");
    cr_assert_str_eq(text_of(rows, 2, "proof"), "certificate");
    cr_assert_str_eq(text_of(rows, 4, "solver"), "graph");
}

// An end is reached once in 2^800 tries.
Test(chains, a_large_chain_on_which_no_iteration_converges_is_confirmed) {
    static const char model[] =
        "dtmc module m x : [-800..800] init 0; [] x = 0 -> 0.75 : (x' = 1) + 0.25 : (x' = -1);\n"
        "[] x != 0 & x * x < 640000 -> 0.5 : (x' = x > 0 ? x + 1 : x - 1) + 0.5 : (x' = 0);\n"
        "endmodule";
    scratch_write("m.pm", model, strlen(model));
    const json_t *rows =
        rows_of(program_run("twinbench verify markov/check --chain m.pm --property 'P=? [ F x=800 "
                            "]' --max-iterations 100 --oracle-seconds 0.001" ON_CPU),
                1);
    const json_t *row = json_array_get(rows, 0);
    const json_t *ends = json_object_get(json_object_get(row, "answer"), "oracle_interval");
    cr_assert_str_eq(json_string_value(json_object_get(row, "status")), "pass");
    for (size_t i = 0; i < 2; i++)
        cr_assert_float_eq(json_number_value(json_array_get(ends, i)), 0.75, 1e-13);
}

// The queue's length is geometric in both components.
Test(chains, a_tiny_share_of_several_large_components_is_confirmed) {
    static const char model[] =
        "ctmc module m c : [0..2]; n : [0..1600]; [] c = 0 -> 1 : (c' = 1) + 3 : (c' = 2);\n"
        "[] c > 0 & n < 1600 -> (n' = n + 1); [] n > 0 -> 8 * c : (n' = n - 1); endmodule";
    scratch_write("m.sm", model, strlen(model));
    const json_t *rows =
        rows_of(program_run("twinbench verify markov/check --chain m.sm --property "
                            "'S=? [ n>=20 ]' --oracle-seconds 0.001" ON_CPU),
                1);
    const double share = 0.25 * pow(8, -20) + 0.75 * pow(16, -20);
    cr_assert_str_eq(json_string_value(json_object_get(json_array_get(rows, 0), "status")), "pass");
    cr_assert(answer_of(rows, 0, "lower") <= share && share <= answer_of(rows, 0, "upper"));
}

Test(chains, a_range_with_its_step_last_is_refused) {
    const program_result result = program_run(RUIN "--const N=2:6:2" ON_CPU);
    assert_exit(result, 2);
    assert_contains(result.err, "did you mean 2:2:6?");
    rows_of(program_run(RUIN "--const N=2:2:6" ON_CPU), 3);
}

Test(chains, rounded_probabilities_take_the_type_that_is_asked_for) {
    const json_t *rows = rows_of(
        program_run("printf '3 3\\n0 0 .3333\\n0 1 .3333\\n0 2 .3333\\n' >c.tra; twinbench verify "
                    "markov/check "
                    "--chain c.tra --chain-type dtmc,ctmc --property 'P=? [ F<=1 x=1 ]'" ON_CPU),
        2);
    cr_assert_float_eq(answer_of(rows, 0, "value"), 1 / 3.0, 1e-14);
    cr_assert_float_eq(answer_of(rows, 1, "value"), -expm1(-0.6666) / 2, 1e-12);
    assert_contains(program_run("twinbench dataset info c.tra --chain-type dtmc").out, "DTMC");
    assert_contains(program_run(RUIN "--const N=2 --chain-type ctmc").err,
                    "disagrees with the model");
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

static const json_t *printed_in(const json_t *rows, size_t i) {
    return json_object_get(json_object_get(json_array_get(rows, i), "answer"), "printed");
}

Test(chains, print_lists_the_states_and_leaves_the_value_as_it_is) {
    const json_t *rows = rows_of(
        program_run("twinbench verify markov/check --chain walk --const N=1 "
                    "--property 'filter(printall, P=? [ F x=2 ], y=1)' "
                    "--property 'filter(print, P=? [ F x=2 ], y=0)' "
                    "--property 'filter(print, filter(argmax, R=? [ F \"deadlock\" ]))'" ON_CPU),
        3);
    cr_assert_float_eq(answer_of(rows, 1, "value"), 0.49, 1e-6);
    cr_assert_eq(json_object_size(printed_in(rows, 0)), 3);
    cr_assert_eq(tb_json_number_at(printed_in(rows, 0), "(x=0, y=1)"), 0);
    cr_assert_float_eq(tb_json_number_at(printed_in(rows, 0), "(x=1, y=1)"), 0.49, 1e-6);
    cr_assert_eq(json_object_size(printed_in(rows, 1)), 2);
    cr_assert_eq(tb_json_number_at(printed_in(rows, 1), "(x=2, y=0)"), 1);
    cr_assert_eq(json_object_size(printed_in(rows, 2)), 1);
    cr_assert(json_is_true(json_object_get(printed_in(rows, 2), "(x=1, y=1)")));
}

Test(chains, a_long_list_is_proven_whole_and_cut_short) {
    const char *command = "twinbench verify markov/check --chain walk --const N=22 --property "
                          "'filter(print, P=? [ F \"both_rich\" ])' --impl cpu";
    const json_t *rows = rows_of(program_run("%s --json", command), 1);
    cr_assert_eq(answer_of(rows, 0, "printed_states"), 44 * 44);
    cr_assert_eq(json_object_size(printed_in(rows, 0)), 1000);
    const char *table = program_run("%s", command).out;
    assert_contains(table, "Row 1 prints (x=1, y=1): 7.189");
    assert_contains(table, "Row 1 has 936 more");
}
