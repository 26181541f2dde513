#include "harness/run/adoption.h"

#include <string.h>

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

tb_status run_check_implementation(const tb_implementation *implementation) {
    if (!implementation)
        return TB_FAIL(TB_BAD_INPUT, "an addition has no implementation");
    TB_TRY(check_name(implementation->name, "an implementation"));
    const char *lack = !implementation->summary ? "summary"
                       : !implementation->setup ? "setup"
                       : !implementation->run   ? "run"
                       : !implementation->fetch ? "fetch"
                                                : NULL;
    return lack ? TB_FAIL(TB_BAD_INPUT, "the implementation '%s' has no %s", implementation->name,
                          lack)
                : TB_OK;
}

static tb_status check_axis(const tb_axis *axis) {
    TB_TRY(check_name(axis->name, "an axis"));
    if (tb_listed("impl,seed,threads", axis->name))
        return TB_FAIL(TB_BAD_INPUT, "every benchmark has the axis '%s' already", axis->name);
    return axis->summary ? TB_OK
                         : TB_FAIL(TB_BAD_INPUT, "the axis '%s' has no summary", axis->name);
}

// The first member that the benchmark needs and lacks, or NULL.
static const char *lack_of(const tb_benchmark *b) {
    return !b->implementations || !b->implementations[0] ? "implementations"
           : !b->build                                   ? "build"
           : !b->truth                                   ? "truth"
           : !b->shape_output                            ? "shape_output"
           : !b->judge                                   ? "judge"
           : !b->count                                   ? "count"
                                                         : NULL;
}

static tb_status check_benchmark(const tb_benchmark *b) {
    TB_TRY(check_name(b->name, "a benchmark"));
    if (!strchr(b->name, '/'))
        return TB_FAIL(TB_BAD_INPUT, "the benchmark '%s' must be named SUITE/NAME", b->name);
    const char *lack = lack_of(b);
    if (lack)
        return TB_FAIL(TB_BAD_INPUT, "the benchmark '%s' has no %s", b->name, lack);
    for (const tb_implementation *const *each = b->implementations; *each; each++)
        TB_TRY(run_check_implementation(*each));
    for (const tb_axis *const *each = b->axes; each && *each; each++)
        TB_TRY(check_axis(*each));
    return TB_OK;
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

tb_status run_complete_benchmark(tb_benchmark *b) {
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
    b->axes = b->axes ? b->axes : no_axes;
    b->needs = b->needs ? b->needs : needs_little;
    b->faults = b->faults ? b->faults : TB_FAULTS_OF_ARRAYS;
    return TB_OK;
}
