#include "core/base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

json_t *tb_json_real(double number) {
    if (isfinite(number))
        return json_real(number);
    return json_string(isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
}

double tb_json_number(const json_t *value) {
    if (json_is_number(value))
        return json_number_value(value);
    const char *text = json_string_value(value);
    return text && tb_listed("inf,-inf", text) ? strtod(text, NULL) : NAN;
}

json_t *tb_json_string(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = tb_copy(text);
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at > 127)
            *at = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

double tb_json_number_at(const json_t *object, const char *key) {
    return tb_json_number(json_object_get(object, key));
}

const char *tb_json_text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

bool tb_json_is(const json_t *object, const char *key, const char *text) {
    return strcmp(tb_json_text_at(object, key), text) == 0;
}

json_t *tb_json_member(json_t *object, const char *key, json_t *(*make)(void)) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

int tb_json_find(const json_t *array, const json_t *item) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), item))
            return (int)i;
    return -1;
}

int tb_json_intern(json_t *array, json_t *item) {
    const int place = tb_json_find(array, item);
    if (place >= 0)
        return place;
    json_array_append(array, item);
    return (int)json_array_size(array) - 1;
}

char *tb_json_show(const json_t *value) {
    if (!value || json_is_null(value))
        return tb_copy("");
    if (json_is_string(value))
        return tb_copy(json_string_value(value));
    if (json_is_real(value) || (json_is_integer(value) && fabs(json_number_value(value)) < 1e15))
        return tb_copy(tb_show_exactly(json_number_value(value)).text);
    return tb_json_key(value);
}

char *tb_json_key(const json_t *value) {
    return json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
}
