// From figures' recipes to the cases of their sweeps.
#pragma once

#include "harness/cli/command.h"

// Appends each case once, with the figures that want it, and those of one problem next to each
// other. The arguments' axes replace the recipes' own wherever a benchmark has them.
tb_status cli_plan_recipes(const tb_catalogue *catalogue, const cli_arguments *arguments,
                           const char *preset, const json_t *recipes, json_t *cases);
