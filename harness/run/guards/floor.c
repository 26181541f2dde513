// The least time that a device could take. Its rates are beyond any that has been built, and not
// the measured ceilings, which are those of main memory and fall when the machine is busy.
#include <math.h>

#include "core/base/communicator.h"
#include "gpu/runtime/device.h"
#include "harness/run/guards/guards.h"

typedef struct {
    double bytes, flops; // A second.
} rates;

// A core at 6 GHz that moves three cache lines a cycle, with matrix units for 16-bit numbers.
static rates rates_of_cpu(const tb_values *axes) {
    const double cycles = 6e9 * tb_real(axes, "threads");
    const bool narrow = tb_is(axes, "precision", "half") || tb_is(axes, "precision", "bf16");
    return (rates){192 * cycles, (narrow ? 2048 : 256) * cycles};
}

// A multiprocessor moves 128 bytes a cycle, and has tensor cores.
static rates rates_of_gpu(void) {
    const double cycles = gpu_opened()->clock_hertz * gpu_opened()->multiprocessors;
    return (rates){128 * cycles, 16384 * cycles};
}

tb_status run_guard_floor(const run_timed_case *timed) {
    const rates top =
        run_on_gpu(timed->instance) ? rates_of_gpu() : rates_of_cpu(timed->instance->subject.axes);
    const tb_work work = timed->work;
    const double bytes = work.min_bytes > 0 ? work.min_bytes : work.bytes;
    const double least = fmax(bytes / top.bytes, work.flops / top.flops) / tb_ranks()->size;
    if (timed->seconds >= least)
        return TB_OK;
    return TB_FAIL(TB_NO_ANSWER,
                   "a run took %s, but %s%s need %s even from the fastest cache; "
                   "usually run skips its work or leaves it to setup or fetch, or the benchmark "
                   "counts too much",
                   tb_show_seconds(timed->seconds).text,
                   work.flops > 0 ? tb_show("%.3g flops on ", work.flops).text : "",
                   tb_show_bytes(bytes).text, tb_show_seconds(least).text);
}
