#include "harness/compare/findings.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/precision.h"
#include "core/base/text.h"
#include "harness/results/cases.h"

void compare_add_finding(json_t *findings, const char *kind, char *text) {
    json_array_append_new(findings,
                          json_pack("{ss so}", "kind", kind, "text", tb_json_string(text)));
    free(text);
}

// A check's error and tolerance. The row itself stands for the check without a name.
static const json_t *check_of(const json_t *row, const char *name) {
    const json_t *checks = json_object_get(row, "checks");
    for (size_t i = 0; i < json_array_size(checks) && name; i++)
        if (tb_json_is(json_array_get(checks, i), "name", name))
            return json_array_get(checks, i);
    return name ? NULL : row;
}

typedef double quantity(const json_t *row, const char *name);

static double error_of(const json_t *row, const char *name) {
    return tb_json_number_at(check_of(row, name), "error");
}

static double answer_of(const json_t *row, const char *name) {
    return tb_json_number_at(json_object_get(row, "answer"), name);
}

// NaN if no round has it.
static double extreme(json_t *rounds, quantity *of, const char *name,
                      double (*pick)(double, double)) {
    double found = NAN;
    const char *number = NULL;
    json_t *row = NULL;
    json_object_foreach (rounds, number, row)
        found = pick(found, of(row, name));
    return found;
}

// Errors under this are the luck of the last rounding.
static double error_floor(const json_t *row, const char *name) {
    const char *precision = tb_json_text_at(json_object_get(row, "axes"), "precision");
    const double roundoff = tb_unit_roundoff(
        tb_listed(TB_PRECISION_NAMES, precision) ? tb_precision_named(precision) : TB_DOUBLE);
    return fmin(2 * roundoff, tb_json_number_at(check_of(row, name), "tolerance") / 25);
}

// Gains are found as the losses of the way back.
typedef struct {
    json_t *from, *to;
    bool backward;
    compare_limits limits;
    json_t *findings;
} search;

// The worst round before, and the best one after.
typedef struct {
    double from, to;
} change;

static change change_of(const search *s, quantity *of, const char *name) {
    return (change){extreme(s->from, of, name, fmax), extreme(s->to, of, name, fmin)};
}

static void add_change(const search *s, const char *loss, const char *gain, const char *subject,
                       tb_words from, tb_words to) {
    compare_add_finding(s->findings, s->backward ? gain : loss,
                        tb_format("%s from %s to %s", subject, s->backward ? to.text : from.text,
                                  s->backward ? from.text : to.text));
}

static bool find_lost_accuracy(const search *s, const char *name) {
    const change error = change_of(s, error_of, name);
    const bool lost = error.to > s->limits.error_factor * error.from &&
                      error.to > error_floor(results_worst_round(s->from), name);
    if (lost)
        add_change(s, "less-accurate", "more-accurate",
                   tb_show(name && *name ? "error (%s)" : "error", name).text,
                   tb_show("%.1e", error.from), tb_show("%.1e", error.to));
    return lost;
}

static void find_in_numbers(const search *s) {
    const json_t *was = results_worst_round(s->from), *is = results_worst_round(s->to),
                 *checks = json_object_get(was, "checks");
    if (!tb_json_is(was, "status", "pass") || !tb_json_is(is, "status", "pass"))
        return;
    bool lost = false;
    for (size_t i = 0; i < json_array_size(checks) && !lost; i++)
        lost = find_lost_accuracy(s, tb_json_text_at(json_array_get(checks, i), "name"));
    // The rows' own errors are of one check only if their tolerances agree.
    if (!lost && tb_json_number_at(was, "tolerance") == tb_json_number_at(is, "tolerance"))
        find_lost_accuracy(s, NULL);

    const change iterations = change_of(s, answer_of, "iterations"),
                 bytes = change_of(s, tb_json_number_at, "peak_bytes");
    if (iterations.to > iterations.from * (1 + s->limits.growth) &&
        iterations.to > iterations.from + 1)
        add_change(s, "more-iterations", "fewer-iterations", "iterations",
                   tb_show("%.0f", iterations.from), tb_show("%.0f", iterations.to));
    if (bytes.to > bytes.from * (1 + s->limits.growth))
        add_change(s, "more-memory", "less-memory", "memory", tb_show_bytes(bytes.from),
                   tb_show_bytes(bytes.to));
}

static bool has_status(json_t *rounds, const char *statuses) {
    return tb_listed(statuses, tb_json_text_at(results_worst_round(rounds), "status"));
}

void compare_find(json_t *old, json_t *new, compare_limits limits, json_t *findings) {
    const char *reason = tb_json_text_at(results_worst_round(new), "reason");
    const bool ran = has_status(old, "pass,fail,error");
    if (has_status(new, "fail,error") && !has_status(old, "fail,error"))
        compare_add_finding(findings, "fails", tb_format("newly fails: %s", reason));
    if (ran && !new)
        compare_add_finding(findings, "vanished", tb_format("is not in the new results"));
    if (ran && has_status(new, "skipped"))
        compare_add_finding(findings, "skipped", tb_format("is now skipped: %s", reason));
    find_in_numbers(&(search){old, new, false, limits, findings});
}

void compare_find_gains(json_t *old, json_t *new, compare_limits limits, json_t *findings) {
    if (has_status(old, "fail,error") && has_status(new, "pass"))
        compare_add_finding(findings, "fixed", tb_format("passes again"));
    find_in_numbers(&(search){new, old, true, limits, findings});
}
