// What a time must get past. The planted mistakes are off by far more than any noise.
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "tests/support/program.h"

#define PLUGINS "'" TB_SOURCE_ROOT "/tests/plugins'/"
#define BENCH "twinbench bench test --plugin habits.so --rounds 1 --json "

static char headers[PATH_MAX];

static void compile_habits(void) {
    char self[PATH_MAX] = "";
    scratch_enter();
    cr_assert_gt(readlink("/proc/self/exe", self, sizeof self - 1), 0);
    snprintf(headers, sizeof headers, "%s/../harness", dirname(self));
    const program_result result = program_run(
        "cc -O2 -fopenmp -shared -fPIC -I'%s' " PLUGINS "habits.c -o habits.so -lm", headers);
    assert_exit(result, 0);
}

TestSuite(guards, .init = compile_habits, .fini = scratch_leave);

typedef struct {
    const char *impl, *guard, *words;
} fate;

static void assert_caught(const char *command, const fate *fates, int count) {
    char *names = NULL;
    for (int i = 0; i < count; i++)
        tb_list_add(&names, fates[i].impl);
    const program_result result = program_run("%s --impl %s", command, names);
    free(names);
    assert_exit(result, 1);
    for (const fate *f = fates; f < fates + count; f++) {
        const json_t *row = program_row(program_records(result.out, "case"), f->impl);
        cr_expect(tb_json_is(row, "status", "fail") && !json_object_get(row, "seconds"), "%s",
                  f->impl);
        cr_expect_str_eq(tb_json_text_at(row, "guard"), f->guard, "%s", f->impl);
        assert_contains(tb_json_text_at(row, "reason"), f->words);
    }
}

Test(guards, selftest_shows_each_catching_its_fault) {
    const program_result result = program_run("twinbench selftest guards");
    assert_exit(result, 0);
    assert_contains(result.out, "a kept result, without load");
    assert_contains(result.out, "a check that cannot fail");
}

Test(guards, honest_habits_pass_with_a_witness) {
    const program_result result = program_run(BENCH "--threads 1");
    assert_exit(result, 0);
    const json_t *rows = program_records(result.out, "case");
    cr_assert_eq(json_array_size(rows), 5);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        cr_assert(tb_json_is(row, "witness", "second set-up"));
        cr_assert_geq(tb_json_number_at(row, "checked_runs"), 2.0);
        cr_assert(json_is_true(json_object_get(row, "bit_for_bit")));
    }
}

Test(guards, mistakes_fail_with_what_was_seen) {
    static const fate fates[] = {
        {"precomputed", "setup", "before the first run"},
        {"memo", "witness", "keeps a result"},
        {"for-ever", "witness", "on input that it had not seen"},
        {"in-fetch", "fetch", "with no run at all"},
        {"two-threads", "threads", "--threads 1"},
        {"underrun", "guard bytes", "8 bytes before the start"},
        {"in-place-overrun", "guard bytes", "beyond the end"},
        {"overread", "", "nan"},
    };
    assert_caught(BENCH "--threads 1", fates, TB_COUNT(fates));
}

Test(guards, gpu_mistakes_fail_and_honest_kernels_pass) {
    static const fate fates[] = {
        {"kept", "witness", "keeps a result"},
        {"kept-with-load", "witness", "on input that it had not seen"},
        {"late-stream", "fetch", "when the clock stopped"},
        {"gpu-overrun", "guard bytes", "beyond the end"},
    };
    if (program_run("command -v nvcc").status != 0)
        cr_skip_test("there is no nvcc");
    const program_result compiled =
        program_run("nvcc -O2 -shared -Xcompiler -fPIC -Werror all-warnings -I'%s' " PLUGINS
                    "gpu_habits.cu -o gpu.so",
                    headers);
    assert_exit(compiled, 0);
#define ON_GPU BENCH "--plugin gpu.so --length 200000 --require-gpu "
    const program_result honest = program_run(ON_GPU "--impl gpu,own-stream,streaming,pinned");
    if (strstr(honest.err, "--require-gpu") && !getenv("TWINBENCH_REQUIRE_GPU"))
        cr_skip_test("there is no GPU");
    assert_exit(honest, 0);
    assert_caught(ON_GPU, fates, TB_COUNT(fates));
}

Test(guards, every_built_in_implementation_loads_its_witness) {
    static const char *const cases[] = {
        "lattice/dslash --volume 4 --recon 18 --impl cpu,oracle",
        "lattice/solve --gauge random --volume 4 --kappa 0.1 --source point,gaussian --impl cpu",
        "lattice/pion --gauge random --volume 4 --kappa 0.1 --impl cpu",
        "machine/bandwidth --megabytes 1 --impl cpu",
        "phylo --model HKY+G4 --taxa 8 --patterns 100 --impl cpu",
        "circuit --circuit hmm --latents 8 --variables 4 --categories 5 --batch 16 --impl cpu",
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result result = program_run("twinbench bench %s --precision double --threads "
                                                  "1 --rounds 1 --sample-seconds 0.01 --json",
                                                  cases[i]);
        assert_exit(result, 0);
        const json_t *rows = program_records(result.out, "case");
        cr_assert_gt(json_array_size(rows), 0);
        for (size_t k = 0; k < json_array_size(rows); k++)
            cr_assert(tb_json_is(json_array_get(rows, k), "witness", "loaded"), "%s", cases[i]);
    }
}

Test(guards, a_misspelt_axis_or_one_of_another_kind_is_an_error) {
    static const char *const slips[][2] = {
        {"s/s->length = tb_integer(axes, \"length\")/& + tb_integer(axes, \"lenght\")/",
         "'lenght', and there is none; did you mean 'length'?"},
        {"s/\"of x\", TB_INTEGERS/\"of x\", TB_REALS/", "'length' with tb_integer"},
    };
    for (int i = 0; i < TB_COUNT(slips); i++) {
        const program_result result = program_run(
            "sed '%s' " PLUGINS "habits.c >slip.c && cc -fopenmp -shared -fPIC -I'%s' slip.c -o "
            "slip.so -lm && twinbench verify test --plugin slip.so --impl cpu",
            slips[i][0], headers);
        assert_exit(result, 2);
        assert_contains(result.err, slips[i][1]);
    }
}
