#include "harness/report/labels.h"

#include <string.h>
#include <unicode/utf8.h>

#include "core/base/json.h"
#include "harness/results/axes.h"
#include "harness/results/identity.h"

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

const char *report_settings(results_cases cases, tb_texts axes) {
    tb_texts settings = {0};
    TB_EACH (axis, axes) {
        const tb_value_list values = results_axis_values(cases, axis);
        if (values.count == 1)
            TB_PUSH(&settings, report_setting(axis, values.items[0]));
    }
    return tb_join(settings, ", ");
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

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

static uint64_t hash_last_part(const results_case *c, const void *axis) {
    return tb_hash_text(last_part(tb_show_value(results_axis(c, axis))));
}

results_cases report_without_folders(results_cases cases) {
    const tb_texts axes = results_axis_names(cases);
    const results_cases copies = results_copy(cases);
    TB_EACH (axis, axes) {
        const tb_texts alone = TB_TEXTS_OF(axis);
        if (results_count_groups(cases, hash_last_part, axis) <
            results_count_groups(cases, results_hash_axes, &alone))
            continue;
        TB_EACH (c, copies)
            if (strcmp(axis, "run") == 0)
                c->run_name = last_part(c->run_name);
            else if (TB_NAMED(c->inputs, axis) && tb_get(c->axes, axis).kind == TB_VALUE_TEXT)
                tb_put(c->axes, axis, tb_text_value(last_part(tb_get(c->axes, axis).text)));
    }
    return copies;
}
