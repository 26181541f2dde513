#include "harness/compare/history.h"

#include <math.h>
#include <string.h>

#include "core/base/json.h"
#include "harness/compare/conditions.h"
#include "harness/compare/steps.h"
#include "harness/results/axes.h"
#include "harness/results/codec.h"
#include "harness/results/identity.h"

// A thousand runs need not fit in memory: each is read into an arena of its own, which goes once no
// trend ends in it.
typedef struct {
    tb_arena arena;
    int trends;
} stored_run;

typedef struct {
    compare_history *history;
    compare_limits limits;
    tb_map places;                        // From each identity to its trend.
    TB_LIST(const results_case *) latest; // For each trend.
    stored_run *runs;
} reader;

static void add_step(compare_trend *trend, int run, compare_finding finding) {
    int place = trend->steps.count;
    TB_PUSH(&trend->steps, {0});
    for (; place > 0 && trend->steps.items[place - 1].run > run; place--)
        trend->steps.items[place] = trend->steps.items[place - 1];
    trend->steps.items[place] = (compare_change){run, finding};
}

static compare_point point_of(const results_case *c, int run) {
    compare_point point = {run, c->status, results_has_answer(c) ? compare_main_error(c) : NAN,
                           .seconds = {NAN, NAN, NAN}};
    const tb_reals values = compare_log_seconds(c);
    if (values.count > 0) {
        const results_interval range = results_median(values.items, (size_t)values.count);
        point.centre = compare_centre_of(values.items, values.count);
        point.seconds = (results_interval){exp(point.centre.mean), exp(range.low), exp(range.high)};
    }
    return point;
}

// It is decoded anew, so that it shares nothing with its run.
static results_case *subject_of(const results_case *c) {
    results_case *subject = results_new_case();
    const char *text = tb_json(
        TB_OBJECT({"benchmark", tb_text_value(c->benchmark)}, {"impl", tb_text_value(c->impl)},
                  {"device", tb_text_value(c->device)}, {"axes", tb_named_value(c->axes)}),
        TB_JSON_COMPACT);
    tb_value value;
    tb_parse_json(text, strlen(text), &value);
    results_decode_case(subject, value);
    return subject;
}

static void add_case(reader *r, const results_case *c, uint64_t identity, int run) {
    const int64_t place = tb_map_intern(&r->places, identity, r->latest.count);
    if (place == r->latest.count) {
        TB_PUSH(&r->history->trends, {.subject = subject_of(c)});
        TB_PUSH(&r->latest, c);
    }
    compare_trend *trend = &r->history->trends.items[place];
    if (trend->points.count > 0) {
        compare_findings findings = {0};
        compare_find_losses(r->latest.items[place], c, r->limits, &findings);
        compare_find_gains(r->latest.items[place], c, r->limits, &findings);
        TB_EACH (finding, findings)
            add_step(trend, run, finding);
        r->runs[trend->points.items[trend->points.count - 1].run].trends--;
    }
    TB_PUSH(&trend->points, point_of(c, run));
    r->latest.items[place] = c;
    r->runs[run].trends++;
}

// Returns its run record, or `previous` if it cannot be read.
static const results_run *add_run(reader *r, int run, const results_run *previous) {
    compare_run *about = &r->history->archive.runs.items[run];
    results_file file;
    tb_arena *outer = tb_use_arena(&r->runs[run].arena);
    const tb_status status = results_read_cases(about->path, &file);
    const uint64_t *identities = results_portable_identities(file.cases);
    tb_use_arena(outer);
    if (status != TB_OK) {
        TB_PUSH(&r->history->archive.faults, tb_sprintf("%s", tb_reason()));
        return previous;
    }
    for (int i = 0; i < file.cases.count; i++)
        if (file.cases.items[i]->status != RESULTS_SKIPPED)
            add_case(r, file.cases.items[i], identities[i], run);
    if (*file.gap)
        TB_PUSH(&about->warnings, tb_sprintf("it is cut short: %s", file.gap));
    if (previous)
        compare_conditions(previous, about->record, &about->warnings);
    return about->record;
}

void compare_read_history(compare_history *history, compare_limits limits) {
    const int count = history->archive.runs.count;
    reader r = {history, limits, .places.in_arena = true, .runs = tb_alloc(count, sizeof *r.runs)};
    const results_run *previous = NULL;
    for (int run = 0; run < count; run++) {
        previous = add_run(&r, run, previous);
        for (int earlier = 0; earlier <= run; earlier++)
            if (r.runs[earlier].trends == 0 || run == count - 1)
                tb_arena_release(&r.runs[earlier].arena);
    }
}

results_cases compare_subjects_of(const compare_history *history) {
    results_cases subjects = {0};
    TB_EACH_AT (trend, history->trends)
        TB_PUSH(&subjects, trend->subject);
    return subjects;
}

tb_status compare_filter_history(compare_history *history, tb_texts conditions) {
    results_cases kept = compare_subjects_of(history);
    TB_TRY(results_filter_all(&kept, conditions));
    int count = 0;
    TB_EACH (trend, history->trends)
        if (count < kept.count && trend.subject == kept.items[count])
            history->trends.items[count++] = trend;
    history->trends.count = count;
    return TB_OK;
}

static void add_time_steps(compare_trend *trend, compare_test test) {
    TB_LIST(compare_centre) centres = {0};
    int *runs = tb_alloc(trend->points.count, sizeof *runs);
    TB_EACH (point, trend->points)
        if (point.centre.kept > 0) {
            runs[centres.count] = point.run;
            TB_PUSH(&centres, point.centre);
        }
    compare_step *steps = tb_alloc(centres.count, sizeof *steps);
    const int count = compare_find_steps(centres.items, centres.count, test, steps);
    for (const compare_step *step = steps; step < steps + count; step++)
        add_step(trend, runs[step->at],
                 (compare_finding){step->ratio > 1 ? FINDING_SLOWER : FINDING_FASTER,
                                   .text = tb_sprintf("time %+.1f%%", 100 * (step->ratio - 1))});
}

void compare_add_time_steps(compare_history *history, double threshold) {
    compare_test test = {.threshold = threshold};
    TB_EACH_AT (trend, history->trends)
        test.cases += trend->points.count - 1;
    TB_EACH_AT (trend, history->trends)
        add_time_steps(trend, test);
}
