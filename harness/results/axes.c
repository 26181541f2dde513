#include "harness/results/axes.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define ROW_AXES "benchmark,impl,device,status,run"

enum { MOST_LISTED = 20 };

json_t *results_axis(const json_t *row, const char *name) {
    json_t *value = json_object_get(json_object_get(row, "axes"), name);
    return value || !tb_listed(ROW_AXES, name) ? value : json_object_get(row, name);
}

// Adds a value to an axis's, unless `seen` has it.
static void collect_value(json_t *values, json_t *seen, json_t *value) {
    if (json_equal(value, json_array_get(values, 0)))
        return;
    char *shown = tb_json_show(value);
    if (!json_object_get(seen, shown))
        json_array_append(values, value);
    json_object_set(seen, shown, value);
    free(shown);
}

json_t *results_axis_values(const json_t *cases) {
    json_t *axes = json_pack("{s[]s[]}", "run", "impl"), *seen = json_object(), *row = NULL,
           *values = NULL;
    const char *name = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        json_object_foreach (json_object_get(row, "axes"), name, values) {
            if (!json_object_get(axes, name))
                json_object_set_new(axes, name, i > 0 ? json_pack("[n]") : json_array());
        }
        json_object_foreach (axes, name, values) {
            json_t *value = results_axis(row, name);
            collect_value(values, tb_json_member(seen, name, json_object),
                          value ? value : json_null());
        }
    }
    json_decref(seen);
    return axes;
}

json_t *results_by_benchmark(const json_t *cases) {
    json_t *groups = json_object(), *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row)
        json_array_append(tb_json_member(groups, tb_json_text_at(row, "benchmark"), json_array),
                          row);
    return groups;
}

// `wanted` is one value, or a list of them. Numbers are compared as numbers.
static bool matches(const json_t *value, const char *wanted) {
    if (json_is_string(value))
        return strcmp(json_string_value(value), wanted) == 0 ||
               tb_listed(wanted, json_string_value(value));
    for (char *end = NULL; json_is_number(value); wanted = end + 1) {
        const double number = strtod(wanted, &end);
        if (end != wanted && number == json_number_value(value) && (*end == ',' || !*end))
            return true;
        if (*end != ',')
            break;
    }
    return false;
}

// The first `most` keys of an object, as a new comma-separated list.
static char *list_keys(json_t *object, size_t most) {
    tb_string list = {0};
    const char *key = NULL;
    json_t *value = NULL;
    tb_append(&list, "");
    json_object_foreach (object, key, value) {
        if (most-- == 0)
            break;
        tb_append(&list, list.length ? "," : "");
        tb_append(&list, key);
    }
    return list.text;
}

// `values` has them as its keys.
static void explain_values(json_t *values, const char *name, const char *wanted) {
    const size_t count = json_object_size(values);
    char *all = list_keys(values, count), *first = list_keys(values, MOST_LISTED);
    tb_set_reason("no case has %s=%s; the values are %s%s%s", name, wanted, first,
                  count > MOST_LISTED ? tb_show(" and %zu more", count - MOST_LISTED).text : "",
                  tb_suggest(all, wanted).text);
    free(first);
    free(all);
}

static void explain_no_axis(const json_t *cases, const char *name) {
    json_t *axes = json_object();
    for (size_t i = 0; i < json_array_size(cases); i++)
        json_object_update(axes, json_object_get(json_array_get(cases, i), "axes"));
    char *own = list_keys(axes, json_object_size(axes)),
         *names = tb_format(ROW_AXES "%s%s", *own ? "," : "", own);
    tb_set_reason("the results have no axis '%s'%s", name, tb_suggest(names, name).text);
    free(names);
    free(own);
    json_decref(axes);
}

static tb_status explain_no_match(const json_t *cases, const char *name, const char *wanted) {
    json_t *values = json_object();
    for (size_t i = 0; i < json_array_size(cases); i++) {
        char *shown = tb_json_show(results_axis(json_array_get(cases, i), name));
        if (*shown)
            json_object_set_new(values, shown, json_true());
        free(shown);
    }
    if (json_object_size(values) > 0)
        explain_values(values, name, wanted);
    else if (tb_listed(ROW_AXES, name))
        tb_set_reason("--where %s does not apply here", name);
    else
        explain_no_axis(cases, name);
    json_decref(values);
    return TB_BAD_INPUT;
}

tb_status results_filter(json_t *cases, const char *condition) {
    const char *equals = strchr(condition, '=');
    if (!equals)
        return TB_FAIL(TB_BAD_INPUT, "--where %s: write AXIS=VALUE", condition);
    const tb_words name = tb_show("%.*s", (int)(equals - condition), condition);
    json_t *kept = json_array(), *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        if (matches(results_axis(row, name.text), equals + 1))
            json_array_append(kept, row);
    }
    const tb_status status =
        json_array_size(kept) ? TB_OK : explain_no_match(cases, name.text, equals + 1);
    json_array_clear(cases);
    json_array_extend(cases, kept);
    json_decref(kept);
    return status;
}
