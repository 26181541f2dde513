#include "harness/report/labels.h"

#include <string.h>
#include <unicode/utf8.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/results/axes.h"
#include "harness/results/identity.h"
#include "harness/results/set.h"

tb_options report_label_axes(results_cases cases) {
    const results_groups groups = results_by_benchmark(cases);
    tb_options axes = {0};
    TB_EACH (group, groups)
        TB_PUSH(&axes, {group.items[0]->benchmark, results_varying_axes(group)});
    return axes;
}

const char *report_label(tb_options label_axes, const results_case *c) {
    return results_name_by(c, tb_option_texts(label_axes, c->benchmark));
}

const char *report_shorten(const char *text, size_t most) {
    if (strlen(text) <= most)
        return text;
    const char *head_end = text + most / 2, *tail = text + strlen(text) - most / 2 + 3;
    while (head_end > text && U8_IS_TRAIL(*head_end))
        head_end--;
    while (U8_IS_TRAIL(*tail))
        tail++;
    return tb_sprintf("%.*s...%s", (int)(head_end - text), text, tail);
}

const char *report_setting(const char *axis, tb_value value) {
    return *tb_show_value(value) ? tb_sprintf("%s %s", axis, tb_show_value(value)) : "";
}

static bool is_problem_axis(const results_case *c, const char *axis) {
    const results_benchmark *about = c->run ? results_benchmark_of(c->run, c->benchmark) : NULL;
    return about && tb_listed(about->problem_axes, axis);
}

// A case may lack an axis of its problem, as a file lacks the size of a simulated input.
static bool some_lack(results_cases cases, const char *axis) {
    TB_EACH (c, cases)
        if (!tb_is_present(results_axis(c, axis)) && is_problem_axis(c, axis))
            return true;
    return false;
}

const char *report_settings(results_cases cases, tb_texts axes) {
    tb_texts of_all = {0}, of_some = {0};
    TB_EACH (axis, axes) {
        const tb_value_list values = results_axis_values(cases, axis);
        if (values.count != 1)
            continue;
        tb_texts *settings = some_lack(cases, axis) ? &of_some : &of_all;
        TB_PUSH(settings, report_setting(axis, values.items[0]));
    }
    const char *all = tb_join(of_all, ", "), *some = tb_join(of_some, ", ");
    return *some ? tb_sprintf("%s%sin some rows: %s", all, *all ? "; " : "", some) : all;
}

const char *report_settings_but(results_cases cases, const char *left_out) {
    return report_settings(cases, tb_without(results_axis_names(cases), tb_split(left_out, ",")));
}

tb_texts report_wrap(const char *list, size_t width) {
    tb_texts lines = {0};
    while (*list) {
        const char *end = strlen(list) <= width ? NULL : strstr(list, ", ");
        for (const char *next = end; next && (size_t)(next - list) < width;
             next = strstr(next + 1, ", "))
            end = next;
        TB_PUSH(&lines, end ? tb_substring(list, (size_t)(end + 1 - list)) : list);
        list = end ? end + 2 : "";
    }
    return lines;
}
