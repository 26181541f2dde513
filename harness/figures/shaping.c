#include "harness/figures/shaping.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/columns.h"
#include "harness/report/labels.h"
#include "harness/results/axes.h"

static void set_axis(json_t *row, const char *axis, json_t *value) {
    json_object_set_new(json_object_get(row, "axes"), axis, value);
}

// A new array. If it is empty, a note says why.
static json_t *rows_where(json_t *rows, const char *condition, json_t *notes) {
    json_t *kept = json_copy(rows);
    if (results_filter(kept, condition) != TB_OK && json_array_size(rows) > 0)
        json_array_append_new(notes, tb_json_string(tb_reason()));
    return kept;
}

// Whether twins in `axis` may differ in `name`. Another implementation may have other threads.
static bool is_free(const char *name, const char *axis) {
    return strcmp(name, axis) == 0 || (strcmp(axis, "impl") == 0 && strcmp(name, "threads") == 0);
}

// Whether two cases differ only in `axis`, as far as both have axes.
static bool are_twins(const json_t *row, const json_t *other, const char *axis) {
    static const char *const parts[] = {"run", "benchmark", "impl"};
    const char *name = NULL;
    json_t *value = NULL;
    for (int i = 0; i < TB_COUNT(parts); i++)
        if (strcmp(parts[i], axis) != 0 &&
            !json_equal(json_object_get(row, parts[i]), json_object_get(other, parts[i])))
            return false;
    json_object_foreach (json_object_get(row, "axes"), name, value) {
        if (!is_free(name, axis) && results_axis(other, name) &&
            !json_equal(value, results_axis(other, name)))
            return false;
    }
    return true;
}

// A new object, whose keys are the axes that every row has and in which twins agree.
static json_t *binding_axes(const json_t *rows, const char *axis) {
    json_t *axes = json_copy(json_object_get(json_array_get(rows, 0), "axes")), *value = NULL;
    const char *name = NULL;
    void *next = NULL;
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_foreach_safe(axes, next, name, value) {
            if (is_free(name, axis) || !results_axis(json_array_get(rows, i), name))
                json_object_del(axes, name);
        }
    return axes;
}

// The array among `groups` for the row's values of those axes. Twins have the same one.
static json_t *group_of(json_t *groups, json_t *binding, const json_t *row) {
    json_t *values = json_array(), *value = NULL;
    const char *name = NULL;
    json_object_foreach (binding, name, value)
        json_array_append(values, results_axis(row, name));
    char *key = tb_json_key(values);
    json_t *group = tb_json_member(groups, key, json_array);
    free(key);
    json_decref(values);
    return group;
}

static const json_t *fastest_twin(const json_t *row, const json_t *baselines, const char *axis) {
    const json_t *fastest = NULL, *other = NULL;
    size_t i = 0;
    json_array_foreach (baselines, i, other) {
        if (results_seconds(other) > 0 && !(results_seconds(other) > results_seconds(fastest)) &&
            (results_is_unconfirmed(row) || !results_is_unconfirmed(other)) &&
            are_twins(row, other, axis))
            fastest = other;
    }
    return fastest;
}

// The interval sets each one's best end against the other's worst.
static void set_speedup(json_t *row, const json_t *baseline, bool is_baseline) {
    static const char *const ends[][3] = {{"speedup", "median", "median"},
                                          {"speedup_low", "low", "high"},
                                          {"speedup_high", "high", "low"}};
    for (int i = 0; i < TB_COUNT(ends); i++)
        json_object_set_new(
            row, ends[i][0],
            tb_json_real(is_baseline
                             ? 1
                             : tb_json_number_at(json_object_get(baseline, "seconds"), ends[i][1]) /
                                   tb_json_number_at(json_object_get(row, "seconds"), ends[i][2])));
}

// A baseline itself is a point only where x runs through it.
static void add_speedups(json_t *rows, const char *condition, const char *x, json_t *shaped,
                         json_t *notes) {
    const tb_words axis = tb_show("%.*s", (int)strcspn(condition, "="), condition);
    json_t *baselines = rows_where(rows, condition, notes),
           *binding = binding_axes(rows, axis.text), *groups = json_object(), *row = NULL;
    size_t i = 0;
    json_array_foreach (baselines, i, row)
        json_array_append(group_of(groups, binding, row), row);
    json_array_foreach (rows, i, row) {
        const json_t *baseline = fastest_twin(row, group_of(groups, binding, row), axis.text);
        if (!baseline ||
            (json_equal(results_axis(row, axis.text), results_axis(baseline, axis.text)) &&
             strcmp(x, axis.text) != 0))
            continue;
        json_t *copy = json_deep_copy(row);
        set_speedup(copy, baseline, row == baseline);
        set_axis(copy, "over", json_string(strchr(condition, '=') + 1));
        json_array_append_new(shaped, copy);
    }
    json_decref(groups);
    json_decref(binding);
    json_decref(baselines);
}

static void split_parts(json_t *rows, const char *columns, json_t *shaped) {
    json_t *names = json_array(), *name = NULL, *row = NULL;
    size_t i = 0, k = 0;
    report_add_names(names, columns);
    json_array_foreach (names, k, name) {
        json_array_foreach (rows, i, row) {
            json_t *copy = json_deep_copy(row);
            tb_words words = tb_show("%s", json_string_value(name));
            json_object_set(copy, "y", name);
            set_axis(copy, "part", tb_json_string(tb_replace(words.text, '_', ' ')));
            json_array_append_new(shaped, copy);
        }
    }
    json_decref(names);
}

static const char answer_prefix[] = "answer.";

static bool x_is_an_answer(const json_t *recipe) {
    return strncmp(tb_json_text_at(recipe, "x"), answer_prefix, strlen(answer_prefix)) == 0;
}

const char *figures_x_of(const json_t *recipe) {
    return tb_json_text_at(recipe, "x") + (x_is_an_answer(recipe) ? strlen(answer_prefix) : 0);
}

// Of the axes "a+b", as far as the case has them.
static json_t *joined_values(const json_t *row, const char *axes) {
    tb_words names = tb_show("%s", axes);
    tb_string text = {0};
    for (char *rest = names.text; rest;) {
        char *value = tb_json_show(report_value(row, strsep(&rest, "+")));
        tb_append(&text, text.length && *value ? " " : "");
        tb_append(&text, value);
        free(value);
    }
    json_t *joined = tb_json_string(text.text);
    free(text.text);
    return joined;
}

static void set_x(const json_t *recipe, json_t *row) {
    const char *x = figures_x_of(recipe);
    json_t *answer = json_object_get(json_object_get(row, "answer"), x);
    if (x_is_an_answer(recipe) && answer)
        set_axis(row, x, json_incref(answer));
    else if (strchr(x, '+'))
        set_axis(row, x, joined_values(row, x));
}

// `rule` is "AXIS GLOB = TEXT". A glob that fits several values is ignored, lest they be confused.
static void rename_values(json_t *rows, const char *rule) {
    char *copy = tb_copy(rule), *text = strrchr(copy, '='), *rest = copy;
    *text++ = '\0';
    const char *axis = strsep(&rest, " "), *glob = rest ? tb_trim(rest) : "";
    json_t *values = json_array(), *named = json_array(), *row = NULL;
    size_t i = 0;
    json_array_foreach (rows, i, row) {
        if (json_array_size(values) > 1)
            break;
        char *shown = tb_json_show(results_axis(row, axis));
        if (strcmp(glob, shown) == 0 || (*shown && fnmatch(glob, shown, 0) == 0)) {
            tb_json_intern(values, *shown ? results_axis(row, axis) : json_null());
            json_array_append(named, row);
        }
        free(shown);
    }
    for (i = 0; i < json_array_size(named) && json_array_size(values) == 1; i++)
        set_axis(json_array_get(named, i), axis, json_string(tb_trim(text)));
    json_decref(named);
    json_decref(values);
    free(copy);
}

static json_t *replace(json_t *old, json_t *new) {
    json_decref(old);
    return new;
}

static const char *text_at(const json_t *recipe, const char *key, size_t i) {
    return json_string_value(json_array_get(json_object_get(recipe, key), i));
}

static void mark(json_t *rows, const char *condition, json_t *notes) {
    json_t *marked = rows_where(rows, condition, notes);
    for (size_t i = 0; i < json_array_size(marked); i++)
        json_object_set_new(json_array_get(marked, i), "marked", json_true());
    json_decref(marked);
}

json_t *figures_shape(const json_t *recipe, const json_t *cases, json_t *notes) {
    json_t *rows = report_without_folders(cases);
    if (json_object_get(recipe, "over")) {
        json_t *shaped = json_array();
        for (size_t i = 0; text_at(recipe, "over", i); i++)
            add_speedups(rows, text_at(recipe, "over", i), figures_x_of(recipe), shaped, notes);
        rows = replace(rows, shaped);
    }
    for (size_t i = 0; text_at(recipe, "where", i); i++)
        rows = replace(rows, rows_where(rows, text_at(recipe, "where", i), notes));
    if (json_object_get(recipe, "mark"))
        mark(rows, tb_json_text_at(recipe, "mark"), notes);
    if (strchr(tb_json_text_at(recipe, "y"), ',')) {
        json_t *shaped = json_array();
        split_parts(rows, tb_json_text_at(recipe, "y"), shaped);
        rows = replace(rows, shaped);
    }
    for (size_t i = 0; i < json_array_size(rows); i++)
        set_x(recipe, json_array_get(rows, i));
    for (size_t i = 0; text_at(recipe, "rename", i); i++)
        rename_values(rows, text_at(recipe, "rename", i));
    return rows;
}

char *figures_bare_axes(const json_t *recipe) {
    char *axes = tb_copy("part,model,chain,circuit");
    for (size_t i = 0; text_at(recipe, "rename", i); i++)
        tb_list_add(&axes, tb_show("%.*s", (int)strcspn(text_at(recipe, "rename", i), " "),
                                   text_at(recipe, "rename", i))
                               .text);
    return axes;
}
