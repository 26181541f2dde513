// twinbench merge
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "harness/cli/drawing.h"
#include "harness/cli/reading.h"
#include "harness/compare/conditions.h"
#include "harness/report/notes.h"
#include "harness/results/shards.h"

static const cli_option options[] = {
    {"out", "DIR", "the folder for the joined results"},
    {0},
};

typedef struct {
    json_t *parts;   // From each file's name to its records.
    json_t *records; // Of the whole.
    json_t *lacks;   // Sentences.
} harvest;

// One that is `optional`, and died before it wrote a whole record, is merely missing.
static tb_status add_part(const harvest *h, const char *path, bool optional) {
    json_t *records = NULL;
    bool torn = false;
    tb_status status = results_read(path, &records, &torn);
    if (status != TB_OK && optional && json_array_size(records) == 0) {
        cli_say("left out: %s", tb_reason());
        status = TB_OK;
    }
    if (status == TB_OK && json_array_size(records) > 0 && !json_object_get(h->parts, path)) {
        json_t *gap = cli_gap_of(path, records, torn);
        json_object_set(h->parts, path, records);
        if (gap)
            json_array_append_new(h->lacks, gap);
    }
    json_decref(records);
    return status;
}

static int is_shard(const struct dirent *entry) {
    return strncmp(entry->d_name, "shard-", 6) == 0 && strstr(entry->d_name, "-of-");
}

// A folder of --shard auto stands for the shards in it.
static tb_status add_operand(const harvest *h, const char *path) {
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_shard, versionsort);
    tb_status status = count > 0 ? TB_OK : add_part(h, path, false);
    for (int i = 0; i < count; i++) {
        char *shard = tb_format("%s/%s", path, entries[i]->d_name);
        status = status == TB_OK ? add_part(h, shard, true) : status;
        free(shard);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static tb_status print_records(FILE *out, const void *records) {
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_dumpf(json_array_get(records, i), out, 0);
        fputc('\n', out);
    }
    return TB_OK;
}

static tb_status write_records(const char *folder, const json_t *records) {
    char *path = tb_format("%s/" RESULTS_FILE_NAME, folder);
    const tb_status status = tb_write_file(path, print_records, records);
    if (status == TB_OK)
        cli_say("the results are in %s", path);
    free(path);
    return status;
}

static void warn_of_conditions(const json_t *run) {
    const json_t *shards = json_object_get(run, "shards");
    json_t *sentences = json_array();
    for (size_t i = 0; i < json_array_size(shards); i++)
        compare_conditions(run, json_array_get(shards, i), sentences);
    for (size_t i = 0; i < json_array_size(sentences); i++)
        cli_say("warning: among the shards, %s", json_string_value(json_array_get(sentences, i)));
    json_decref(sentences);
}

static tb_status sum_up(const harvest *h, const char *folder, results_set *set,
                        cli_exit *exit_status) {
    const json_t *run = json_array_get(h->records, 0);
    TB_TRY(results_set_add(set, folder, h->records));
    TB_TRY(tb_make_folder(folder));
    warn_of_conditions(run);
    for (size_t i = 0; i < json_array_size(h->lacks); i++) {
        cli_say("%s", json_string_value(json_array_get(h->lacks, i)));
        json_object_set(set->gaps, tb_show("%zu", i).text, json_array_get(h->lacks, i));
    }
    if (json_is_true(json_object_get(json_object_get(run, "options"), "timed")))
        TB_TRY(cli_draw_standard(folder, set));
    TB_TRY(write_records(folder, h->records)); // Last, since it bars another try.
    printf("%zu shards: %s\n", json_object_size(h->parts), report_tally(set->cases).text);
    const bool whole =
        json_array_size(h->lacks) == 0 && results_count(set->cases, "error") == 0 &&
        results_count_doubts(set->cases) == 0 &&
        results_count(set->cases, "pass") + results_count(set->cases, "unconfirmed") > 0;
    *exit_status = results_count(set->cases, "fail") ? CLI_FAILED
                   : whole                           ? CLI_PASSED
                                                     : CLI_NOT_RUN;
    return TB_OK;
}

static tb_status gather(const harvest *h, const cli_arguments *arguments) {
    if (json_array_size(arguments->operands) == 0 || !cli_has(arguments, "out"))
        return TB_FAIL(TB_BAD_INPUT, "name the shards' results, and a new folder with --out");
    char *path = tb_format("%s/" RESULTS_FILE_NAME, cli_text(arguments, "out", NULL));
    const bool taken = access(path, F_OK) == 0;
    free(path);
    if (taken)
        return TB_FAIL(TB_BAD_INPUT,
                       "%s has results, which are never overwritten; choose another --out",
                       cli_text(arguments, "out", NULL));
    for (size_t i = 0; i < json_array_size(arguments->operands); i++)
        TB_TRY(add_operand(h, json_string_value(json_array_get(arguments->operands, i))));
    if (json_object_size(h->parts) == 0)
        return TB_FAIL(TB_BAD_INPUT, "the results are all empty");
    return results_join(h->parts, h->records, h->lacks);
}

static tb_status run_merge(const tb_catalogue *catalogue, const cli_arguments *arguments,
                           cli_exit *exit_status) {
    const harvest h = {json_object(), json_array(), json_array()};
    results_set set = results_set_create("cpu");
    tb_status status = gather(&h, arguments);
    if (status == TB_OK)
        status = sum_up(&h, cli_text(arguments, "out", NULL), &set, exit_status);
    results_set_release(&set);
    json_decref(h.lacks);
    json_decref(h.records);
    json_decref(h.parts);
    return status;
}

const cli_command cli_merge = {
    .name = "merge",
    .operands = "RESULTS... --out DIR",
    .summary = "join the results of a sweep's shards",
    .details = "Exits 3 if a shard is missing or cut short, after naming it and joining the rest.",
    .options = (const cli_option *const[]){options, NULL},
    .run = run_merge,
};
