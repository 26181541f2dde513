#include "harness/compare/history.h"

#include <math.h>
#include <string.h>

#include "core/base/json.h"
#include "harness/compare/conditions.h"
#include "harness/results/codec.h"
#include "harness/results/filter.h"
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

static void add_step(compare_trend *trend, compare_change step) {
    int place = trend->steps.count;
    TB_PUSH(&trend->steps, {0});
    for (; place > 0 && trend->steps.items[place - 1].run > step.run; place--)
        trend->steps.items[place] = trend->steps.items[place - 1];
    trend->steps.items[place] = step;
}

static compare_point point_of(const results_case *c, int run) {
    compare_point point = {run, c->status,
                           results_has_answer(c) ? tb_number(results_column(c, "error")) : NAN,
                           .seconds = {NAN, NAN, NAN}};
    const tb_reals values = compare_log_seconds(c);
    if (values.count > 0) {
        point.centre = compare_centre_of(values.items, values.count);
        point.seconds = (results_interval){c->seconds.median, c->seconds.low, c->seconds.high};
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

// A trend shows one check throughout: the one that it began with, for as long as the case has it.
static void follow_check(compare_trend *trend, results_case *c) {
    const char *name = tb_string_of(results_column(c, "check"));
    if (results_has_answer(c) && !(trend->check && TB_NAMED(c->checks, trend->check)) &&
        !(trend->check && strcmp(name, trend->check) == 0)) {
        TB_EACH_AT (point, trend->points)
            point->error = NAN;
        trend->check = tb_sprintf("%s", name);
    }
    c->shown_check = trend->check;
}

static void add_case(reader *r, results_case *c, uint64_t identity, int run) {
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
            add_step(trend, (compare_change){run, .finding = finding});
        r->runs[trend->points.items[trend->points.count - 1].run].trends--;
    }
    follow_check(trend, c);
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
    TB_TRY(results_filter(&kept, conditions));
    int count = 0;
    TB_EACH (trend, history->trends)
        if (count < kept.count && trend.subject == kept.items[count])
            history->trends.items[count++] = trend;
    history->trends.count = count;
    return TB_OK;
}

typedef TB_LIST(compare_step) time_steps;

// Among the runs before `end`. Each is `at` its place in the archive.
static time_steps find_time_steps(const compare_trend *trend, int end, compare_test test) {
    TB_LIST(compare_centre) centres = {0};
    int *runs = tb_alloc(trend->points.count, sizeof *runs);
    TB_EACH (point, trend->points)
        if (point.centre.kept > 0 && point.run < end) {
            runs[centres.count] = point.run;
            TB_PUSH(&centres, point.centre);
        }
    time_steps steps = {.items = tb_alloc(centres.count, sizeof *steps.items)};
    steps.count = compare_find_steps(centres.items, centres.count, test, steps.items);
    TB_EACH_AT (step, steps)
        step->at = runs[step->at];
    return steps;
}

// Each pair of neighbours among the runs before `end` is a chance to err.
static compare_test test_of(const compare_history *history, int end, double threshold) {
    compare_test test = {.threshold = threshold};
    TB_EACH_AT (trend, history->trends)
        TB_EACH_AT (point, trend->points)
            test.cases += point > trend->points.items && point->run < end;
    return test;
}

void compare_add_time_steps(compare_history *history, double threshold) {
    const int runs = history->archive.runs.count;
    const compare_test test = test_of(history, runs, threshold);
    TB_EACH_AT (trend, history->trends) {
        const time_steps steps = find_time_steps(trend, runs, test);
        TB_EACH (step, steps) {
            const char *doubt = tb_sprintf(", but %d before and %d after are too few runs to tell",
                                           step.before, step.after);
            const compare_finding finding = {step.ratio > 1 ? FINDING_SLOWER : FINDING_FASTER,
                                             .text = tb_sprintf("time %+.1f%%%s",
                                                                100 * (step.ratio - 1),
                                                                step.is_undecided ? doubt : "")};
            add_step(trend, (compare_change){step.at, finding, .evidence = step});
        }
    }
}

// A further run may move a step by a run or two.
static bool was_proven(const compare_step *step, time_steps earlier) {
    TB_EACH (each, earlier)
        if (!each.is_undecided && abs(each.at - step->at) <= 2 &&
            (each.ratio > 1) == (step->ratio > 1))
            return true;
    return false;
}

void compare_mark_new_steps(compare_history *history, int since, double threshold) {
    const int last = history->archive.runs.count - 1;
    const compare_test earlier = test_of(history, last, threshold);
    TB_EACH_AT (trend, history->trends)
        TB_EACH_AT (step, trend->steps) {
            step->is_new = step->run > (since >= 0 ? since : last - COMPARE_RECENT_RUNS);
            if (since < 0 && !step->is_new && step->evidence.at > 0 && !step->evidence.is_undecided)
                step->is_new = !was_proven(&step->evidence, find_time_steps(trend, last, earlier));
        }
}
