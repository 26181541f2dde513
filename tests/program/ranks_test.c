// One lattice over several MPI ranks. With a card, the GPU's cases run too, and the ranks share it.
#include <math.h>

#include "core/base/npy.h"
#include "core/base/text.h"
#include "tests/support/program.h"

#define SAMPLE "'" TB_SOURCE_ROOT "/datasets/samples/quenched-4x4x4x8.nersc'"
#define ONE_CASE                                                                                   \
    "twinbench verify lattice/dslash --impl cpu --volume 4 --precision double --recon 18 "

static void enter(void) {
    scratch_enter();
    if (program_run("command -v twinbench-mpi && command -v mpirun").status != 0)
        cr_skip_test("there is no MPI");
}

TestSuite(ranks, .init = enter, .fini = scratch_leave);

// Returns the rows, of which all on the CPU must have passed.
static const json_t *verify(const char *arguments) {
    const program_result result = program_run("twinbench verify %s --json", arguments);
    assert_exit(result, 0);
    const json_t *rows = program_records(result.out, "case"), *row = NULL;
    size_t i = 0;
    json_array_foreach (rows, i, row)
        cr_assert(tb_json_is(row, "status", "pass") ||
                      strstr(tb_json_text_at(row, "reason"), "no GPU"),
                  "%s", tb_json_text_at(row, "reason"));
    return rows;
}

static double answer_of(const json_t *row, const char *key) {
    return tb_json_number_at(json_object_get(row, "answer"), key);
}

Test(ranks, the_dslash_agrees_with_the_oracle_in_every_format) {
    verify("lattice/dslash --volume 4x4x4x8 --ranks 2,4 --gauge-fix none,temporal --rhs 2 "
           "--anisotropy 2");
    verify("lattice/dslash --volume 4x6x2x18 --ranks 3 --parity odd --adjoint yes --recon 12");
    verify("lattice/dslash --volume 4x4x4x16 --ranks 2 --time-boundary periodic --recon 8 "
           "--oracle-seconds 0");
}

static const tb_array *saved_result(const char *pattern) {
    tb_arrays *arrays = scratch_arrays();
    char *folder = (char *)program_run("ls -d %s/lattice-dslash-*/cpu-*", pattern).out;
    assert_ok(tb_arrays_map(arrays, tb_trim(folder)));
    return tb_arrays_find(arrays, "result");
}

// Each rank's oracle gets its halo by the same ring as the kernels, so that needs a witness.
Test(ranks, the_slabs_are_those_of_one_ranks_result) {
    const json_t *rows = verify("lattice/dslash --impl cpu --volume 4x4x4x12 --precision double "
                                "--recon 18 --ranks 1,3 --save-output o");
    const tb_array *whole = saved_result("o");
    for (int rank = 0; rank < 3; rank++) {
        const tb_array *slab = saved_result(tb_show("o/rank-%d-of-3", rank).text);
        const int64_t length = tb_array_length(slab);
        cr_assert_eq(3 * length, tb_array_length(whole));
        for (int64_t i = 0; i < length; i++)
            cr_assert_float_eq(((double *)slab->data)[i],
                               ((double *)whole->data)[rank * length + i], 1e-13);
    }
    cr_assert_float_eq(answer_of(json_array_get(rows, 0), "plaquette"),
                       answer_of(json_array_get(rows, 1), "plaquette"), 1e-15);
}

Test(ranks, solvers_take_the_iterations_of_one_rank) {
    const json_t *rows =
        verify("lattice/solve --impl cpu --gauge " SAMPLE
               " --kappa 0.13 --csw 1 --ranks 1,2,4 --solver cg --precision double");
    cr_assert_eq(json_array_size(rows), 3);
    for (size_t i = 1; i < 3; i++)
        cr_assert_leq(fabs(answer_of(json_array_get(rows, i), "iterations") -
                           answer_of(json_array_get(rows, 0), "iterations")),
                      1.0);
    verify("lattice/solve --gauge quenched --volume 4x4x4x8 --kappa 0.13 --ranks 2 --precondition "
           "even-odd,none --gauge-fix temporal");
    verify("lattice/solve --volume 2x2x2x8 --ranks 4 --source point --source-scale 1e-200 --rhs "
           "100 --precision single --mixing reliable --solver bicgstab --tol 1e-4");
}

Test(ranks, a_run_is_timed_and_a_failure_costs_one_row) {
    const program_result result =
        program_run("twinbench bench lattice/solve --impl cpu --volume 4 --ranks 2 --threads 1 "
                    "--solver cg --precision double "
                    "--max-iterations 3,1000 --rounds 1 --sample-seconds 0.01 --json");
    assert_exit(result, 1);
    const json_t *rows = program_records(result.out, "case");
    assert_contains(tb_json_text_at(json_array_get(rows, 0), "reason"), "iteration cap");
    assert_contains(tb_json_text_at(json_array_get(rows, 0), "reason"), "multigrid on one rank");
    cr_assert_gt(tb_json_number_at(json_array_get(rows, 1), "roofline"), 0.0);
}

Test(ranks, what_cannot_start_says_why) {
    static const char *const cases[][2] = {
        {"--ranks 3", "3 ranks do not divide the 4 time slices"},
        {"--ranks 2 --launcher 'absent --now'", "the launcher 'absent' is not installed"},
        {"--ranks 2 --launcher false", "their launcher exited with status 1"},
        {"--ranks 2 --launcher ./alone", "2 ranks were asked for, and MPI sees 1"},
        {"--ranks 2 --profile", "cannot run in this one process"},
    };
    assert_exit(
        program_run(
            "printf '#!/bin/sh\\necho hello; exec mpirun -n 1 \"$3\"' >alone; chmod +x alone"),
        0);
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result = program_run(ONE_CASE "%s", cases[i][0]);
        assert_exit(result, 3);
        assert_contains(result.err, cases[i][1]);
    }
}

// The wrapper notes each rank's process, and has the second stop or die as it starts to work.
Test(ranks, a_rank_that_dies_or_hangs_leaves_no_process) {
    static const char wrapper[] =
        "#!/bin/sh\necho $$ >>ids\n[ $OMPI_COMM_WORLD_RANK = 0 ] || eval \"$FATE\"\nexec \"$1\"\n",
                      launcher[] = "#!/bin/sh\necho $$ >>ids\nexec mpirun $1 $2 ./wrapper \"$3\"\n";
    static const char *const cases[][3] = {{"kill -9 $$", "900", "the ranks were lost"},
                                           {"exec sleep 900", "1", "timed out"}};
    scratch_write("wrapper", wrapper, strlen(wrapper));
    scratch_write("launcher", launcher, strlen(launcher));
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result = program_run("chmod +x wrapper launcher; FATE='%s' " ONE_CASE
                                                  "--ranks 1,2 --launcher ./launcher --timeout %s",
                                                  cases[i][0], cases[i][1]);
        assert_exit(result, 3);
        assert_contains(result.out, cases[i][2]);
        cr_assert_str_empty(
            program_run("for id in $(cat ids); do grep -s '^State:.[^Z]' /proc/$id/status; done")
                .out);
    }
}
