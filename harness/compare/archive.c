#include "harness/compare/archive.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <math.h>
#include <string.h>

#include "harness/results/file.h"

static tb_status find_files(const char *folder, tb_texts *paths) {
    FTS *tree = fts_open(tb_null_terminated(TB_TEXTS_OF(folder)), FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return TB_FAIL(TB_BAD_INPUT, "cannot read %s: %s", folder, strerror(errno));
    tb_status status = TB_OK;
    for (const FTSENT *entry = NULL; status == TB_OK && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            status = TB_FAIL(TB_BAD_INPUT, "cannot read %s: %s", entry->fts_path,
                             strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F && fnmatch("*.jsonl", entry->fts_name, 0) == 0)
            TB_PUSH(paths, tb_sprintf("%s", entry->fts_path));
    }
    fts_close(tree);
    return status;
}

// Adds the keys of its labels to `keys`.
static tb_status add_run(compare_archive *archive, const char *path, const char *label_key,
                         tb_texts *keys) {
    results_file file;
    TB_TRY(results_read_start(path, &file));
    if (file.runs.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "%s is empty", path);
    const results_run *run = file.runs.items;
    const char *label = label_key ? tb_string_of(tb_get(run->labels, label_key)) : run->commit;
    TB_PUSH(&archive->runs, {path, *label ? label : "?", .record = run});
    tb_add_texts(keys, tb_names_of(run->labels));
    return TB_OK;
}

// Digits within a text compare as numbers.
static int by_date(const void *first, const void *second) {
    const compare_run *a = first, *b = second;
    const int order = strverscmp(a->record->date, b->record->date);
    return order != 0 ? order : strverscmp(a->path, b->path);
}

static int by_label_and_date(const void *first, const void *second) {
    const compare_run *a = first, *b = second;
    const int order = strverscmp(a->label, b->label);
    return order != 0 ? order : by_date(a, b);
}

tb_status compare_list_archive(const char *folder, const char *label_key, bool by_label,
                               compare_archive *archive) {
    tb_texts paths = {0}, keys = {0};
    *archive = (compare_archive){0};
    TB_TRY(find_files(folder, &paths));
    if (paths.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "there are no results (*.jsonl) under %s", folder);
    TB_EACH (path, paths)
        if (add_run(archive, path, label_key, &keys) != TB_OK)
            TB_PUSH(&archive->faults, tb_sprintf("%s", tb_reason()));
    if (label_key && archive->runs.count > 0 && !tb_contains(keys, label_key))
        return TB_FAIL(TB_BAD_INPUT, "--label: no run has the key '%s'; %s%s", label_key,
                       keys.count ? "the keys are " : "give one to bench as --label KEY=VALUE",
                       tb_join(keys, ","));
    TB_SORT(&archive->runs, by_label ? by_label_and_date : by_date);
    return TB_OK;
}

static bool is_named(const compare_run *run, const char *wanted) {
    enum { LEAST_DIGITS = 4 };
    const char *commit = run->record->commit;
    const size_t length = strlen(wanted) < strlen(commit) ? strlen(wanted) : strlen(commit);
    return strcmp(run->label, wanted) == 0 ||
           (length >= LEAST_DIGITS && strncmp(commit, wanted, length) == 0);
}

tb_status compare_find_run(const compare_archive *archive, const char *wanted, int *run) {
    const bool is_date = fnmatch("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*", wanted, 0) == 0;
    int named = -1, dated = -1;
    for (int i = 0; i < archive->runs.count; i++) {
        const compare_run *each = &archive->runs.items[i];
        named = is_named(each, wanted) ? i : named;
        dated = is_date && strncmp(each->record->date, wanted, strlen(wanted)) <= 0 ? i : dated;
    }
    *run = named >= 0 ? named : (int)fmax(dated, 0);
    return named >= 0 || is_date
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT,
                         "no run has the label or commit '%s'; a date is written 2026-01-31",
                         wanted);
}
