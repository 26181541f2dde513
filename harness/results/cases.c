#include "harness/results/cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "harness/results/statistics.h"

static void append_value(tb_string *text, const json_t *value) {
    char *shown = json_is_string(value) ? NULL : tb_json_show(value);
    tb_append(text, shown ? shown : json_string_value(value));
    free(shown);
}

static int alphabetically(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Each part ends in a control character. The axes are sorted, and 1 is the same as 1.0.
char *results_case_key(const json_t *row) {
    static const char *const parts[] = {"benchmark", "impl", "inputs"};
    json_t *axes = json_object_get(row, "axes"), *value = NULL;
    const char **names = tb_resize(NULL, json_object_size(axes) + 1, sizeof(char *)), *name = NULL;
    size_t count = 0;
    json_object_foreach (axes, name, value)
        names[count++] = name;
    qsort(names, count, sizeof(char *), alphabetically);
    tb_string key = {0};
    for (int i = 0; i < TB_COUNT(parts); i++) {
        append_value(&key, json_object_get(row, parts[i]));
        tb_append(&key, "\x1e");
    }
    for (size_t i = 0; i < count; i++) {
        tb_append(&key, names[i]);
        tb_append(&key, "\x1f");
        append_value(&key, json_object_get(axes, names[i]));
        tb_append(&key, "\x1e");
    }
    free(names);
    return key.text;
}

char *results_case_name(const json_t *row) {
    tb_string name = {0};
    tb_append(&name, tb_json_text_at(row, "benchmark"));
    tb_append(&name, " ");
    tb_append(&name, tb_json_text_at(row, "impl"));
    const char *axis = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(row, "axes"), axis, value) {
        tb_append(&name, " ");
        tb_append(&name, axis);
        tb_append(&name, "=");
        append_value(&name, value);
    }
    return name.text;
}

// Higher is worse: a failure, an error, an unconfirmed answer, a pass by its share of the
// tolerance, a skip.
static double badness(const json_t *row) {
    if (tb_json_is(row, "status", "pass"))
        return fmin(1,
                    fmax(0, tb_json_number_at(row, "error") / tb_json_number_at(row, "tolerance")));
    if (tb_json_is(row, "status", "fail"))
        return 4;
    if (tb_json_is(row, "status", "error"))
        return 3;
    return results_is_unconfirmed(row) ? 2 : -1;
}

bool results_is_unconfirmed(const json_t *row) {
    return tb_json_is(row, "status", "unconfirmed");
}

bool results_has_answer(const json_t *row) {
    return tb_json_is(row, "status", "pass") || results_is_unconfirmed(row);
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

static void set_if_finite(json_t *row, const char *key, double number) {
    if (isfinite(number))
        json_object_set_new(row, key, json_real(number));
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
    const double gflops = tb_json_number_at(pooled, "gflops");
    set_if_finite(pooled, "intensity", gflops / tb_json_number_at(pooled, "gbytes_per_second"));
    set_if_finite(pooled, "gflop_per_joule",
                  gflops * seconds.median / tb_json_number_at(pooled, "joules"));
}

// The first check of that kind belongs to the main output.
static void set_worst_error(json_t *row) {
    const json_t *checks = json_object_get(row, "checks");
    for (size_t i = json_array_size(checks); i-- > 0;)
        if (strstr(tb_json_text_at(json_array_get(checks, i), "name"), "worst element"))
            json_object_set(row, "worst_error",
                            json_object_get(json_array_get(checks, i), "error"));
}

static json_t *pool_rounds(json_t *rounds, const char *run_name) {
    static const char *const of_first_round[] = {"series", "joules", "witness", "witness_seconds"};
    json_t *worst = NULL, *row = NULL;
    const char *number = NULL;
    json_object_foreach (rounds, number, row)
        worst = !worst || badness(row) > badness(worst) ? row : worst;
    json_t *pooled = json_copy(worst);
    double throttled = 0, checked = 0;
    json_object_foreach (rounds, number, row) {
        for (int i = 0; i < TB_COUNT(of_first_round); i++)
            if (!json_object_get(pooled, of_first_round[i]))
                json_object_set(pooled, of_first_round[i], json_object_get(row, of_first_round[i]));
        throttled += json_number_value(json_object_get(row, "throttled_samples"));
        checked += json_number_value(json_object_get(row, "checked_runs"));
        if (json_is_false(json_object_get(row, "bit_for_bit")))
            json_object_set(pooled, "bit_for_bit", json_false());
    }
    if (checked > 0)
        json_object_set_new(pooled, "checked_runs", json_integer((json_int_t)checked));
    set_worst_error(pooled);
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

tb_status results_refuse_repeat(const json_t *row) {
    if (!json_object_get(row, "round"))
        return TB_FAIL(TB_BAD_INPUT, "a case of %s is there twice, without a \"round\"",
                       tb_json_text_at(row, "benchmark"));
    return TB_FAIL(TB_BAD_INPUT,
                   "round %g of a case of %s is there twice; give the files of different runs "
                   "apart, not joined",
                   tb_json_number_at(row, "round"), tb_json_text_at(row, "benchmark"));
}

static tb_status add_round(json_t *by_case, json_t *row) {
    char *key = results_case_key(row);
    json_t *rounds = tb_json_member(by_case, key, json_object);
    free(key);
    const tb_words round = tb_show("%g", tb_json_number_at(row, "round"));
    if (tb_listed("pass,unconfirmed,fail",
                  tb_json_text_at(json_object_get(rounds, round.text), "status")))
        return results_refuse_repeat(row);
    json_object_set(rounds, round.text, row);
    return TB_OK;
}

tb_status results_pool(const json_t *records, const char *run_name, json_t *cases) {
    json_t *by_case = json_object(), *rounds = NULL;
    tb_status status = TB_OK;
    for (size_t i = 0; i < json_array_size(records) && status == TB_OK; i++)
        if (tb_json_is(json_array_get(records, i), "record", "case"))
            status = add_round(by_case, json_array_get(records, i));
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
        if (json_object_get(shared, name) && !tb_listed("threads,ranks", name))
            json_object_set(axes, name, value);
    }
    json_t *parts =
        json_pack("[OOo]", json_object_get(row, "run"), json_object_get(row, "benchmark"), axes);
    char *key = tb_json_key(parts);
    json_decref(parts);
    return key;
}

// The unconfirmed cases, or else the others, get their speed-ups.
static void add_speedups(json_t *cases, const char *baseline, bool unconfirmed) {
    json_t *shared = json_object(), *fastest = json_object(), *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        if (!tb_json_is(row, "impl", baseline) || !json_object_get(row, "seconds") ||
            (results_is_unconfirmed(row) && !unconfirmed))
            continue;
        json_object_update(shared, json_object_get(row, "axes"));
        char *key = twin_key(row, shared);
        json_object_set_new(fastest, key,
                            json_real(fmin(results_seconds(row), tb_json_number_at(fastest, key))));
        free(key);
    }
    json_array_foreach (cases, i, row) {
        if (results_is_unconfirmed(row) != unconfirmed)
            continue;
        char *key = twin_key(row, shared);
        set_if_finite(row, "speedup", tb_json_number_at(fastest, key) / results_seconds(row));
        free(key);
    }
    json_decref(fastest);
    json_decref(shared);
}

void results_add_speedups(json_t *cases, const char *baseline) {
    add_speedups(cases, baseline, false);
    add_speedups(cases, baseline, true);
}
