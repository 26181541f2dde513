// What bench, verify and figures share: a plan is run into a results folder, and then summed up.
#pragma once

#include "harness/cli/planning.h"
#include "harness/results/set.h"

// Under --resume, the arguments that these calls get are the stored run's.
typedef struct cli_job {
    const tb_catalogue *catalogue;
    const cli_command *command;
    bool timed, prints_tables;
    // Appends the case records, with those of one problem next to each other.
    tb_status (*plan)(const struct cli_job *job, const cli_arguments *arguments, const char *preset,
                      json_t *cases);
    // Called once a timed run has got to its end.
    tb_status (*draw)(const struct cli_job *job, const cli_arguments *arguments, const char *folder,
                      const results_set *set);
    void *context; // For those two.
} cli_job;

tb_status cli_run_job(const cli_job *given, const cli_arguments *arguments, cli_exit *exit_status);
