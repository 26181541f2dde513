// github-action-benchmark's customSmallerIsBetter.
#include <math.h>

#include "harness/report/formats.h"
#include "harness/report/grid.h"

tb_status report_action(FILE *out, const results_set *set, const report_request *request) {
    tb_value_list rows = {0};
    TB_EACH (c, set->cases) {
        const results_timing *t = &c->seconds;
        const char *range =
            tb_sprintf("± %.4g", 1e9 * fmax(t->median - t->low, t->high - t->median));
        if (results_is_timed(c))
            TB_PUSH(&rows, TB_OBJECT({"name", tb_text_value(report_name_of_time(set, c))},
                                     {"unit", tb_text_value("ns")},
                                     {"value", tb_real_value(1e9 * t->median)},
                                     {"range", tb_text_value(range)},
                                     {"extra", tb_text_value(report_accuracy(c))}));
    }
    report_print_json(out, tb_list_value(rows));
    return TB_OK;
}
