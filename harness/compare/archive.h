// The results files under a folder, in order, each with its label.
#pragma once

#include "core/base/json.h"
#include "core/base/status.h"

// Appends {"name": its path, "label", "date"} to `runs` for each .jsonl file, by date or by label.
// The label is the commit, or the run's own under `label_key` if that is not NULL. Why a file
// cannot be read goes to `faults`.
tb_status compare_list_archive(const char *folder, const char *label_key, bool by_label,
                               json_t *runs, json_t *faults);
