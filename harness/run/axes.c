#include "harness/run/axes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/precision.h"
#include "core/base/text.h"

enum { MAX_VALUES = 10000 };

// The values so far, and their hashes.
typedef struct {
    tb_value_list *list;
    tb_map seen;
} collection;

static tb_status add_value(collection *values, tb_value value) {
    if (tb_map_add(&values->seen, tb_hash_value(0, value)))
        TB_PUSH(values->list, value);
    return values->list->count <= MAX_VALUES
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "more than %d values", MAX_VALUES);
}

static tb_status add_text(void *values, const char *text) {
    if (!tb_is_utf8(text))
        return TB_FAIL(TB_BAD_INPUT, "the value is not UTF-8 text");
    return add_value(values, tb_text_value(tb_sprintf("%s", text)));
}

static tb_status check_choice(const tb_axis *axis, const char *text) {
    if (!axis->choices || tb_listed(axis->choices, text))
        return TB_OK;
    return TB_FAIL(TB_BAD_INPUT, "'%s' is not one of %s%s", text, axis->choices,
                   tb_suggest(axis->choices, text).text);
}

static tb_status add_number(const tb_axis *axis, double number, collection *values) {
    const tb_words shown = tb_show_exactly(number);
    if (axis->kind == TB_NAMES)
        return add_text(values, shown.text);
    if (axis->kind == TB_INTEGERS && number != floor(number))
        return TB_FAIL(TB_BAD_INPUT, "%s is not a whole number", shown.text);
    TB_TRY(check_choice(axis, shown.text));
    const bool bounded = axis->least != 0 || axis->most != 0;
    const double least = bounded ? axis->least : -0x1p53, most = bounded ? axis->most : 0x1p53;
    if (!axis->choices && !(least <= number && number <= most))
        return TB_FAIL(TB_BAD_INPUT, "%s is outside the range from %s to %s", shown.text,
                       tb_show_exactly(least).text, tb_show_exactly(most).text);
    return add_value(values, axis->kind == TB_INTEGERS ? tb_integer_value((int64_t)number)
                                                       : tb_real_value(number));
}

// FIRST:LAST, FIRST:LAST:STEP or FIRST:LAST:xFACTOR.
static tb_status add_range(const tb_axis *axis, char *text, collection *values) {
    const char *first_text = strsep(&text, ":"), *last_text = strsep(&text, ":"),
               *step_text = text ? text : "1";
    const bool multiplies = *step_text == 'x';
    double first = 0, last = 0, step = 0;
    if (!tb_parse_real(first_text, &first) || !tb_parse_real(last_text, &last) ||
        !tb_parse_real(step_text + multiplies, &step))
        return TB_FAIL(TB_BAD_INPUT, "write a range as FIRST:LAST:STEP or FIRST:LAST:xFACTOR");
    const double steps = multiplies ? log(last / first) / log(step) : (last - first) / step;
    if (!(steps >= 0) || isinf(steps) || (multiplies && step <= 0))
        return TB_FAIL(TB_BAD_INPUT, "the range never gets from %g to %g", first, last);
    if (steps >= MAX_VALUES)
        return TB_FAIL(TB_BAD_INPUT, "more than %d values", MAX_VALUES);
    for (int i = 0; i <= steps + 1e-9; i++) {
        const double number = multiplies ? first * pow(step, i) : first + i * step;
        // What is not exact is taken to 14 digits, so that 0.1:0.3:0.1 ends at 0.3.
        const bool is_exact =
            first == floor(first) && step == floor(step) && fabs(number) <= 0x1p53;
        TB_TRY(add_number(axis, is_exact ? number : strtod(tb_show("%.14g", number).text, NULL),
                          values));
    }
    return TB_OK;
}

// The built-in half is no floating-point format, so it does not answer to fp16.
static tb_status add_precision(const tb_axis *axis, const char *name, collection *values) {
    const char *meant = tb_precision_meant(name);
    if (axis == &tb_precision_axis && strcmp(meant, "half") == 0 && strstr(name, "16"))
        return TB_FAIL(TB_BAD_INPUT,
                       "this benchmark has no IEEE binary16, and the lattice suite's half is fixed "
                       "point; 'twinbench list' shows each benchmark's precisions");
    TB_TRY(check_choice(axis, meant));
    return add_text(values, meant);
}

static bool is_never_split(const tb_axis *axis) {
    return axis->kind == TB_FILES || axis->kind == TB_TEXTS;
}

static tb_status add_item(const tb_axis *axis, char *item, collection *values) {
    if (!*item)
        return TB_FAIL(TB_BAD_INPUT, "a value is empty");
    if (is_never_split(axis))
        return axis->split ? axis->split(item, add_text, values) : add_text(values, item);
    if (axis->kind == TB_NAMES && strcmp(axis->name, "precision") == 0 && axis->choices &&
        !tb_listed(axis->choices, item))
        return add_precision(axis, item, values);
    if (axis->kind == TB_NAMES && (axis->choices || !strchr(item, ':'))) {
        TB_TRY(check_choice(axis, item));
        return add_text(values, item);
    }
    if (strchr(item, ':'))
        return add_range(axis, item, values);
    double number = 0;
    return tb_parse_real(item, &number) ? add_number(axis, number, values)
                                        : TB_FAIL(TB_BAD_INPUT, "'%s' is not a number", item);
}

tb_status run_parse_values(const tb_axis *axis, const char *text, tb_value_list *list) {
    collection values = {list, .seen.in_arena = true};
    TB_EACH (value, *list)
        tb_map_add(&values.seen, tb_hash_value(0, value));
    char *rest = tb_sprintf("%s", text);
    tb_status status = is_never_split(axis) ? add_item(axis, rest, &values) : TB_OK;
    while (!is_never_split(axis) && rest && status == TB_OK)
        status = add_item(axis, tb_trim(strsep(&rest, ",")), &values);
    const bool names_its_place = axis->input_file && axis->split && *text;
    return status == TB_OK || names_its_place
               ? status
               : TB_FAIL(status, "--%s %s: %s", axis->name, text, tb_reason());
}

tb_options run_parse_settings(const char *settings) {
    const tb_texts words = tb_split(settings, " ");
    tb_options parsed = {0};
    TB_EACH (word, words)
        if (strchr(word, '='))
            tb_add_to_option(&parsed, tb_before(word, "="), strchr(word, '=') + 1);
    return parsed;
}
