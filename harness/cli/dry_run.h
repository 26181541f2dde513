// --dry-run: what a plan holds, without running it.
#pragma once

#include "harness/cli/command.h"

void cli_print_plan(const tb_catalogue *catalogue, const json_t *cases);

// The run record, and the cases' records as far as they are known, a line each.
void cli_print_plan_records(const json_t *run, const json_t *cases);
