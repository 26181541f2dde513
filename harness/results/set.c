#include "harness/results/set.h"

results_set results_set_create(const char *baseline) {
    return (results_set){.runs = json_object(),
                         .benchmarks = json_object(),
                         .gaps = json_object(),
                         .cases = json_array(),
                         .baseline = baseline};
}

tb_status results_set_add(results_set *set, const char *name, const json_t *records) {
    json_t *cases = json_array(), *record = NULL;
    size_t i = 0;
    json_array_foreach (records, i, record) {
        if (tb_json_is(record, "record", "run"))
            json_object_update(set->benchmarks, json_object_get(record, "benchmarks"));
    }
    json_object_set(set->runs, name, json_array_get(records, 0));
    const tb_status status = results_pool(records, name, cases);
    results_add_speedups(cases, set->baseline);
    json_array_extend(set->cases, cases);
    json_decref(cases);
    return status == TB_OK ? status : TB_FAIL(status, "%s: %s", name, tb_reason());
}

const char *results_describe(const results_set *set, const char *benchmark, const char *key) {
    return tb_json_text_at(json_object_get(set->benchmarks, benchmark), key);
}

int results_count(const json_t *cases, const char *status) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(cases); i++)
        count += tb_json_is(json_array_get(cases, i), "status", status);
    return count;
}

int results_count_doubts(const json_t *cases) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(cases); i++)
        count += results_is_unconfirmed(json_array_get(cases, i)) &&
                 !json_is_true(json_object_get(json_array_get(cases, i), "may_be_unconfirmed"));
    return count;
}

void results_set_release(results_set *set) {
    json_decref(set->runs);
    json_decref(set->benchmarks);
    json_decref(set->gaps);
    json_decref(set->cases);
}
