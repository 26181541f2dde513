// twinbench list
#include "harness/cli/list.h"

#include "harness/cli/planning.h"
#include "harness/run/case.h"
#include "harness/run/plan.h"

static bool is_supported(const run_case *subject) {
    return !subject->implementation->supports ||
           subject->implementation->supports(subject->axes) == TB_OK;
}

// Whether an implementation takes some case of the quick preset in that precision.
static bool can_run(const tb_catalogue *catalogue, const tb_benchmark *benchmark,
                    const char *precision) {
    run_request request = {catalogue, TB_TEXTS_OF(benchmark->name), .preset = "quick"};
    results_cases plan = {0};
    tb_set_option(&request.given, "precision", TB_TEXTS_OF(precision));
    if (run_plan(&request, &plan) != TB_OK)
        return false;
    TB_EACH (c, plan) {
        const run_case subject = run_case_of(catalogue, c);
        if (!c->unplanned && is_supported(&subject))
            return true;
    }
    return false;
}

// The shared axis of precisions has more than any one benchmark can run.
static tb_axis as_offered(const tb_catalogue *catalogue, const tb_benchmark *benchmark,
                          tb_axis axis) {
    if (strcmp(axis.name, "precision") != 0 || !axis.choices)
        return axis;
    const tb_texts choices = tb_split(axis.choices, ",");
    tb_texts offered = {0};
    TB_EACH (choice, choices)
        if (can_run(catalogue, benchmark, choice))
            TB_PUSH(&offered, choice);
    if (offered.count > 0)
        axis.choices = tb_join(offered, ",");
    if (!tb_listed(axis.choices, "half"))
        axis.summary = tb_before(axis.summary, ";");
    return axis;
}

static void print_axis(tb_axis axis) {
    static const char *const kinds[] = {[TB_INTEGERS] = "N",
                                        [TB_REALS] = "X",
                                        [TB_NAMES] = "VALUE",
                                        [TB_FILES] = "FILE",
                                        [TB_TEXTS] = "TEXT"};
    const tb_words usage =
        tb_show("--%s %s%s", axis.name, axis.choices ? axis.choices : kinds[axis.kind],
                axis.kind == TB_FILES && axis.choices ? " or FILE" : "");
    printf("    %-41s %s", usage.text, axis.summary);
    printf(axis.fallback ? " [%s]\n" : "%s\n", axis.fallback ? axis.fallback : "");
}

static void print_axes(const tb_catalogue *catalogue, const tb_benchmark *benchmark,
                       tb_axis_role role) {
    const tb_axis *axis = NULL;
    for (int i = 0; (axis = tb_axis_at(benchmark, i)); i++)
        if (axis->role == role)
            print_axis(as_offered(catalogue, benchmark, *axis));
}

static void print_preset(const char *name, const tb_preset *preset) {
    for (const char *const *problems = preset->problems; *problems; problems++)
        printf("    %-6s %s%s%s\n", problems == preset->problems ? name : "", *problems,
               *preset->variants ? " " : "", preset->variants);
}

static void print_benchmark(const tb_catalogue *catalogue, const tb_benchmark *benchmark) {
    printf("%s: %s\n  One run is %s.\n  Implementations (--impl)\n", benchmark->name,
           benchmark->summary, benchmark->one_run);
    for (const tb_implementation *const *each = benchmark->implementations; *each; each++)
        printf("    %-10s %s%s\n", (*each)->name, (*each)->summary,
               (*each)->on_request ? " (only when named)" : "");
    puts("  Problem axes [default]; naming one, the seed aside, drops the preset's problems");
    print_axes(catalogue, benchmark, TB_PROBLEM_AXIS);
    puts("  Variant axes [default]");
    print_axes(catalogue, benchmark, TB_VARIANT_AXIS);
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
            print_benchmark(catalogue, *each);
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
