#include "tests/support/circuit.h"

#include "core/circuit/runner.h"
#include "gpu/circuit/backend.h"
#include "gpu/runtime/device.h"
#include "harness/suites/circuit/truth.h"
#include "reference/circuit/backend.h"
#include "tests/support/device.h"

tb_status test_try_circuit(circuit_recipe recipe, test_circuit *made) {
    tb_arrays *arrays = scratch_arrays();
    TB_TRY(circuit_make_problem(&recipe, arrays, made->warning));
    made->graph = circuit_graph_of(arrays);
    made->data = circuit_data_of(arrays, "data");
    return TB_OK;
}

test_circuit test_make_circuit(circuit_recipe recipe) {
    test_circuit made;
    assert_ok(test_try_circuit(recipe, &made));
    return made;
}

tb_status test_try_circuit_texts(const char *circuit, const char *data, test_circuit *made) {
    scratch_write("c", circuit, strlen(circuit));
    scratch_write("d", data, strlen(data));
    return test_try_circuit((circuit_recipe){.circuit = "c", .data = "d"}, made);
}

test_circuit test_circuit_texts(const char *circuit, const char *data) {
    test_circuit made;
    cr_assert_eq(test_try_circuit_texts(circuit, data, &made), TB_OK, "%s\n%s\n%s", tb_reason(),
                 circuit, data);
    return made;
}

test_circuit test_structure(const char *name, int latents, int variables, int categories, int rows,
                            double missing) {
    return test_make_circuit(
        (circuit_recipe){name, NULL, NULL, latents, variables, categories, rows, missing, 1});
}

static void ask_oracle(const test_circuit *c, const circuit_settings *settings, test_outcome *got) {
    memcpy(got->result, c->graph.parameters, (size_t)c->graph.parameter_count * sizeof(double));
    for (int64_t epoch = 0; epoch < settings->epochs; epoch++)
        assert_ok(circuit_ask_oracle(&c->graph, c->data, settings, got->log_likelihoods,
                                     settings->task == CIRCUIT_FORWARD ? NULL : got->result));
}

// The first pass is made twice, so that a GPU also replays it.
static void ask_back_end(const test_device *device, const test_circuit *c,
                         circuit_settings settings, test_outcome *got) {
    const tb_context *context = &device->context;
    circuit_runner runner = {device->is_gpu ? GPU_ONLY(circuit_gpu_backend) : &circuit_cpu_backend,
                             c->graph, .settings = settings};
    assert_ok(circuit_runner_load(context, &runner, c->data));
    circuit_instance *active = runner.active;
    for (int i = 0; i < 2; i++) {
        assert_ok(circuit_engine_poison(context, &active->engine, &active->data));
        assert_ok(circuit_runner_run(context, &runner));
    }
    for (int64_t epoch = 1; epoch < settings.epochs; epoch++)
        assert_ok(circuit_engine_pass(context, &active->engine, &active->data, settings.task));
    assert_ok(circuit_read_log_likelihoods(context, &active->data, got->log_likelihoods));
    if (settings.task != CIRCUIT_FORWARD)
        assert_ok(circuit_read_result(context, &active->engine, got->result));
    got->path = active->engine.job.settings.path;
    got->precision = active->engine.job.settings.precision;
    got->batch = active->engine.job.settings.batch;
    got->fused = active->engine.job.fused;
}

test_outcome test_evaluate(const char *name, const test_circuit *c, circuit_settings settings) {
    test_outcome got = {scratch_take(c->data.rows, sizeof(double)),
                        .result = scratch_take(c->graph.parameter_count, sizeof(double))};
    settings.batch = settings.batch ? settings.batch : c->data.rows;
    settings.epochs = settings.epochs ? settings.epochs : 1;
    settings.room_bytes = 1e9;
    test_device device;
    test_device_open(&device, name);
    if (device.is_oracle)
        ask_oracle(c, &settings, &got);
    else
        ask_back_end(&device, c, settings, &got);
    test_device_close(&device);
    return got;
}
