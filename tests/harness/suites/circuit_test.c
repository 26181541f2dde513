// The circuit benchmarks on new rows of data, and their checks of training.
#include "harness/suites/circuit/judge.h"
#include "harness/suites/circuit/truth.h"
#include "harness/suites/suites.h"
#include "tests/support/circuit.h"
#include "tests/support/device.h"
#include "tests/support/reload.h"
#include "tests/support/scratch.h"

TestSuite(circuit_suite, .init = scratch_enter, .fini = scratch_leave);

ParameterizedTestParameters(circuit_suite, takes_new_rows_into_its_state) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, circuit_suite, takes_new_rows_into_its_state) {
    static const char *const precisions[] = {"double", "single", "bf16"};
    static const char *const problems[] = {
        "\"circuit\": \"hmm\", \"latents\": 64, \"variables\": 8, \"categories\": 50, \"batch\": 8",
        ("\"circuit\": \"pd\", \"latents\": 16, \"variables\": 64, \"categories\": 4, \"batch\": "
         "5, "
         "\"rows\": 12, \"missing\": 0.1"),
        "\"circuit\": \"hclt\", \"latents\": 2, \"data\": \"d.csv\""};
    static const char rows[] = "0,1,2,3,0,1,7,0,0,2\n0,1,?,3,1,1,7,0,4,2\n";
    scratch_write("d.csv", rows, strlen(rows));
    for (int i = 0; i < TB_COUNT(problems) * TB_COUNT(precisions); i++) {
        char axes[256];
        sprintf(axes, "{%s, \"precision\": \"%s\"}", problems[i / 3], precisions[i % 3]);
        test_reload(&circuit_forward_benchmark, device->name, axes, "log_likelihoods");
        test_reload(&circuit_flows_benchmark, device->name, axes, "flows");
        test_reload(&circuit_em_benchmark, device->name, axes, "parameters");
    }
}

// A small slip in a late epoch leaves a circuit that is normalised, and evaluates as it should.
Test(circuit_suite, a_wrong_later_epoch_is_found) {
    const test_circuit c = test_structure("hmm", 4, 5, 3, 20, 0.1);
    const circuit_settings settings = {CIRCUIT_EM, .batch = 8, .step = 0.5, .pseudocount = 1,
                                       .epochs = 4};
    tb_arrays *output = scratch_arrays();
    assert_ok(circuit_shape_pass(&c.graph, c.data.rows, CIRCUIT_EM, output));
    circuit_epochs epochs = {0};
    for (int epoch = 2; epoch <= settings.epochs; epoch++) {
        circuit_settings own = settings;
        own.epochs = 1;
        own.step *= epoch == 3 ? 1 + 1e-9 : 1;
        const test_outcome got = test_evaluate("plain", &c, own);
        const size_t bytes = (size_t)c.graph.parameter_count * sizeof(double);
        memcpy(tb_arrays_data(output, "parameters"), got.result, bytes);
        memcpy(tb_arrays_data(output, "log_likelihoods"), got.log_likelihoods, 20 * sizeof(double));
        assert_ok(circuit_judge_epoch(&c.graph, c.data, &settings, output, NULL, &epochs));
        cr_assert_eq(epochs.share > 1, epoch >= 3);
        memcpy(c.graph.parameters, got.result, bytes);
    }
    cr_assert(epochs.checked == 3 && epochs.closest == 3);
}
