// The charts of the commands: their formats, and what is said of them.
#pragma once

#include "harness/cli/command.h"
#include "harness/report/picture.h"
#include "harness/results/set.h"

// Refuses a value of the option that is no list of picture formats.
tb_status cli_check_picture_formats(const cli_arguments *arguments, const char *option);

// Says where the charts are, or what kept them from being drawn, and releases their paths.
// It fails if they could not be written. Any other trouble is only a warning.
tb_status cli_tell_of_charts(const report_pictures *pictures, tb_status status);

// Leaves the HTML page in a folder. `charts` are as for report_print_page.
tb_status cli_write_page(const char *folder, const results_set *set, const json_t *charts);

// Leaves the standard charts and their page in a results folder.
tb_status cli_draw_standard(const char *folder, const results_set *set);
