// The results files under a folder, in order, each with its label.
#pragma once

#include "harness/results/record.h"

typedef struct {
    const char *path, *label;
    const results_run *record;
    tb_texts warnings;
} compare_run;

typedef struct {
    TB_LIST(compare_run) runs;
    tb_texts faults; // Why files were left out.
} compare_archive;

// Lists each .jsonl file, by date or by label. The label is the commit, or the run's own under
// `label_key` if that is not NULL.
tb_status compare_list_archive(const char *folder, const char *label_key, bool by_label,
                               compare_archive *archive);

// The last run with that label, or with a commit that starts so; or the last up to a date.
tb_status compare_find_run(const compare_archive *archive, const char *wanted, int *run);
