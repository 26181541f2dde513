#include "harness/cli/gate.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "harness/cli/drawing.h"
#include "harness/report/grid.h"
#include "harness/report/verdicts.h"

#define FORMATS "table,markdown,junit,json,csv"

const cli_option cli_limit_options[] = {
    {"threshold", "PERCENT", "the change in time that counts (default 5)"},
    {"growth", "PERCENT", "the same for iterations and memory (default 5)"},
    {"error-factor", "X", "by which an error must grow to count (default 8)"},
    {"chart-format", "FORMATS", "any of " REPORT_PICTURE_FORMATS " (default svg)"},
    {0},
};

const cli_option cli_gate_options[] = {
    {"strict", NULL, "undecided cases fail too"},
    {"allow", "PATTERN",
     "waive an intended change, as in 'lattice precision=half slower'; may be repeated"},
    {"format", "FORMAT", "one of " FORMATS " (default table)"},
    {0},
};

typedef struct {
    const char *name, *extension;
    report_verdicts *print;
} format;

static const format formats[] = {
    {"table", "txt", report_verdicts_table}, {"markdown", "md", report_verdicts_markdown},
    {"junit", "xml", report_verdicts_junit}, {"json", "json", report_print_json},
    {"csv", "csv", report_verdicts_csv},
};

tb_status cli_read_rules(const cli_arguments *arguments, compare_rules *rules) {
    double threshold = 5, growth = 5, error_factor = 8;
    TB_TRY(cli_real(arguments, "threshold", 0, 1e6, &threshold));
    TB_TRY(cli_real(arguments, "growth", 0, 1e6, &growth));
    TB_TRY(cli_real(arguments, "error-factor", 1, 1e300, &error_factor));
    *rules = (compare_rules){threshold / 100,
                             {error_factor, growth / 100},
                             cli_has(arguments, "strict"),
                             json_object_get(arguments->options, "allow")};
    TB_TRY(cli_check_picture_formats(arguments, "chart-format"));
    return cli_choice(arguments, "format", FORMATS, &(const char *){"table"});
}

typedef struct {
    const format *format;
    const json_t *comparison;
} page;

static tb_status write_page(FILE *out, const void *subject) {
    const page *p = subject;
    p->format->print(out, p->comparison);
    return TB_OK;
}

static tb_status write_folder(const cli_arguments *arguments, const json_t *comparison,
                              const char *folder) {
    TB_TRY(tb_make_folder(folder));
    for (int i = 0; i < TB_COUNT(formats); i++) {
        char *path = tb_format("%s/comparison.%s", folder, formats[i].extension);
        const tb_status status = tb_write_file(path, write_page, &(page){&formats[i], comparison});
        free(path);
        TB_TRY(status);
    }
    report_pictures pictures = {.folder = folder,
                                .formats = cli_text(arguments, "chart-format", "svg"),
                                .paths = json_array()};
    return cli_tell_of_charts(&pictures, report_verdicts_chart(&pictures, comparison));
}

static void print_comparison(const cli_arguments *arguments, const json_t *comparison) {
    const char *name = cli_text(arguments, "format", cli_has(arguments, "json") ? "json" : "table");
    for (int i = 0; i < TB_COUNT(formats); i++)
        if (strcmp(formats[i].name, name) == 0)
            formats[i].print(stdout, comparison);
    fflush(stdout);
    const json_t *warnings = json_object_get(comparison, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        cli_say("warning: %s", json_string_value(json_array_get(warnings, i)));
    char *result = report_result(comparison);
    if (strcmp(name, "table") != 0 || tb_listed("empty,cut short,unconfirmed,inconclusive",
                                                tb_json_text_at(comparison, "result")))
        cli_say("%s", result);
    free(result);
}

tb_status cli_run_gate(const cli_arguments *arguments, const compare_rules *rules,
                       const compare_side sides[2], const char *folder, json_t **comparison) {
    compare_pairs pairs;
    const tb_status status = compare_match(&sides[COMPARE_OLD], &sides[COMPARE_NEW], &pairs);
    *comparison = status == TB_OK ? compare_judge(&pairs, rules) : NULL;
    compare_pairs_release(&pairs);
    TB_TRY(status);
    print_comparison(arguments, *comparison);
    return folder ? write_folder(arguments, *comparison, folder) : TB_OK;
}
