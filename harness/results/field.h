// A member of a record, by its place and type, so that tables can describe records.
#pragma once

#include "harness/results/record.h"

typedef enum {
    FIELD_TEXT,
    FIELD_PATH, // A text that is NULL when absent.
    FIELD_INT,
    FIELD_REAL,
    FIELD_WHOLE, // A double that is written as an integer.
    FIELD_FLAG,  // A bool, which is absent when false.
    FIELD_TRUTH,
    FIELD_STATUS,
    FIELD_TEXTS,
    FIELD_REALS,
    FIELD_VALUES,
    // These three have a layout.
    FIELD_STRUCT,
    FIELD_LIST,
    FIELD_MAP, // A list of structs that start with their names, which are the keys of an object.
} results_field_type;

typedef struct {
    const char *key;
    size_t offset;
    results_field_type type;
    bool always; // Whether it is written though it is empty, false or NULL.
    const struct results_layout *layout;
} results_field;

typedef struct results_layout {
    size_t size, other; // The struct's size, and the offset of its member `other`.
    const results_field *fields;
    int count;
    // Optional: further fields, up to a NULL. Those without a key are passed over.
    const results_field *(*more)(int i);
} results_layout;

#define RESULTS_FIELD(record, member, ...)                                                         \
    { #member, offsetof(record, member), .type = __VA_ARGS__ }

tb_value results_get_field(const results_field *field, const void *record);

// Fails if the value is of another type.
tb_status results_set_field(const results_field *field, void *record, tb_value value);

// Makes every member absent.
void results_clear(const results_layout *layout, void *record);

tb_values *results_encode(const results_layout *layout, const void *record);

// Sets the members that the value has, and leaves the rest.
tb_status results_decode(const results_layout *layout, void *record, tb_value value);
