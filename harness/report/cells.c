#include "harness/report/cells.h"

#include <math.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/results/metrics.h"

// One thread that waits holds up its whole team.
bool report_was_crowded(const results_case *c) {
    return results_is_timed(c) && c->waiting_threads > 0.25;
}

// The median, and the farther end of its interval.
static tb_words show_time(const results_case *c) {
    const results_timing *t = &c->seconds;
    const double percent = 100 * fmax(t->median - t->low, t->high - t->median) / t->median;
    const tb_words spread =
        percent > 0 ? tb_show("±%.*f%%", percent < 9.95, percent) : (tb_words){""};
    return tb_show("%s%s%s %*s", tb_show_seconds(t->median).text,
                   c->status == RESULTS_UNCONFIRMED ? "?" : "", report_was_crowded(c) ? "!" : "",
                   percent > 0 ? 6 : 5, spread.text);
}

static tb_words show_three_digits(double number) {
    return tb_show("%.*f", 2 - (number >= 9.995) - (number >= 99.95), number);
}

static tb_words show_in_unit(const results_case *c, results_unit unit, double number) {
    switch (unit) {
    case RESULTS_TIME:
        return tb_show_seconds(number);
    case RESULTS_SHARE:
        return tb_show("%.0f%%%c", 100 * number, c->fits_in_cache == RESULTS_YES ? '*' : ' ');
    case RESULTS_FACTOR:
        return number < 0.0995 ? tb_show("%#.2gx", number)
                               : tb_show("%sx", show_three_digits(number).text);
    case RESULTS_ERROR:
        return tb_show(number == 0 ? "%.0f" : "%.1e", number);
    case RESULTS_ENERGY:
        return tb_show_joules(number);
    case RESULTS_BYTES:
        return tb_show_bytes(number);
    default:
        return show_three_digits(number);
    }
}

// Log-likelihoods are compared by their decimals, and errors by their size. Of a long list, the
// start will do.
static const char *show_answer(tb_value value) {
    if (value.kind == TB_VALUE_REAL && fabs(value.real) >= 100 && fabs(value.real) < 1e12)
        return tb_sprintf("%.4f", value.real);
    if (value.kind == TB_VALUE_REAL)
        return tb_sprintf("%.*g", fabs(value.real) < 1e-4 ? 3 : 6, value.real);
    if (value.kind != TB_VALUE_LIST)
        return tb_show_value(value);
    if (value.count > 4)
        return tb_sprintf("%.8g, ...", tb_number(value.items[0]));
    tb_texts numbers = {0};
    TB_EACH (item, value)
        TB_PUSH(&numbers, tb_sprintf("%.8g", tb_number(item)));
    return tb_join(numbers, ", ");
}

static bool is_proven_bound(const results_case *c, const char *column) {
    return strcmp(c->benchmark, "markov/check") == 0 &&
           tb_listed("interval,oracle_interval,lower,upper", column);
}

// Rounded outwards, so that it still holds the value.
static const char *show_proven_bound(tb_value value, const char *column) {
    enum { DIGITS = 8 };
    if (value.kind == TB_VALUE_LIST && value.count == 2)
        return tb_sprintf(
            "%s",
            tb_show_interval(tb_number(value.items[0]), tb_number(value.items[1]), DIGITS).text);
    const tb_words ends = tb_show_interval(tb_number(value), tb_number(value), DIGITS);
    return tb_split(ends.text, ", ").items[strcmp(column, "upper") == 0];
}

const char *report_cell(const results_case *c, const char *column) {
    static const char *const verdicts[] = {"", "skipped", "pass", "UNCONFIRMED", "ERROR", "FAIL"};
    const results_metric *metric = results_metric_named(column);
    const results_unit unit = results_unit_of(c, column);
    const tb_value value = results_column(c, column);
    if (metric && strcmp(metric->name, "status") == 0)
        return verdicts[c->status];
    if (metric && strcmp(metric->name, "seconds") == 0 && results_is_timed(c))
        return tb_sprintf("%s", show_time(c).text);
    if (!tb_is_present(value) ||
        (metric ? unit == RESULTS_PLAIN : tb_is_present(results_axis(c, column))))
        return tb_show_value(value);
    if (is_proven_bound(c, column))
        return show_proven_bound(value, column);
    if (unit == RESULTS_PLAIN || (!metric && !tb_is_number(value)))
        return show_answer(value);
    return tb_sprintf("%s", show_in_unit(c, unit, tb_number(value)).text);
}

const char *report_heading(const char *column) {
    const results_metric *metric = results_metric_named(column);
    return metric ? metric->heading : column;
}
