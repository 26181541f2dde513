#include "core/circuit/runner.h"

#include "core/circuit/range.h"

// Whether the settings that were asked for allow a way with a wider range than this job's.
static bool can_widen(const circuit_runner *runner, const circuit_job *job) {
    return job->settings.path == CIRCUIT_BLOCKS ? runner->settings.path == CIRCUIT_ANY_PATH
                                                : job->real != TB_DOUBLE;
}

static circuit_settings widened(circuit_settings settings) {
    if (settings.path == CIRCUIT_BLOCKS)
        settings.path = CIRCUIT_NODES;
    else
        settings.precision = TB_DOUBLE;
    return settings;
}

static tb_status open_next(const tb_context *context, circuit_runner *runner, circuit_data data) {
    circuit_instance *next = &runner->instances[runner->opened];
    const circuit_settings settings =
        runner->opened > 0 ? widened(next[-1].engine.job.settings) : runner->settings;
    TB_TRY(circuit_engine_open(context, runner->backend, &runner->graph, settings, &next->engine));
    TB_TRY(circuit_engine_load(context, &next->engine, data, &next->data));
    if (runner->test_data.rows)
        TB_TRY(circuit_engine_load(context, &next->engine, runner->test_data, &next->test_data));
    runner->opened++;
    return TB_OK;
}

// Goes through every epoch, and stops at the first pass that leaves the range.
static tb_status try_task(const tb_context *context, circuit_instance *instance, bool *fits) {
    circuit_engine *engine = &instance->engine;
    const bool trains = engine->job.settings.task == CIRCUIT_EM;
    *fits = true;
    if (trains)
        TB_TRY(circuit_engine_restart(context, engine));
    for (int64_t epoch = 0; trains && *fits && epoch < engine->job.settings.epochs; epoch++)
        TB_TRY(circuit_engine_try_pass(context, engine, &instance->data, CIRCUIT_EM, fits));
    if (*fits)
        TB_TRY(circuit_engine_try_pass(context, engine, &instance->data, CIRCUIT_FORWARD, fits));
    if (*fits && instance->test_data.rows)
        TB_TRY(
            circuit_engine_try_pass(context, engine, &instance->test_data, CIRCUIT_FORWARD, fits));
    return TB_OK;
}

static tb_status find_instance(const tb_context *context, circuit_runner *runner,
                               circuit_data data) {
    tb_context unobserved = *context;
    unobserved.observer = NULL;
    for (int i = runner->first;; i++) {
        circuit_instance *instance = runner->active = &runner->instances[i];
        TB_TRY(i == runner->opened
                   ? open_next(context, runner, data)
                   : circuit_engine_reload(context, &instance->engine, data, &instance->data));
        const circuit_job *job = &instance->engine.job;
        bool fits = !can_widen(runner, job) || circuit_stays_in_range(job, data.rows);
        if (!fits) {
            tb_mark(context, "trial");
            TB_TRY(try_task(&unobserved, instance, &fits));
            tb_mark(context, NULL);
        }
        if (fits)
            return TB_OK;
    }
}

tb_status circuit_runner_load(const tb_context *context, circuit_runner *runner,
                              circuit_data data) {
    const bool is_first = runner->opened == 0;
    TB_TRY(find_instance(context, runner, data));
    if (is_first)
        runner->first = runner->opened - 1;
    // Other data may call for other recordings, and the next run is not to make them.
    const bool must_record = !is_first && circuit_engine_lacks_recordings(&runner->active->engine);
    return must_record ? circuit_runner_run(context, runner) : TB_OK;
}

tb_status circuit_runner_run(const tb_context *context, const circuit_runner *runner) {
    circuit_instance *active = runner->active;
    if (runner->settings.task == CIRCUIT_EM)
        TB_TRY(circuit_engine_restart(context, &active->engine));
    return circuit_engine_pass(context, &active->engine, &active->data, runner->settings.task);
}
