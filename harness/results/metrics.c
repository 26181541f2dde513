#include "harness/results/metrics.h"

#include <math.h>
#include <string.h>

static const results_check *check_named(const results_case *c, const char *name) {
    if (name)
        return TB_NAMED(c->checks, name);
    return c->checks.count > 0 ? c->checks.items : NULL;
}

static const results_check *shown_check(const results_case *c) {
    return check_named(c, c->shown_check);
}

static const results_check *main_check(const results_case *c) {
    return check_named(c, c->main_check);
}

// The first check of that kind belongs to the main output.
static const results_check *worst_check(const results_case *c) {
    TB_EACH_AT (check, c->checks)
        if (check->is_of_worst_element)
            return check;
    return NULL;
}

static tb_value error_of(const results_check *check) {
    return tb_real_value(check ? check->error : TB_NO_NUMBER);
}

static tb_value error(const results_case *c) {
    return c->checks.count > 0 ? error_of(shown_check(c)) : tb_real_value(c->error);
}

static tb_value tolerance(const results_case *c) {
    if (c->checks.count == 0)
        return tb_real_value(c->tolerance);
    return tb_real_value(shown_check(c) ? shown_check(c)->tolerance : TB_NO_NUMBER);
}

static tb_value check_name(const results_case *c) {
    return tb_text_value(shown_check(c) ? shown_check(c)->name : NULL);
}

static tb_value norm_error(const results_case *c) {
    return error_of(main_check(c));
}

static tb_value worst_error(const results_case *c) {
    return error_of(worst_check(c));
}

static tb_value rounds(const results_case *c) {
    return tb_integer_value(c->rounds.count);
}

static tb_value speedup(const results_case *c) {
    return tb_finite_value(c->baseline ? c->baseline->seconds.median / c->seconds.median : NAN);
}

static tb_value intensity(const results_case *c) {
    return tb_finite_value(c->gflops / c->gbytes_per_second);
}

static tb_value gflop_per_joule(const results_case *c) {
    return tb_finite_value(c->gflops * c->seconds.median / c->joules);
}

static tb_value preconditioner_seconds(const results_case *c) {
    if (!c->phases)
        return (tb_value){0};
    double seconds = 0;
    TB_EACH (phase, c->phases->members)
        if (strncmp(phase.name, "preconditioner", strlen("preconditioner")) == 0)
            seconds += tb_number(phase.value);
    return tb_finite_value(seconds > 0 ? seconds : NAN);
}

// A preconditioner's set-up has paid for itself after this many runs, if it ever does. The
// answer has `unpreconditioned` where the solver fails without it.
static tb_value break_even(const results_case *c) {
    if (results_is_timed(c) && tb_is_present(tb_get(c->answer, "unpreconditioned")))
        return tb_integer_value(1);
    const double saved = tb_number(tb_get(c->phases, "without_preconditioner")) - c->seconds.median;
    return saved > 0 ? tb_integer_value((int64_t)ceil(tb_number(preconditioner_seconds(c)) / saved))
                     : (tb_value){0};
}

// A member that is stored under its name, and one that the codec stores as a part of something.
#define STORED(member, type) .field = RESULTS_FIELD(results_case, member, type)
#define AT(member, kind) .field = {.offset = offsetof(results_case, member), .type = (kind)}

static const results_metric metrics[] = {
    {"status", "verdict", "verdict", AT(status, FIELD_STATUS)},
    // A record stores the check that came closest to failing under these two names.
    {"error", "error", "error", RESULTS_ERROR, STORED(error, FIELD_REAL), .derive = error,
     .check = shown_check},
    {"tolerance", "tolerance", "tolerance", RESULTS_ERROR, STORED(tolerance, FIELD_REAL),
     .derive = tolerance, .check = shown_check},
    {"norm_error", "norm error", "error", RESULTS_ERROR, .derive = norm_error, .check = main_check},
    {"checked_against", "checked against", "checked against", STORED(checked_against, FIELD_TEXT)},
    {"rounds", "rounds", "rounds", .derive = rounds},
    {"seconds", "time", "time of one run", RESULTS_TIME, AT(seconds.median, FIELD_REAL)},
    {"seconds_low", "low", "time, low end of the interval", RESULTS_TIME,
     AT(seconds.low, FIELD_REAL)},
    {"seconds_high", "high", "time, high end of the interval", RESULTS_TIME,
     AT(seconds.high, FIELD_REAL)},
    {"gflops", "Gflop/s", "speed", RESULTS_RATE, STORED(gflops, FIELD_REAL), .symbol = "Gflop/s",
     .higher_is_better = true},
    {"gbytes_per_second", "GB/s", "bandwidth", RESULTS_RATE, STORED(gbytes_per_second, FIELD_REAL),
     .symbol = "GB/s", .higher_is_better = true},
    {"model_gbytes_per_second", "model GB/s", "bandwidth by the paper's model", RESULTS_RATE,
     STORED(model_gbytes_per_second, FIELD_REAL), .symbol = "GB/s", .higher_is_better = true},
    {"roofline", "roofline", "share of the roofline", RESULTS_SHARE, STORED(roofline, FIELD_REAL),
     .higher_is_better = true},
    {"fits_in_cache", "in cache", "fits in cache", STORED(fits_in_cache, FIELD_TRUTH)},
    {"speedup", "speed-up", "speed-up", RESULTS_FACTOR, .derive = speedup,
     .higher_is_better = true},
    {"setup_seconds", "set-up", "time of the set-up", RESULTS_TIME,
     STORED(setup_seconds, FIELD_REAL)},
    {"transfer_seconds", "transfers", "time of the transfers", RESULTS_TIME,
     STORED(transfer_seconds, FIELD_REAL)},
    {"peak_bytes", "memory", "peak memory", RESULTS_BYTES, STORED(peak_bytes, FIELD_WHOLE)},
    {"size", "size", "size", STORED(size, FIELD_REAL)},
    {"joules", "energy", "energy of one run", RESULTS_ENERGY, STORED(joules, FIELD_REAL),
     .pooling = RESULTS_OF_ANY},
    {"reason", "reason", "reason", AT(reason, FIELD_TEXT)},
    {"throttled_samples", "throttled", "throttled samples", STORED(throttled_samples, FIELD_INT),
     .pooling = RESULTS_SUM},
    {"checked_runs", "checked runs", "runs that were checked", STORED(checked_runs, FIELD_INT),
     .pooling = RESULTS_SUM},
    {"bit_for_bit", "bit for bit", "agree bit for bit", STORED(bit_for_bit, FIELD_TRUTH),
     .pooling = RESULTS_ALL},
    {"witness", "witness", "witness", STORED(witness, FIELD_TEXT), .pooling = RESULTS_OF_ANY},
    {"witness_seconds", "witness time", "time of the run on unseen input", RESULTS_TIME,
     STORED(witness_seconds, FIELD_REAL), .pooling = RESULTS_OF_ANY},
    {"guard", "guard", "the guard that failed it", STORED(guard, FIELD_TEXT)},
    {"worst_error", "worst error", "error", RESULTS_ERROR, .derive = worst_error,
     .check = worst_check},
    {"intensity", "flop/byte", "arithmetic intensity", RESULTS_RATIO, .derive = intensity,
     .symbol = "flop/byte"},
    {"gflop_per_joule", "Gflop/J", "energy efficiency", RESULTS_RATIO, .derive = gflop_per_joule,
     .symbol = "Gflop/J", .higher_is_better = true},
    {"device_seconds", "on device", "time on the device alone", RESULTS_TIME,
     STORED(device_seconds, FIELD_REAL), .pooling = RESULTS_OF_ANY},
    {"check", "check", "check", .derive = check_name},
    {"closest_error", "closest error", "error closest to its tolerance", RESULTS_ERROR,
     AT(error, FIELD_REAL)},
    {"closest_tolerance", "closest tolerance", "tolerance of the closest check", RESULTS_ERROR,
     AT(tolerance, FIELD_REAL)},
    {"break_even", "break-even", "runs until the set-up has paid for itself", .derive = break_even},
    {"waiting_threads", "waiting", "threads that waited for a processor", RESULTS_RATIO,
     STORED(waiting_threads, FIELD_REAL)},
    {"preconditioner_seconds", "preconditioner", "time of the preconditioner's set-up",
     RESULTS_TIME, .derive = preconditioner_seconds},
};

const results_metric *results_metric_at(int i) {
    return i < TB_COUNT(metrics) ? &metrics[i] : NULL;
}

const results_field *results_metric_field(int i) {
    return i < TB_COUNT(metrics) ? &metrics[i].field : NULL;
}

const results_metric *results_metric_named(const char *name) {
    for (int i = 0; i < TB_COUNT(metrics); i++)
        if (tb_same_text(metrics[i].name, name) || tb_same_text(metrics[i].heading, name))
            return &metrics[i];
    return NULL;
}

tb_value results_axis(const results_case *c, const char *name) {
    const char *const common[][2] = {{"impl", c->impl},
                                     {"run", c->run_name},
                                     {"benchmark", c->benchmark},
                                     {"device", c->device},
                                     {"status", results_status_name(c->status)}};
    const tb_value value = tb_get(c->axes, name);
    for (int i = 0; i < TB_COUNT(common) && !tb_is_present(value); i++)
        if (strcmp(common[i][0], name) == 0 && common[i][1] && *common[i][1])
            return tb_text_value(common[i][1]);
    return value;
}

#define LABEL_PREFIX "label_"

tb_texts results_run_columns(const results_run *run) {
    const tb_texts keys = tb_names_of(run ? run->labels : NULL);
    tb_texts columns = TB_TEXTS_OF("date", "commit");
    TB_EACH (key, keys)
        TB_PUSH(&columns, tb_sprintf(LABEL_PREFIX "%s", key));
    return columns;
}

static tb_value run_column(const results_run *run, const char *name) {
    if (tb_same_text(name, "date") || tb_same_text(name, "commit"))
        return tb_text_value(*name == 'd' ? run->date : run->commit);
    return strncmp(name, LABEL_PREFIX, strlen(LABEL_PREFIX)) == 0
               ? tb_get(run->labels, name + strlen(LABEL_PREFIX))
               : (tb_value){0};
}

tb_value results_column(const results_case *c, const char *name) {
    const results_metric *metric = results_metric_named(name);
    if (metric)
        return metric->derive ? metric->derive(c) : results_get_field(&metric->field, c);
    tb_value value = results_axis(c, name);
    if (!tb_is_present(value))
        value = tb_get(c->answer, name);
    if (!tb_is_present(value))
        value = tb_get(c->phases, name);
    return tb_is_present(value) || !c->run ? value : run_column(c->run, name);
}

tb_value_list results_columns(const results_case *c, tb_texts names) {
    tb_value_list values = {0};
    TB_EACH (name, names)
        TB_PUSH(&values, results_column(c, name));
    return values;
}

results_unit results_unit_of(const results_case *c, const char *column) {
    const results_metric *metric = results_metric_named(column);
    const char *last_word = strrchr(column, '_');
    if (metric)
        return metric->unit;
    if (tb_is_present(tb_get(c->phases, column)))
        return RESULTS_TIME;
    return last_word && strcmp(last_word, "_bytes") == 0 ? RESULTS_BYTES : RESULTS_PLAIN;
}

static results_interval error_over_rounds(const results_case *c, const char *column, double y) {
    results_interval range = {y, y, y};
    TB_EACH (each, c->rounds) {
        results_case round = *each;
        round.main_check = c->main_check;
        round.shown_check = c->shown_check;
        range.low = fmin(range.low, tb_number(results_column(&round, column)));
        range.high = fmax(range.high, tb_number(results_column(&round, column)));
    }
    return range;
}

// That of a speed-up sets each one's best end against the other's worst.
results_interval results_interval_of(const results_case *c, const char *column) {
    const results_metric *metric = results_metric_named(column);
    const results_unit unit = results_unit_of(c, column);
    const results_timing *own = &c->seconds;
    const double y = tb_number(results_column(c, column));
    if (metric && strcmp(metric->name, "seconds") == 0)
        return (results_interval){y, own->low, own->high};
    if (unit == RESULTS_RATE || unit == RESULTS_SHARE)
        return (results_interval){y, y * own->median / own->high, y * own->median / own->low};
    if (unit == RESULTS_FACTOR && c->has_speedup_interval)
        return (results_interval){y, fmin(y, c->baseline->seconds.low / own->high),
                                  fmax(y, c->baseline->seconds.high / own->low)};
    return unit == RESULTS_ERROR ? error_over_rounds(c, column, y) : (results_interval){y, y, y};
}
