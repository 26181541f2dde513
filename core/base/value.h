// Values whose names and types are open, such as a case's axes and its answer. They live in the
// current arena.
#pragma once

#include "core/base/list.h"

typedef struct tb_values tb_values;

// A zeroed value is absent.
typedef struct tb_value {
    enum {
        TB_VALUE_ABSENT,
        TB_VALUE_BOOLEAN,
        TB_VALUE_INTEGER,
        TB_VALUE_REAL, // Finite.
        TB_VALUE_TEXT, // UTF-8.
        TB_VALUE_LIST,
        TB_VALUE_NAMED,
    } kind;
    int count; // Of a list's items.
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *text;
        struct tb_value *items;
        tb_values *named;
    };
} tb_value;

typedef TB_LIST(tb_value) tb_value_list;

typedef struct {
    const char *name;
    tb_value value;
} tb_member;

// In the order in which they were set.
struct tb_values {
    TB_LIST(tb_member) members;
};

// A NaN that stands for no number at all, as opposed to a result that is NaN.
#define TB_NO_NUMBER __builtin_nan("0x7b")

bool tb_is_no_number(double number);

tb_value tb_boolean_value(bool boolean);
tb_value tb_integer_value(int64_t integer);
tb_value tb_list_value(tb_value_list list);

// A number that is not finite becomes the text "inf", "-inf" or "nan". TB_NO_NUMBER is absent.
tb_value tb_real_value(double number);

// Absent unless the number is finite.
tb_value tb_finite_value(double number);

// NULL is absent for these two. Text is not copied, unless it has bytes that are not UTF-8, which
// become '?'.
tb_value tb_text_value(const char *text);
tb_value tb_named_value(tb_values *values);

tb_value tb_texts_value(tb_texts texts);
tb_value tb_reals_value(const double *numbers, int64_t count);

static inline bool tb_is_present(tb_value value) {
    return value.kind != TB_VALUE_ABSENT;
}

static inline bool tb_is_number(tb_value value) {
    return value.kind == TB_VALUE_INTEGER || value.kind == TB_VALUE_REAL;
}

// The way back from tb_real_value. Anything else is NaN.
double tb_number(tb_value value);

// Anything but a text is "".
const char *tb_string_of(tb_value value);

tb_values *tb_new_values(void) __attribute__((returns_nonnull));

// The calls that only read take NULL for no values. A copy has members of its own, whose texts and
// lists it shares.
tb_values *tb_copy_values(const tb_values *values) __attribute__((returns_nonnull));
tb_value tb_get(const tb_values *values, const char *name);
tb_texts tb_names_of(const tb_values *values);

// Sets, adds or, for an absent value, removes. The name is copied, and the value is not.
void tb_put(tb_values *values, const char *name, tb_value value);

// Named values from pairs such as {"ratio", tb_real_value(2)}. Absent ones are left out.
#define TB_OBJECT(...)                                                                             \
    tb_object((const tb_member[]){__VA_ARGS__}, TB_COUNT(((const tb_member[]){__VA_ARGS__})))

tb_value tb_object(const tb_member *members, int count);
