// Where results go, and how a run that was cut short is found again.
#pragma once

#include "harness/cli/command.h"

// Creates a folder under results/, named after the time.
tb_status cli_new_results_folder(const char **folder);

// For --resume: the newest folder under results/ unless `*folder` is set, and the arguments to run
// with. Unless these have a pattern, an axis or a preset, those are the stored run's and then
// these.
tb_status cli_recall(const cli_command *command, const char **folder, cli_arguments *arguments);
