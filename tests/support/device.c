#include "tests/support/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/processor.h"
#include "gpu/runtime/device.h"

static test_device_name names[] = {{"oracle"}, {"plain"}, {"avx2"},
                                   {"avx512"}, {"gpu"},   {"gpu-paper"}};

struct criterion_test_params test_devices(void) {
    return cr_make_param_array(test_device_name, names, TB_COUNT(names) - 1);
}

struct criterion_test_params test_back_ends(void) {
    return cr_make_param_array(test_device_name, names + 1, TB_COUNT(names) - 2);
}

struct criterion_test_params test_devices_and_paper(void) {
    return cr_make_param_array(test_device_name, names, TB_COUNT(names));
}

static void open_gpu(test_device *device) {
    if (gpu_open(0) != TB_OK) {
        cr_assert_null(getenv("TWINBENCH_REQUIRE_GPU"), "%s", tb_reason());
        cr_skip_test("%s", tb_reason());
    }
    device->is_gpu = true;
    device->device.memory = gpu_memory();
    device->context.device = &device->device;
    device->context.stream = gpu_stream();
}

void test_device_open(test_device *device, const char *name) {
    *device = (test_device){.is_oracle = strcmp(name, "oracle") == 0,
                            .context = {.host = &device->host, .device = &device->host}};
    if (strncmp(name, "gpu", 3) == 0) {
        open_gpu(device);
    } else if (!device->is_oracle) {
        cr_assert(tb_listed(TB_SIMD_NAMES, name), "there is no device '%s'", name);
        setenv("TWINBENCH_SIMD", name, 1);
        if (strcmp(tb_simd_name(tb_simd_allowed()), name) != 0)
            cr_skip_test("this processor has no %s", name);
    }
}

void test_device_close(test_device *device) {
    tb_pool_release(&device->device);
    tb_pool_release(&device->host);
}

double test_relative_error(const double *got, const double *expected, int64_t count) {
    double error = 0, size = 0;
    for (int64_t i = 0; i < count; i++) {
        error += (got[i] - expected[i]) * (got[i] - expected[i]);
        size += expected[i] * expected[i];
    }
    return sqrt(error / size);
}
