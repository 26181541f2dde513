#include "harness/report/formats.h"

#include "harness/results/identity.h"

static const report_format formats[] = {
    {"table", report_table, .options = "columns,check,across"},
    {"markdown", report_markdown, .options = "columns,check,across"},
    {"latex", report_latex, "columns,check,across,best,intervals,caption,label,width,name,rename",
     .is_for_print = true},
    {"html", report_html, "columns,check", .has_charts = true},
    {"csv", report_csv, .options = "columns,check,per"},
    {"junit", report_junit, .options = ""},
    {"gbench", report_gbench, "", .has_only_times = true},
    {"action", report_action, "", .has_only_times = true},
};

const report_format_list report_formats = TB_ALL_OF(formats);

const char *report_export_name(const results_set *set, const results_case *c) {
    return set->files.count > 1 ? tb_sprintf("%s run=%s", results_name(c), c->run_name)
                                : results_name(c);
}

const char *report_name_of_time(const results_set *set, const results_case *c) {
    return tb_sprintf("%s%s", report_export_name(set, c),
                      c->status == RESULTS_UNCONFIRMED ? " (unconfirmed)" : "");
}

const char *report_accuracy(const results_case *c) {
    return tb_sprintf("error %.2g, tolerance %.2g", c->error, c->tolerance);
}
