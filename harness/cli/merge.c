// twinbench merge
#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "harness/cli/reading.h"
#include "harness/compare/conditions.h"
#include "harness/figures/plots.h"
#include "harness/report/notes.h"
#include "harness/results/shards.h"

static const cli_option options[] = {
    {"out", "DIR", "the folder for the joined results"},
    {0},
};

// One that is `optional`, and died before it wrote a whole record, is merely missing.
static tb_status add_part(results_files *parts, const char *path, bool optional) {
    results_file file;
    if (TB_NAMED(*parts, path))
        return TB_OK;
    const tb_status status = results_read(path, &file);
    if (status != TB_OK && (!optional || file.runs.count > 0))
        return status;
    if (status != TB_OK)
        tb_say("left out: %s", tb_reason());
    if (file.runs.count > 0)
        TB_PUSH(parts, file);
    return TB_OK;
}

static int is_shard(const struct dirent *entry) {
    return strncmp(entry->d_name, "shard-", 6) == 0 && strstr(entry->d_name, "-of-");
}

// A folder of --shard auto stands for the shards in it.
static tb_status add_operand(results_files *parts, const char *path) {
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_shard, versionsort);
    tb_status status = count > 0 ? TB_OK : add_part(parts, path, false);
    for (int i = 0; i < count; i++) {
        if (status == TB_OK)
            status = add_part(parts, tb_sprintf("%s/%s", path, entries[i]->d_name), true);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static void warn_of_conditions(const results_run *run) {
    tb_texts sentences = {0};
    TB_EACH_AT (shard, run->shards)
        compare_conditions(run, shard, &sentences);
    TB_EACH (sentence, sentences)
        tb_say("warning: among the shards, %s", sentence);
}

static tb_status run_merge(const tb_catalogue *catalogue, const cli_arguments *arguments,
                           cli_exit *exit_status) {
    results_file whole = {.name = cli_text(arguments, "out", NULL)};
    results_files parts = {0};
    results_set set = {.baseline = "cpu"};
    tb_texts lacks = {0};
    if (arguments->operands.count == 0 || !whole.name)
        return TB_FAIL(TB_BAD_INPUT, "name the shards' results, and a new folder with --out");
    const char *path = tb_sprintf("%s/" RESULTS_FILE_NAME, whole.name);
    if (access(path, F_OK) == 0)
        return TB_FAIL(TB_BAD_INPUT,
                       "%s has results, which are never overwritten; choose another --out",
                       whole.name);
    TB_EACH (operand, arguments->operands)
        TB_TRY(add_operand(&parts, operand));
    if (parts.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "the results are all empty");
    TB_TRY(results_join(parts, &whole, &lacks));
    results_set_add(&set, &whole);
    set.gaps = lacks;
    TB_TRY(tb_make_folder(whole.name));
    warn_of_conditions(whole.runs.items);
    TB_EACH (lack, lacks)
        tb_say("%s", lack);
    if (whole.runs.items->options.timed)
        TB_TRY(figures_write_standard_page(whole.name, &set));
    TB_TRY(tb_write_file(path, results_print, &whole)); // Last, since it bars another try.
    tb_say("the results are in %s", path);
    printf("%d shards: %s\n", parts.count, report_tally(set.cases));
    *exit_status = cli_exit_of_cases(set.cases);
    if (*exit_status == CLI_PASSED && lacks.count > 0)
        *exit_status = CLI_NOT_RUN;
    return TB_OK;
}

const cli_command cli_merge = {
    .name = "merge",
    .operands = "RESULTS... --out DIR",
    .summary = "join the results of a sweep's shards",
    .details = "Exits 3 if a shard is missing or cut short, after naming it and joining the rest.",
    .options = (const cli_option *const[]){options, NULL},
    .run = run_merge,
};
