#include "harness/results/shards.h"

#include <string.h>

#include "core/base/json.h"
#include "harness/results/codec.h"
#include "harness/results/identity.h"

enum { MAX_SHARDS = 1000000 };

// Their paths may differ from node to node.
static const char *plugin_hashes(const results_run *run) {
    tb_texts hashes = {0};
    TB_EACH (plugin, run->plugins)
        TB_PUSH(&hashes, plugin.sha256);
    return tb_join(hashes, " ");
}

static const char *difference(const results_run *first, const results_run *run) {
    static const char *const facts[][2] = {
        {"commit", "their commits differ"},
        {"shard.count", "their numbers of shards differ"},
        {"shard.plan", "their plans differ; give all the same arguments, and the same --threads"},
        {"options.timed", "only one was timed"},
        {"options.cold_cache", "only one has --cache cold"},
        {"options.tolerance", "their --tolerance differs"},
    };
    if (strcmp(plugin_hashes(first), plugin_hashes(run)) != 0)
        return "their plug-ins differ";
    const tb_value a = results_encode_run(first), b = results_encode_run(run);
    for (int i = 0; i < TB_COUNT(facts); i++)
        if (!tb_same_value(results_fact(a, facts[i][0]), results_fact(b, facts[i][0])))
            return facts[i][1];
    return NULL;
}

static tb_status check_part(const results_file *first, const results_file *part) {
    const results_shard *shard = &part->runs.items->shard;
    if (shard->index < 1 || shard->index > shard->count || shard->count > MAX_SHARDS)
        return TB_FAIL(
            TB_BAD_INPUT,
            "%s was not run with --shard; report and plot take several results as they are",
            part->name);
    const char *cause = difference(first->runs.items, part->runs.items);
    return cause ? TB_FAIL(TB_BAD_INPUT, "%s and %s are not of one sweep: %s", first->name,
                           part->name, cause)
                 : TB_OK;
}

static int index_of(const results_file *part) {
    return part->runs.items->shard.index;
}

static int by_index(const void *first, const void *second) {
    return index_of(first) - index_of(second);
}

static void add_part(results_file *whole, const results_file *part) {
    results_run *run = whole->runs.items;
    TB_EACH (own, part->runs) {
        TB_PUSH(&run->shards, own);
        TB_EXTEND(&run->benchmarks, own.benchmarks);
        TB_EXTEND(&run->ceilings, own.ceilings);
        run->gpu = run->gpu ? run->gpu : own.gpu;
    }
    TB_EXTEND(&whole->rows, part->rows);
    TB_EXTEND(&whole->others, part->others);
}

static void note_missing(tb_texts *missing, int first, int last) {
    if (first <= last)
        TB_PUSH(missing,
                first < last ? tb_sprintf("%d to %d", first, last) : tb_sprintf("%d", first));
}

tb_status results_join(results_files parts, results_file *whole, tb_texts *lacks) {
    TB_EACH_AT (part, parts) {
        TB_TRY(check_part(parts.items, part));
        if (*part->gap)
            TB_PUSH(lacks, results_tell_gap(part));
    }
    results_run run = parts.items->runs.items[0];
    const int count = run.shard.count;
    run.cases = run.shard.cases;
    run.shard = results_new_run().shard;
    run.benchmarks.count = run.ceilings.count = run.shards.count = 0;
    TB_PUSH(&whole->runs, run);
    TB_SORT(&parts, by_index);
    tb_texts missing = {0};
    int last = 0;
    TB_EACH_AT (part, parts) {
        if (index_of(part) == last)
            return TB_FAIL(TB_BAD_INPUT, "%s and %s are both shard %d", part[-1].name, part->name,
                           last);
        note_missing(&missing, last + 1, index_of(part) - 1);
        last = index_of(part);
        add_part(whole, part);
    }
    note_missing(&missing, last + 1, count);
    if (missing.count > 0)
        TB_PUSH(lacks, tb_sprintf("of the %d shards, these are missing: %s", count,
                                  tb_join(missing, ", ")));
    const char *changed = results_changed_input(whole->rows);
    return changed ? TB_FAIL(TB_BAD_INPUT, "%s changed between the shards", changed)
                   : results_sum_up(whole);
}
