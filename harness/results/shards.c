#include "harness/results/shards.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "harness/results/file.h"
#include "harness/results/inputs.h"

// Their paths may differ from node to node.
static bool have_same_plugins(const json_t *first, const json_t *run) {
    const json_t *a = json_object_get(first, "plugins"), *b = json_object_get(run, "plugins");
    size_t i = 0;
    while (i < json_array_size(a) && tb_json_is(json_array_get(b, i), "sha256",
                                                tb_json_text_at(json_array_get(a, i), "sha256")))
        i++;
    return i == json_array_size(a) && i == json_array_size(b);
}

static tb_status check_kin(const char *first_name, const json_t *first, const char *name,
                           const json_t *run) {
    static const char *const facts[][3] = {
        {NULL, "commit", "their commits differ"},
        {"shard", "count", "their numbers of shards differ"},
        {"shard", "plan",
         "their plans differ; give all the same arguments, and the same --threads"},
        {"options", "timed", "only one was timed"},
        {"options", "cold_cache", "only one has --cache cold"},
        {"options", "tolerance", "their --tolerance differs"},
    };
    const char *difference = have_same_plugins(first, run) ? NULL : "their plug-ins differ";
    for (int i = 0; i < TB_COUNT(facts) && !difference; i++)
        if (!json_equal(results_run_fact(first, facts[i][0], facts[i][1]),
                        results_run_fact(run, facts[i][0], facts[i][1])))
            difference = facts[i][2];
    return difference ? TB_FAIL(TB_BAD_INPUT, "%s and %s are not of one sweep: %s", first_name,
                                name, difference)
                      : TB_OK;
}

// Fills `names` with each index's file.
static tb_status check_parts(json_t *parts, json_t *names) {
    const char *first_name = json_object_iter_key(json_object_iter(parts)), *name = NULL;
    json_t *records = NULL;
    json_object_foreach (parts, name, records) {
        const json_t *run = json_array_get(records, 0);
        const json_int_t index = json_integer_value(results_run_fact(run, "shard", "index")),
                         count = json_integer_value(results_run_fact(run, "shard", "count"));
        if (index < 1 || index > count || count > 1000000)
            return TB_FAIL(
                TB_BAD_INPUT,
                "%s was not run with --shard; report and plot take several results as they are",
                name);
        TB_TRY(check_kin(first_name, json_array_get(json_object_get(parts, first_name), 0), name,
                         run));
        const tb_words key = tb_show("%d", (int)index);
        if (json_object_get(names, key.text))
            return TB_FAIL(TB_BAD_INPUT, "%s and %s are both shard %s",
                           tb_json_text_at(names, key.text), name, key.text);
        json_object_set_new(names, key.text, tb_json_string(name));
    }
    return TB_OK;
}

static void note_missing(const json_t *names, int count, json_t *lacks) {
    tb_string list = {0};
    for (int first = 1, last = 0; first <= count; first = last + 1) {
        last = first;
        if (json_object_get(names, tb_show("%d", first).text))
            continue;
        while (last < count && !json_object_get(names, tb_show("%d", last + 1).text))
            last++;
        tb_append(&list, list.text ? ", " : "");
        tb_append(&list,
                  (last > first ? tb_show("%d to %d", first, last) : tb_show("%d", first)).text);
    }
    if (list.text)
        json_array_append_new(
            lacks, json_sprintf("of the %d shards, these are missing: %s", count, list.text));
    free(list.text);
}

static void add_part(json_t *whole, const json_t *part, json_t *records) {
    json_t *record = NULL;
    size_t i = 0;
    json_array_foreach (part, i, record) {
        if (!tb_json_is(record, "record", "run")) {
            json_array_append(records, record);
            continue;
        }
        json_array_append(json_object_get(whole, "shards"), record);
        json_object_update(json_object_get(whole, "benchmarks"),
                           json_object_get(record, "benchmarks"));
        json_array_extend(json_object_get(whole, "ceilings"), json_object_get(record, "ceilings"));
        if (!json_is_object(json_object_get(whole, "gpu")))
            json_object_set(whole, "gpu", json_object_get(record, "gpu"));
    }
}

static void join(json_t *parts, const json_t *names, json_t *records, json_t *lacks) {
    json_t *first = json_array_get(json_object_iter_value(json_object_iter(parts)), 0),
           *whole = json_copy(first);
    const int count = (int)json_integer_value(results_run_fact(first, "shard", "count"));
    json_object_update_new(whole, json_pack("{sO* s[] s{} s[]}", "cases",
                                            results_run_fact(first, "shard", "cases"), "shards",
                                            "benchmarks", "ceilings"));
    json_object_del(whole, "shard");
    json_array_append_new(records, whole);
    for (int index = 1; index <= count; index++)
        add_part(whole, json_object_get(parts, tb_json_text_at(names, tb_show("%d", index).text)),
                 records);
    note_missing(names, count, lacks);
}

tb_status results_join(json_t *parts, json_t *records, json_t *lacks) {
    json_t *names = json_object();
    const tb_status status = check_parts(parts, names);
    if (status == TB_OK)
        join(parts, names, records, lacks);
    json_decref(names);
    TB_TRY(status);
    const char *changed = results_changed_input(records, NULL);
    return changed ? TB_FAIL(TB_BAD_INPUT, "%s changed between the shards", changed) : TB_OK;
}
