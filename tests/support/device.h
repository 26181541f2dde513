// The devices that a parameterised test runs on.
#pragma once

#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include "core/base/context.h"

typedef struct {
    bool is_oracle, is_gpu;
    tb_pool host, device;
    tb_context context;
} test_device;

typedef struct {
    char name[16];
} test_device_name;

// Parameters for a test: every device, or every one but the oracle.
struct criterion_test_params test_devices(void);
struct criterion_test_params test_back_ends(void);

// Every device, and "gpu-paper".
struct criterion_test_params test_devices_and_paper(void);

// "oracle", "gpu", "gpu-paper", or a level of TB_SIMD_NAMES. Skips the test where the machine has
// no such device; with TWINBENCH_REQUIRE_GPU set, a missing GPU fails it.
void test_device_open(test_device *device, const char *name);
void test_device_close(test_device *device);

// |got - expected| / |expected|
double test_relative_error(const double *got, const double *expected, int64_t count);
