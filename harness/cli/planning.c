#include "harness/cli/planning.h"

#include "core/base/json.h"
#include "harness/plugins/load.h"
#include "harness/plugins/python.h"
#include "harness/report/grid.h"
#include "harness/results/axes.h"
#include "harness/run/launch.h"
#include "harness/run/plan.h"

const cli_option cli_gpu_options[] = {
    {"device", "N", "the GPU to use, counted from 0"},
    {"require-gpu", NULL, "exit 3 if there is no GPU, instead of skipping its cases"},
    {0},
};

const cli_option cli_plugin_options[] = {
    {"plugin", "FILE", "a Python file or a library with kernels of your own; may be repeated"},
    {0},
};

tb_status cli_load_plugins(const tb_catalogue **catalogue, const cli_arguments *arguments) {
    TB_TRY(plugins_start_python(cli_texts(arguments, "plugin"), 0));
    TB_TRY(plugins_load(catalogue, cli_texts(arguments, "plugin"), true));
    for (const tb_benchmark *const *each = (*catalogue)->benchmarks; *each; each++)
        for (const tb_axis *const *axis = (*each)->axes; *axis; axis++)
            if (tb_listed(arguments->option_names, (*axis)->name))
                return TB_FAIL(TB_BAD_INPUT, "the axis '%s' of %s has the name of an option",
                               (*axis)->name, (*each)->name);
    return TB_OK;
}

run_request cli_request(const tb_catalogue *catalogue, const cli_arguments *arguments,
                        const char *preset) {
    return (run_request){catalogue, arguments->operands, arguments->axes, preset,
                         arguments->option_names};
}

tb_status cli_plan_cases(const run_request *request, results_cases *cases) {
    TB_TRY(run_check_request(request));
    return run_plan(request, cases);
}

void cli_warn_of_idle_axes(const cli_arguments *arguments, results_cases cases) {
    TB_EACH (axis, arguments->axes)
        if (results_axis_values(cases, axis.name).count == 0)
            tb_say("warning: --%s applies to none of these cases", axis.name);
}

tb_status cli_preflight(const cli_arguments *arguments, cli_plan *plan) {
    TB_TRY(cli_integer(arguments, "device", 0, 1023, &plan->device));
    const bool required = cli_has(arguments, "require-gpu");
    if (required || run_plan_wants_gpu(plan->cases))
        plan->gpu = run_find_gpu(plan->device);
    TB_TRY(run_preflight(plan->catalogue, &plan->gpu, plan->cases));
    run_plan_launches(cli_text(arguments, "launcher", "mpirun"), plan->cases);
    if (required && !plan->gpu.present)
        return TB_FAIL(TB_UNSUPPORTED, "--require-gpu was given, but there is %s",
                       plan->gpu.absence);
    TB_EACH (c, plan->cases)
        if (*c->warning)
            tb_say("warning: %s", c->warning);
    return TB_OK;
}

static report_grid grid_of(const tb_catalogue *catalogue, results_cases cases) {
    const tb_texts axes = tb_without(results_axis_names(cases), TB_TEXTS_OF("run"));
    tb_texts headings = axes;
    report_grid grid = {0};
    TB_EXTEND(&headings, TB_TEXTS_OF("memory", "will not run"));
    TB_PUSH(&grid, headings);
    TB_EACH (c, cases) {
        const tb_needs needs = run_needs_of(catalogue, c);
        tb_texts cells = {0};
        TB_EACH (axis, axes)
            TB_PUSH(&cells, tb_show_value(results_axis(c, axis)));
        TB_PUSH(&cells,
                tb_sprintf(
                    "%s",
                    tb_show_bytes(results_on_gpu(c) ? needs.device_bytes : needs.host_bytes).text));
        TB_PUSH(&cells, c->reason);
        TB_PUSH(&grid, cells);
    }
    return grid;
}

void cli_print_plan(const cli_plan *plan) {
    const results_groups groups = results_by_benchmark(plan->cases);
    TB_EACH (group, groups) {
        printf("%s\n", group.items[0]->benchmark);
        report_print_grid(stdout, grid_of(plan->catalogue, group), false);
        putchar('\n');
    }
    printf("%d cases, of which %d would run\n", plan->cases.count,
           results_count(plan->cases, RESULTS_PLANNED));
}
