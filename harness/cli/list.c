// twinbench list
#include "harness/cli/list.h"

#include "harness/cli/planning.h"

static tb_words usage_of(const tb_axis *axis) {
    static const char *const kinds[] = {[TB_INTEGERS] = "N",
                                        [TB_REALS] = "X",
                                        [TB_NAMES] = "VALUE",
                                        [TB_FILES] = "FILE",
                                        [TB_TEXTS] = "TEXT"};
    return tb_show("--%s %s%s", axis->name, axis->choices ? axis->choices : kinds[axis->kind],
                   axis->kind == TB_FILES && axis->choices ? " or FILE" : "");
}

static void print_axes(const tb_benchmark *benchmark, tb_axis_role role, const char *heading) {
    printf("  %s\n", heading);
    const tb_axis *axis = NULL;
    for (int i = 0; (axis = tb_axis_at(benchmark, i)); i++) {
        if (axis->role != role)
            continue;
        const tb_words usage = usage_of(axis);
        printf("    %-41s %s", usage.text, axis->summary);
        printf(axis->fallback ? " [%s]\n" : "%s\n", axis->fallback ? axis->fallback : "");
    }
}

static void print_preset(const char *name, const tb_preset *preset) {
    for (const char *const *problems = preset->problems; *problems; problems++)
        printf("    %-6s %s%s%s\n", problems == preset->problems ? name : "", *problems,
               *preset->variants ? " " : "", preset->variants);
}

static void print_benchmark(const tb_benchmark *benchmark) {
    printf("%s: %s\n  One run is %s.\n  Implementations (--impl)\n", benchmark->name,
           benchmark->summary, benchmark->one_run);
    for (const tb_implementation *const *each = benchmark->implementations; *each; each++)
        printf("    %-10s %s%s\n", (*each)->name, (*each)->summary,
               (*each)->on_request ? " (only when named)" : "");
    print_axes(benchmark, TB_PROBLEM_AXIS,
               "Problem axes [default]; naming one, the seed aside, drops the preset's problems");
    print_axes(benchmark, TB_VARIANT_AXIS, "Variant axes [default]");
    puts("  Presets");
    print_preset("quick", &benchmark->quick);
    print_preset("full", &benchmark->full);
    if (benchmark->verify.problems)
        print_preset("verify", &benchmark->verify);
}

void cli_print_benchmarks(const tb_catalogue *catalogue, tb_texts patterns, const char *separator) {
    const run_request request = {catalogue, .patterns = patterns};
    for (const tb_benchmark *const *each = catalogue->benchmarks; *each; each++)
        if (run_selects_benchmark(&request, *each)) {
            fputs(separator, stdout);
            print_benchmark(*each);
            separator = "\n";
        }
}

static tb_status run_list(const tb_catalogue *catalogue, const cli_arguments *arguments,
                          cli_exit *exit_status) {
    TB_TRY(cli_load_plugins(&catalogue, arguments));
    const run_request request = cli_request(catalogue, arguments, "quick");
    TB_TRY(run_check_request(&request));
    cli_print_benchmarks(catalogue, arguments->operands, "");
    return TB_OK;
}

const cli_command cli_list = {
    .name = "list",
    .operands = "[PATTERN...]",
    .summary = "show the benchmarks with their implementations, axes and presets",
    .options = (const cli_option *const[]){cli_plugin_options, NULL},
    .run = run_list,
};
