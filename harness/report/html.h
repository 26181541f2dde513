// One page for results: the verdict, the machine, charts and sortable tables.
#pragma once

#include "harness/report/request.h"
#include "harness/results/set.h"

#define REPORT_PAGE_NAME "report.html"

// Leaves the page in a folder, and says so.
tb_status report_write_page(const char *folder, const results_set *set,
                            const report_request *request);
