#include "harness/compare/findings.h"

#include <math.h>

#include "core/base/precision.h"
#include "core/base/text.h"
#include "harness/results/identity.h"
#include "harness/results/metrics.h"

const char *compare_kind_name(compare_kind kind) {
    static const char *const names[] = {"slower",        "fails",           "unconfirmed",
                                        "less-accurate", "more-iterations", "more-memory",
                                        "vanished",      "skipped",         "faster",
                                        "fixed",         "more-accurate",   "fewer-iterations",
                                        "less-memory"};
    return names[kind];
}

// Over the rounds that have an answer. NaN if none has the number.
typedef struct {
    double least, most;
} range;

typedef double measure(const results_case *round, const char *name);

static range range_of(const results_case *c, measure *get, const char *name) {
    range found = {NAN, NAN};
    TB_EACH (round, c->rounds)
        if (results_has_answer(round))
            found =
                (range){fmin(found.least, get(round, name)), fmax(found.most, get(round, name))};
    return found;
}

static double error_of_check(const results_case *round, const char *name) {
    const results_check *check = TB_NAMED(round->checks, name);
    return check ? check->error : NAN;
}

static double metric(const results_case *round, const char *name) {
    return tb_number(results_column(round, name));
}

static double answer(const results_case *round, const char *name) {
    return tb_number(tb_get(round->answer, name));
}

// Gains are found as the losses of the way back.
typedef struct {
    const results_case *from, *to;
    bool backward;
    compare_limits limits;
    compare_findings *findings;
} search;

static void add_change(const search *s, compare_kind loss, compare_kind gain, const char *subject,
                       tb_words from, tb_words to) {
    TB_PUSH(s->findings,
            {.kind = s->backward ? gain : loss,
             .text = tb_sprintf("%s from %s to %s", subject, s->backward ? to.text : from.text,
                                s->backward ? from.text : to.text)});
}

// Errors under this are the luck of the last roundings: two units in the last place. A check that
// is tighter than the case's precision is of something that is computed in double.
static double error_floor(const results_case *c, double tolerance) {
    const char *precision = tb_string_of(tb_get(c->axes, "precision"));
    const double roundoff = tb_unit_roundoff(
        tb_listed(TB_PRECISION_NAMES, precision) ? tb_precision_named(precision) : TB_DOUBLE);
    return tolerance < roundoff ? fmax(4 * tb_unit_roundoff(TB_DOUBLE), tolerance / 25)
                                : 4 * roundoff;
}

static bool find_lost_accuracy(const search *s, measure *get, const char *name, double tolerance) {
    const double from = range_of(s->from, get, name).most, to = range_of(s->to, get, name).least;
    if (!(to > s->limits.error_factor * from && to > error_floor(s->from, tolerance)))
        return false;
    add_change(s, FINDING_LESS_ACCURATE, FINDING_MORE_ACCURATE,
               get == error_of_check && *name ? tb_sprintf("error (%s)", name) : "error",
               tb_show("%.1e", from), tb_show("%.1e", to));
    return true;
}

// The first check that has lost accuracy stands for all. The cases' own errors are those of one
// check only if their tolerances agree.
static void find_in_errors(const search *s) {
    TB_EACH (check, s->from->checks)
        if (find_lost_accuracy(s, error_of_check, check.name, check.tolerance))
            return;
    if (s->from->tolerance == s->to->tolerance)
        find_lost_accuracy(s, metric, "closest_error", s->from->tolerance);
}

// One method's iterations say nothing of another's.
static bool share_a_method(const search *s) {
    return results_is_automatic(s->from, "method") == results_is_automatic(s->to, "method");
}

static void find_in_numbers(const search *s) {
    if (!results_has_answer(s->from) || !results_has_answer(s->to))
        return;
    find_in_errors(s);
    const double allowed = 1 + s->limits.growth;
    double from = range_of(s->from, answer, "iterations").most,
           to = range_of(s->to, answer, "iterations").least;
    if (share_a_method(s) && to > fmax(allowed * from, from + 1))
        add_change(s, FINDING_MORE_ITERATIONS, FINDING_FEWER_ITERATIONS, "iterations",
                   tb_show("%.0f", from), tb_show("%.0f", to));
    from = range_of(s->from, metric, "peak_bytes").most;
    to = range_of(s->to, metric, "peak_bytes").least;
    if (to > allowed * from)
        add_change(s, FINDING_MORE_MEMORY, FINDING_LESS_MEMORY, "memory", tb_show_bytes(from),
                   tb_show_bytes(to));
}

void compare_find_losses(const results_case *old, const results_case *new, compare_limits limits,
                         compare_findings *findings) {
    const results_status before = compare_status_of(old), after = compare_status_of(new);
    const char *reason = new ? new->reason : "";
    if (before == RESULTS_PASSED && after == RESULTS_UNCONFIRMED)
        TB_PUSH(findings,
                {FINDING_UNCONFIRMED, .text = tb_sprintf("is now unconfirmed: %s", reason)});
    if (after > RESULTS_UNCONFIRMED && after > before)
        TB_PUSH(findings, {FINDING_FAILS, .text = tb_sprintf("newly fails: %s", reason)});
    if (before >= RESULTS_PASSED && after == RESULTS_PLANNED)
        TB_PUSH(findings, {FINDING_VANISHED, .text = "is not in the new results"});
    if (before >= RESULTS_PASSED && after == RESULTS_SKIPPED)
        TB_PUSH(findings, {FINDING_SKIPPED, .text = tb_sprintf("is now skipped: %s", reason)});
    find_in_numbers(&(search){old, new, false, limits, findings});
}

void compare_find_gains(const results_case *old, const results_case *new, compare_limits limits,
                        compare_findings *findings) {
    if (compare_status_of(old) > RESULTS_PASSED && compare_status_of(new) == RESULTS_PASSED)
        TB_PUSH(findings, {FINDING_FIXED, .text = "passes again"});
    find_in_numbers(&(search){new, old, true, limits, findings});
}

const char *compare_weakened_check(const results_case *old, const results_case *new) {
    if (!results_has_answer(old) || !results_has_answer(new))
        return NULL;
    TB_EACH (check, old->checks) {
        const results_check *now = TB_NAMED(new->checks, check.name);
        if (!now || now->tolerance > 2 * check.tolerance)
            return tb_sprintf("the check '%s' of %s %s", check.name, old->benchmark,
                              now ? "has more than twice its old tolerance"
                                  : "is gone, so its error is not compared");
    }
    return NULL;
}
