// The threads, processors and scratch files of a run, under what clusters set.
#include <sched.h>
#include <unistd.h>

#include "tests/support/program.h"

TestSuite(threads, .init = scratch_enter, .fini = scratch_leave);

#define GEMM                                                                                       \
    "twinbench verify machine/flops --kernel gemm --order 256 --precision double --impl cpu "      \
    "--timeout 60 "

static int64_t threads_of(program_result result) {
    const json_t *row = json_array_get(program_records(result.out, "case"), 0);
    return json_integer_value(json_object_get(json_object_get(row, "axes"), "threads"));
}

Test(threads, bound_ones_get_a_processor_each) {
    cpu_set_t own;
    cr_assert_eq(sched_getaffinity(0, sizeof own, &own), 0);
    if (CPU_COUNT(&own) < 2)
        cr_skip_test("there is one processor");
    const program_result result =
        program_run("OMP_PLACES=threads OMP_PROC_BIND=true OMP_DISPLAY_AFFINITY=true "
                    "OMP_AFFINITY_FORMAT='on %%N %%A' " GEMM
                    "--threads 2 2>&1 | grep '^on 2 ' | sort -u | wc -l");
    cr_assert_str_eq(result.out, "2\n");
}

Test(threads, a_limit_lowers_the_default_and_skips_more) {
    const program_result limited = program_run("OMP_THREAD_LIMIT=1 " GEMM "--json");
    assert_exit(limited, 0);
    cr_assert_eq(threads_of(limited), 1);
    assert_contains(program_run("OMP_THREAD_LIMIT=1 " GEMM "--threads 1,2").out,
                    "OMP_THREAD_LIMIT is 1");
}

Test(threads, teams_are_whole_whatever_the_environment_says) {
    assert_exit(program_run("OMP_DYNAMIC=true " GEMM "--threads 8"), 0);
    assert_exit(program_run("OMP_MAX_ACTIVE_LEVELS=0 " GEMM "--threads 2"), 0);
}

Test(threads, a_product_uses_more_than_openblas_was_built_for) {
    const program_result result = program_run(
        "OMP_WAIT_POLICY=passive OMP_DISPLAY_AFFINITY=true OMP_AFFINITY_FORMAT='of %%N' " GEMM
        "--threads 70");
    assert_exit(result, 0);
    cr_assert_null(strstr(result.err, "of 64\n"));
    assert_contains(result.err, "of 70\n");
}

Test(threads, no_more_call_openblas_at_once_than_it_has_buffers_for) {
    const program_result result =
        program_run("OMP_WAIT_POLICY=passive twinbench verify machine/flops --kernel gemm --order "
                    "1024 --impl cpu --precision single --threads 300");
    assert_exit(result, 0);
    cr_assert_null(strstr(result.err, "NUM_THREADS"), "%s", result.err);
}

Test(threads, what_changes_a_library_s_arithmetic_is_recorded) {
    const program_result result =
        program_run("NVIDIA_TF32_OVERRIDE=0 CUBLAS_EMULATE_SINGLE_PRECISION=1 " GEMM "--json");
    const json_t *environment =
        json_object_get(json_array_get(program_records(result.out, "run"), 0), "environment");
    cr_assert(tb_json_is(environment, "NVIDIA_TF32_OVERRIDE", "0"));
    cr_assert(tb_json_is(environment, "CUBLAS_EMULATE_SINGLE_PRECISION", "1"));
}

Test(threads, the_ceilings_obey_the_timeout) {
    const program_result result = program_run("twinbench bench lattice/dslash --volume 2 --impl "
                                              "cpu --precision double --recon 18 --timeout 0.001");
    assert_contains(result.err, "ceiling on the cpu: the worker timed out");
}

Test(threads, a_killed_run_s_scratch_goes_with_the_next_run_and_a_live_one_s_stays) {
    const program_result result = program_run(
        "mkdir twinbench-mine; fixture verify toy --impl hang --rounds 2 --out r & "
        "until ls twinbench-*/run-on-*; do sleep 0.05; done >/dev/null 2>&1; "
        "fixture verify toy --impl cpu >/dev/null; ls -d twinbench-* | wc -l; kill -9 $!; wait; "
        "fixture verify toy --impl cpu >/dev/null; ls -d twinbench-*");
    cr_assert_str_eq(result.out, "2\ntwinbench-mine\n");
}

// Eight threads on one processor wait however fast or busy the machine is.
Test(threads, a_row_says_when_they_lacked_processors) {
    if (access("/proc/self/schedstat", R_OK) != 0)
        cr_skip_test("the scheduler counts no waiting here");
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    const program_result result =
        program_run("twinbench bench machine/flops --kernel fma --precision double --impl cpu "
                    "--threads 8 --rounds 1 --out crowded");
    assert_exit(result, 0);
    assert_contains(result.out, "s! ");
    assert_contains(result.out, "! Threads waited for a processor");
    assert_contains(program_run("twinbench report crowded --format latex").out, "Threads waited");
}
