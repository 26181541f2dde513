#include "harness/compare/history.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "harness/compare/conditions.h"
#include "harness/compare/side.h"
#include "harness/compare/steps.h"
#include "harness/results/statistics.h"

typedef struct {
    compare_limits limits;
    json_t *trends; // From each case's identity to its entry in the document.
    json_t *latest; // From the same to its rounds in the last run that ran it.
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

static json_t *point_of(json_t *rounds, size_t run) {
    const json_t *row = results_worst_round(rounds),
                 *check = json_array_get(json_object_get(row, "checks"), 0);
    json_t *point =
        json_pack("{sI sO sO*}", "run", (json_int_t)run, "status", json_object_get(row, "status"),
                  "error", json_object_get(check ? check : row, "error"));
    double *values = tb_resize(NULL, json_object_size(rounds), sizeof *values);
    const int count = compare_log_seconds(rounds, values);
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

static void add_changes(const chronicle *c, const json_t *trend, size_t run, json_t *before,
                        json_t *after) {
    json_t *findings = json_array();
    compare_find(before, after, c->limits, findings);
    compare_find_gains(before, after, c->limits, findings);
    for (size_t i = 0; i < json_array_size(findings); i++)
        add_step(trend, (json_int_t)run, tb_json_text_at(json_array_get(findings, i), "kind"),
                 tb_json_text_at(json_array_get(findings, i), "text"));
    json_decref(findings);
}

static void add_case(const chronicle *c, const char *identity, json_t *rounds, size_t run) {
    const json_t *row = results_worst_round(rounds);
    if (tb_json_is(row, "status", "skipped"))
        return;
    if (!json_object_get(c->trends, identity)) {
        json_t *trend = compare_entry_of(row);
        json_object_update_new(trend, json_pack("{s[] s[]}", "points", "steps"));
        json_object_set_new(c->trends, identity, trend);
    }
    const json_t *trend = json_object_get(c->trends, identity);
    json_array_append_new(json_object_get(trend, "points"), point_of(rounds, run));
    if (json_object_get(c->latest, identity))
        add_changes(c, trend, run, json_object_get(c->latest, identity), rounds);
    json_object_set(c->latest, identity, rounds);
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
    const chronicle c = {limits, json_object(), json_object()};
    json_t *previous = NULL, *cases = json_array(), *item = NULL;
    const char *identity = NULL;
    for (size_t run = 0; run < json_array_size(runs); run++) {
        compare_side side;
        if (compare_side_read(&side, tb_json_text_at(json_array_get(runs, run), "name"), NULL) ==
            TB_OK) {
            json_object_foreach (side.cases, identity, item)
                add_case(&c, identity, item, run);
            add_warnings(json_array_get(runs, run), &side, previous);
            json_decref(previous);
            previous = json_incref(side.run);
        } else {
            compare_add_sentence(faults, tb_format("%s", tb_reason()));
        }
        compare_side_release(&side);
    }
    json_object_foreach (c.trends, identity, item)
        json_array_append(cases, item);
    json_decref(previous);
    json_decref(c.latest);
    json_decref(c.trends);
    return json_pack("{sO so}", "runs", runs, "cases", cases);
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
