// What `twinbench report` asks of a format. A zeroed one leaves every choice to the format.
#pragma once

#include "harness/report/look.h"
#include "harness/report/names.h"

typedef struct {
    const char *title, *caption; // Markup. The caption may be NULL.
    const char *path;            // Of an SVG file, or NULL.
    tb_texts notes;
} report_illustration;

typedef TB_LIST(report_illustration) report_illustrations;

#define REPORT_ROW_KINDS "case,round,sample,point"

typedef struct {
    tb_texts columns;
    const char *per; // What a row of CSV is: one of REPORT_ROW_KINDS.
    report_table_look table;
    report_names names;
    report_illustrations charts; // For a page.
    bool hides_paths;            // In a page's commands.
} report_request;
