#include "harness/compare/conditions.h"

#include <math.h>

#include "core/base/json.h"
#include "harness/compare/findings.h"
#include "harness/results/codec.h"

static const struct {
    const char *path, *subject;
    bool may_be_unset; // Otherwise a run that lacks it says nothing.
} facts[] = {
    {"cpu.name", "the machines' processors", false},
    {"cpu.processors", "the machines' processor counts", false},
    {"cpu.simd", "the vector widths", false},
    {"gpu.name", "the machines' GPUs", false},
    {"gpu.driver", "the GPU drivers", false},
    {"blas.kernel", "the BLAS kernels", false},
    {"build.compiler", "the compilers", false},
    {"build.flags", "the compiler flags", false},
    {"environment.OMP_NUM_THREADS", "the thread counts in OMP_NUM_THREADS", true},
    {"environment.OPENBLAS_NUM_THREADS", "the thread counts in OPENBLAS_NUM_THREADS", true},
    {"environment.OMP_PROC_BIND", "the values of OMP_PROC_BIND", true},
    {"environment.OMP_PLACES", "the values of OMP_PLACES", true},
    {"environment.OMP_WAIT_POLICY", "the values of OMP_WAIT_POLICY", true},
    {"environment.NVIDIA_TF32_OVERRIDE", "the values of NVIDIA_TF32_OVERRIDE", true},
    {"options.cold_cache", "the settings of --cache cold", false},
    {"options.timed", "the kinds of run (timed or not)", false},
};

static const char *show_fact(tb_value value) {
    return tb_is_present(value) ? tb_show_value(value) : "unset";
}

void compare_conditions(const results_run *old, const results_run *new, tb_texts *sentences) {
    const tb_value before = results_encode_run(old), after = results_encode_run(new);
    for (int i = 0; i < TB_COUNT(facts); i++) {
        const tb_value was = results_fact(before, facts[i].path),
                       is = results_fact(after, facts[i].path);
        if (!tb_same_value(was, is) &&
            (facts[i].may_be_unset || (tb_is_present(was) && tb_is_present(is))))
            tb_add_text(sentences, tb_sprintf("%s differ: %s, then %s", facts[i].subject,
                                              show_fact(was), show_fact(is)));
    }
}

static void warn_of_pair(const results_case *old, const results_case *new, tb_texts *sentences) {
    const double before = tb_number(tb_get(old->axes, "threads")),
                 after = tb_number(tb_get(new->axes, "threads"));
    if (islessgreater(before, after))
        tb_add_text(sentences, tb_sprintf("the thread counts differ: %g, then %g", before, after));
    const char *weakened = compare_weakened_check(old, new);
    if (weakened)
        tb_add_text(sentences, weakened);
}

void compare_warn_of_pairs(const compare_pairs *pairs, tb_texts *sentences) {
    const results_run *old = pairs->sides[COMPARE_OLD].runs.items,
                      *new = pairs->sides[COMPARE_NEW].runs.items;
    for (const results_file *side = pairs->sides; side < pairs->sides + 2; side++)
        if (*side->gap)
            tb_add_text(sentences,
                        tb_sprintf("the run of %s is cut short: %s", side->name, side->gap));
    if (!pairs->alternated && tb_same_value(results_encode_run(old), results_encode_run(new)))
        tb_add_text(sentences, "both sides come from the same run");
    compare_conditions(old, new, sentences);
    TB_EACH (loose, pairs->loose_axes)
        tb_add_text(sentences, tb_sprintf("only one side of %s has --%s", loose.name,
                                          tb_join(loose.texts, ",")));
    TB_EACH (automatic, pairs->automatic_axes)
        tb_add_text(sentences, tb_sprintf("only the new side of %s leaves --%s to auto",
                                          automatic.name, tb_join(automatic.texts, ",")));
    TB_EACH (pair, pairs->all)
        if (pair.cases[COMPARE_OLD] && pair.cases[COMPARE_NEW])
            warn_of_pair(pair.cases[COMPARE_OLD], pair.cases[COMPARE_NEW], sentences);
}
