// The phylo benchmarks, as a user runs them.
#include "core/base/npy.h"
#include "core/base/text.h"
#include "tests/support/program.h"

#define SAMPLE TB_SOURCE_ROOT "/datasets/samples/simulated-12"
#define ON_SAMPLE "--alignment '" SAMPLE ".fasta' --tree '" SAMPLE ".nwk' "
#define ONE_CASE " --impl cpu --precision double --json"

TestSuite(phylo, .init = scratch_enter, .fini = scratch_leave);

static json_t *only_row(const char *arguments) {
    const program_result result = program_run("twinbench %s" ONE_CASE, arguments);
    assert_exit(result, 0);
    return program_row(program_records(result.out, "case"), "cpu");
}

static json_t *answer_of(const json_t *row, const char *key) {
    return json_object_get(json_object_get(row, "answer"), key);
}

Test(phylo, a_generated_file_is_the_simulated_problem) {
#define RECIPE "--model GY94+F+G2 --genetic-code 2 --taxa 7 --patterns 30 --seed 3000000000"
    const program_result written =
        program_run("twinbench dataset generate " RECIPE " --out d/x.fa");
    assert_exit(written, 0);
    assert_contains(written.out, "branches    12, of which 0");
    const json_t *simulated = only_row("verify phylo/gradient " RECIPE);
    const json_t *read = only_row("verify phylo/gradient --model GY94+F+G2 --genetic-code 2 "
                                  "--alignment d/x.fa --tree d/x.nwk");
    cr_assert(json_equal(answer_of(read, "gradient"), answer_of(simulated, "gradient")));
    cr_assert_eq(json_integer_value(answer_of(read, "patterns")), 30);
    cr_assert(tb_json_is(json_object_get(read, "axes"), "model", "GY94{2,0.5}+F+G2{0.5}"));
    cr_assert_not_null(json_object_get(json_object_get(read, "inputs"), "tree"));
    assert_exit(program_run("twinbench dataset generate " RECIPE " --out d/x.fasta"), 2);
}

Test(phylo, a_strict_clock_is_the_derivative_by_the_scale) {
    const json_t *row = only_row("verify phylo/gradient " ON_SAMPLE "--model JC --branch-sets all");
    const json_t *longer =
        only_row("verify phylo/likelihood " ON_SAMPLE "--model JC --scale-lengths 1.0001");
    const json_t *shorter =
        only_row("verify phylo/likelihood " ON_SAMPLE "--model JC --scale-lengths 0.9999");
    const double change = json_real_value(answer_of(longer, "log_likelihood")) -
                          json_real_value(answer_of(shorter, "log_likelihood"));
    cr_assert_float_eq(json_real_value(json_array_get(answer_of(row, "set_scale_gradient"), 0)),
                       change / 2e-4, 1e-5);
}

Test(phylo, saved_columns_add_up_to_the_gradient) {
    const json_t *row =
        only_row("verify phylo/gradient " ON_SAMPLE "--model HKY+I+G4 --save-output s");
    const char *folder = tb_json_text_at(row, "saved_output");
    tb_arrays output = {0}, problem = {0};
    assert_ok(tb_arrays_map(&output, folder));
    assert_ok(tb_arrays_map(&problem, tb_show("%s/../problem", folder).text));
    const double *columns = tb_arrays_data(&output, "column_derivatives");
    const double *counts = tb_arrays_data(&problem, "counts");
    double sum = 0;
    for (int c = 0; c < 200; c++)
        sum += counts[c] * columns[3 * 200 + c];
    cr_assert_float_eq(sum, json_real_value(json_array_get(answer_of(row, "gradient"), 3)), 1e-10);
    tb_arrays_release(&problem);
    tb_arrays_release(&output);
}

Test(phylo, a_stand_in_is_named_and_is_itself_checked) {
    const program_result result = program_run(
        "twinbench verify phylo/gradient --taxa 20 --patterns 3000 --oracle-seconds 0.001 "
        "--branch-sets tips --impl oracle,cpu --precision double --json");
    assert_exit(result, 0);
    assert_contains(result.out, "oracle (sample), and cpu in double");
    assert_contains(result.out, "the stand-in against the oracle");
    cr_assert(tb_json_is(program_row(program_records(result.out, "case"), "oracle"),
                         "checked_against", "cpu"));
}

// With the oracle's sample, and the stand-in's slices, cutting across them.
Test(phylo, partitions_are_judged_and_add_up_to_the_whole) {
    const char text[] = "HKY+G4, a = 1-./2\nHKY+G4, b = 2-40/2\nHKY+G4, c = 42-./2\n";
    scratch_write("p", text, strlen(text));
    const json_t *whole = only_row("verify phylo/gradient " ON_SAMPLE "--model HKY+G4");
    const json_t *row =
        only_row("verify phylo/gradient " ON_SAMPLE "--partitions p --oracle-seconds 0.0001");
    double sum = 0;
    for (size_t k = 0; k < 3; k++)
        sum += json_real_value(json_array_get(answer_of(row, "partition_log_likelihoods"), k));
    cr_assert_float_eq(sum, json_real_value(answer_of(whole, "log_likelihood")), 1e-9);
    cr_assert(tb_json_is(row, "status", "pass"));
    cr_assert_not_null(json_object_get(json_object_get(row, "inputs"), "partitions"));
    assert_contains(program_run("twinbench verify phylo/gradient " ON_SAMPLE
                                "--partitions p --model JC" ONE_CASE)
                        .err,
                    "--model is not used");
    assert_contains(program_run("twinbench verify phylo --partitions p").err, "needs --alignment");
}

Test(phylo, long_and_short_sets_of_branches_are_summed) {
    const json_t *row = only_row("verify phylo/gradient --model JC+ASC --taxa 400 --patterns 3 "
                                 "--branch-sets '#100-700,#2;#5'");
    const json_t *gradient = answer_of(row, "gradient"), *sums = answer_of(row, "set_gradient");
    double sum = json_real_value(json_array_get(gradient, 1));
    for (size_t i = 99; i < 700; i++)
        sum += json_real_value(json_array_get(gradient, i));
    cr_assert(tb_json_is(row, "status", "pass"));
    cr_assert_float_eq(json_real_value(json_array_get(sums, 0)), sum, 1e-9);
    cr_assert(json_equal(json_array_get(sums, 1), json_array_get(gradient, 4)));
}

Test(phylo, an_impossible_column_is_named) {
    const program_result result =
        program_run("printf '>A\\nAAC\\n>B\\nAAG\\n' >a; echo '(A:0,B:0);' >t; twinbench verify "
                    "phylo/gradient --alignment a --tree t --model JC" ONE_CASE);
    assert_exit(result, 0);
    assert_contains(result.err, "the likelihood is zero at column 3");
    assert_contains(result.out, "\"log_likelihood\": \"-inf\"");
}

Test(phylo, nothing_but_impossible_columns_confirms_nothing) {
    const program_result result =
        program_run("printf '>A\\nAC\\n>B\\nCG\\n' >a; echo '(A:0,B:0);' >t; twinbench verify "
                    "phylo/gradient --alignment a --tree t --model JC" ONE_CASE);
    cr_assert(tb_json_is(program_row(program_records(result.out, "case"), "cpu"), "status",
                         "unconfirmed"));
}

// The derivative between the clades is about 1e200, and then infinite.
Test(phylo, the_steepest_derivatives_are_judged) {
    scratch_write("a", ">A\nA\n>B\nA\n>C\nC\n>D\nC\n", 20);
    for (int digits = 100; digits <= 200; digits += 100) {
        const tb_words tree =
            tb_show("((A:1e-%d,B:1e-%d):0,C:1e-%d,D:1e-%d);", digits, digits, digits, digits);
        scratch_write("t", tree.text, strlen(tree.text));
        const json_t *row = only_row("verify phylo/gradient --alignment a --tree t --model JC "
                                     "--branch-sets 'tips;all' --save-output s$$");
        cr_assert(tb_json_is(row, "status", "pass"));
        cr_assert(tb_json_is(json_object_get(row, "answer"), "arithmetic",
                             digits == 100 ? "double" : "wide"));
        cr_assert_float_eq(json_real_value(json_array_get(answer_of(row, "set_scale_gradient"), 1)),
                           2, 1e-13);
    }
}

Test(phylo, every_swept_model_is_checked_before_anything_runs) {
    const program_result result =
        program_run("twinbench verify phylo/gradient " ON_SAMPLE "--model JC --model WAG");
    assert_exit(result, 2);
    assert_contains(result.err, "simulated-12.fasta:1: wrong type of data");
    cr_assert_str_empty(result.out);
    assert_contains(program_run("twinbench verify phylo --alignment a").err, "--tree and --model");
}

Test(phylo, a_timed_row_has_its_phases_and_the_documented_work) {
    const json_t *row = only_row("bench phylo/gradient --model JC+I+G4 --taxa 10 --patterns 100 "
                                 "--rounds 1 --sample-seconds 0.01 --out r");
    const double flops = 1e9 * tb_json_number_at(row, "gflops") *
                         tb_json_number_at(json_object_get(row, "seconds"), "median");
    cr_assert_float_eq(flops, 100 * 4 * (6 * 16 * 8 + 9 * 4 * 9) + 2 * 64 * 4 * 18, 1e-3);
    cr_assert_not_null(json_object_get(json_object_get(row, "phases"), "walks"));
}

// In such a model, most of the terms of V's derivatives are equal.
Test(phylo, the_correction_for_many_symmetric_states_keeps_its_digits) {
    assert_exit(program_run("twinbench verify phylo/gradient --model MULTI64_MK+ASC --taxa 4 "
                            "--patterns 50 --precision double --impl cpu --seed 1:3"),
                0);
}
