#include "harness/ab/build.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/program.h"
#include "harness/run/supervisor.h"

// Its messages go straight to stderr.
static tb_status ask(const char *program, tb_texts words, tb_bytes *output) {
    tb_texts command = TB_TEXTS_OF(program, "bench", "--dry-run", "--json");
    int ending = 0;
    TB_EXTEND(&command, words);
    const int error = tb_run_program(command, ".", environ, output, &ending);
    if (error != 0)
        return TB_FAIL(TB_BAD_INPUT, "cannot start %s: %s%s", program, strerror(error),
                       !strchr(program, '/') && access(program, X_OK) == 0
                           ? "; one in this folder needs ./ before it"
                           : "");
    if (ending != 0)
        return TB_FAIL(
            WIFEXITED(ending) && WEXITSTATUS(ending) == 2 ? TB_BAD_INPUT : TB_SYSTEM_ERROR,
            "%s did not plan these cases: it %s", program, tb_describe_ending(ending).text);
    return TB_OK;
}

tb_status ab_plan_build(ab_build *build, const char *program, tb_texts words) {
    tb_bytes output;
    *build = (ab_build){.plan.name = program};
    TB_TRY(ask(program, words, &output));
    const tb_status status =
        results_read_plan((const char *)output.data, output.size, &build->plan);
    if (build->plan.runs.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "%s gave no plan; is it a build of twinbench that has ab?%s",
                       program, status == TB_OK ? "" : tb_sprintf(" (%s)", tb_reason()));
    TB_TRY(status);
    build->plan.runs.items->program = program;
    return build->plan.cases.count > 0 ? TB_OK
                                       : TB_FAIL(TB_BAD_INPUT, "%s holds no cases", program);
}

tb_status ab_open_build(ab_build *build, const char *folder, const char *save_output) {
    build->save_output = save_output;
    build->scratch = run_scratch_create();
    TB_TRY(results_open(&build->writer, folder, false, false));
    build->writer.file.name = build->plan.name;
    return results_append_run(&build->writer, build->plan.runs.items);
}

tb_status ab_run_round(ab_build *build, const results_case *planned, int round,
                       results_options options, results_case **row) {
    run_listener heard = {0};
    results_case *c = TB_CLONE(planned);
    c->round = round;
    options.scratch = build->scratch.path;
    options.save_output = round == 1 ? build->save_output : NULL;
    options.energy_seconds = round == 1 ? options.energy_seconds : 0;
    if (c->status == RESULTS_PLANNED)
        TB_TRY(run_supervise(NULL, &(run_job){options, {&c, 1, 0}}, build->plan.name, &heard));
    else
        TB_PUSH(&heard.rows, c);
    *row = heard.rows.count > 0 ? heard.rows.items[0] : NULL;
    return *row ? results_append_row(&build->writer, *row) : TB_OK;
}

void ab_close_build(ab_build *build) {
    run_scratch_remove(&build->scratch);
    results_close(&build->writer);
}
