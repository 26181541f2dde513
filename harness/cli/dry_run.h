// --dry-run: what a plan holds, without running it.
#pragma once

#include "harness/cli/command.h"

void cli_print_plan(const tb_catalogue *catalogue, const json_t *cases);
