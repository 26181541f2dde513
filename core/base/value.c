#include "core/base/value.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

bool tb_is_no_number(double number) {
    const union {
        double number;
        uint64_t bits;
    } given = {number}, none = {TB_NO_NUMBER};
    return given.bits == none.bits;
}

tb_value tb_boolean_value(bool boolean) {
    return (tb_value){TB_VALUE_BOOLEAN, .boolean = boolean};
}

tb_value tb_integer_value(int64_t integer) {
    return (tb_value){TB_VALUE_INTEGER, .integer = integer};
}

tb_value tb_list_value(tb_value_list list) {
    return (tb_value){TB_VALUE_LIST, list.count, .items = list.items};
}

tb_value tb_real_value(double number) {
    if (isinf(number))
        return tb_text_value(number > 0 ? "inf" : "-inf");
    return isnan(number) && !tb_is_no_number(number) ? tb_text_value("nan")
                                                     : tb_finite_value(number);
}

tb_value tb_finite_value(double number) {
    return isfinite(number) ? (tb_value){TB_VALUE_REAL, .real = number} : (tb_value){0};
}

tb_value tb_text_value(const char *text) {
    if (!text)
        return (tb_value){0};
    if (tb_is_utf8(text))
        return (tb_value){TB_VALUE_TEXT, .text = text};
    char *ascii = tb_substring(text, strlen(text));
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at > 127)
            *at = '?';
    return (tb_value){TB_VALUE_TEXT, .text = ascii};
}

tb_value tb_named_value(tb_values *values) {
    return values ? (tb_value){TB_VALUE_NAMED, .named = values} : (tb_value){0};
}

tb_value tb_texts_value(tb_texts texts) {
    tb_value_list list = {0};
    TB_EACH (text, texts)
        TB_PUSH(&list, tb_text_value(text));
    return tb_list_value(list);
}

tb_value tb_reals_value(const double *numbers, int64_t count) {
    const tb_value_list list = {tb_alloc(count, sizeof(tb_value)), (int)count, 0};
    for (int i = 0; i < list.count; i++)
        list.items[i] = tb_real_value(numbers[i]);
    return tb_list_value(list);
}

double tb_number(tb_value value) {
    if (tb_is_number(value))
        return value.kind == TB_VALUE_REAL ? value.real : (double)value.integer;
    return tb_listed("inf,-inf", tb_string_of(value)) ? strtod(value.text, NULL) : NAN;
}

const char *tb_string_of(tb_value value) {
    return value.kind == TB_VALUE_TEXT ? value.text : "";
}

tb_values *tb_new_values(void) {
    return tb_alloc(1, sizeof(tb_values));
}

tb_values *tb_copy_values(const tb_values *values) {
    tb_values *copy = tb_new_values();
    if (values) {
        copy->members.count = values->members.count;
        copy->members.items =
            tb_clone(values->members.items, (size_t)values->members.count * sizeof(tb_member));
    }
    return copy;
}

// JSON may repeat a name, and then the last counts.
static int place_of(const tb_values *values, const char *name) {
    int i = values ? values->members.count - 1 : -1;
    while (i >= 0 && !tb_same_text(values->members.items[i].name, name))
        i--;
    return i;
}

tb_value tb_get(const tb_values *values, const char *name) {
    const int place = place_of(values, name);
    return place >= 0 ? values->members.items[place].value : (tb_value){0};
}

tb_texts tb_names_of(const tb_values *values) {
    tb_texts names = {0};
    for (int i = 0; values && i < values->members.count; i++)
        TB_PUSH(&names, values->members.items[i].name);
    return names;
}

void tb_put(tb_values *values, const char *name, tb_value value) {
    const int place = place_of(values, name);
    tb_member *members = values->members.items;
    if (place >= 0 && tb_is_present(value))
        members[place].value = value;
    else if (place >= 0)
        memmove(members + place, members + place + 1,
                (size_t)(--values->members.count - place) * sizeof *members);
    else if (tb_is_present(value))
        TB_PUSH(&values->members, {tb_text_value(tb_substring(name, strlen(name))).text, value});
}

tb_value tb_object(const tb_member *members, int count) {
    tb_values *values = tb_new_values();
    for (int i = 0; i < count; i++)
        tb_put(values, members[i].name, members[i].value);
    return tb_named_value(values);
}
