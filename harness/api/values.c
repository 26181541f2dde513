#include "harness/api/values.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "core/base/value.h"

static struct {
    const tb_values *axes;
    const char *names;
    _Atomic(char *) complaint; // The first.
} watch;

void tb_begin_watch(const tb_values *axes, const char *names) {
    watch.axes = axes;
    watch.names = names;
}

tb_status tb_end_watch(tb_status status) {
    char *complaint = atomic_exchange(&watch.complaint, NULL);
    if (complaint)
        status = TB_FAIL(TB_BAD_INPUT, "%s", complaint);
    free(complaint);

    tb_begin_watch(NULL, NULL);
    return status;
}

// It is printed at once too, since the 0 that the plug-in gets may well crash it.
static void complain(const char *name, const char *fault, const char *hint) {
    char *text = tb_format("the plug-in reads the axis '%s'%s%s", name, fault, hint), *none = NULL;
    if (atomic_compare_exchange_strong(&watch.complaint, &none, text))
        fprintf(stderr, "twinbench: %s\n", text);
    else
        free(text);
}

static tb_value look_up(const tb_values *values, const char *name) {
    const tb_value value = tb_get(values, name);
    if (!tb_is_present(value) && values && values == watch.axes && !tb_listed(watch.names, name))
        complain(name, ", and there is none", tb_suggest(watch.names, name).text);
    return value;
}

bool tb_has(const tb_values *values, const char *name) {
    return tb_is_present(tb_get(values, name));
}

int64_t tb_integer(const tb_values *values, const char *name) {
    const tb_value value = look_up(values, name);
    if (tb_is_present(value) && values == watch.axes && value.kind != TB_VALUE_INTEGER)
        complain(name, " with tb_integer, but it is not of TB_INTEGERS", "");
    return value.kind == TB_VALUE_INTEGER ? value.integer : 0;
}

double tb_real(const tb_values *values, const char *name) {
    const tb_value value = look_up(values, name);
    if (tb_is_present(value) && values == watch.axes && isnan(tb_number(value)))
        complain(name, " with tb_real, but it holds text", "");
    return tb_is_present(value) ? tb_number(value) : 0;
}

const char *tb_text(const tb_values *values, const char *name) {
    const tb_value value = look_up(values, name);
    return value.kind == TB_VALUE_TEXT ? value.text : NULL;
}

bool tb_is(const tb_values *values, const char *name, const char *text) {
    const char *own = tb_text(values, name);
    return strcmp(own ? own : "", text) == 0;
}

tb_precision tb_precision_of(const tb_values *axes) {
    return tb_precision_named(tb_text(axes, "precision"));
}

void tb_set_integer(tb_values *values, const char *name, int64_t value) {
    tb_put(values, name, tb_integer_value(value));
}

void tb_set_real(tb_values *values, const char *name, double value) {
    tb_put(values, name, tb_real_value(value));
}

void tb_set_text(tb_values *values, const char *name, const char *value) {
    tb_put(values, name, tb_text_value(tb_substring(value, strlen(value))));
}

void tb_set_reals(tb_values *values, const char *name, const double *list, int64_t count) {
    tb_put(values, name, tb_reals_value(list, count));
}

void tb_set_integers(tb_values *values, const char *name, const int64_t *list, int64_t count) {
    tb_value_list items = {0};
    for (int64_t i = 0; i < count; i++)
        TB_PUSH(&items, tb_integer_value(list[i]));
    tb_put(values, name, tb_list_value(items));
}

void tb_unset(tb_values *values, const char *name) {
    tb_put(values, name, (tb_value){0});
}
