// Plug-ins in Python. These tests are skipped where python3 lacks a library that they need, unless
// TWINBENCH_REQUIRE_PYTHON is set.
#include <stdlib.h>

#include "core/base/text.h"
#include "tests/support/program.h"

#define KERNELS_FILE "'" TB_SOURCE_ROOT "/tests/plugins/kernels.py'"
#define KERNELS " --plugin " KERNELS_FILE " --threads 1 "
#define EXAMPLES "'" TB_SOURCE_ROOT "/docs/examples'/"
#define BRIEFLY " --rounds 1 --sample-seconds 0.02 "

static void need_library(const char *name) {
    if (program_run("python3 -c 'import importlib.util as u; exit(not u.find_spec(\"%s\"))'", name)
            .status == 0)
        return;
    cr_assert_not(getenv("TWINBENCH_REQUIRE_PYTHON"), "python3 has no %s", name);
    cr_skip_test("python3 has no %s", name);
}

static void enter(void) {
    scratch_enter();
#ifdef __SANITIZE_ADDRESS__ // Python must start with the sanitizer, and keeps its memory to the
                            // end.
    const char *sanitizer = tb_before(program_run("cc -print-file-name=libasan.so").out, "\n");
    setenv("LD_PRELOAD", tb_sprintf("%s libstdc++.so.6", sanitizer), 1);
    setenv("ASAN_OPTIONS", "detect_leaks=0:handle_segv=0", 1);
#endif
    setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
}

TestSuite(python, .init = enter, .fini = scratch_leave);

// Those named wrong_* must fail, and the others pass.
static json_t *assert_judged_rightly(program_result result, int count) {
    json_t *rows = program_records(result.out, "case");
    cr_assert_eq((int)json_array_size(rows), count, "%zu rows: %s", json_array_size(rows),
                 result.err);
    for (int i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = tb_json_text_at(row, "impl");
        cr_expect(tb_json_is(row, "status", strncmp(name, "wrong_", 6) == 0 ? "fail" : "pass"),
                  "%s", json_dumps(row, 0));
    }
    return rows;
}

static const char *reason_of(const json_t *rows, const char *impl) {
    return tb_json_text_at(program_row(rows, impl), "reason");
}

Test(python, the_tolerance_passes_any_order_of_sums_and_fails_the_next_lower_precision) {
    need_library("numpy");
    const char *command = "twinbench bench limits --profile --json --precision double,single,half";
    assert_judged_rightly(program_run("%s" KERNELS "--seed 1:3:1", command), 3 * 3 * 21);
}

Test(python, arrays_keep_their_kinds_and_a_stated_tolerance_holds) {
    need_library("numpy");
    const json_t *rows =
        assert_judged_rightly(program_run("twinbench bench kinds --json" KERNELS BRIEFLY), 6);
    assert_contains(reason_of(rows, "wrong_key"), "next, ");
    assert_contains(reason_of(rows, "wrong_shape"), "has the shape (11,), and should have (12,)");
    cr_assert_eq(tb_json_number_at(program_row(rows, "wrong_roughly"), "tolerance"), 1e-3);
}

Test(python, kept_results_are_caught_and_overwritten_input_is_restored) {
    need_library("numpy");
    const program_result result = program_run("twinbench bench guards --json" KERNELS BRIEFLY);
    const json_t *rows = assert_judged_rightly(result, 9), *honest = program_row(rows, "in_place");
    assert_contains(reason_of(rows, "wrong_kept"), "on input that it had not seen");
    assert_contains(reason_of(rows, "wrong_memo"), "keeps a result");
    assert_contains(reason_of(rows, "wrong_overread"), "reads outside an input");
    cr_assert(tb_json_is(honest, "witness", "loaded") && !json_object_get(honest, "gflops"));
    cr_assert_float_eq(tb_json_number_at(honest, "gbytes_per_second") *
                           tb_json_number_at(json_object_get(honest, "seconds"), "median"),
                       2 * 4 * 50001e-9, 1e-12);
    assert_contains(result.err, "Nor must this one.");
    cr_assert_null(strstr(result.out, "must"));
}

Test(python, a_witness_moves_a_steady_result_or_else_confirms_nothing) {
    need_library("numpy");
    assert_judged_rightly(program_run("twinbench bench steady --json" KERNELS BRIEFLY), 8);
    const program_result result = program_run("twinbench bench blind" KERNELS BRIEFLY);
    assert_exit(result, 3);
    assert_contains(result.out, "the same for every input");
}

// Writes k.py, whose implementation is util.kernel.
static void write_plugin(const char *util) {
    assert_exit(
        program_run(
            "cat >k.py <<'END'\nimport twinbench as tb\nb = tb.Benchmark('a/b')\n"
            "b.inputs(lambda rng: {'x': rng.uniform(size=9)})\nb.oracle(lambda x: 2 * x)\n"
            "@b.implementation()\ndef mine(x):\n    import util\n    return util.kernel(x)\nEND\n"
            "cat >util.py <<'END'\n%s\nEND\n",
            util),
        0);
}

Test(python, a_module_beside_the_plug_in_is_part_of_it) {
    need_library("numpy");
    write_plugin("def kernel(x):\n    return x + x");
    assert_exit(program_run("twinbench verify a --plugin k.py --out r"), 0);
    assert_exit(
        program_run("echo 'import k' >two.py && twinbench verify a --plugin two.py --plugin k.py"),
        0);
    write_plugin("def kernel(x):\n    return x + y");
    const program_result resumed = program_run("twinbench verify --resume --out r --rounds 2");
    assert_exit(resumed, 2);
    assert_contains(resumed.err, "plug-ins");
    assert_contains(program_run("twinbench verify a --plugin k.py").out, "util.py:2: NameError");
}

Test(python, binding_for_openmp_leaves_a_kernel_all_of_its_processors) {
    need_library("numpy");
    write_plugin("import os\ndef kernel(x):\n    print('processors', "
                 "len(os.sched_getaffinity(0)))\n    return x + x");
    const char *all = program_run("env -u OMP_NUM_THREADS nproc").out;
    assert_contains(
        program_run("OMP_PROC_BIND=true OMP_PLACES=cores twinbench verify a --plugin k.py").err,
        tb_sprintf("processors %s", all));
}

// As in "kernels.py:12", for the line that ends in that comment.
static const char *place_of(const char *comment) {
    const char *found = program_run("grep -n '# %s$' " KERNELS_FILE, comment).out;
    return tb_sprintf("kernels.py:%s", tb_before(found, ":"));
}

Test(python, trouble_costs_only_its_rows_and_names_the_users_line) {
    need_library("numpy");
    const program_result result =
        program_run("twinbench verify trouble --n 10,7 --timeout 3 --json" KERNELS);
    assert_exit(result, 3);
    const json_t *rows = program_records(result.out, "case");
    static const char *const fates[][4] = {
        {"raises", "The exception.", "IndexError"},
        {"crashes", "The crash.", "Segmentation fault"},
        {"hangs", "The hang.", "timed out"},
        {"imports", "The import.", "No module named 'no_such_library'"},
    };
    for (int i = 0; i < TB_COUNT(fates); i++) {
        assert_contains(reason_of(rows, fates[i][0]), place_of(fates[i][1]));
        assert_contains(reason_of(rows, fates[i][0]), fates[i][2]);
    }
    cr_assert(tb_json_is(program_row(rows, "plain"), "status", "pass"));
    cr_assert(tb_json_is(program_row(rows, "declines"), "status", "skipped"));
    assert_contains(tb_json_text_at(json_array_get(rows, 1), "reason"), "ZeroDivisionError");
}

Test(python, a_file_that_cannot_be_loaded_is_refused_with_its_line) {
    need_library("numpy");
    static const char *const files[][2] = {
        {"x = 1\ndef f(:\n", "bad.py:2: SyntaxError"},
        {"import twinbench as tb\nb = tb.Benchmark('a/b')\n", "bad.py:2: a/b has no inputs"},
        {"import twinbench as tb\n\ntb.Benchmark('a/b', precision='fp8')\n",
         "bad.py:3: ValueError"},
        {"import twinbench as tb\n@tb.Builtin('a/b').implementation\nclass c: pass\n",
         "parentheses"},
        {"x = 1\n", "it adds nothing"},
    };
    for (int i = 0; i < TB_COUNT(files); i++) {
        const program_result result =
            program_run("cat >bad.py <<'END'\n%sEND\ntwinbench list --plugin bad.py", files[i][0]);
        assert_exit(result, 2);
        assert_contains(result.err, files[i][1]);
    }
}

Test(python, without_an_interpreter_only_python_plug_ins_are_refused) {
    const program_result result =
        program_run("program=$(command -v twinbench); PATH=/nowhere; "
                    "$program list >/dev/null && $program list --plugin " KERNELS_FILE);
    assert_exit(result, 3);
    assert_contains(result.err, "needs python3");
}

Test(python, a_program_from_pip_uses_the_python_beside_it) {
    const program_result result =
        program_run("mkdir bin && cp $(command -v twinbench) bin && "
                    "printf '#!/bin/sh\\necho neighbour' >bin/python3 && chmod +x bin/python3 && "
                    "bin/twinbench list --plugin " KERNELS_FILE);
    cr_assert_str_eq(result.out, "neighbour\n");
}

Test(python, verify_tries_awkward_sizes_and_names_the_worst_element) {
    need_library("numpy");
    const program_result result = program_run("twinbench verify tails" KERNELS);
    assert_exit(result, 1);
    assert_contains(result.out, "7 passed, 5 failed");
    assert_contains(result.out, "] is 0, and should be ");
    assert_exit(program_run("twinbench verify tails --n 64" KERNELS), 0);
}

Test(python, precisions_that_a_library_lacks_are_skipped_with_the_reason) {
    need_library("numpy");
    const program_result result =
        program_run("twinbench verify tails --n 8 --impl plain --precision single,bf16" KERNELS);
    assert_exit(result, 0);
    assert_contains(result.out, "numpy has no bf16");
}

Test(python, a_class_implements_a_built_in_benchmark) {
    need_library("numpy");
    const json_t *rows = assert_judged_rightly(
        program_run("twinbench bench circuit/forward --circuit hmm --latents 4 --variables 5 "
                    "--categories 3 --batch 9 --precision double --impl cpu,by_numpy --json" KERNELS
                        BRIEFLY),
        2);
    cr_assert(
        tb_json_is(json_object_get(program_row(rows, "by_numpy"), "answer"), "design", "dense"));
}

Test(python, selftest_and_ab_take_a_python_file) {
    need_library("numpy");
    const program_result faults =
        program_run("twinbench selftest limits/product --impl plain --precision double" KERNELS);
    assert_exit(faults, 0);
    assert_contains(faults.out, "single passed off as double");
    const program_result gate = program_run(
        "cp " EXAMPLES
        "softmax.py old.py && sed 's/^    return x$/    return 1.01 * x/' old.py >new.py && "
        "twinbench ab twinbench twinbench mine --impl in_place --threads 1 --old-plugin old.py "
        "--new-plugin new.py --sample-seconds 0.01");
    assert_exit(gate, 1);
    assert_contains(gate.out, "over the tolerance");
}

Test(python, the_softmax_example_passes_in_numpy_and_pytorch) {
    need_library("torch");
    assert_judged_rightly(program_run("twinbench bench mine --plugin " EXAMPLES "softmax.py --impl "
                                      "in_place,torch_cpu --threads 1 --json" BRIEFLY),
                          2);
    assert_judged_rightly(program_run("twinbench verify mine --plugin " EXAMPLES
                                      "softmax.py --impl "
                                      "torch_cpu --precision bf16 --threads 1 --json"),
                          16);
}

Test(python, gpu_mistakes_fail_and_honest_kernels_pass) {
    if (program_run("twinbench verify machine --dry-run --require-gpu").status != 0 &&
        !getenv("TWINBENCH_REQUIRE_GPU"))
        cr_skip_test("there is no GPU");
    need_library("triton");
    assert_judged_rightly(program_run("twinbench bench gpu/softmax --json --plugin '" TB_SOURCE_ROOT
                                      "/tests/plugins/gpu_kernels.py'" BRIEFLY),
                          7);
}

Test(python, rows_without_flops_make_figures_and_precisions_have_their_usual_names) {
    static const char plugin[] =
        "import twinbench as tb\n"
        "b = tb.Benchmark('mine/twice', n=64, precision='fp64')\n"
        "b.inputs(lambda rng, n: {'x': rng.uniform(1, 2, n)})\n"
        "b.oracle(lambda x: 2 * x)\n"
        "b.implementation(name='add', precisions=['float32'])(lambda x: x + x)\n";
    need_library("numpy");
    scratch_write("k.py", plugin, strlen(plugin));
    assert_exit(program_run("twinbench bench mine --plugin k.py --n 64,256 --precision fp32 "
                            "--threads 1 --out r" BRIEFLY),
                0);
    assert_contains(scratch_read("r/charts/mine-twice-throughput.gp", NULL), "(GB/s)");
    assert_contains(
        program_run("twinbench report r --format latex --across n --where precision=fp32").out,
        "64 & 256");
    assert_contains(program_run("twinbench plot r --x n --y gflops").err, "a number for gflops");
    assert_contains(program_run("twinbench bench mine --plugin k.py --help").out, "--n N");
}

Test(python, the_tutorials_commands_do_what_it_says) {
    need_library("numpy");
    if (program_run("command -v gnuplot").status != 0)
        cr_skip_test("gnuplot is not installed");
    const program_result result =
        program_run("awk -f '" TB_SOURCE_ROOT "/tests/program/tutorial.awk' '" TB_SOURCE_ROOT
                    "/docs/tutorial.md' >all.sh && bash -e all.sh");
    assert_exit(result, 0);
    assert_contains(result.out, "16 passed, 0 failed");
    assert_contains(result.out, "1 passed, 1 failed, 0 skipped\nexit status 1");
    assert_contains(result.out, "8 passed, 0 failed");
    assert_contains(result.out, "At a threshold of 5%");
    assert_contains(scratch_read("time.svg", NULL), "<svg");
    assert_exit(program_run("cmp -s variance.py changed.py"), 1);
}
