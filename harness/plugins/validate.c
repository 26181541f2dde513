#include "harness/plugins/validate.h"

#include <string.h>

#include "core/base/list.h"
#include "harness/api/catalogue.h"

// Names go into lists, file names and command lines.
static tb_status check_name(const char *name, const char *what) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-/";
    if (!name || !*name || *name == '-' || strlen(name) > 48 ||
        strspn(name, letters) < strlen(name))
        return TB_FAIL(
            TB_BAD_INPUT,
            "the name '%.48s' of %s must be 1 to 48 letters, digits and signs from _.+-/",
            name ? name : "", what);
    return TB_OK;
}

static tb_status need(bool is_there, const char *kind, const char *name, const char *member) {
    return is_there ? TB_OK : TB_FAIL(TB_BAD_INPUT, "the %s '%s' has no %s", kind, name, member);
}

// A member of `object`, which has a name, must not be NULL.
#define NEED(kind, object, member) TB_TRY(need((object)->member, kind, (object)->name, #member))

tb_status plugins_check_implementation(const tb_implementation *implementation) {
    if (!implementation)
        return TB_FAIL(TB_BAD_INPUT, "an addition has no implementation");
    TB_TRY(check_name(implementation->name, "an implementation"));
    NEED("implementation", implementation, summary);
    NEED("implementation", implementation, setup);
    NEED("implementation", implementation, run);
    NEED("implementation", implementation, fetch);
    return TB_OK;
}

static tb_status check_axis(const tb_axis *axis) {
    TB_TRY(check_name(axis->name, "an axis"));
    if (tb_listed("impl,seed,threads,ranks", axis->name))
        return TB_FAIL(TB_BAD_INPUT, "the axis '%s' is the harness's own", axis->name);
    return need(axis->summary, "axis", axis->name, "summary");
}

static tb_status check_benchmark(const tb_benchmark *b) {
    TB_TRY(check_name(b->name, "a benchmark"));
    if (!strchr(b->name, '/'))
        return TB_FAIL(TB_BAD_INPUT, "the benchmark '%s' must be named SUITE/NAME", b->name);
    TB_TRY(
        need(b->implementations && b->implementations[0], "benchmark", b->name, "implementations"));
    NEED("benchmark", b, build);
    NEED("benchmark", b, truth);
    NEED("benchmark", b, shape_output);
    NEED("benchmark", b, judge);
    NEED("benchmark", b, count);
    for (const tb_implementation *const *each = b->implementations; *each; each++) {
        TB_TRY(plugins_check_implementation(*each));
        if (tb_implementation_named(b, (*each)->name) != *each)
            return TB_FAIL(TB_BAD_INPUT, "%s has two implementations '%s'", b->name, (*each)->name);
    }
    for (const tb_axis *const *each = b->axes; each && *each; each++)
        TB_TRY(check_axis(*each));
    return TB_OK;
}

// Each item of the list must name an axis, and go on with `mark`, unless that is 0.
static tb_status check_axis_names(const tb_benchmark *b, const char *list, const char *separator,
                                  char mark) {
    const tb_texts items = tb_split(list, separator);
    TB_EACH (item, items) {
        const char *name = tb_before(item, "=");
        if (!tb_axis_named(b, name) && strcmp(name, "impl") != 0)
            return TB_FAIL(TB_BAD_INPUT, "%s has no axis '%s', as in '%s'", b->name, name, list);
        if (mark && item[strlen(name)] != mark)
            return TB_FAIL(TB_BAD_INPUT, "%s: write its preset '%s' as AXIS=VALUES", b->name, list);
    }
    return TB_OK;
}

static tb_status check_settings(const tb_benchmark *b) {
    const tb_preset presets[] = {b->quick, b->full, b->selftest, b->verify};
    for (int i = 0; i < TB_COUNT(presets); i++) {
        TB_TRY(check_axis_names(b, presets[i].variants, " ", '='));
        for (const char *const *problem = presets[i].problems; problem && *problem; problem++)
            TB_TRY(check_axis_names(b, *problem, " ", '='));
    }
    if (!tb_listed("gflops,gbytes_per_second", b->throughput))
        return TB_FAIL(TB_BAD_INPUT, "the throughput of %s must be gflops or gbytes_per_second",
                       b->name);
    return check_axis_names(b, b->size_axes, ",", 0);
}

static void fill_text(const char **text, const char *otherwise) {
    *text = *text ? *text : otherwise;
}

static void fill_preset(tb_preset *preset, tb_preset otherwise) {
    preset->problems = preset->problems ? preset->problems : otherwise.problems;
    fill_text(&preset->variants, otherwise.variants);
}

static tb_needs needs_little(const tb_values *axes, tb_device device) {
    return (tb_needs){.rate_precision = tb_is(axes, "precision", "single") ? TB_SINGLE : TB_DOUBLE};
}

tb_status plugins_complete_benchmark(tb_benchmark *b) {
    static const char *const plain_problem[] = {"", NULL};
    static const tb_axis *const no_axes[] = {NULL};
    TB_TRY(check_benchmark(b));
    fill_text(&b->summary, "from a plug-in");
    fill_text(&b->one_run, "one call of run");
    fill_text(&b->headline, "");
    fill_text(&b->size_unit, "size");
    fill_text(&b->size_axes, "");
    fill_text(&b->throughput, "gflops");
    fill_preset(&b->quick, (tb_preset){plain_problem, ""});
    fill_preset(&b->full, b->quick);
    fill_preset(&b->selftest, b->quick);
    fill_text(&b->verify.variants, b->quick.variants);
    b->axes = b->axes ? b->axes : no_axes;
    b->needs = b->needs ? b->needs : needs_little;
    b->faults = b->faults ? b->faults : TB_FAULTS_OF_ARRAYS;
    return check_settings(b);
}
