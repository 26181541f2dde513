#include "harness/cli/reading.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "harness/compare/side.h"
#include "harness/report/columns.h"
#include "harness/results/axes.h"

const cli_option cli_where_options[] = {
    {"where", "AXIS=VALUES",
     "keep only these cases; may be repeated; impl, benchmark and status count too"},
    {0},
};

const cli_option cli_baseline_options[] = {
    {"baseline", "IMPL", "what speed-ups are over (default cpu)"},
    {0},
};

json_t *cli_gap_of(const char *path, const json_t *records, bool torn) {
    compare_side side;
    compare_side_of(&side, path, records);
    const bool is_bare = side.count == 0 && tb_json_number_at(side.run, "cases") > 0;
    const char *lack = torn      ? "its last line breaks off"
                       : is_bare ? "it has none of its cases"
                                 : side.gap.text;
    json_t *gap = *lack ? json_sprintf("%s is cut short: %s", path, lack) : NULL;
    compare_side_release(&side);
    return gap;
}

static tb_status add_file(results_set *set, const char *path) {
    json_t *records = NULL;
    bool torn = false;
    const size_t before = json_array_size(set->cases);
    tb_status status = results_read(path, &records, &torn);
    if (status == TB_OK)
        status = results_set_add(set, path, records);
    if (status == TB_OK && json_array_size(set->cases) > before &&
        json_object_set_new(set->gaps, path, cli_gap_of(path, records, torn)) == 0)
        cli_say("warning: %s", tb_json_text_at(set->gaps, path));
    json_decref(records);
    return status == TB_OK && json_array_size(set->cases) == before
               ? TB_FAIL(TB_BAD_INPUT, "%s holds no cases", path)
               : status;
}

static tb_status check_baseline(const results_set *set) {
    json_t *cases = json_copy(set->cases);
    char *condition = tb_format("impl=%s", set->baseline);
    const tb_status status = results_filter(cases, condition);
    free(condition);
    json_decref(cases);
    return status == TB_OK ? status : TB_FAIL(status, "--baseline: %s", tb_reason());
}

tb_status cli_apply_where(const cli_arguments *arguments, json_t *cases) {
    const json_t *conditions = json_object_get(arguments->options, "where");
    for (size_t i = 0; i < json_array_size(conditions); i++)
        TB_TRY(results_filter(cases, json_string_value(json_array_get(conditions, i))));
    return TB_OK;
}

tb_status cli_read_results(const cli_arguments *arguments, results_set *set) {
    *set = results_set_create(cli_text(arguments, "baseline", "cpu"));
    if (json_array_size(arguments->operands) == 0)
        return TB_FAIL(TB_BAD_INPUT, "name a results folder or file");
    for (size_t i = 0; i < json_array_size(arguments->operands); i++) {
        const char *path = json_string_value(json_array_get(arguments->operands, i));
        if (!json_object_get(set->runs, path))
            TB_TRY(add_file(set, path));
    }
    if (cli_has(arguments, "baseline"))
        TB_TRY(check_baseline(set));
    return cli_apply_where(arguments, set->cases);
}

tb_status cli_read_columns(const cli_arguments *arguments, const char *option,
                           const results_set *set, json_t *names) {
    const json_t *lists = json_object_get(arguments->options, option);
    for (size_t i = 0; i < json_array_size(lists); i++)
        report_add_names(names, json_string_value(json_array_get(lists, i)));
    for (size_t i = 0; i < json_array_size(names); i++)
        if (report_check_column(set->cases, json_string_value(json_array_get(names, i))) != TB_OK)
            return TB_FAIL(TB_BAD_INPUT, "--%s: %s", option, tb_reason());
    return TB_OK;
}

char *cli_folder_of_results(const char *path) {
    struct stat about;
    char *copy = tb_copy(path),
         *folder =
             tb_copy(stat(path, &about) == 0 && S_ISDIR(about.st_mode) ? path : dirname(copy));
    free(copy);
    return folder;
}
