#include "tests/support/json.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

double tb_json_number(const json_t *value) {
    if (json_is_number(value))
        return json_number_value(value);
    const char *text = json_string_value(value);
    return text && tb_listed("inf,-inf", text) ? strtod(text, NULL) : NAN;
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
