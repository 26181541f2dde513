// One page that needs no other file: the verdict, the machine, charts and sortable tables.
#pragma once

#include "harness/results/set.h"

#define REPORT_PAGE_NAME "report.html"

typedef struct {
    const char *title;
    const char *path;    // Of an SVG file, or NULL.
    const char *caption; // Or NULL.
    tb_texts notes;
} report_illustration;

typedef TB_LIST(report_illustration) report_illustrations;

// Leaves the page in a folder, and says so.
tb_status report_write_page(const char *folder, const results_set *set,
                            report_illustrations charts);

// The same with the standard charts, which go to charts/ in that folder.
tb_status report_write_standard_page(const char *folder, const results_set *set);
