// twinbench compare
#include <stdlib.h>

#include "harness/cli/gate.h"
#include "harness/cli/reading.h"

static const cli_option options[] = {
    {"out", "DIR", "also write every format there, and a chart"},
    {"json", NULL, "the same as --format json"},
    {0},
};

// Reading is most of the work, so both are read at once. A reason belongs to its thread.
static tb_status read_sides(const cli_arguments *arguments, compare_side sides[2]) {
    tb_status statuses[2];
    char *reasons[2];
    json_object_seed(0);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++) {
        statuses[i] = compare_side_read(
            &sides[i], json_string_value(json_array_get(arguments->operands, (size_t)i)),
            json_object_get(arguments->options, "where"));
        reasons[i] = tb_copy(tb_reason());
    }
    const int first = statuses[COMPARE_OLD] != TB_OK ? COMPARE_OLD : COMPARE_NEW;
    tb_set_reason("%s", reasons[first]);
    free(reasons[COMPARE_NEW]);
    free(reasons[COMPARE_OLD]);
    return statuses[first];
}

static tb_status run_compare(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    compare_rules rules;
    TB_TRY(cli_read_rules(arguments, &rules));
    if (json_array_size(arguments->operands) != 2)
        return TB_FAIL(TB_BAD_INPUT, "name two results, the old and then the new");
    compare_side sides[2];
    json_t *comparison = NULL;
    tb_status status = read_sides(arguments, sides);
    if (status == TB_OK)
        status =
            cli_run_gate(arguments, &rules, sides, cli_text(arguments, "out", NULL), &comparison);
    const char *result = tb_json_text_at(comparison, "result");
    if (tb_listed("regression,undecided", result))
        *exit_status = CLI_FAILED;
    else if (tb_listed("unconfirmed,inconclusive", result))
        *exit_status = CLI_NOT_RUN;
    else if (!tb_listed("pass", result))
        *exit_status = CLI_BAD_INPUT;
    json_decref(comparison);
    compare_side_release(&sides[COMPARE_NEW]);
    compare_side_release(&sides[COMPARE_OLD]);
    return status;
}

const cli_command cli_compare = {
    .name = "compare",
    .operands = "OLD NEW [OPTIONS]",
    .summary = "find regressions in time and accuracy between two results",
    .details = "Exits 1 if a case is slower, newly fails, is markedly less accurate, needs more "
               "iterations or\n"
               "memory, has vanished or is now skipped, and 3 if one is unconfirmed or no time can "
               "be judged.\n"
               "On a shared machine, use 'twinbench ab'.",
    .options = (const cli_option *const[]){cli_gate_options, cli_limit_options, options,
                                           cli_where_options, NULL},
    .run = run_compare,
};
