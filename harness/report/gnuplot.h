// A chart as files: its data, a script that needs nothing else, and the pictures.
#pragma once

#include "harness/report/chart.h"

#define REPORT_PICTURE_FORMATS "svg,png,pdf"

// Writes NAME.dat and NAME.gp into the folder.
tb_status report_write_chart(const results_set *set, const report_chart *chart, const char *folder,
                             const char *name);

// Has gnuplot draw NAME.FORMAT from them. Fails with TB_UNSUPPORTED if there is no gnuplot.
tb_status report_draw(const char *folder, const char *name, const char *format);
