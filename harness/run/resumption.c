#include "harness/run/resumption.h"

#include "core/base/json.h"
#include "harness/results/codec.h"
#include "harness/results/identity.h"
#include "harness/run/preflight.h"

static tb_status check_run(const results_run *earlier, const results_run *run, bool wants_gpu) {
    static const char *const facts[][2] = {
        {"commit", "the commit"},
        {"shard", "the shard"},
        {"plugins", "the list of plug-ins"},
        {"cpu.name", "the processor"},
        {"cpu.simd", "the vector width"},
        {"options.timed", "timing (bench, not verify)"},
        {"options.cold_cache", "--cache cold"},
        {"options.tolerance", "--tolerance"},
        {"gpu.name", "the GPU"}, // Last, since it counts only if it is wanted.
    };
    if (earlier->shards.count > 0)
        return TB_FAIL(TB_BAD_INPUT,
                       "cannot resume merged results; finish each shard, and merge them again");
    const tb_value before = results_encode_run(earlier), after = results_encode_run(run);
    for (int i = 0; i < TB_COUNT(facts) - !wants_gpu; i++) {
        const tb_value then = results_fact(before, facts[i][0]),
                       now = results_fact(after, facts[i][0]);
        if (tb_is_present(then) && !tb_same_value(then, now))
            return TB_FAIL(TB_BAD_INPUT, "cannot resume: %s was %s, and is now %s", facts[i][1],
                           tb_show_value(then), tb_is_present(now) ? tb_show_value(now) : "absent");
    }
    return TB_OK;
}

tb_status run_check_resumable(const results_file *stored, const results_run *run,
                              results_cases plan) {
    results_cases all = stored->rows;
    TB_EACH_AT (earlier, stored->runs)
        TB_TRY(check_run(earlier, run, run_plan_wants_gpu(plan)));
    TB_EXTEND(&all, plan);
    const char *changed = results_changed_input(all);
    return changed ? TB_FAIL(TB_BAD_INPUT, "cannot resume: %s has changed", changed) : TB_OK;
}
