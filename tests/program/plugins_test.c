// An installed copy that has been moved, and plug-ins that are built against it.
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/api/plugin.h"
#include "tests/support/program.h"

#define INSTALLED "'moved here/bin/twinbench' "
#define EXAMPLES "'moved here/share/doc/twinbench/examples'/"
#define SAMPLES "'moved here/share/twinbench/samples'/"
#define SMALL " --volume 4 --precision double --recon 18 "

static void need(const char *command) {
    if (program_run("%s", command).status != 0)
        cr_skip_test("this fails: %s", command);
}

static void install(void) {
    char self[PATH_MAX] = "";
    scratch_enter();
    need("command -v meson");
    cr_assert_gt(readlink("/proc/self/exe", self, sizeof self - 1), 0);
    const program_result result = program_run(
        "meson install -C '%s/..' --no-rebuild --destdir \"$PWD/stage\" && "
        "mv \"$(dirname \"$(find stage -name bin)\")\" 'moved here' && ln -s 'moved here' prefix",
        dirname(self));
    assert_exit(result, 0);
    setenv("PKG_CONFIG_PATH", "prefix/share/pkgconfig", 1);
}

TestSuite(plugins, .init = install, .fini = scratch_leave);

static void compile(const char *source, const char *flags) {
    const program_result result = program_run(
        "cc -O2 -shared -fPIC -Wall -Werror %s $(pkg-config --cflags twinbench) %s", source, flags);
    assert_exit(result, 0);
}

static void compile_unruly(const char *flags) {
    compile("'" TB_SOURCE_ROOT "/tests/plugins/unruly.c'", flags);
}

Test(plugins, a_new_benchmark_is_checked_timed_and_gated) {
    compile(EXAMPLES "prefix_sum.c", "-o sums.so");
    cr_assert_lt(strtol(program_run("wc -l <" EXAMPLES "prefix_sum.c").out, NULL, 10), 80);
    assert_contains(program_run(INSTALLED "list demo --plugin sums.so").out, "--length N");
    assert_exit(program_run(INSTALLED "selftest demo --plugin sums.so"), 0);
    const program_result result = program_run(
        INSTALLED
        "bench demo --plugin sums.so --length 10,100 --rounds 1 --sample-seconds 0 --out r --json");
    assert_exit(result, 0);
    cr_assert_gt(
        tb_json_number_at(json_array_get(program_records(result.out, "case"), 1), "roofline"), 0.0);
    assert_contains(result.out, "sums.so\", \"sha256\"");
    assert_contains(scratch_read("r/report.html", NULL), "demo/prefix-sum");
    assert_exit(
        program_run("sed 's/sum += ((const/sum += 2 * ((const/' " EXAMPLES "prefix_sum.c >wrong.c"),
        0);
    compile("wrong.c", "-o wrong.so");
    const program_result gate = program_run(
        INSTALLED
        "ab twinbench twinbench demo --old-plugin sums.so --new-plugin wrong.so --budget 0");
    assert_exit(gate, 1);
    assert_contains(gate.out, "newly fails");
    assert_contains(program_run("cp wrong.so sums.so; " INSTALLED "bench --resume --out r").err,
                    "plug-ins");
}

Test(plugins, beagle_agrees_with_the_oracle) {
    need("pkg-config --exists hmsbeagle-1");
    compile(EXAMPLES "beagle.c", "-o beagle.so $(pkg-config --cflags --libs hmsbeagle-1) -lm");
    const program_result
        simulated = program_run(
            INSTALLED "verify phylo/likelihood --plugin beagle.so --impl beagle --threads 1"),
        sample = program_run(
            INSTALLED
            "verify phylo/likelihood --plugin beagle.so --impl beagle --threads 1 --model HKY+I+G4 "
            "--alignment " SAMPLES "simulated-12.fasta --tree " SAMPLES "simulated-12.nwk");
    assert_contains(simulated.out, "3 passed, 0 failed");
    assert_contains(sample.out, "1 passed, 0 failed");
}

Test(plugins, the_cuda_dslash_agrees_with_the_oracle) {
    need("command -v nvcc");
    const program_result result =
        program_run("nvcc -O2 -shared -Xcompiler -fPIC -Werror all-warnings $(pkg-config --cflags "
                    "twinbench) " EXAMPLES "simple_dslash.cu -o simple.so && " INSTALLED
                    "verify lattice/dslash --plugin simple.so --impl simple,simple-host --volume "
                    "4x2x6x4 --precision double --recon 18 "
                    "--parity even,odd --adjoint no,yes --rhs 2 --anisotropy 2 --json");
    assert_exit(result, 0);
    cr_assert(tb_json_is(program_row(program_records(result.out, "case"), "simple-host"), "status",
                         "pass"));
}

Test(plugins, trouble_costs_only_their_own_rows) {
    static const char *const fates[][3] = {{"idle", "fail", "over the tolerance"},
                                           {"crash", "error", "crashed"},
                                           {"babble", "error", "gave no reason"},
                                           {"early", "error", "while the case was planned"}};
    compile_unruly("-o unruly.so");
    const program_result result = program_run(
        INSTALLED "verify lattice/dslash --plugin unruly.so" SMALL "--precision single --json");
    const json_t *rows = program_records(result.out, "case");
    for (int i = 0; i < TB_COUNT(fates); i++) {
        cr_assert(tb_json_is(program_row(rows, fates[i][0]), "status", fates[i][1]), "%s",
                  result.out);
        assert_contains(tb_json_text_at(program_row(rows, fates[i][0]), "reason"), fates[i][2]);
    }
    // It crashes if the problem is mapped from another worker's, and is found out otherwise.
    cr_assert(tb_json_is(program_row(rows, "vandal"), "status", "error"));
    assert_contains(
        program_run(INSTALLED "verify lattice/dslash --plugin unruly.so" SMALL "--impl vandal").out,
        "it wrote to the problem's arrays");
    cr_assert_not_null(program_row(rows, "cpu"));
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (tb_json_is(json_array_get(rows, i), "impl", "cpu"))
            cr_assert(tb_json_is(json_array_get(rows, i), "status", "pass"));
    assert_contains(program_run(INSTALLED "verify lattice/dslash --plugin unruly.so" SMALL
                                          "--impl hang --timeout 0.2")
                        .out,
                    "timed out");
    assert_contains(program_run(INSTALLED "figures all-threads --plugin unruly.so --dry-run").out,
                    "vandal");
}

// Turkish has decimal commas, and its capital of i is not I.
Test(plugins, their_locale_changes_no_number_and_no_letter) {
    need("localedef -i tr_TR -f UTF-8 ./tr_TR.UTF-8");
    compile_unruly("-o unruly.so");
    const char *command = INSTALLED
        "verify phylo/likelihood --plugin unruly.so --impl cpu --threads 1 --precision double "
        "--taxa 5 --patterns 20 --model 'hky{2.5}+i+g4'";
    const program_result plain = program_run("LC_ALL=C %s", command),
                         turkish = program_run("LOCPATH=$PWD LC_ALL=tr_TR.UTF-8 %s", command);
    assert_contains(program_run("LOCPATH=$PWD LC_ALL=tr_TR.UTF-8 locale decimal_point").out, ",");
    assert_exit(turkish, 0);
    assert_contains(turkish.out, "hky{2.5}+i{0.2}+g4{0.5}");
    // The first line has the time of day.
    cr_assert_str_eq(strchr(turkish.out, '\n'), strchr(plain.out, '\n'));
}

Test(plugins, what_cannot_be_used_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"-DVERSION=99", "is for version 99 of the interface"},
        {"-Dtwinbench_plugin=other", "it is no plug-in"},
        {"-Dtb_arrays_data=tb_copy", "undefined symbol: tb_copy"},
        {"-DQUITS", "while it was loaded, it exited"},
        {"-DLAME", "'lame' has no run"},
        {"'-DBENCHMARK=\"a/b\"'", "the benchmark 'a/b', and there is none"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        compile_unruly(tb_show("-o bad.so %s", cases[i][0]).text);
        const program_result result = program_run(INSTALLED "list --plugin bad.so");
        assert_exit(result, 2);
        assert_contains(result.err, "the plug-in bad.so: ");
        assert_contains(result.err, cases[i][1]);
    }
    compile_unruly("-o a.so");
    assert_contains(program_run("cp a.so b.so; " INSTALLED "list --plugin a.so --plugin b.so").err,
                    "'vandal' already");
    assert_contains(program_run("echo text >c.so; " INSTALLED "list --plugin c.so").err,
                    "cannot be loaded");
    assert_contains(program_run(INSTALLED "list --plugin d.so").err, "No such file");
}

Test(plugins, slips_in_a_benchmark_are_named) {
    static const char *const cases[][2] = {
        {"s/{&loop, NULL}/{\\&loop, \\&twin, NULL}/; s/^static const tb_axis \\*const/static const "
         "tb_implementation twin = {\"cpu\", \"\", .setup = setup, .run = run, .fetch = fetch}; &/",
         "two implementations 'cpu'"},
        {"s/\"length\"/\"out\"/", "has the name of an option"},
        {"s/size_axes = \"length\"/size_axes = \"width\"/", "no axis 'width'"},
        {"s/.size_axes/.quick.variants = \"length\", &/", "as AXIS=VALUES"},
        {"s/.size_axes/.throughput = \"speed\", &/", "must be gflops or"},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        assert_exit(program_run("sed '%s' " EXAMPLES "prefix_sum.c >slip.c", cases[i][0]), 0);
        compile("slip.c", "-o slip.so");
        const program_result result = program_run(INSTALLED "verify demo --plugin slip.so");
        assert_exit(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

Test(plugins, the_header_is_strict_c_and_cpp) {
    const program_result result =
        program_run("for mode in 'cc -xc -std=c11' 'c++ -xc++ -std=c++11'; do "
                    "$mode -Wall -Wextra -Wpedantic -Werror -fsyntax-only "
                    "prefix/include/twinbench.h || exit; done");
    assert_exit(result, 0);
}

Test(plugins, the_manual_and_the_completion_know_every_command) {
    const program_result result = program_run(
        "bash -c '. prefix/share/bash-completion/completions/twinbench; "
        "ask() { COMP_WORDS=(twinbench \"$@\"); COMP_CWORD=$#; _twinbench twinbench "
        "\"${@: -1}\" \"${COMP_WORDS[-2]}\"; echo ${COMPREPLY[@]}; }; "
        "for command in $(ask \"\"); do grep -qx \".B $command\" "
        "prefix/share/man/man1/twinbench.1 || echo lacks $command; done; "
        "ask me; ask bench phylo/; ask bench --rec; ask bench --recon 1; ask report "
        "--format la; ask bench --impl gpu-p; ask bench --dry-run mac; ask bench --model \"\"'");
    cr_assert_str_eq(result.out,
                     "merge\nphylo/gradient phylo/likelihood\n--recon\n12 18\nlatex\ngpu-paper\n"
                     "machine machine/bandwidth machine/flops\n\n");
}

// Compiled plug-ins depend on these. If one must change, so must the version.
Test(interface, its_structs_keep_their_sizes_within_a_version) {
    const size_t sizes[] = {TB_API_VERSION,       sizeof(tb_array),   sizeof(tb_arrays),
                            sizeof(tb_context),   sizeof(tb_axis),    sizeof(tb_implementation),
                            sizeof(tb_benchmark), sizeof(tb_verdict), sizeof(tb_work),
                            sizeof(tb_needs)},
                 promised[] = {2, 120, 1960, 32, 96, 96, 256, 6032, 48, 32};
    for (int i = 0; i < TB_COUNT(sizes); i++)
        cr_expect_eq(sizes[i], promised[i], "number %d is %zu", i, sizes[i]);
}

Test(plugins, the_reference_names_all_that_the_header_has) {
    const program_result result =
        program_run("grep -ow 'tb_[a-z_]*' \"$(dirname \"$(command -v "
                    "twinbench)\")/harness/twinbench.h\" | sort -u | "
                    "tee names | while read -r name; do grep -qw \"$name\" '" TB_SOURCE_ROOT
                    "/docs/header.md' || echo \"$name\"; done");
    assert_contains(scratch_read("names", NULL), "tb_compare");
    cr_assert_str_eq(result.out, "tb_block\n", "only the pools' private type is left out: %s",
                     result.out);
}
