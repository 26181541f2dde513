#include "harness/compare/case.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"
#include "core/base/text.h"

// A path may be only a part of its axis's text, as in "dayhoff.dat+G4".
static void hash_input(json_t *axes, const char *name, const json_t *input) {
    const char *text = tb_json_text_at(axes, name), *path = tb_json_text_at(input, "path");
    const char *found = strstr(text, path);
    char *hashed = tb_format("%.*s<%s>%s", found ? (int)(found - text) : 0, text,
                             tb_json_text_at(input, "sha256"), found ? found + strlen(path) : text);
    json_object_set_new(axes, name, tb_json_string(hashed));
    free(hashed);
}

char *compare_identity(const json_t *row, const char *left_out) {
    if (!left_out && !json_object_get(row, "inputs"))
        return results_case_key(row);
    json_t *axes = json_copy(json_object_get(row, "axes")), *input = NULL;
    const char *name = NULL;
    json_object_foreach (json_object_get(row, "inputs"), name, input)
        hash_input(axes, name, input);
    json_object_foreach (json_object_get(row, "axes"), name, input) {
        if (left_out && tb_listed(left_out, name))
            json_object_del(axes, name);
    }
    json_t *placeless = json_pack("{sOsOso}", "benchmark", json_object_get(row, "benchmark"),
                                  "impl", json_object_get(row, "impl"), "axes", axes);
    char *identity = results_case_key(placeless);
    json_decref(placeless);
    return identity;
}

compare_case compare_case_start(char *identity) {
    const compare_range none = {NAN, NAN};
    return (compare_case){.identity = identity, .error = none, .iterations = none, .bytes = none};
}

static compare_status status_of_row(const json_t *row) {
    static const char *const words[] = {"", "skipped", "pass", "unconfirmed", "error", "fail"};
    const char *word = tb_json_text_at(row, "status");
    int status = TB_COUNT(words) - 1;
    while (status > 0 && strcmp(words[status], word) != 0)
        status--;
    return (compare_status)status;
}

static void widen(compare_range *range, const json_t *object, const char *key) {
    const double value = tb_json_number_at(object, key);
    *range = (compare_range){fmin(range->least, value), fmax(range->most, value)};
}

static void add_figures(compare_case *c, const json_t *row) {
    const json_t *checks = json_object_get(row, "checks");
    if (!c->check_errors) {
        c->check_count = (int)json_array_size(checks);
        c->check_errors = tb_resize(NULL, (size_t)c->check_count + 1, sizeof *c->check_errors);
        for (int i = 0; i < c->check_count; i++)
            c->check_errors[i] = (compare_range){NAN, NAN};
    }
    for (int i = 0; i < c->check_count; i++)
        widen(&c->check_errors[i], json_array_get(checks, (size_t)i), "error");
    widen(&c->error, row, "error");
    widen(&c->iterations, json_object_get(row, "answer"), "iterations");
    widen(&c->bytes, row, "peak_bytes");
}

tb_status compare_case_add(compare_case *c, json_t *row) {
    const compare_status status = status_of_row(row);
    const double number = json_number_value(json_object_get(row, "round"));
    for (int i = 0; i < c->round_count; i++)
        if (c->rounds[i].number == number)
            return results_refuse_repeat(row);
    const bool is_resumed =
        c->status == COMPARE_ERRED && tb_json_number_at(c->row, "round") == number;
    if (!c->row || status > c->status || is_resumed) {
        json_decref(c->row);
        c->row = json_incref(row);
        c->status = status;
    }
    if (results_has_answer(row))
        add_figures(c, row);
    if (results_has_answer(row) || status == COMPARE_FAILED) {
        c->rounds = tb_grow(c->rounds, c->round_count, sizeof *c->rounds);
        c->rounds[c->round_count++] = (compare_round){number, log(results_seconds(row))};
    }
    return TB_OK;
}

void compare_case_release(compare_case *c) {
    free(c->identity);
    json_decref(c->row);
    free(c->rounds);
    free(c->check_errors);
    *c = (compare_case){0};
}

double *compare_log_seconds(const compare_case *c, int *count) {
    const int most = c && c->status != COMPARE_FAILED ? c->round_count : 0;
    double *values = tb_resize(NULL, (size_t)most + 1, sizeof *values);
    *count = 0;
    for (int i = 0; i < most; i++)
        if (isfinite(c->rounds[i].log_seconds))
            values[(*count)++] = c->rounds[i].log_seconds;
    return values;
}

json_t *compare_entry_of(const compare_case *c) {
    static const char *const keys[] = {"benchmark", "impl", "device", "axes"};
    char *name = results_case_name(c->row);
    json_t *entry = json_object();
    json_object_set_new(entry, "name", tb_json_string(name));
    for (int i = 0; i < TB_COUNT(keys); i++)
        json_object_set(entry, keys[i], json_object_get(c->row, keys[i]));
    free(name);
    return entry;
}
