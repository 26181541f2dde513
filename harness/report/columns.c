#include "harness/report/columns.h"
#include "harness/results/axes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const report_metric metrics[] = {
    {"seconds", "time", "time of one run", REPORT_TIME, "seconds", "median"},
    {"seconds_low", "low", "time, low end of the interval", REPORT_TIME, "seconds", "low"},
    {"seconds_high", "high", "time, high end of the interval", REPORT_TIME, "seconds", "high"},
    {"gflops", "Gflop/s", "Gflop/s", REPORT_RATE, NULL, NULL},
    {"gbytes_per_second", "GB/s", "GB/s", REPORT_RATE, NULL, NULL},
    {"model_gbytes_per_second", "model GB/s", "GB/s by the paper's model", REPORT_RATE, NULL, NULL},
    {"roofline", "roofline", "share of the roofline", REPORT_SHARE, NULL, NULL},
    {"speedup", "speed-up", "speed-up", REPORT_FACTOR, NULL, NULL},
    {"transfer_seconds", "transfers", "time of the transfers", REPORT_TIME, NULL, NULL},
    {"setup_seconds", "set-up", "time of the set-up", REPORT_TIME, NULL, NULL},
    {"peak_bytes", "memory", "peak memory", REPORT_BYTES, NULL, NULL},
    {"joules", "energy", "joules of one run", REPORT_ENERGY, NULL, NULL},
    {"gflop_per_joule", "Gflop/J", "Gflop per joule", REPORT_RATIO, NULL, NULL},
    {"intensity", "flop/byte", "flops per byte", REPORT_RATIO, NULL, NULL},
    {"error", "error", "error closest to its tolerance", REPORT_ERROR, NULL, NULL},
    {"tolerance", "tolerance", "tolerance", REPORT_ERROR, NULL, NULL},
    {"norm_error", "norm error", "relative error, norm-wise", REPORT_ERROR, "checks", "error"},
    {"worst_error", "worst error", "error of the worst entry", REPORT_ERROR, NULL, NULL},
    {"size", "size", "size", REPORT_TEXT, NULL, NULL},
    {"rounds", "rounds", "rounds", REPORT_TEXT, NULL, NULL},
    {"fits_in_cache", "in cache", "fits in cache", REPORT_TEXT, NULL, NULL},
    {"throttled_samples", "throttled", "throttled samples", REPORT_TEXT, NULL, NULL},
    {"checked_runs", "checked runs", "runs that were checked", REPORT_TEXT, NULL, NULL},
    {"bit_for_bit", "bit for bit", "agree bit for bit", REPORT_TEXT, NULL, NULL},
    {"witness", "witness", "witness", REPORT_TEXT, NULL, NULL},
    {"witness_seconds", "witness time", "time of the run on unseen input", REPORT_TIME, NULL, NULL},
    {"checked_against", "checked against", "checked against", REPORT_TEXT, NULL, NULL},
    {"status", "verdict", "verdict", REPORT_TEXT, NULL, NULL},
    {"reason", "reason", "reason", REPORT_TEXT, NULL, NULL},
};

const report_metric *report_metric_named(const char *name) {
    for (int i = 0; i < TB_COUNT(metrics); i++)
        if (strcmp(metrics[i].name, name) == 0 || strcmp(metrics[i].heading, name) == 0)
            return &metrics[i];
    return NULL;
}

json_t *report_value(const json_t *row, const char *name) {
    const report_metric *metric = report_metric_named(name);
    if (metric && metric->key) {
        const json_t *outer = json_object_get(row, metric->key);
        return json_object_get(json_is_array(outer) ? json_array_get(outer, 0) : outer,
                               metric->inner_key);
    }
    if (metric)
        return json_object_get(row, metric->name);
    json_t *value = results_axis(row, name);
    value = value ? value : json_object_get(json_object_get(row, "answer"), name);
    return value ? value : json_object_get(json_object_get(row, "phases"), name);
}

report_style report_style_of(const json_t *row, const char *name) {
    const report_metric *metric = report_metric_named(name);
    const char *last_word = strrchr(name, '_');
    if (metric)
        return metric->style;
    if (json_object_get(json_object_get(row, "phases"), name))
        return REPORT_TIME;
    return last_word && strcmp(last_word, "_bytes") == 0 ? REPORT_BYTES : REPORT_TEXT;
}

// The median, and the farther end of its interval.
static tb_words show_time(const json_t *row) {
    const json_t *seconds = json_object_get(row, "seconds");
    const double median = tb_json_number_at(seconds, "median");
    const double percent = 100 *
                           fmax(median - tb_json_number_at(seconds, "low"),
                                tb_json_number_at(seconds, "high") - median) /
                           median;
    const tb_words spread =
        percent > 0 ? tb_show("±%.*f%%", percent < 9.95, percent) : (tb_words){""};
    return tb_show("%s%s %*s", tb_show_seconds(median).text, results_is_unconfirmed(row) ? "?" : "",
                   percent > 0 ? 6 : 5, spread.text);
}

static tb_words show_measured(double number) {
    return tb_show("%.*f", number < 9.995 ? 2 : number < 99.95 ? 1 : 0, number);
}

static tb_words show_metric(const json_t *row, const report_metric *metric, double number) {
    switch (metric->style) {
    case REPORT_TIME:
        return strcmp(metric->name, "seconds") == 0 ? show_time(row) : tb_show_seconds(number);
    case REPORT_RATE:
    case REPORT_RATIO:
        return show_measured(number);
    case REPORT_SHARE:
        return tb_show("%.0f%%%c", 100 * number,
                       json_is_true(json_object_get(row, "fits_in_cache")) ? '*' : ' ');
    case REPORT_FACTOR:
        return number < 0.0995 ? tb_show("%#.2gx", number)
                               : tb_show("%sx", show_measured(number).text);
    case REPORT_ERROR:
        return tb_show(number == 0 ? "%.0f" : "%.1e", number);
    case REPORT_ENERGY:
        return tb_show_joules(number);
    default:
        return tb_show_bytes(number);
    }
}

// Log-likelihoods are compared by their decimals, and errors by their size.
static char *show_answer(double number) {
    const double size = fabs(number);
    return tb_format(size >= 100 && size < 1e12 ? "%.4f" : size < 1e-4 ? "%.3g" : "%.6g", number);
}

// Of a long list, the start will do.
static char *show_list(const json_t *list) {
    const size_t count = json_array_size(list), shown = count <= 4 ? count : 1;
    tb_words words = {""};
    for (size_t i = 0; i < shown; i++)
        words =
            tb_show("%s%s%.8g", words.text, i ? ", " : "", tb_json_number(json_array_get(list, i)));
    return tb_format("%s%s", words.text, shown < count ? ", ..." : "");
}

char *report_cell(const json_t *row, const char *name) {
    const report_metric *metric = report_metric_named(name);
    const json_t *value = report_value(row, name);
    if (value && metric && metric->style != REPORT_TEXT)
        return tb_copy(show_metric(row, metric, tb_json_number(value)).text);
    if (value == json_object_get(row, "status") && results_is_unconfirmed(row))
        return tb_copy("UNCONFIRMED");
    if (value == json_object_get(row, "status") && !tb_json_is(row, "status", "pass") &&
        !tb_json_is(row, "status", "skipped"))
        return tb_copy(tb_json_is(row, "status", "fail") ? "FAIL" : "ERROR");
    if (value && value == json_object_get(json_object_get(row, "phases"), name))
        return tb_copy(tb_show_seconds(tb_json_number(value)).text);
    if (metric || results_axis(row, name))
        return tb_json_show(value);
    if (json_is_number(value) && report_style_of(row, name) == REPORT_BYTES)
        return tb_copy(tb_show_bytes(json_number_value(value)).text);
    if (json_is_array(value))
        return show_list(value);
    if (json_is_real(value))
        return show_answer(json_real_value(value));
    return tb_json_show(value);
}

bool report_any_has(const json_t *cases, const char *name) {
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (report_value(json_array_get(cases, i), name))
            return true;
    return false;
}

tb_status report_check_column(const json_t *cases, const char *name) {
    static const char *const parts[] = {"axes", "answer", "phases"};
    if (report_metric_named(name) || report_any_has(cases, name))
        return TB_OK;
    char *names = tb_format("benchmark,impl,device,run");
    for (int i = 0; i < TB_COUNT(metrics); i++)
        tb_list_add(&names, metrics[i].name);
    for (size_t i = 0; i < json_array_size(cases) * (size_t)TB_COUNT(parts); i++) {
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach (
            json_object_get(json_array_get(cases, i / TB_COUNT(parts)), parts[i % TB_COUNT(parts)]),
            key, value)
            tb_list_add(&names, key);
    }
    const tb_words suggestion = tb_suggest(names, name);
    tb_set_reason("the results have no '%s'%s%s", name,
                  *suggestion.text ? suggestion.text : "; they have ",
                  *suggestion.text ? "" : names);
    free(names);
    return TB_BAD_INPUT;
}

void report_add_names(json_t *names, const char *list) {
    char *copy = tb_copy(list), *rest = copy;
    while (rest) {
        json_t *name = tb_json_string(tb_trim(strsep(&rest, ",")));
        if (json_string_length(name) > 0)
            tb_json_intern(names, name);
        json_decref(name);
    }
    free(copy);
}
