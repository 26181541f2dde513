// twinbench compare
#include "harness/cli/gate.h"
#include "harness/cli/reading.h"
#include "harness/results/filter.h"

static const cli_option options[] = {
    {"out", "DIR", "also write every format there, and a chart"},
    {0},
};

// A value that only one side has is a case that was added, or has vanished.
static tb_status filter_sides(tb_texts conditions, results_file sides[2]) {
    results_cases both = sides[COMPARE_OLD].cases;
    TB_EXTEND(&both, sides[COMPARE_NEW].cases);
    TB_EACH (condition, conditions)
        TB_TRY(results_check_condition(both, condition));
    for (results_file *side = sides; side < sides + 2; side++) {
        TB_EACH (condition, conditions)
            side->cases = results_narrow(side->cases, both, condition);
        if (side->cases.count == 0)
            return TB_FAIL(TB_BAD_INPUT, "%s: no case has %s", side->name,
                           tb_join(conditions, " and "));
    }
    return TB_OK;
}

// Reading is most of the work, so both are read at once. Arenas and reasons belong to threads.
static tb_status read_sides(const cli_arguments *arguments, tb_arena arenas[2],
                            results_file sides[2]) {
    tb_status statuses[2];
    const char *reasons[2];
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++) {
        tb_arena *outer = tb_use_arena(&arenas[i]);
        statuses[i] = results_read_cases(arguments->operands.items[i], &sides[i]);
        reasons[i] = tb_sprintf("%s", tb_reason());
        tb_use_arena(outer);
    }
    const int first = statuses[COMPARE_OLD] != TB_OK ? COMPARE_OLD : COMPARE_NEW;
    return TB_FAIL(statuses[first], "%s", reasons[first]);
}

static tb_status compare(const cli_arguments *arguments, tb_arena arenas[2],
                         cli_exit *exit_status) {
    compare_rules rules;
    results_file sides[2];
    compare_comparison comparison;
    TB_TRY(cli_read_rules(arguments, &rules));
    if (arguments->operands.count != 2)
        return TB_FAIL(TB_BAD_INPUT, "name two results, the old and then the new");
    TB_TRY(read_sides(arguments, arenas, sides));
    TB_TRY(filter_sides(cli_texts(arguments, "where"), sides));
    TB_TRY(compare_judge(sides, &rules, &comparison));
    *exit_status = cli_exit_of_gate(comparison.result, CLI_BAD_INPUT);
    return cli_show_comparison(arguments, &comparison, cli_text(arguments, "out", NULL));
}

static tb_status run_compare(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    tb_arena arenas[2] = {0};
    const tb_status status = compare(arguments, arenas, exit_status);
    tb_arena_release(&arenas[COMPARE_NEW]);
    tb_arena_release(&arenas[COMPARE_OLD]);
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
