// What bench, verify and figures share: a plan is run into a results folder, and then summed up.
#pragma once

#include "harness/cli/command.h"
#include "harness/results/set.h"
#include "harness/run/selection.h"

// Under --resume, the arguments that these calls get are the stored run's.
typedef struct {
    const cli_command *command;
    bool timed, prints_tables;
    // Gives the cases, with those of one problem next to each other.
    tb_status (*plan)(const run_request *request, results_cases *cases);
    // Called once a timed run has got to its end. It may worsen an exit status of CLI_PASSED.
    tb_status (*draw)(const cli_arguments *arguments, const char *folder, const results_set *set,
                      cli_exit *exit_status);
} cli_job;

tb_status cli_run_job(const cli_job *kind, const tb_catalogue *catalogue,
                      const cli_arguments *arguments, cli_exit *exit_status);
