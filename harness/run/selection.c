#include "harness/run/selection.h"

#include <fnmatch.h>

#include "harness/run/axes.h"

static bool matches(const char *pattern, const tb_benchmark *benchmark) {
    return fnmatch(pattern, benchmark->name, 0) == 0 ||
           fnmatch(pattern, tb_before(benchmark->name, "/"), 0) == 0;
}

static bool anyone_has_axis(const tb_catalogue *catalogue, const char *name) {
    for (const tb_benchmark *const *each = catalogue->benchmarks; *each; each++)
        if (tb_axis_named(*each, name))
            return true;
    return false;
}

bool run_selects_benchmark(const run_request *request, const tb_benchmark *benchmark) {
    TB_EACH (pattern, request->patterns)
        if (matches(pattern, benchmark))
            return true;
    TB_EACH (axis, request->given)
        if (!tb_axis_named(benchmark, axis.name) && anyone_has_axis(request->catalogue, axis.name))
            return false;
    return request->patterns.count == 0;
}

bool run_selects_implementation(const run_request *request,
                                const tb_implementation *implementation) {
    const tb_texts lists = tb_option_texts(request->given, "impl");
    return lists.count > 0 ? tb_contains(tb_split(tb_join(lists, ","), ","), implementation->name)
                           : !implementation->on_request;
}

static tb_status check_pattern(const tb_catalogue *catalogue, const char *pattern) {
    tb_texts names = {0};
    for (const tb_benchmark *const *each = catalogue->benchmarks; *each; each++) {
        if (matches(pattern, *each))
            return TB_OK;
        tb_add_texts(&names, TB_TEXTS_OF(tb_before((*each)->name, "/"), (*each)->name));
    }
    return TB_FAIL(TB_BAD_INPUT, "no benchmark matches '%s'%s", pattern,
                   tb_suggest_among(names, pattern, "; see 'twinbench list'"));
}

static tb_status check_names(const run_request *request, const char *axes,
                             const char *implementations) {
    TB_EACH (axis, request->given) {
        if (!tb_listed(axes, axis.name) && anyone_has_axis(request->catalogue, axis.name))
            return TB_FAIL(TB_BAD_INPUT,
                           "--%s is not an axis of the selected benchmarks; see 'twinbench list'",
                           axis.name);
        if (!tb_listed(axes, axis.name))
            return TB_FAIL(TB_BAD_INPUT, "unknown option or axis --%s%s", axis.name,
                           tb_suggest(axes, axis.name).text);
    }
    const tb_axis impl = {.name = "impl", .kind = TB_NAMES, .choices = implementations};
    const tb_texts lists = tb_option_texts(request->given, "impl");
    TB_EACH (list, lists)
        TB_TRY(run_parse_values(&impl, list, &(tb_value_list){0}));
    return TB_OK;
}

tb_status run_check_request(const run_request *request) {
    tb_texts axes = TB_TEXTS_OF("impl", request->other_options), implementations = {0};
    TB_EACH (pattern, request->patterns)
        TB_TRY(check_pattern(request->catalogue, pattern));
    for (const tb_benchmark *const *each = request->catalogue->benchmarks; *each; each++) {
        if (!run_selects_benchmark(request, *each))
            continue;
        for (int i = 0; tb_axis_at(*each, i); i++)
            tb_add_text(&axes, tb_axis_at(*each, i)->name);
        for (int i = 0; (*each)->implementations[i]; i++)
            tb_add_text(&implementations, (*each)->implementations[i]->name);
    }
    if (implementations.count == 0)
        return TB_FAIL(TB_BAD_INPUT,
                       "no one benchmark has all the axes given; see 'twinbench list'");
    return check_names(request, tb_join(axes, ","), tb_join(implementations, ","));
}
