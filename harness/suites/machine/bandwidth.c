// machine/bandwidth: the memory ceiling.
#include <math.h>

#include "core/base/processor.h"
#include "harness/suites/machine/task.h"
#include "harness/suites/suites.h"

static const tb_axis kernel_axis = {
    .name = "kernel",
    .summary = "sum of a; out = a; or out = a + 3 b",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .fallback = "triad",
    .choices = "read,copy,triad",
};

static const tb_axis megabytes_axis = {
    .name = "megabytes",
    .summary = "the size of all buffers together; by default far more than the caches",
    .kind = TB_REALS,
    .least = 0.01,
    .most = 64000, // Sums stay exact below this.
};

static tb_status resolve(tb_values *axes, tb_device device) {
    if (!tb_has(axes, "megabytes"))
        tb_set_real(axes, "megabytes",
                    device == TB_GPU ? 3000 : fmin(4000, 500 * ceil(8 * tb_cache_bytes() / 500e6)));
    return TB_OK;
}

static tb_needs needs(const tb_values *axes, tb_device device) {
    const double bytes = 1e6 * tb_real(axes, "megabytes");
    return (tb_needs){.host_bytes = device == TB_CPU ? bytes : 0,
                      .device_bytes = bytes,
                      .rate_kernel = "fma",
                      .rate_precision = TB_DOUBLE};
}

// The data is chosen so that nothing rounds.
static tb_status judge(const tb_trial *trial, tb_verdict *verdict) {
    tb_compare(verdict, trial->output, trial->truth, "mean", (tb_tolerance){0, 0});
    return TB_OK;
}

static tb_work count(const tb_trial *trial) {
    const machine_kernel kernel = machine_kernel_of(trial->axes);
    const double elements = tb_real(trial->answer, "elements"),
                 bytes = 8 * elements * machine_buffer_count(kernel);
    const int flops_each = kernel == MACHINE_READ ? 1 : kernel == MACHINE_TRIAD ? 2 : 0;
    return (tb_work){.flops = flops_each * elements,
                     .bytes = bytes,
                     .footprint_bytes = bytes,
                     .size = 1e6 * tb_real(trial->axes, "megabytes")};
}

static const char *const every_kernel[] = {"kernel=read,copy,triad", NULL};

const tb_benchmark machine_bandwidth_benchmark = {
    .name = "machine/bandwidth",
    .summary = "memory bandwidth, the first ceiling of the roofline",
    .one_run = "one pass over the buffers",
    .headline = "",
    .size_unit = "bytes",
    .size_axes = "megabytes",
    .throughput = "gbytes_per_second",
    .axes = (const tb_axis *const[]){&kernel_axis, &tb_precision_axis, &megabytes_axis, NULL},
    .implementations = machine_implementations,
    .quick = {every_kernel, ""},
    .full = {every_kernel, "megabytes=0.25:4096:x4"},
    .selftest = {every_kernel, "megabytes=1"},
    .faults = TB_FAULTS_OF_ARRAYS & ~TB_FAULT_SINGLE_AS_DOUBLE, // Its numbers fit a float.
    .resolve = resolve,
    .needs = needs,
    .build = machine_build,
    .truth = machine_truth,
    .shape_output = machine_shape_output,
    .judge = judge,
    .count = count,
};
