#include "harness/cli/planning.h"

#include "harness/report/columns.h"
#include "harness/run/launch.h"
#include "harness/run/plan.h"
#include "harness/run/plugins.h"

const cli_option cli_gpu_options[] = {
    {"device", "N", "the GPU to use, counted from 0"},
    {"require-gpu", NULL, "exit 3 if there is no GPU, instead of skipping its cases"},
    {0},
};

const cli_option cli_plugin_options[] = {
    {"plugin", "FILE", "a library with implementations or benchmarks of your own; may be repeated"},
    {0},
};

tb_status cli_load_plugins(const tb_catalogue **catalogue, const cli_arguments *arguments) {
    TB_TRY(run_load_plugins(catalogue, json_object_get(arguments->options, "plugin"), true));
    for (const tb_benchmark *const *each = (*catalogue)->benchmarks; *each; each++)
        for (const tb_axis *const *axis = (*each)->axes; *axis; axis++)
            if (tb_listed(arguments->option_names, (*axis)->name))
                return TB_FAIL(TB_BAD_INPUT, "the axis '%s' of %s has the name of an option",
                               (*axis)->name, (*each)->name);
    return TB_OK;
}

void cli_warn_of_idle_axes(const cli_arguments *arguments, const json_t *cases) {
    const char *name = NULL;
    json_t *texts = NULL;
    json_object_foreach (arguments->axes, name, texts) {
        if (!report_any_has(cases, name))
            cli_say("warning: --%s applies to none of these cases", name);
    }
}

tb_status cli_plan_cases(const tb_catalogue *catalogue, const cli_arguments *arguments,
                         const char *preset, json_t *cases) {
    const run_request request = {catalogue, arguments->operands, arguments->axes, preset};
    TB_TRY(run_check_request(&request, arguments->option_names));
    return run_plan(&request, cases);
}

tb_status cli_admit(const tb_catalogue *catalogue, const cli_arguments *arguments, cli_plan *plan) {
    TB_TRY(cli_integer(arguments, "device", 0, 1023, &plan->device));
    const bool required = cli_has(arguments, "require-gpu");
    if (required || run_plan_wants_gpu(plan->cases))
        plan->gpu = run_find_gpu(plan->device);
    TB_TRY(run_admit(catalogue, &plan->gpu, plan->cases));
    run_plan_launches(cli_text(arguments, "launcher", "mpirun"), plan->cases);
    if (required && !plan->gpu.present)
        return TB_FAIL(TB_UNSUPPORTED, "--require-gpu was given, but there is %s",
                       plan->gpu.absence);

    for (size_t i = 0; i < json_array_size(plan->cases); i++)
        if (tb_has(json_array_get(plan->cases, i), "warning"))
            cli_say("warning: %s", tb_text(json_array_get(plan->cases, i), "warning"));
    return TB_OK;
}
