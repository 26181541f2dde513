#include "harness/run/resumption.h"

#include <stdlib.h>

#include "harness/results/file.h"
#include "harness/results/inputs.h"
#include "harness/run/admission.h"

static tb_status check_same(const char *meaning, const json_t *then, const json_t *now) {
    if (!then || json_equal(then, now))
        return TB_OK;
    char *before = tb_json_show(then), *after = tb_json_show(now);
    tb_set_reason("cannot resume: %s was %s, and is now %s", meaning, before,
                  now ? after : "absent");
    free(after);
    free(before);
    return TB_BAD_INPUT;
}

static tb_status check_run(const json_t *earlier, const json_t *run, bool wants_gpu) {
    static const struct {
        const char *part, *key, *meaning;
    } facts[] = {
        {NULL, "commit", "the commit"},
        {NULL, "shard", "the shard"},
        {NULL, "plugins", "the list of plug-ins"},
        {"cpu", "name", "the processor"},
        {"cpu", "simd", "the vector width"},
        {"options", "timed", "timing (bench, not verify)"},
        {"options", "cold_cache", "--cache cold"},
        {"options", "tolerance", "--tolerance"},
    };
    if (json_object_get(earlier, "shards"))
        return TB_FAIL(TB_BAD_INPUT,
                       "cannot resume merged results; finish each shard, and merge them again");
    for (int i = 0; i < TB_COUNT(facts); i++)
        TB_TRY(check_same(facts[i].meaning, results_run_fact(earlier, facts[i].part, facts[i].key),
                          results_run_fact(run, facts[i].part, facts[i].key)));
    return wants_gpu ? check_same("the GPU", results_run_fact(earlier, "gpu", "name"),
                                  results_run_fact(run, "gpu", "name"))
                     : TB_OK;
}

tb_status run_check_resumable(const json_t *records, const json_t *run, const json_t *plan) {
    for (size_t i = 0; i < json_array_size(records); i++)
        if (tb_json_is(json_array_get(records, i), "record", "run"))
            TB_TRY(check_run(json_array_get(records, i), run, run_plan_wants_gpu(plan)));
    const char *changed = results_changed_input(records, plan);
    return changed ? TB_FAIL(TB_BAD_INPUT, "cannot resume: %s has changed", changed) : TB_OK;
}
