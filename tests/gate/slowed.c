// twinbench with one case that takes longer, for measuring what the regression gate catches.
//
//     SLOWED_CASE='lattice/dslash cpu precision=single' SLOWED_PERCENT=15 slowed ...
//
// The case is given as for --allow. On a CPU each run then spins for that share of its time. On a
// GPU that share of the runs is made twice, which needs many runs in a batch to move the median.
#include <stdlib.h>

#include "harness/cli/command.h"
#include "harness/compare/waiver.h"
#include "harness/run/case.h"
#include "harness/run/stopwatch.h"
#include "harness/suites/suites.h"

enum { MAX_COUNT = 64 };

static run_case original;
static const char *slowed_case, *slowed_percent;
static double extra_share, owed_runs;

static tb_status setup(const tb_context *context, void *state, const tb_values *axes,
                       const tb_arrays *problem) {
    original.axes = tb_copy_values(axes);
    extra_share = compare_may_waive(slowed_case, run_record_of(&original))
                      ? strtod(slowed_percent, NULL) / 100
                      : 0;
    return original.implementation->setup(context, state, axes, problem);
}

static tb_status run_and_spin(const tb_context *context, void *state) {
    const double start = run_now();
    const tb_status status = original.implementation->run(context, state);
    for (const double end = start + (1 + extra_share) * (run_now() - start); run_now() < end;)
        continue;
    return status;
}

static tb_status run_again_at_times(const tb_context *context, void *state) {
    for (owed_runs += 1 + extra_share; owed_runs >= 1;) {
        TB_TRY(original.implementation->run(context, state));
        owed_runs--;
    }
    return TB_OK;
}

int main(int argc, char **argv) {
    char benchmark_name[MAX_COUNT], name[MAX_COUNT];
    slowed_case = getenv("SLOWED_CASE");
    slowed_percent = getenv("SLOWED_PERCENT");
    if (!slowed_case || !slowed_percent ||
        sscanf(slowed_case, "%63s %63s", benchmark_name, name) != 2 ||
        !(original.benchmark = tb_benchmark_named(&suites_catalogue, benchmark_name)) ||
        !(original.implementation = tb_implementation_named(original.benchmark, name))) {
        tb_say("set SLOWED_CASE to 'BENCHMARK IMPL [AXIS=VALUE...]', and SLOWED_PERCENT");
        return CLI_BAD_INPUT;
    }
    tb_benchmark benchmark = *original.benchmark;
    tb_implementation implementation = *original.implementation;
    const tb_benchmark *benchmarks[MAX_COUNT] = {0};
    const tb_implementation *implementations[MAX_COUNT] = {0};
    for (int i = 0; suites_catalogue.benchmarks[i]; i++)
        benchmarks[i] = suites_catalogue.benchmarks[i] == original.benchmark
                            ? &benchmark
                            : suites_catalogue.benchmarks[i];
    for (int i = 0; benchmark.implementations[i]; i++)
        implementations[i] = benchmark.implementations[i] == original.implementation
                                 ? &implementation
                                 : benchmark.implementations[i];
    implementation.setup = setup;
    implementation.run = implementation.device == TB_GPU ? run_again_at_times : run_and_spin;
    benchmark.implementations = implementations;
    return cli_main(&(tb_catalogue){benchmarks, suites_catalogue.bandwidth, suites_catalogue.flops},
                    argc, argv);
}
