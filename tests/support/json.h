// The tests read what the program prints with jansson, which the program does not read with.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// A number, or one of the strings "inf" and "-inf". Anything else is NaN.
double tb_json_number(const json_t *value);

// Members of an object. One that is absent reads as NaN, or as "".
double tb_json_number_at(const json_t *object, const char *key);
const char *tb_json_text_at(const json_t *object, const char *key);
bool tb_json_is(const json_t *object, const char *key, const char *text);
