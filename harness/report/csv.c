// One table of all cases, with all their digits, in seconds and bytes.
#include <string.h>

#include "harness/report/formats.h"
#include "harness/report/grid.h"
#include "harness/results/axes.h"

// The answers stand before the reason.
static tb_texts every_column(results_cases cases) {
    tb_texts columns = TB_TEXTS_OF("run", "benchmark", "impl", "device");
    tb_add_texts(&columns, results_axis_names(cases));
    const results_metric *metric = NULL;
    for (int i = 0; (metric = results_metric_at(i)); i++) {
        if (strcmp(metric->name, "reason") == 0)
            TB_EACH (c, cases)
                tb_add_texts(&columns, tb_names_of(c->answer));
        tb_add_text(&columns, metric->name);
    }
    return columns;
}

tb_status report_csv(FILE *out, const results_set *set, tb_texts columns) {
    columns = columns.count > 0 ? columns : every_column(set->cases);
    if (results_count(set->cases, RESULTS_UNCONFIRMED) > 0)
        tb_add_text(&columns, "status");
    report_print_csv_line(out, tb_texts_value(columns));
    TB_EACH (c, set->cases)
        report_print_csv_line(out, tb_list_value(results_columns(c, columns)));
    return TB_OK;
}
