// Joins the results of a sweep's shards.
#pragma once

#include "core/base/json.h"
#include "core/base/status.h"

// `parts` leads from each file's name to the array of its records. Appends to `records` a run
// record for the whole sweep, which has the shards' own under "shards", and then all their cases.
// Refuses parts that are no shards of one sweep. Appends a sentence to `lacks` for the shards that
// are missing.
tb_status results_join(json_t *parts, json_t *records, json_t *lacks);
