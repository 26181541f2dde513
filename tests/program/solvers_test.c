// lattice/solve and lattice/pion, as a user runs them.
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "tests/support/program.h"

TestSuite(solvers, .init = scratch_enter, .fini = scratch_leave);

static double answer_of(const json_t *row, const char *key) {
    return tb_json_number_at(json_object_get(row, "answer"), key);
}

// With a = 1 - 2 kappa sum cos p and b_mu = 2 kappa sin p_mu, the free propagator's five parts are
// a and b_mu over a^2 + b^2. This is one spatial momentum's share of C(t), on 4 x 2 x 6 x 8 sites.
static double free_pion_term(const double spatial[3], double kappa, int t) {
    double complex parts[5] = {0};
    for (int n = 0; n < 8; n++) {
        const double p[4] = {spatial[0], spatial[1], spatial[2], (2 * n + 1) * M_PI / 8};
        double f[5] = {[4] = 1}, norm = 0;
        for (int mu = 0; mu < 4; mu++) {
            f[mu] = 2 * kappa * sin(p[mu]);
            f[4] -= 2 * kappa * cos(p[mu]);
        }
        for (int k = 0; k < 5; k++)
            norm += f[k] * f[k];
        for (int k = 0; k < 5; k++)
            parts[k] += cexp(I * p[3] * t) * f[k] / norm / 8;
    }
    double sum = 0;
    for (int k = 0; k < 5; k++)
        sum += pow(cabs(parts[k]), 2);
    return 12 * sum / 48;
}

Test(solvers, the_free_pion_has_its_closed_form) {
    const program_result result =
        program_run("twinbench verify lattice/pion --gauge unit --volume 4x2x6x8 --kappa 0.11 "
                    "--csw 1 --tol 1e-13 --recon 8 --impl cpu --json");
    assert_exit(result, 0);
    const json_t *rows = program_records(result.out, "case");
    cr_assert_eq(json_array_size(rows), 2);
    for (int t = 0; t < 8; t++) {
        double expected = 0;
        for (int i = 0; i < 48; i++) {
            const int x = i % 4, y = i / 4 % 2, z = i / 8;
            expected += free_pion_term(
                (double[]){2 * M_PI * x / 4, 2 * M_PI * y / 2, 2 * M_PI * z / 6}, 0.11, t);
        }
        for (size_t k = 0; k < 2; k++) {
            const json_t *correlator =
                json_object_get(json_object_get(json_array_get(rows, k), "answer"), "correlator");
            cr_assert_float_eq(json_number_value(json_array_get(correlator, (size_t)t)), expected,
                               1e-10 * expected);
        }
    }
}

Test(solvers, point_and_tiny_sources_work_in_every_format) {
    const program_result result =
        program_run("twinbench verify lattice/solve --gauge unit --gauge random --volume 2x2x4x4 "
                    "--source point,gaussian --source-scale 1e-200 --recon 18,12,8 --precondition "
                    "even-odd,none --impl cpu");
    assert_exit(result, 0);
    assert_contains(result.out, "240 passed");
}

Test(solvers, a_mass_becomes_a_kappa) {
    const program_result result =
        program_run("twinbench verify lattice/solve --volume 2 --mass 0.5 --anisotropy 3 "
                    "--precision double --impl cpu --json");
    const json_t *axes =
        json_object_get(json_array_get(program_records(result.out, "case"), 0), "axes");
    cr_assert_eq(tb_json_number_at(axes, "kappa"), 0.2);
    cr_assert_null(json_object_get(axes, "mixing"));
}

Test(solvers, values_out_of_range_are_refused) {
    static const char *const cases[][2] = {
        {"--delta 1", "outside"},
        {"--delta 0", "outside"},
        {"--delta 1e-5 --precision half", "rounding unit"},
        {"--inner-tol 1e-9", "rounding unit"},
        {"--mass 0 --kappa 0.1", "not both"},
        {"--mass -4", "positive kappa"},
        {"--kappa -0.1", "outside"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result = program_run("twinbench verify lattice/solve %s", cases[i][0]);
        assert_exit(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

Test(solvers, a_singular_matrix_fails_and_keeps_its_history) {
    const program_result result =
        program_run("twinbench verify lattice/solve --gauge unit --volume 2 --time-boundary "
                    "periodic --kappa 0.125 --impl cpu --json");
    assert_exit(result, 1);
    const json_t *rows = program_records(result.out, "case");
    cr_assert_eq(json_array_size(rows), 10);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        cr_assert(tb_json_is(json_array_get(rows, i), "status", "fail"));
        cr_assert_not_null(
            json_object_get(json_object_get(json_array_get(rows, i), "series"), "residual"));
    }
}

Test(solvers, rows_have_their_effort_and_a_charted_history) {
    const program_result result =
        program_run("twinbench verify lattice/solve --volume 4 --rhs 2 --solver bicgstab "
                    "--precision half --impl cpu --out r --json && twinbench plot r >&2");
    assert_exit(result, 0);
    const json_t *rows = program_records(result.out, "case"), *reliable = json_array_get(rows, 0),
                 *defect = json_array_get(rows, 1);
    cr_assert_leq(answer_of(reliable, "true_residual"), 1e-12);
    cr_assert_gt(answer_of(reliable, "iterations"), answer_of(reliable, "updates"));
    cr_assert_lt(tb_json_number_at(defect, "peak_bytes"),
                 tb_json_number_at(reliable, "peak_bytes"));
    const json_t *history =
        json_object_get(json_object_get(json_object_get(reliable, "series"), "residual"), "y");
    cr_assert_gt(json_number_value(json_array_get(history, 0)), 0.1);
    cr_assert_lt(json_number_value(json_array_get(history, json_array_size(history) - 1)), 1e-12);
    assert_contains(scratch_read("r/charts/lattice-solve-residual.dat", NULL), "mixing defect");
}

Test(solvers, the_gpus_baselines_pass) {
    const program_result result = program_run("twinbench verify lattice --volume 4x2x6x4 --rhs 1,3 "
                                              "--recon 18 --impl cusparse,gpu-paper --require-gpu");
    if (strstr(result.err, "no GPU") && !getenv("TWINBENCH_REQUIRE_GPU"))
        cr_skip_test("no GPU");
    assert_exit(result, 0);
    assert_contains(result.out, "26 passed");
}

Test(solvers, a_nearly_critical_free_field_and_a_loose_inner_tolerance_converge) {
    assert_exit(
        program_run("twinbench verify lattice/solve --gauge unit --volume 4x2x6x8 --kappa 0.1249 "
                    "--time-boundary periodic --solver bicgstab --source point --impl cpu"),
        0);
    assert_exit(program_run("twinbench verify lattice/solve --volume 4 --kappa 0.2 --solver cg "
                            "--precision single --mixing defect --inner-tol 0.99 --impl cpu"),
                0);
}

Test(solvers, the_pion_counts_slices_that_its_tolerance_cannot_resolve) {
    const program_result result =
        program_run("twinbench verify lattice/pion --gauge unit --volume 2x2x2x32 --kappa 0.05 "
                    "--tol 1e-6 --precision double --impl cpu --json");
    cr_assert_gt(
        answer_of(json_array_get(program_records(result.out, "case"), 0), "unresolved_slices"), 10);
}

static const char *break_even_at(const char *options) {
    assert_exit(program_run("rm -rf r; twinbench bench lattice/solve --gauge '" TB_SOURCE_ROOT
                            "/datasets/samples/quenched-4x4x4x8.nersc' --tol 1e-6 %s "
                            "--solver multigrid --precision single --impl cpu --threads 1 "
                            "--rounds 1 --sample-seconds 0.01 --out r",
                            options),
                0);
    return program_run("twinbench report r --format csv --columns break_even,unpreconditioned").out;
}

Test(solvers, multigrid_pays_at_once_only_where_bicgstab_fails) {
    assert_contains(break_even_at("--kappa 0.2"), "1,fails");
    cr_assert_null(strstr(break_even_at("--kappa 0.17 --max-iterations 30"), "fails"));
}

Test(solvers, multigrid_s_set_up_is_apart_in_a_solve_and_inside_a_pion) {
    const program_result result = program_run("twinbench bench lattice/solve lattice/pion --gauge "
                                              "random --volume 4 --kappa 0.15 --solver multigrid "
                                              "--vectors 2 --precision single --impl cpu --threads "
                                              "1 --rounds 1 --sample-seconds 0.01 --json");
    assert_exit(result, 0);
    const json_t *rows = program_records(result.out, "case");
    cr_assert_eq(json_array_size(rows), 2);
    for (size_t i = 0; i < 2; i++) {
        const json_t *row = json_array_get(rows, i), *phases = json_object_get(row, "phases");
        cr_assert(json_object_get(phases, "preconditioner_vectors") &&
                  json_object_get(phases, "level_2"));
        cr_assert_eq(json_object_get(phases, "without_preconditioner") != NULL,
                     tb_json_is(row, "benchmark", "lattice/solve"));
        cr_assert_gt(tb_json_number_at(row, "gflops"), 0);
    }
    assert_contains(program_run("twinbench verify lattice/solve --volume 4 --kappa 0.15 --solver "
                                "bicgstab --max-iterations 2 --impl cpu")
                        .out,
                    "--solver multigrid");
    assert_exit(program_run("twinbench verify lattice/solve --solver multigrid --block 2x2"), 2);
}
