#include "harness/api/values.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"

static struct {
    const tb_values *axes;
    char *names;
    _Atomic(char *) complaint; // The first.
} watch;

void tb_begin_watch(const tb_values *axes, char *names) {
    watch.axes = axes;
    watch.names = names;
}

tb_status tb_end_watch(tb_status status) {
    char *complaint = atomic_exchange(&watch.complaint, NULL);
    if (complaint)
        status = TB_FAIL(TB_BAD_INPUT, "%s", complaint);
    free(complaint);
    free(watch.names);
    tb_begin_watch(NULL, NULL);
    return status;
}

// It is printed at once too, since the 0 that the plug-in gets may well crash it.
static void complain(const char *name, const char *fault, const char *hint) {
    char *text = tb_format("the plug-in reads the axis '%s'%s%s", name, fault, hint), *none = NULL;
    if (atomic_compare_exchange_strong(&watch.complaint, &none, text))
        fprintf(stderr, "twinbench: %s\n", text);
    else
        free(text);
}

static const json_t *look_up(const tb_values *values, const char *name) {
    const json_t *value = json_object_get(values, name);
    if (!value && values && values == watch.axes && !tb_listed(watch.names, name))
        complain(name, ", and there is none", tb_suggest(watch.names, name).text);
    return value;
}

bool tb_has(const tb_values *values, const char *name) {
    return json_object_get(values, name);
}

int64_t tb_integer(const tb_values *values, const char *name) {
    const json_t *value = look_up(values, name);
    if (value && values == watch.axes && !json_is_integer(value))
        complain(name, " with tb_integer, but it is not of TB_INTEGERS", "");
    return json_integer_value(value);
}

double tb_real(const tb_values *values, const char *name) {
    const json_t *value = look_up(values, name);
    if (value && values == watch.axes && isnan(tb_json_number(value)))
        complain(name, " with tb_real, but it holds text", "");
    return value ? tb_json_number(value) : 0;
}

const char *tb_text(const tb_values *values, const char *name) {
    return json_string_value(look_up(values, name));
}

bool tb_is(const tb_values *values, const char *name, const char *text) {
    const char *own = tb_text(values, name);
    return strcmp(own ? own : "", text) == 0;
}

tb_precision tb_precision_of(const tb_values *axes) {
    return tb_precision_named(tb_text(axes, "precision"));
}

void tb_set_integer(tb_values *values, const char *name, int64_t value) {
    json_object_set_new(values, name, json_integer(value));
}

void tb_set_real(tb_values *values, const char *name, double value) {
    json_object_set_new(values, name, tb_json_real(value));
}

void tb_set_text(tb_values *values, const char *name, const char *value) {
    json_object_set_new(values, name, tb_json_string(value));
}

void tb_set_reals(tb_values *values, const char *name, const double *list, int64_t count) {
    json_t *array = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(array, tb_json_real(list[i]));
    json_object_set_new(values, name, array);
}

void tb_set_integers(tb_values *values, const char *name, const int64_t *list, int64_t count) {
    json_t *array = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(list[i]));
    json_object_set_new(values, name, array);
}
