// The circuit benchmarks on new rows of data.
#include "harness/suites/suites.h"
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
