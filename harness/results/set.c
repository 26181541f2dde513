#include "harness/results/set.h"

#include <string.h>

#include "harness/results/checks.h"
#include "harness/results/identity.h"

void results_set_add(results_set *set, const results_file *file) {
    results_cases baselines = {0};
    TB_EACH (c, file->cases)
        if (strcmp(c->impl, set->baseline) == 0)
            TB_PUSH(&baselines, c);
    results_find_baselines(file->cases, baselines, TB_TEXTS_OF("impl", "threads", "ranks"));
    TB_PUSH(&set->files, *file);
    results_find_main_checks(file->cases);
    TB_EXTEND(&set->cases, file->cases);
    set->unfiltered = set->cases;
    if (*file->gap)
        TB_PUSH(&set->gaps, results_tell_gap(file));
}

const results_benchmark *results_benchmark_of(const results_run *run, const char *name) {
    TB_EACH_AT (benchmark, run->benchmarks)
        if (strcmp(benchmark->name, name) == 0)
            return benchmark;
    return NULL;
}

results_benchmark results_describe(const results_set *set, const char *benchmark) {
    results_benchmark found = {benchmark, "", "", "", "", "", "", NULL};
    TB_EACH_AT (file, set->files)
        TB_EACH_AT (run, file->runs) {
            const results_benchmark *own = results_benchmark_of(run, benchmark);
            found = own ? *own : found;
        }
    return found;
}

results_status results_overall(results_cases cases) {
    results_status worst = RESULTS_PLANNED;
    TB_EACH (c, cases) {
        const bool is_excused = c->status == RESULTS_UNCONFIRMED && c->may_be_unconfirmed;
        const results_status status = is_excused ? RESULTS_PASSED : c->status;
        worst = status > worst ? status : worst;
    }
    return worst;
}
