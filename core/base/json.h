// What jansson leaves to its users: numbers that are not finite, and text that is not UTF-8.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// A number, or one of the strings "inf", "-inf" and "nan".
json_t *tb_json_real(double number);

// The way back. Anything else is NaN.
double tb_json_number(const json_t *value);

// Text that is not UTF-8 has its bytes over 127 replaced by '?'.
json_t *tb_json_string(const char *text);

// Members of an object. One that is absent reads as NaN, or as "".
double tb_json_number_at(const json_t *object, const char *key);
const char *tb_json_text_at(const json_t *object, const char *key);
bool tb_json_is(const json_t *object, const char *key, const char *text);

// The member of that key, which `make` (json_array or json_object) creates if there is none.
json_t *tb_json_member(json_t *object, const char *key, json_t *(*make)(void));

// The place of the first equal item in an array, or -1.
int tb_json_find(const json_t *array, const json_t *item);

// Appends the item unless an equal one is there, and returns its place.
int tb_json_intern(json_t *array, json_t *item);

// A value as a user would type it, with all its digits. The caller frees it.
char *tb_json_show(const json_t *value) __attribute__((returns_nonnull));

// Text that is the same for equal values, whatever the order of their keys. The caller frees it.
char *tb_json_key(const json_t *value);
