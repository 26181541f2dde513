// One table of all cases, rounds, samples or points, with all their digits, in seconds and bytes.
#include "core/base/text.h"
#include "harness/report/formats.h"
#include "harness/report/grid.h"
#include "harness/results/axes.h"

static tb_texts identity_columns(results_cases cases) {
    tb_texts columns = TB_TEXTS_OF("run", "benchmark", "impl", "device");
    tb_add_texts(&columns, results_axis_names(cases));
    return columns;
}

// The answers stand before the reason.
static void add_metrics(tb_texts *columns, results_cases cases) {
    const results_metric *metric = NULL;
    for (int i = 0; (metric = results_metric_at(i)); i++) {
        if (strcmp(metric->name, "reason") == 0)
            TB_EACH (c, cases)
                tb_add_texts(columns, tb_names_of(c->answer));
        tb_add_text(columns, metric->name);
    }
}

tb_texts report_columns_per(const char *per) {
    if (tb_listed(per, "round"))
        return TB_TEXTS_OF("round");
    if (tb_listed(per, "sample"))
        return TB_TEXTS_OF("round", "sample", "runs_in_sample");
    return tb_listed(per, "point") ? TB_TEXTS_OF("series", "point", "series_x", "series_y")
                                   : (tb_texts){0};
}

static tb_texts usual_columns(const results_set *set, const char *per) {
    tb_texts columns = identity_columns(set->cases);
    tb_add_texts(&columns, report_columns_per(per));
    if (tb_listed("sample,point", per))
        tb_add_texts(&columns,
                     TB_TEXTS_OF("status", strcmp(per, "sample") == 0 ? "seconds" : NULL));
    else
        add_metrics(&columns, set->cases);
    TB_EACH_AT (file, set->files)
        tb_add_texts(&columns, results_run_columns(file->runs.items));
    return strcmp(per, "round") == 0 ? tb_without(columns, TB_TEXTS_OF("rounds", "speedup"))
                                     : columns;
}

void report_print_csv_row(FILE *out, tb_texts columns, const results_case *c, tb_value own) {
    const tb_value_list row = results_columns(c, columns);
    for (int i = 0; i < row.count; i++)
        if (tb_is_present(tb_get(own.named, columns.items[i])))
            row.items[i] = tb_get(own.named, columns.items[i]);
    report_print_csv_line(out, tb_list_value(row));
}

static results_case round_of(const results_case *c, const results_case *stored) {
    results_case round = *stored;
    round.run = c->run;
    round.run_name = c->run_name;
    round.main_check = c->main_check;
    round.shown_check = c->shown_check;
    return round;
}

static tb_value count_value(int count) {
    return count >= 0 ? tb_integer_value(count) : (tb_value){0};
}

// A sample is its round, with its own time and the rates that follow from that.
static void print_samples(FILE *out, tb_texts columns, const results_case *round) {
    for (int i = 0; i < round->seconds.samples.count; i++) {
        const double seconds = round->seconds.samples.items[i];
        const results_metric *metric = NULL;
        results_case sample = *round;
        sample.seconds = (results_timing){seconds, TB_NO_NUMBER, TB_NO_NUMBER, .batch = -1};
        for (int k = 0; (metric = results_metric_at(k)); k++)
            if (metric->unit == RESULTS_RATE || metric->unit == RESULTS_SHARE)
                results_set_field(&metric->field, &sample,
                                  tb_finite_value(tb_number(results_column(round, metric->name)) *
                                                  round->seconds.median / seconds));
        report_print_csv_row(out, columns, &sample,
                             TB_OBJECT({"round", count_value(round->round)},
                                       {"sample", count_value(i + 1)},
                                       {"runs_in_sample", count_value(round->seconds.batch)}));
    }
}

static void print_points(FILE *out, tb_texts columns, const results_case *c) {
    TB_EACH (series, c->series)
        for (int i = 0; i < series.x.count && i < series.y.count; i++)
            report_print_csv_row(out, columns, c,
                                 TB_OBJECT({"series", tb_text_value(series.name)},
                                           {"point", count_value(i + 1)},
                                           {"series_x", tb_real_value(series.x.items[i])},
                                           {"series_y", tb_real_value(series.y.items[i])}));
}

static void print_case(FILE *out, tb_texts columns, const results_case *c, const char *per) {
    if (strcmp(per, "case") == 0)
        report_print_csv_row(out, columns, c, (tb_value){0});
    if (strcmp(per, "point") == 0)
        print_points(out, columns, c);
    TB_EACH (stored, c->rounds) {
        const results_case round = round_of(c, stored);
        if (strcmp(per, "round") == 0)
            report_print_csv_row(out, columns, &round,
                                 TB_OBJECT({"round", count_value(round.round)}));
        if (strcmp(per, "sample") == 0)
            print_samples(out, columns, &round);
    }
}

static tb_status check_rows(results_cases cases, const char *per) {
    bool has_samples = false, has_points = false;
    TB_EACH (c, cases) {
        has_points |= c->series.count > 0;
        TB_EACH (round, c->rounds)
            has_samples |= round->seconds.samples.count > 0;
    }
    if (strcmp(per, "sample") == 0 && !has_samples)
        return TB_FAIL(TB_BAD_INPUT, "--per sample: no case has samples; only bench takes them");
    if (strcmp(per, "point") == 0 && !has_points)
        return TB_FAIL(TB_BAD_INPUT,
                       "--per point: no case has a series, as a solver's residual is");
    return TB_OK;
}

tb_status report_csv(FILE *out, const results_set *set, const report_request *request) {
    const char *per = request->per ? request->per : "case";
    tb_texts columns = request->columns.count > 0 ? request->columns : usual_columns(set, per);
    TB_TRY(check_rows(set->cases, per));
    if (strcmp(per, "point") == 0 && !tb_contains(columns, "series_x") &&
        !tb_contains(columns, "series_y"))
        tb_add_texts(&columns, report_columns_per(per));
    if (results_count(set->cases, RESULTS_UNCONFIRMED) > 0)
        tb_add_text(&columns, "status");
    report_print_csv_line(out, tb_texts_value(columns));
    TB_EACH (c, set->cases) {
        tb_arena arena = {0}, *outer = tb_use_arena(&arena);
        print_case(out, columns, c, per);
        tb_use_arena(outer);
        tb_arena_release(&arena);
    }
    return TB_OK;
}
