// Joins the results of a sweep's shards.
#pragma once

#include "harness/results/file.h"

typedef TB_LIST(results_file) results_files;

// Gives `whole`, which has its name, a run record for the whole sweep with the shards' own under
// `shards`, and all their other records. Refuses parts that are no shards of one sweep. `lacks`
// gets a sentence for each that is cut short, and one for those that are missing.
tb_status results_join(results_files parts, results_file *whole, tb_texts *lacks);
