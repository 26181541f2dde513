#include "harness/run/selection.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "harness/run/axes.h"

static tb_words suite_of(const tb_benchmark *benchmark) {
    return tb_show("%.*s", (int)strcspn(benchmark->name, "/"), benchmark->name);
}

static bool matches(const char *pattern, const tb_benchmark *benchmark) {
    return fnmatch(pattern, benchmark->name, 0) == 0 ||
           fnmatch(pattern, suite_of(benchmark).text, 0) == 0;
}

static bool anyone_has_axis(const tb_catalogue *catalogue, const char *name) {
    for (const tb_benchmark *const *each = catalogue->benchmarks; *each; each++)
        if (run_axis_named(*each, name))
            return true;
    return false;
}

bool run_selects_benchmark(const run_request *request, const tb_benchmark *benchmark) {
    size_t i = 0;
    json_t *value = NULL;
    json_array_foreach (request->patterns, i, value) {
        if (matches(json_string_value(value), benchmark))
            return true;
    }
    const char *name = NULL;
    json_object_foreach (request->given, name, value) {
        if (!run_axis_named(benchmark, name) && anyone_has_axis(request->catalogue, name))
            return false;
    }
    return json_array_size(request->patterns) == 0;
}

bool run_selects_implementation(const run_request *request,
                                const tb_implementation *implementation) {
    const json_t *lists = json_object_get(request->given, "impl");
    for (size_t i = 0; i < json_array_size(lists); i++)
        if (tb_listed(json_string_value(json_array_get(lists, i)), implementation->name))
            return true;
    return !lists && !implementation->on_request;
}

static tb_status check_pattern(const tb_catalogue *catalogue, const char *pattern) {
    char *names = NULL;
    bool found = false;
    for (const tb_benchmark *const *each = catalogue->benchmarks; *each; each++) {
        found |= matches(pattern, *each);
        tb_list_add(&names, suite_of(*each).text);
        tb_list_add(&names, (*each)->name);
    }
    const tb_words suggestion = tb_suggest(names, pattern);
    free(names);
    return found ? TB_OK
                 : TB_FAIL(TB_BAD_INPUT, "no benchmark matches '%s'%s", pattern,
                           *suggestion.text ? suggestion.text : "; see 'twinbench list'");
}

static tb_status check_names(const run_request *request, const char *axes,
                             const char *implementations) {
    const char *name = NULL;
    json_t *texts = NULL, *text = NULL;
    json_object_foreach (request->given, name, texts) {
        if (!tb_listed(axes, name) && anyone_has_axis(request->catalogue, name))
            return TB_FAIL(TB_BAD_INPUT,
                           "--%s is not an axis of the selected benchmarks; see 'twinbench list'",
                           name);
        if (!tb_listed(axes, name))
            return TB_FAIL(TB_BAD_INPUT, "unknown option or axis --%s%s", name,
                           tb_suggest(axes, name).text);
    }
    const tb_axis impl = {.name = "impl", .kind = TB_NAMES, .choices = implementations};
    json_t *values = json_array();
    tb_status status = TB_OK;
    size_t i = 0;
    json_array_foreach (json_object_get(request->given, "impl"), i, text) {
        status =
            status == TB_OK ? run_parse_values(&impl, json_string_value(text), values) : status;
    }
    json_decref(values);
    return status;
}

tb_status run_check_request(const run_request *request, const char *other_options) {
    for (size_t i = 0; i < json_array_size(request->patterns); i++)
        TB_TRY(check_pattern(request->catalogue,
                             json_string_value(json_array_get(request->patterns, i))));
    char *axes = tb_format("impl,%s", other_options), *implementations = NULL;
    for (const tb_benchmark *const *each = request->catalogue->benchmarks; *each; each++) {
        if (!run_selects_benchmark(request, *each))
            continue;
        for (int i = 0; run_axis_at(*each, i); i++)
            tb_list_add(&axes, run_axis_at(*each, i)->name);
        for (int i = 0; (*each)->implementations[i]; i++)
            tb_list_add(&implementations, (*each)->implementations[i]->name);
    }
    const tb_status status =
        implementations ? check_names(request, axes, implementations)
                        : TB_FAIL(TB_BAD_INPUT,
                                  "no one benchmark has all the axes given; see 'twinbench list'");
    free(implementations);
    free(axes);
    return status;
}
