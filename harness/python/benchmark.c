// Makes a whole benchmark of what a Python file declares.
#include "harness/python/python.h"
#include "harness/python/tolerance.h"

static tb_work count(const tb_trial *trial) {
    const double *work = tb_arrays_data(trial->problem, "twinbench.work");
    return (tb_work){
        .flops = work[0], .bytes = work[1], .footprint_bytes = work[1], .min_bytes = work[2]};
}

// A GPU's tensor cores set the roof wherever they take the format. They treat half like bf16.
static tb_needs needs(const tb_values *axes, tb_device device) {
    const tb_precision precision = tb_precision_of(axes);
    if (device == TB_CPU || precision == TB_SINGLE)
        return (tb_needs){.rate_kernel = "fma",
                          .rate_precision = tb_arithmetic_precision(precision)};
    return (tb_needs){.rate_kernel = "gemm",
                      .rate_precision = precision == TB_HALF ? TB_BF16 : precision};
}

static const tb_axis *const *axes_of(const python_benchmark *declared) {
    TB_LIST(const tb_axis *) axes = {0};
    for (const python_axis *own = declared->axes; own->name; own++) {
        const tb_axis axis = {own->name,       "from the plug-in",        own->kind,
                              TB_PROBLEM_AXIS, .fallback = own->defaults, .choices = own->choices};
        TB_PUSH(&axes, TB_CLONE(&axis));
    }
    tb_axis precision = tb_precision_axis;
    precision.summary = "the number format; half is IEEE binary16";
    precision.fallback = declared->precisions;
    TB_PUSH(&axes, TB_CLONE(&precision));
    TB_PUSH(&axes, NULL);
    return axes.items;
}

const tb_benchmark *python_make_benchmark(const python_benchmark *declared) {
    const tb_benchmark benchmark = {
        .name = declared->name,
        .summary = declared->summary,
        .one_run = "one call, until its result exists",
        .throughput = declared->counts_flops ? "gflops" : "gbytes_per_second",
        .axes = axes_of(declared),
        .implementations = declared->implementations,
        .verify = {declared->awkward_problems, ""},
        .rounds_problem = true,
        .needs = needs,
        .build = declared->build,
        .vary = declared->vary,
        .truth = declared->truth,
        .shape_output = declared->shape_output,
        .judge = python_judge,
        .count = count,
    };
    return TB_CLONE(&benchmark);
}
