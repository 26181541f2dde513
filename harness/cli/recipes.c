#include "harness/cli/recipes.h"

#include <omp.h>
#include <string.h>

#include "core/base/map.h"
#include "harness/cli/arguments.h"
#include "harness/figures/checking.h"
#include "harness/figures/membership.h"
#include "harness/plugins/load.h"
#include "harness/results/identity.h"
#include "harness/run/plan.h"

typedef struct {
    const run_request *request;
    tb_texts patterns; // Of all sweeps.
    results_cases cases;
    tb_map places; // From each case's identity to its place among those.
} planner;

// "all" is 1, 2, 4 and so on, up to this machine's number.
static void spell_out_threads(tb_options *given) {
    const int most = omp_get_max_threads();
    if (tb_find_text(tb_option_texts(*given, "threads"), "all") == 0)
        tb_set_option(given, "threads",
                      TB_TEXTS_OF(tb_sprintf("1:%d:x2", most), tb_sprintf("%d", most)));
}

// An input file brings its own size.
static bool names_a_file(const tb_benchmark *benchmark, tb_options given) {
    for (const tb_axis *const *axis = benchmark->axes; *axis; axis++) {
        const tb_texts texts = tb_option_texts(given, (*axis)->name);
        if (texts.count > 0 && (*axis)->kind == TB_FILES &&
            !tb_listed((*axis)->choices, texts.items[0]))
            return true;
    }
    return false;
}

// A recipe that lists its implementations cannot know the plug-ins'.
static void add_plugins(const tb_benchmark *benchmark, tb_options *given) {
    if (tb_option_texts(*given, "impl").count == 0 || plugins_have_benchmark(benchmark))
        return;
    for (const tb_implementation *const *each = benchmark->implementations; *each; each++)
        if (!(*each)->on_request && plugins_needed_by(benchmark, *each).count > 0)
            tb_add_to_option(given, "impl", (*each)->name);
}

// The recipe's axes for one benchmark, under the user's.
static tb_options axes_for(const tb_benchmark *benchmark, tb_options own, tb_options users) {
    tb_options given = {0};
    TB_EACH (axis, own)
        if (!tb_listed(benchmark->size_axes, axis.name) || !names_a_file(benchmark, users))
            TB_PUSH(&given, axis);
    add_plugins(benchmark, &given);
    TB_EACH (axis, users)
        if (strcmp(axis.name, "impl") == 0 || tb_axis_named(benchmark, axis.name))
            tb_set_option(&given, axis.name, axis.texts);
    spell_out_threads(&given);
    return given;
}

static tb_status plan_sweep(planner *p, const figures_sweep *sweep, results_cases *cases) {
    static const cli_option *const no_options[] = {NULL};
    cli_arguments common, own;
    TB_TRY(cli_parse(no_options, true, sweep->common, &common));
    TB_TRY(cli_parse(no_options, true,
                     strcmp(p->request->preset, "full") == 0 ? sweep->full : sweep->quick, &own));
    tb_set_options(&common.axes, own.axes);
    TB_EXTEND(&p->patterns, common.operands);
    const run_request whole = {p->request->catalogue, common.operands, common.axes,
                               p->request->preset, "impl"};
    TB_TRY(run_check_request(&whole));
    for (const tb_benchmark *const *each = whole.catalogue->benchmarks; *each; each++) {
        run_request part = whole;
        part.patterns = TB_TEXTS_OF((*each)->name);
        part.given = axes_for(*each, common.axes, p->request->given);
        if (run_selects_benchmark(&whole, *each))
            TB_TRY(run_plan(&part, cases));
    }
    return TB_OK;
}

static tb_status plan_recipe(planner *p, const figures_recipe *recipe) {
    results_cases own = {0};
    TB_EACH_AT (sweep, recipe->sweeps) {
        const tb_status status = plan_sweep(p, sweep, &own);
        if (status != TB_OK)
            return TB_FAIL(status, "%s: %s", recipe->name, tb_reason());
    }
    if (figures_check_plan(recipe, own) != TB_OK)
        return TB_FAIL(TB_BAD_INPUT, "%s: %s", recipe->name, tb_reason());
    for (int i = 0; i < own.count; i++) {
        const int64_t place =
            tb_map_intern(&p->places, results_identity(own.items[i]), p->cases.count);
        if (place == p->cases.count)
            TB_PUSH(&p->cases, own.items[i]);
        figures_claim(recipe, i, p->cases.items[place]);
    }
    return TB_OK;
}

tb_status cli_plan_recipes(const run_request *request, figures_recipes recipes,
                           results_cases *cases) {
    planner p = {request, .places.in_arena = true};
    TB_EACH_AT (recipe, recipes)
        TB_TRY(plan_recipe(&p, recipe));
    *cases = run_in_order_of_problems(request->catalogue, p.cases);
    run_request all = *request;
    all.patterns = p.patterns;
    return run_check_request(&all);
}

static void add_possible(figures_recipe *recipe, const char *axis, tb_texts values) {
    tb_texts all = tb_option_texts(recipe->possible, axis);
    tb_add_texts(&all, values);
    tb_set_option(&recipe->possible, axis, all);
}

static void add_swept_values(figures_recipe *recipe, tb_texts words) {
    cli_arguments sweep;
    if (cli_parse((const cli_option *const[]){NULL}, true, words, &sweep) != TB_OK)
        return;
    TB_EACH (axis, sweep.axes)
        TB_EACH (text, axis.texts) {
            add_possible(recipe, axis.name, tb_split(text, ","));
            add_possible(recipe, axis.name, TB_TEXTS_OF(text));
        }
}

void cli_find_possible_values(const tb_catalogue *catalogue, figures_recipe *recipe) {
    add_possible(recipe, "device", TB_TEXTS_OF("cpu", "gpu"));
    TB_EACH (sweep, recipe->sweeps) {
        add_swept_values(recipe, sweep.common);
        add_swept_values(recipe, sweep.quick);
        add_swept_values(recipe, sweep.full);
    }
    for (const tb_benchmark *const *each = catalogue->benchmarks; *each; each++) {
        const tb_axis *axis = NULL;
        if (!figures_sweeps(recipe, (*each)->name))
            continue;
        add_possible(recipe, "benchmark", TB_TEXTS_OF((*each)->name));
        for (int i = 0; (*each)->implementations[i]; i++)
            add_possible(recipe, "impl", TB_TEXTS_OF((*each)->implementations[i]->name));
        for (int i = 0; (axis = tb_axis_at(*each, i)); i++)
            add_possible(recipe, axis->name, tb_split(axis->choices ? axis->choices : "", ","));
    }
}
