#include "harness/compare/history.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/map.h"
#include "harness/compare/conditions.h"
#include "harness/compare/side.h"
#include "harness/compare/steps.h"
#include "harness/results/statistics.h"

typedef struct {
    compare_limits limits;
    json_t *numbers;      // From each case's identity to its place in the next two.
    json_t *trends;       // The document's cases.
    compare_case *latest; // As the last run that ran each had it.
} chronicle;

// A case's steps stay in the order of their runs.
static void add_step(const json_t *trend, json_int_t run, const char *kind, const char *text) {
    json_t *steps = json_object_get(trend, "steps");
    size_t at = json_array_size(steps);
    while (at > 0 && tb_json_number_at(json_array_get(steps, at - 1), "run") > (double)run)
        at--;
    json_array_insert_new(steps, at,
                          json_pack("{sI ss ss}", "run", run, "kind", kind, "text", text));
}

static json_t *point_of(const compare_case *c, size_t run) {
    const double error = c->check_count > 0 ? c->check_errors->most : c->error.most;
    json_t *point = json_pack("{sI sO so*}", "run", (json_int_t)run, "status",
                              json_object_get(c->row, "status"), "error",
                              compare_has_answer(c) ? json_real(error) : NULL);
    int count = 0;
    double *values = compare_log_seconds(c, &count);
    if (count > 0) {
        const compare_centre centre = compare_centre_of(values, count);
        const results_interval range = results_median(values, (size_t)count);
        json_object_update_new(point, json_pack("{sf sf sf so si}", "seconds", exp(centre.mean),
                                                "low", exp(range.low), "high", exp(range.high),
                                                "spread", tb_json_real(sqrt(centre.variance)),
                                                "kept_rounds", centre.kept));
    }
    free(values);
    return point;
}

static void add_changes(const chronicle *c, const json_t *trend, size_t run,
                        const compare_case *before, const compare_case *after) {
    json_t *findings = json_array();
    compare_find(before, after, c->limits, findings);
    compare_find_gains(before, after, c->limits, findings);
    for (size_t i = 0; i < json_array_size(findings); i++)
        add_step(trend, (json_int_t)run, tb_json_text_at(json_array_get(findings, i), "kind"),
                 tb_json_text_at(json_array_get(findings, i), "text"));
    json_decref(findings);
}

// Takes the case over.
static void add_case(chronicle *c, compare_case *found, size_t run) {
    const json_t *known = json_object_get(c->numbers, found->identity);
    const size_t number = known ? (size_t)json_integer_value(known) : json_array_size(c->trends);
    if (known) {
        add_changes(c, json_array_get(c->trends, number), run, &c->latest[number], found);
        compare_case_release(&c->latest[number]);
    } else {
        json_object_set_new(c->numbers, found->identity, json_integer((json_int_t)number));
        json_array_append_new(c->trends, compare_entry_of(found));
        json_object_update_new(json_array_get(c->trends, number),
                               json_pack("{s[] s[]}", "points", "steps"));
        c->latest = tb_grow(c->latest, (int64_t)number, sizeof *c->latest);
    }
    json_array_append_new(json_object_get(json_array_get(c->trends, number), "points"),
                          point_of(found, run));
    c->latest[number] = *found;
    *found = (compare_case){0};
}

// Notes what the run lacks, and how its conditions differ from those of the run before.
static void add_warnings(json_t *run, const compare_side *side, const json_t *previous) {
    json_t *warnings = tb_json_member(run, "warnings", json_array);
    if (*side->gap.text)
        compare_add_sentence(warnings, tb_format("it is cut short: %s", side->gap.text));
    if (previous)
        compare_conditions(previous, side->run, warnings);
}

json_t *compare_history(json_t *runs, compare_limits limits, json_t *faults) {
    chronicle c = {limits, json_object(), json_array(), tb_resize(NULL, 1, sizeof *c.latest)};
    json_t *previous = NULL;
    for (size_t run = 0; run < json_array_size(runs); run++) {
        compare_side side;
        if (compare_side_read(&side, tb_json_text_at(json_array_get(runs, run), "name"), NULL) ==
            TB_OK) {
            for (int i = 0; i < side.count; i++)
                if (side.cases[i].status != COMPARE_SKIPPED)
                    add_case(&c, &side.cases[i], run);
            add_warnings(json_array_get(runs, run), &side, previous);
            json_decref(previous);
            previous = json_incref(side.run);
        } else {
            compare_add_sentence(faults, tb_copy(tb_reason()));
        }
        compare_side_release(&side);
    }
    for (size_t i = 0; i < json_array_size(c.trends); i++)
        compare_case_release(&c.latest[i]);
    free(c.latest);
    json_decref(previous);
    json_decref(c.numbers);
    return json_pack("{sO so}", "runs", runs, "cases", c.trends);
}

static void add_time_steps(const json_t *trend, compare_test test) {
    json_t *timed = json_array(), *point = NULL;
    const json_t *points = json_object_get(trend, "points");
    compare_centre *centres = tb_resize(NULL, json_array_size(points), sizeof *centres);
    compare_step *steps = tb_resize(NULL, json_array_size(points), sizeof *steps);
    size_t i = 0;
    json_array_foreach (points, i, point) {
        if (!json_object_get(point, "seconds"))
            continue;
        centres[json_array_size(timed)] = (compare_centre){
            log(tb_json_number_at(point, "seconds")), pow(tb_json_number_at(point, "spread"), 2),
            (int)tb_json_number_at(point, "kept_rounds")};
        json_array_append(timed, json_object_get(point, "run"));
    }
    const int count = compare_find_steps(centres, (int)json_array_size(timed), test, steps);
    for (const compare_step *step = steps; step < steps + count; step++)
        add_step(trend, json_integer_value(json_array_get(timed, (size_t)step->at)),
                 step->ratio > 1 ? "slower" : "faster",
                 tb_show("time %+.1f%%", 100 * (step->ratio - 1)).text);
    free(steps);
    free(centres);
    json_decref(timed);
}

void compare_add_time_steps(json_t *document, double threshold) {
    const json_t *cases = json_object_get(document, "cases");
    compare_test test = {.threshold = threshold};
    for (size_t i = 0; i < json_array_size(cases); i++)
        test.cases += (int)json_array_size(json_object_get(json_array_get(cases, i), "points")) - 1;
    for (size_t i = 0; i < json_array_size(cases); i++)
        add_time_steps(json_array_get(cases, i), test);
}
