// machine/flops: the arithmetic ceilings.
#include <inttypes.h>
#include <math.h>

#include "harness/suites/common.h"
#include "harness/suites/machine/task.h"
#include "harness/suites/suites.h"

static const tb_axis kernel_axis = {
    .name = "kernel",
    .summary = "chains of fused multiply-adds in registers, or the BLAS's matrix product",
    .kind = TB_NAMES,
    .role = TB_PROBLEM_AXIS,
    .fallback = "fma",
    .choices = "fma,gemm",
};

static bool is_product(const tb_values *axes) {
    return tb_is(axes, "kernel", "gemm");
}

static const tb_axis order_axis = {
    .name = "order",
    .summary =
        "the matrices' rows, a multiple of 64; by default 8192 on a GPU, 1024 or more on a CPU",
    .kind = TB_INTEGERS,
    .least = MACHINE_TILE_SIDE,
    .most = 65536,
    .applies = is_product,
};

static bool is_chains(const tb_values *axes) {
    return !is_product(axes);
}

// Whole tiles that also divide into each kernel's groups of chains.
enum { CHAIN_GROUP = 3 * MACHINE_TILE };

static const tb_axis chains_axis = {
    .name = "chains",
    .summary = "how many, a multiple of 12288; by default enough for a few milliseconds",
    .kind = TB_INTEGERS,
    .least = CHAIN_GROUP,
    .most = 1e9,
    .applies = is_chains,
};

static tb_status settle_size(tb_values *axes, const char *name, int64_t fallback, int multiple) {
    suites_set_default(axes, name, fallback);
    if (tb_integer(axes, name) % multiple != 0)
        return TB_FAIL(TB_BAD_INPUT, "--%s %" PRId64 " is not a multiple of %d", name,
                       tb_integer(axes, name), multiple);
    return TB_OK;
}

static tb_status resolve(tb_values *axes, tb_device device) {
    const int64_t threads = tb_integer(axes, "threads");
    if (is_chains(axes))
        return settle_size(axes, "chains", CHAIN_GROUP * (device == TB_GPU ? 2048 : 2 * threads),
                           CHAIN_GROUP);
    return settle_size(axes, "order",
                       device == TB_GPU ? 8192
                       : threads > 16   ? 4096
                       : threads > 2    ? 2048
                                        : 1024,
                       MACHINE_TILE_SIDE);
}

static tb_needs needs(const tb_values *axes, tb_device device) {
    const double bytes = (3 * pow(tb_real(axes, "order"), 2) + 2 * tb_real(axes, "chains")) *
                         (tb_precision_of(axes) == TB_DOUBLE ? 8 : 4);
    return (tb_needs){.host_bytes = device == TB_CPU ? bytes : 0,
                      .device_bytes = bytes,
                      .rate_kernel = is_product(axes) ? "gemm" : "fma",
                      .rate_precision = tb_precision_of(axes)};
}

// Rounding errors add up like a random walk over the steps of a sum.
// Tensor cores round their inputs too.
static tb_status judge(const tb_trial *trial, tb_verdict *verdict) {
    const tb_precision precision = tb_precision_of(trial->axes);
    const double steps =
        is_product(trial->axes) ? tb_real(trial->axes, "order") : MACHINE_CHAIN_STEPS;
    const double norm = 8 * (tb_unit_roundoff(precision) +
                             sqrt(steps) * tb_unit_roundoff(tb_arithmetic_precision(precision)));
    tb_compare(verdict, trial->output, trial->truth, "mean", (tb_tolerance){norm, 8 * norm});
    return TB_OK;
}

static tb_work count(const tb_trial *trial) {
    const double elements = tb_real(trial->answer, "elements");
    const double steps =
        is_product(trial->axes) ? tb_real(trial->axes, "order") : MACHINE_CHAIN_STEPS;
    const double bytes = elements * machine_buffer_count(machine_kernel_of(trial->axes)) *
                         (double)tb_precision_bytes(tb_precision_of(trial->axes));
    return (tb_work){
        .flops = 2 * elements * steps, .bytes = bytes, .size = tb_real(trial->axes, "order")};
}

static const char *const every_kernel[] = {"kernel=fma,gemm", NULL};

const tb_benchmark machine_flops_benchmark = {
    .name = "machine/flops",
    .summary = "arithmetic rates, the other ceilings of the roofline",
    .one_run = "one burst of chains, or one matrix product",
    .headline = "",
    .size_unit = "order of the matrices",
    .size_axes = "order",
    .throughput = "gflops",
    .axes =
        (const tb_axis *const[]){&kernel_axis, &tb_precision_axis, &order_axis, &chains_axis, NULL},
    .implementations = machine_implementations,
    .quick = {every_kernel, "precision=double,single,tf32,bf16"},
    .full = {every_kernel, "precision=double,single,tf32,bf16 order=256:8192:x2"},
    .selftest = {every_kernel, "precision=double,single order=128 chains=12288"},
    .faults = TB_FAULTS_OF_ARRAYS,
    .rest_factor = 8, // A ceiling is what a burst can reach.
    .resolve = resolve,
    .needs = needs,
    .build = machine_build,
    .truth = machine_truth,
    .shape_output = machine_shape_output,
    .judge = judge,
    .count = count,
};
