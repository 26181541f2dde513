#include "harness/run/axes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 10000 };

const tb_axis run_threads_axis = {
    .name = "threads",
    .summary = "OpenMP threads, for a CPU; by default all, or OMP_NUM_THREADS",
    .kind = TB_INTEGERS,
    .least = 1,
    .most = 4096,
};

const tb_axis run_seed_axis = {
    .name = "seed",
    .summary = "of all random data",
    .kind = TB_INTEGERS,
    .role = TB_PROBLEM_AXIS,
    .fallback = "1",
    .most = 0x1p53,
};

const tb_axis *run_axis_at(const tb_benchmark *benchmark, int i) {
    int own = 0;
    while (own <= i && benchmark->axes[own])
        own++;
    return i < own        ? benchmark->axes[i]
           : i == own     ? &run_threads_axis
           : i == own + 1 ? &run_seed_axis
                          : NULL;
}

const tb_axis *run_axis_named(const tb_benchmark *benchmark, const char *name) {
    const tb_axis *axis = NULL;
    for (int i = 0; (axis = run_axis_at(benchmark, i)) && strcmp(axis->name, name) != 0;)
        i++;
    return axis;
}

static tb_status add_value(json_t *values, json_t *value) {
    if (!value)
        return TB_FAIL(TB_BAD_INPUT, "the value is not UTF-8 text");
    tb_json_intern(values, value);
    json_decref(value);
    return json_array_size(values) <= MOST_VALUES
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "more than %d values", MOST_VALUES);
}

static tb_status check_choice(const tb_axis *axis, const char *text) {
    if (!axis->choices || tb_listed(axis->choices, text))
        return TB_OK;
    return TB_FAIL(TB_BAD_INPUT, "'%s' is not one of %s%s", text, axis->choices,
                   tb_suggest(axis->choices, text).text);
}

static tb_status add_number(const tb_axis *axis, double number, json_t *values) {
    const tb_words shown = tb_show_exactly(number);
    if (axis->kind == TB_NAMES)
        return add_value(values, json_string(shown.text));
    if (axis->kind == TB_INTEGERS && number != floor(number))
        return TB_FAIL(TB_BAD_INPUT, "%s is not a whole number", shown.text);
    TB_TRY(check_choice(axis, shown.text));
    const bool bounded = axis->least != 0 || axis->most != 0;
    const double least = bounded ? axis->least : -0x1p53, most = bounded ? axis->most : 0x1p53;
    if (!axis->choices && !(least <= number && number <= most))
        return TB_FAIL(TB_BAD_INPUT, "%s is outside the range from %g to %g", shown.text, least,
                       most);
    return add_value(values, axis->kind == TB_INTEGERS ? json_integer((json_int_t)number)
                                                       : json_real(number));
}

// FIRST:LAST, FIRST:LAST:STEP or FIRST:LAST:xFACTOR.
static tb_status add_range(const tb_axis *axis, char *text, json_t *values) {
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
    if (steps >= MOST_VALUES)
        return TB_FAIL(TB_BAD_INPUT, "more than %d values", MOST_VALUES);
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

static bool is_never_split(const tb_axis *axis) {
    return axis->kind == TB_FILES || axis->kind == TB_TEXTS;
}

static tb_status add_text(void *values, const char *text) {
    return add_value(values, json_string(text));
}

static tb_status add_item(const tb_axis *axis, char *item, json_t *values) {
    if (!*item)
        return TB_FAIL(TB_BAD_INPUT, "a value is empty");
    if (is_never_split(axis))
        return axis->split ? axis->split(item, add_text, values) : add_text(values, item);
    if (axis->kind == TB_NAMES && (axis->choices || !strchr(item, ':'))) {
        TB_TRY(check_choice(axis, item));
        return add_value(values, json_string(item));
    }
    if (strchr(item, ':'))
        return add_range(axis, item, values);
    double number = 0;
    return tb_parse_real(item, &number) ? add_number(axis, number, values)
                                        : TB_FAIL(TB_BAD_INPUT, "'%s' is not a number", item);
}

tb_status run_parse_values(const tb_axis *axis, const char *text, json_t *values) {
    char *copy = tb_copy(text), *rest = copy;
    tb_status status = TB_OK;
    if (is_never_split(axis))
        status = add_item(axis, copy, values);
    while (!is_never_split(axis) && rest && status == TB_OK)
        status = add_item(axis, tb_trim(strsep(&rest, ",")), values);
    free(copy);
    const bool names_its_place = axis->input_file && axis->split && *text;
    return status == TB_OK || names_its_place
               ? status
               : TB_FAIL(status, "--%s %s: %s", axis->name, text, tb_reason());
}

json_t *run_parse_settings(const char *settings) {
    json_t *parsed = json_object();
    char *copy = tb_copy(settings), *rest = copy;
    for (char *setting = NULL; (setting = strsep(&rest, " "));) {
        const char *name = strsep(&setting, "=");
        if (setting)
            json_array_append_new(tb_json_member(parsed, name, json_array), json_string(setting));
    }
    free(copy);
    return parsed;
}
