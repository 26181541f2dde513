#include "harness/results/cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "harness/results/statistics.h"

#define ROW_AXES "benchmark,impl,device,status,run"

static char *key_of(json_t *parts) {
    char *key = tb_json_key(parts);
    json_decref(parts);
    return key;
}

char *results_case_key(const json_t *row) {
    return key_of(json_pack("[OOOO?]", json_object_get(row, "benchmark"),
                            json_object_get(row, "impl"), json_object_get(row, "axes"),
                            json_object_get(row, "inputs")));
}

char *results_case_name(const json_t *row) {
    char *name = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&name, &length);
    fprintf(out, "%s %s", tb_json_text_at(row, "benchmark"), tb_json_text_at(row, "impl"));
    const char *axis = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(row, "axes"), axis, value) {
        char *shown = tb_json_show(value);
        fprintf(out, " %s=%s", axis, shown);
        free(shown);
    }
    fclose(out);
    return name;
}

// Higher is worse: a failure, an error, a pass by its share of the tolerance, a skip.
static double badness(const json_t *row) {
    if (tb_json_is(row, "status", "pass"))
        return fmin(1,
                    fmax(0, tb_json_number_at(row, "error") / tb_json_number_at(row, "tolerance")));
    return tb_json_is(row, "status", "fail") ? 3 : tb_json_is(row, "status", "error") ? 2 : -1;
}

json_t *results_worst_round(json_t *rounds) {
    json_t *worst = NULL, *row = NULL;
    const char *number = NULL;
    json_object_foreach (rounds, number, row)
        worst = !worst || badness(row) > badness(worst) ? row : worst;
    return worst;
}

double results_seconds(const json_t *row) {
    return tb_json_number_at(json_object_get(row, "seconds"), "median");
}

// A round is a fresh process, and rounds differ by more than the samples within one do. So the
// interval is that of the rounds' medians, and never narrower than the typical round's own.
static results_interval pooled_seconds(json_t *rounds, json_t *each) {
    const size_t most = json_object_size(rounds);
    double *medians = tb_resize(NULL, 3 * most, sizeof *medians), *lows = medians + most,
           *highs = lows + most;
    size_t count = 0;
    const char *number = NULL;
    json_t *row = NULL;
    json_object_foreach (rounds, number, row) {
        const json_t *seconds = json_object_get(row, "seconds");
        if (!seconds)
            continue;
        medians[count] = results_seconds(row);
        json_array_append(each, json_object_get(seconds, "median"));
        lows[count] = fmin(tb_json_number_at(seconds, "low"), medians[count]);
        highs[count] = fmax(tb_json_number_at(seconds, "high"), medians[count]);
        count++;
    }
    results_interval pooled = results_median(medians, count);
    pooled.low = fmin(pooled.low, results_median(lows, count).median);
    pooled.high = fmax(pooled.high, results_median(highs, count).median);
    free(medians);
    return pooled;
}

static void pool_times(json_t *pooled, json_t *rounds) {
    static const char *const rates[] = {"gflops", "gbytes_per_second", "model_gbytes_per_second",
                                        "roofline"};
    json_t *each = json_array();
    const results_interval seconds = pooled_seconds(rounds, each);
    for (int i = 0; i < TB_COUNT(rates); i++)
        if (json_object_get(pooled, rates[i]))
            json_object_set_new(pooled, rates[i],
                                tb_json_real(tb_json_number_at(pooled, rates[i]) *
                                             (results_seconds(pooled) / seconds.median)));
    json_object_set_new(pooled, "seconds", results_interval_json(seconds));
    json_object_set_new(json_object_get(pooled, "seconds"), "rounds", each);
}

static json_t *pool_rounds(json_t *rounds, const char *run_name) {
    static const char *const of_first_round[] = {"series", "joules"};
    json_t *pooled = json_copy(results_worst_round(rounds)), *row = NULL;
    const char *number = NULL;
    double throttled = 0;
    json_object_foreach (rounds, number, row) {
        for (int i = 0; i < TB_COUNT(of_first_round); i++)
            if (!json_object_get(pooled, of_first_round[i]))
                json_object_set(pooled, of_first_round[i], json_object_get(row, of_first_round[i]));
        throttled += json_number_value(json_object_get(row, "throttled_samples"));
    }
    json_object_del(pooled, "round");
    json_object_set_new(pooled, "rounds", json_integer((json_int_t)json_object_size(rounds)));
    json_object_set_new(pooled, "run", tb_json_string(run_name));
    if (throttled > 0)
        json_object_set_new(pooled, "throttled_samples", json_real(throttled));
    if (json_object_get(pooled, "seconds"))
        pool_times(pooled, rounds);
    else
        json_object_del(pooled, "joules");
    return pooled;
}

static tb_status add_round(json_t *by_case, json_t *row) {
    char *key = results_case_key(row);
    json_t *rounds = tb_json_member(by_case, key, json_object);
    free(key);
    const tb_words round = tb_show("%g", tb_json_number_at(row, "round"));
    if (tb_listed("pass,fail", tb_json_text_at(json_object_get(rounds, round.text), "status")))
        return TB_FAIL(TB_BAD_INPUT,
                       "round %s of a case of %s is there twice; give the files of different runs "
                       "apart, not joined",
                       round.text, tb_json_text_at(row, "benchmark"));
    json_object_set(rounds, round.text, row);
    return TB_OK;
}

tb_status results_group_rounds(const json_t *records, json_t *by_case) {
    for (size_t i = 0; i < json_array_size(records); i++)
        if (tb_json_is(json_array_get(records, i), "record", "case"))
            TB_TRY(add_round(by_case, json_array_get(records, i)));
    return TB_OK;
}

tb_status results_pool(const json_t *records, const char *run_name, json_t *cases) {
    json_t *by_case = json_object(), *rounds = NULL;
    const tb_status status = results_group_rounds(records, by_case);
    const char *key = NULL;
    json_object_foreach (by_case, key, rounds)
        json_array_append_new(cases, pool_rounds(rounds, run_name));
    json_decref(by_case);
    return status;
}

// `shared` has a member for each axis of the baseline.
static char *twin_key(const json_t *row, const json_t *shared) {
    json_t *axes = json_object(), *value = NULL;
    const char *name = NULL;
    json_object_foreach (json_object_get(row, "axes"), name, value) {
        if (json_object_get(shared, name) && strcmp(name, "threads") != 0)
            json_object_set(axes, name, value);
    }
    return key_of(
        json_pack("[OOo]", json_object_get(row, "run"), json_object_get(row, "benchmark"), axes));
}

void results_add_speedups(json_t *cases, const char *baseline) {
    json_t *shared = json_object(), *fastest = json_object(), *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        if (!tb_json_is(row, "impl", baseline) || !json_object_get(row, "seconds"))
            continue;
        json_object_update(shared, json_object_get(row, "axes"));
        char *key = twin_key(row, shared);
        json_object_set_new(fastest, key,
                            json_real(fmin(results_seconds(row), tb_json_number_at(fastest, key))));
        free(key);
    }
    json_array_foreach (cases, i, row) {
        char *key = twin_key(row, shared);
        const double speedup = tb_json_number_at(fastest, key) / results_seconds(row);
        if (isfinite(speedup))
            json_object_set_new(row, "speedup", json_real(speedup));
        free(key);
    }
    json_decref(fastest);
    json_decref(shared);
}

json_t *results_axis(const json_t *row, const char *name) {
    return json_object_get(tb_listed(ROW_AXES, name) ? row : json_object_get(row, "axes"), name);
}

static void collect_values(const json_t *cases, const char *axis, json_t *values) {
    json_t *seen = json_object(), *previous = NULL;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        json_t *value = results_axis(json_array_get(cases, i), axis);
        value = value ? value : json_null();
        if (json_equal(value, previous))
            continue;
        char *key = tb_json_key(previous = value);
        if (!json_object_get(seen, key))
            json_array_append(values, value);
        json_object_set(seen, key, value);
        free(key);
    }
    json_decref(seen);
}

json_t *results_axis_values(const json_t *cases) {
    json_t *axes = json_pack("{s[]s[]}", "run", "impl"), *row = NULL, *value = NULL;
    const char *name = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        json_object_foreach (json_object_get(row, "axes"), name, value)
            tb_json_member(axes, name, json_array);
    }
    json_object_foreach (axes, name, value)
        collect_values(cases, name, value);
    return axes;
}

json_t *results_by_benchmark(const json_t *cases) {
    json_t *groups = json_object(), *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row)
        json_array_append(tb_json_member(groups, tb_json_text_at(row, "benchmark"), json_array),
                          row);
    return groups;
}

// `wanted` is one value, or a list of them. Numbers are compared as numbers.
static bool matches(const json_t *value, const char *wanted) {
    if (json_is_string(value))
        return strcmp(json_string_value(value), wanted) == 0 ||
               tb_listed(wanted, json_string_value(value));
    for (char *end = NULL; json_is_number(value); wanted = end + 1) {
        const double number = strtod(wanted, &end);
        if (end != wanted && number == json_number_value(value) && (*end == ',' || !*end))
            return true;
        if (*end != ',')
            break;
    }
    return false;
}

static tb_status explain_no_match(const json_t *cases, const char *name, const char *wanted) {
    char *names = tb_format(ROW_AXES), *values = NULL;
    json_t *row = NULL, *value = NULL;
    const char *axis = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        json_object_foreach (json_object_get(row, "axes"), axis, value)
            tb_list_add(&names, axis);
        char *shown = tb_json_show(results_axis(row, name));
        if (*shown)
            tb_list_add(&values, shown);
        free(shown);
    }
    if (values)
        tb_set_reason("no case has %s=%s; the values are %s%s", name, wanted, values,
                      tb_suggest(values, wanted).text);
    else
        tb_set_reason("the results have no axis '%s'%s", name, tb_suggest(names, name).text);
    free(values);
    free(names);
    return TB_BAD_INPUT;
}

tb_status results_filter(json_t *cases, const char *condition) {
    const char *equals = strchr(condition, '=');
    if (!equals)
        return TB_FAIL(TB_BAD_INPUT, "--where %s: write AXIS=VALUE", condition);
    const tb_words name = tb_show("%.*s", (int)(equals - condition), condition);
    json_t *kept = json_array(), *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        if (matches(results_axis(row, name.text), equals + 1))
            json_array_append(kept, row);
    }
    const tb_status status =
        json_array_size(kept) ? TB_OK : explain_no_match(cases, name.text, equals + 1);
    json_array_clear(cases);
    json_array_extend(cases, kept);
    json_decref(kept);
    return status;
}
