#include "harness/report/names.h"

#include <math.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/report/labels.h"
#include "harness/report/markup.h"
#include "harness/results/checks.h"
#include "harness/results/metrics.h"

#define SELF_EVIDENT "benchmark,impl,device,precision,kernel,solver,run,part,model,chain,circuit"

const char *report_given_name(const report_names *names, const char *column) {
    const results_metric *metric = results_metric_named(column);
    const tb_texts given = tb_option_texts(names->columns, metric ? metric->name : column);
    return given.count > 0 ? given.items[0] : NULL;
}

const char *report_given_value_name(const report_names *names, const char *axis, tb_value value) {
    const char *name = NULL;
    TB_EACH (each, names->values)
        if (strcmp(each.axis, axis) == 0 && tb_same_value(each.value, value))
            name = each.name;
    return name;
}

const char *report_short_name(const report_names *names, const char *column) {
    static const char *const words[][2] = {
        {"impl", "implementation"}, {"over", "baseline"}, {"part", ""}};
    const results_metric *metric = results_metric_named(column);
    if (report_given_name(names, column))
        return report_given_name(names, column);
    for (int i = 0; i < TB_COUNT(words); i++)
        if (strcmp(words[i][0], column) == 0)
            return words[i][1];
    if (metric)
        return metric->heading;
    return report_literal(tb_replace(tb_replace(tb_sprintf("%s", column), '_', ' '), '+', '/'));
}

const char *report_long_name(const report_names *names, const char *column, results_cases cases) {
    const results_metric *metric = results_metric_named(column);
    const tb_texts checks = results_checks_in(cases, column);
    if (!metric || report_given_name(names, column))
        return report_short_name(names, column);
    if (checks.count > 1)
        return metric->heading;
    return checks.count == 1 ? tb_sprintf("%s (%s)", metric->label, report_literal(checks.items[0]))
                             : metric->label;
}

static bool wants_powers(tb_value_list values) {
    TB_EACH (value, values)
        if (value.kind == TB_VALUE_REAL && value.real != 0 &&
            (fabs(value.real) < 1e-3 || fabs(value.real) >= 1e10))
            return true;
    return false;
}

// The length of the start that all the texts share, up to a separator. Long ones differ after it.
static size_t shared_start(tb_value_list values) {
    const char *first = values.count > 1 ? tb_string_of(values.items[0]) : "";
    size_t length = strlen(first);
    TB_EACH (other, values)
        while (length > 0 && (strncmp(first, tb_string_of(other), length) != 0 ||
                              !strchr("_-./ ", first[length - 1])))
            length--;
    return length;
}

// With a `most` of 0, nothing is cut or rounded.
static tb_texts names_from_data(tb_value_list values, size_t most) {
    const bool as_powers = wants_powers(values);
    const size_t shared = shared_start(values);
    const int digits = most > 0 ? 6 : 17;
    const tb_texts names = {tb_alloc(values.count, sizeof *names.items), values.count, 0};
    for (int i = 0; i < values.count; i++) {
        const tb_value value = values.items[i];
        const char *text = tb_is_present(value) ? tb_show_value(value) : "none";
        if (value.kind == TB_VALUE_REAL && value.real != floor(value.real) && most > 0)
            text = tb_sprintf("%.*g", digits, value.real);
        if (!tb_is_number(value) && most > 0 && strlen(text) > most)
            text = report_shorten(shared > 3 ? tb_sprintf("...%s", text + shared) : text, most);
        if (tb_is_number(value) && as_powers)
            names.items[i] = report_power_of_ten(tb_number(value), digits);
        else
            names.items[i] = tb_number(value) < 0 ? tb_sprintf("$%s$", text) : report_literal(text);
    }
    return names;
}

tb_texts report_value_names(const report_names *names, const char *axis, tb_value_list values,
                            size_t most) {
    const tb_texts brief = names_from_data(values, most), whole = names_from_data(values, 0);
    tb_map firsts = {.in_arena = true};
    int *uses = tb_alloc(values.count, sizeof *uses);
    const tb_texts chosen = {tb_alloc(values.count, sizeof *chosen.items), values.count, 0};
    for (int i = 0; i < values.count; i++) {
        const char *given = report_given_value_name(names, axis, values.items[i]);
        chosen.items[i] = given ? given : brief.items[i];
        uses[tb_map_intern_text(&firsts, chosen.items[i], i)]++;
    }
    for (int i = 0; i < values.count; i++)
        if (uses[tb_map_get_text(&firsts, chosen.items[i])] > 1)
            chosen.items[i] = strcmp(chosen.items[i], brief.items[i]) == 0
                                  ? whole.items[i]
                                  : tb_sprintf("%s (%s)", chosen.items[i], whole.items[i]);
    return chosen;
}

bool report_speaks_for_itself(const report_names *names, const char *axis, tb_value value) {
    return report_given_value_name(names, axis, value) ||
           (value.kind == TB_VALUE_TEXT && tb_listed(SELF_EVIDENT, axis));
}

tb_texts report_setting_names(const report_names *names, const char *axis, tb_value_list values,
                              size_t most) {
    const tb_texts settings = report_value_names(names, axis, values, most);
    const char *name = report_short_name(names, axis);
    for (int i = 0; i < values.count && *name; i++) {
        const tb_value value = values.items[i];
        const bool is_equation = tb_is_number(value) && strchr(name, '$');
        if (!tb_is_present(value))
            settings.items[i] = tb_sprintf("no %s", name);
        else if (!report_speaks_for_itself(names, axis, value))
            settings.items[i] =
                tb_sprintf("%s %s%s", name, is_equation ? "= " : "", settings.items[i]);
    }
    return settings;
}

report_levels report_levels_of(results_cases cases, const char *column) {
    report_levels levels = {.places.in_arena = true};
    TB_EACH (c, cases) {
        const tb_value value = results_column(c, column);
        if (tb_map_intern(&levels.places, tb_hash_value(0, value), levels.values.count) ==
            levels.values.count)
            TB_PUSH(&levels.values, value);
    }
    return levels;
}

int report_place_of(const report_levels *levels, tb_value value) {
    return (int)tb_map_get(&levels->places, tb_hash_value(0, value));
}
