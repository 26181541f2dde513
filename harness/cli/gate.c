#include "harness/cli/gate.h"

#include <string.h>

#include "core/base/files.h"
#include "harness/cli/reading.h"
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
    {"json", NULL, "the same as --format json"},
    {0},
};

typedef struct {
    const char *name, *extension;
    report_verdicts *print;
} format;

static const format formats[] = {
    {"table", "txt", report_verdicts_table}, {"markdown", "md", report_verdicts_markdown},
    {"junit", "xml", report_verdicts_junit}, {"json", "json", report_verdicts_json},
    {"csv", "csv", report_verdicts_csv},
};

tb_status cli_read_limits(const cli_arguments *arguments, compare_rules *rules) {
    double threshold = 5, growth = 5, error_factor = 8;
    TB_TRY(cli_real(arguments, "threshold", 0, 1e6, &threshold));
    TB_TRY(cli_real(arguments, "growth", 0, 1e6, &growth));
    TB_TRY(cli_real(arguments, "error-factor", 1, 1e300, &error_factor));
    *rules = (compare_rules){threshold / 100,
                             {error_factor, growth / 100},
                             cli_has(arguments, "strict"),
                             cli_texts(arguments, "allow")};
    return cli_check_picture_formats(arguments, "chart-format");
}

tb_status cli_read_rules(const cli_arguments *arguments, compare_rules *rules) {
    TB_TRY(cli_read_limits(arguments, rules));
    return cli_choice(arguments, "format", FORMATS, &(const char *){"table"});
}

static tb_status write_folder(const cli_arguments *arguments, const compare_comparison *comparison,
                              const char *folder) {
    TB_TRY(tb_make_folder(folder));
    for (int i = 0; i < TB_COUNT(formats); i++)
        TB_TRY(tb_write_file(tb_sprintf("%s/comparison.%s", folder, formats[i].extension),
                             formats[i].print, comparison));
    report_pictures pictures = {.folder = folder,
                                .formats = cli_text(arguments, "chart-format", "svg")};
    return report_tell_of_charts(&pictures, report_verdicts_chart(&pictures, comparison));
}

tb_status cli_show_comparison(const cli_arguments *arguments, const compare_comparison *comparison,
                              const char *folder) {
    const char *name = cli_text(arguments, "format", cli_has(arguments, "json") ? "json" : "table");
    for (int i = 0; i < TB_COUNT(formats); i++)
        if (strcmp(formats[i].name, name) == 0)
            formats[i].print(stdout, comparison);
    fflush(stdout);
    TB_EACH (warning, comparison->warnings)
        tb_say("warning: %s", warning);
    if (strcmp(name, "table") != 0 ||
        cli_exit_of_gate(comparison->result, CLI_NOT_RUN) == CLI_NOT_RUN)
        tb_say("%s", report_result(comparison));
    return folder ? write_folder(arguments, comparison, folder) : TB_OK;
}

cli_exit cli_exit_of_gate(compare_result result, cli_exit unsound) {
    if (result == GATE_REGRESSION || result == GATE_UNDECIDED)
        return CLI_FAILED;
    if (result == GATE_CUT_SHORT || result == GATE_EMPTY)
        return unsound;
    return result == GATE_PASS ? CLI_PASSED : CLI_NOT_RUN;
}
