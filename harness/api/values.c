#include "harness/api/values.h"

#include "core/base/json.h"

bool tb_has(const tb_values *values, const char *name) {
    return json_object_get(values, name);
}

int64_t tb_integer(const tb_values *values, const char *name) {
    return json_integer_value(json_object_get(values, name));
}

double tb_real(const tb_values *values, const char *name) {
    return tb_has(values, name) ? tb_json_number(json_object_get(values, name)) : 0;
}

const char *tb_text(const tb_values *values, const char *name) {
    return json_string_value(json_object_get(values, name));
}

bool tb_is(const tb_values *values, const char *name, const char *text) {
    return tb_json_is(values, name, text);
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
