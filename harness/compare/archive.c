#include "harness/compare/archive.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "harness/compare/conditions.h"
#include "harness/results/file.h"

typedef struct {
    const char *label_key;
    json_t *runs, *faults;
    char *keys; // Of all labels seen.
} survey;

static void add_run(survey *s, const char *path) {
    json_t *records = NULL, *value = NULL;
    const tb_status status = results_read_start(path, &records);
    const json_t *run = json_array_get(records, 0);
    json_t *labels = json_object_get(run, "labels");
    const char *key = NULL, *label = s->label_key ? tb_json_text_at(labels, s->label_key)
                                                  : tb_json_text_at(run, "commit");
    json_object_foreach (labels, key, value)
        tb_list_add(&s->keys, key);
    if (status == TB_OK && run)
        json_array_append_new(s->runs, json_pack("{so ss ss}", "name", tb_json_string(path),
                                                 "label", *label ? label : "?", "date",
                                                 tb_json_text_at(run, "date")));
    else
        compare_add_sentence(s->faults, status == TB_OK ? tb_format("%s is empty", path)
                                                        : tb_copy(tb_reason()));
    json_decref(records);
}

static tb_status walk(survey *s, const char *folder) {
    char *roots[] = {tb_copy(folder), NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    tb_status status =
        tree ? TB_OK : TB_FAIL(TB_BAD_INPUT, "cannot read %s: %s", folder, strerror(errno));
    for (const FTSENT *entry = NULL; status == TB_OK && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            status = TB_FAIL(TB_BAD_INPUT, "cannot read %s: %s", entry->fts_path,
                             strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F && fnmatch("*.jsonl", entry->fts_name, 0) == 0)
            add_run(s, entry->fts_path);
    }
    if (tree)
        fts_close(tree);
    free(roots[0]);
    return status;
}

// `keys` ends in NULL. Digits within a text compare as numbers.
static int in_order(const void *first, const void *second, void *keys) {
    int order = 0;
    for (const char *const *key = keys; *key && order == 0; key++)
        order = strverscmp(tb_json_text_at(*(json_t *const *)first, *key),
                           tb_json_text_at(*(json_t *const *)second, *key));
    return order;
}

static void sort_runs(json_t *runs, bool by_label) {
    const char *keys[] = {"label", "date", "name", NULL};
    const size_t count = json_array_size(runs);
    json_t **items = tb_resize(NULL, count + 1, sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        items[i] = json_incref(json_array_get(runs, i));
    qsort_r(items, count, sizeof(json_t *), in_order, by_label ? keys : keys + 1);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(runs, i, items[i]);
    free(items);
}

tb_status compare_list_archive(const char *folder, const char *label_key, bool by_label,
                               json_t *runs, json_t *faults) {
    survey s = {label_key, runs, faults, NULL};
    tb_status status = walk(&s, folder);
    if (status == TB_OK && json_array_size(runs) + json_array_size(faults) == 0)
        status = TB_FAIL(TB_BAD_INPUT, "there are no results (*.jsonl) under %s", folder);
    if (status == TB_OK && label_key && json_array_size(runs) && !tb_listed(s.keys, label_key))
        status = TB_FAIL(TB_BAD_INPUT, "--label: no run has the key '%s'; %s%s", label_key,
                         s.keys ? "the keys are " : "give one to bench as --label KEY=VALUE",
                         s.keys ? s.keys : "");
    sort_runs(runs, by_label);
    free(s.keys);
    return status;
}
