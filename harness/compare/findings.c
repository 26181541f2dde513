#include "harness/compare/findings.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/precision.h"
#include "core/base/text.h"

void compare_add_finding(json_t *findings, const char *kind, char *text) {
    json_array_append_new(findings,
                          json_pack("{ss so}", "kind", kind, "text", tb_json_string(text)));
    free(text);
}

// Gains are found as the losses of the way back.
typedef struct {
    const compare_case *from, *to;
    bool backward;
    compare_limits limits;
    json_t *findings;
} search;

static void add_change(const search *s, const char *loss, const char *gain, const char *subject,
                       tb_words from, tb_words to) {
    compare_add_finding(s->findings, s->backward ? gain : loss,
                        tb_format("%s from %s to %s", subject, s->backward ? to.text : from.text,
                                  s->backward ? from.text : to.text));
}

// Errors under this are the luck of the last roundings: two units in the last place. A check that
// is tighter than the case's precision is of something that is computed in double.
static double error_floor(const compare_case *c, const json_t *check) {
    const char *precision = tb_json_text_at(json_object_get(c->row, "axes"), "precision");
    const double roundoff = tb_unit_roundoff(
        tb_listed(TB_PRECISION_NAMES, precision) ? tb_precision_named(precision) : TB_DOUBLE);
    const double tolerance = tb_json_number_at(check, "tolerance");
    if (tolerance < roundoff)
        return fmax(4 * tb_unit_roundoff(TB_DOUBLE), tolerance / 25);
    return 4 * roundoff;
}

// `check` has the earlier tolerance, and perhaps a name.
static bool find_lost_accuracy(const search *s, const json_t *check, double from, double to) {
    if (!(to > s->limits.error_factor * from && to > error_floor(s->from, check)))
        return false;
    const char *name = tb_json_text_at(check, "name");
    add_change(s, "less-accurate", "more-accurate",
               tb_show(*name ? "error (%s)" : "error", name).text, tb_show("%.1e", from),
               tb_show("%.1e", to));
    return true;
}

static const json_t *check_at(const compare_case *c, int i) {
    return json_array_get(json_object_get(c->row, "checks"), (size_t)i);
}

// The place of the check of the same name, or -1.
static int find_check(const compare_case *c, const json_t *check) {
    int k = c->check_count - 1;
    while (k >= 0 && !tb_json_is(check_at(c, k), "name", tb_json_text_at(check, "name")))
        k--;
    return k;
}

char *compare_weakened_check(const compare_case *old, const compare_case *new) {
    if (!compare_has_answer(old) || !compare_has_answer(new))
        return NULL;
    for (int i = 0; i < old->check_count; i++) {
        const json_t *check = check_at(old, i);
        const int k = find_check(new, check);
        if (k < 0 || tb_json_number_at(check_at(new, k), "tolerance") >
                         2 * tb_json_number_at(check, "tolerance"))
            return tb_format("the check '%s' of %s %s", tb_json_text_at(check, "name"),
                             tb_json_text_at(old->row, "benchmark"),
                             k < 0 ? "is gone, so its error is not compared"
                                   : "has more than twice its old tolerance");
    }
    return NULL;
}

// The first check that has lost accuracy stands for all. The rows' own errors are those of one
// check only if their tolerances agree.
static void find_in_errors(const search *s) {
    for (int i = 0; i < s->from->check_count; i++) {
        const json_t *check = check_at(s->from, i);
        const int k = find_check(s->to, check);
        if (k >= 0 && find_lost_accuracy(s, check, s->from->check_errors[i].most,
                                         s->to->check_errors[k].least))
            return;
    }
    if (tb_json_number_at(s->from->row, "tolerance") == tb_json_number_at(s->to->row, "tolerance"))
        find_lost_accuracy(s, s->from->row, s->from->error.most, s->to->error.least);
}

static void find_in_numbers(const search *s) {
    if (!compare_has_answer(s->from) || !compare_has_answer(s->to))
        return;
    find_in_errors(s);
    const double allowed = 1 + s->limits.growth;
    if (s->to->iterations.least >
        fmax(allowed * s->from->iterations.most, s->from->iterations.most + 1))
        add_change(s, "more-iterations", "fewer-iterations", "iterations",
                   tb_show("%.0f", s->from->iterations.most),
                   tb_show("%.0f", s->to->iterations.least));
    if (s->to->bytes.least > allowed * s->from->bytes.most)
        add_change(s, "more-memory", "less-memory", "memory", tb_show_bytes(s->from->bytes.most),
                   tb_show_bytes(s->to->bytes.least));
}

void compare_find(const compare_case *old, const compare_case *new, compare_limits limits,
                  json_t *findings) {
    const compare_status before = compare_status_of(old), after = compare_status_of(new);
    const char *reason = new ? tb_json_text_at(new->row, "reason") : "";
    if (before == COMPARE_PASSED && after == COMPARE_UNCONFIRMED)
        compare_add_finding(findings, "unconfirmed", tb_format("is now unconfirmed: %s", reason));
    if (after > COMPARE_UNCONFIRMED && after > before)
        compare_add_finding(findings, "fails", tb_format("newly fails: %s", reason));
    if (before >= COMPARE_PASSED && after == COMPARE_ABSENT)
        compare_add_finding(findings, "vanished", tb_format("is not in the new results"));
    if (before >= COMPARE_PASSED && after == COMPARE_SKIPPED)
        compare_add_finding(findings, "skipped", tb_format("is now skipped: %s", reason));
    find_in_numbers(&(search){old, new, false, limits, findings});
}

void compare_find_gains(const compare_case *old, const compare_case *new, compare_limits limits,
                        json_t *findings) {
    if (compare_status_of(old) > COMPARE_PASSED && compare_status_of(new) == COMPARE_PASSED)
        compare_add_finding(findings, "fixed", tb_format("passes again"));
    find_in_numbers(&(search){new, old, true, limits, findings});
}
