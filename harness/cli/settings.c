#include "harness/cli/settings.h"

#include <string.h>

#include "harness/run/case.h"

const cli_option cli_case_options[] = {
    {"preset", "quick|full", "the problems and variants that the axes start from (default quick)"},
    {"label", "KEY=VALUE", "store a note in the results; may be repeated"},
    {"dry-run", NULL, "list the cases, and run nothing"},
    {"timeout", "SECONDS", "for building a problem, and for each case (default 900)"},
    {"tolerance", "X", "your own limit on norm-wise errors, beside ours"},
    {"oracle-seconds", "SECONDS", "check a sample where the oracle would take longer (default 10)"},
    {"save-output", "DIR", "save problems, whole truths and outputs as .npy files"},
    {"launcher", "COMMAND", "what starts the processes of --ranks, given -n N (default mpirun)"},
    {"cache", "warm|cold", "cold evicts the last-level cache before each sample"},
    {0},
};

const cli_option cli_sweep_options[] = {
    {"out", "DIR", "the results folder (bench: a new one under results/; verify: none)"},
    {"resume", NULL, "go on with the results in --out, or the newest under results/"},
    {"shard", "I/N|auto",
     "run only that share of the cases; auto asks Slurm or MPI, and adds a folder to --out"},
    {"json", NULL, "print the results file's lines instead of tables"},
    {"rounds", "N", "fresh processes for each case (bench: 3; verify: 1)"},
    {"sample-seconds", "SECONDS", "the time for each case in a round (quick: 0.15; full: 0.5)"},
    {"energy-seconds", "SECONDS",
     "for metering a GPU's energy in round 1 (default 0.2; 0: not at all)"},
    {"profile", NULL, "one untimed run of each case, in this process"},
    {0},
};

tb_status cli_read_settings(const cli_arguments *arguments, bool timed, cli_settings *settings) {
    *settings = (cli_settings){.options = run_default_options(),
                               .preset = "quick",
                               .in_process = cli_has(arguments, "profile")};
    results_options *options = &settings->options;
    options->timed = timed && !settings->in_process;
    options->save_output = cli_text(arguments, "save-output", NULL);
    options->rounds = options->timed ? 3 : 1;
    const char *cache = "warm";
    TB_TRY(cli_choice(arguments, "cache", "warm,cold", &cache));
    options->cold_cache = strcmp(cache, "cold") == 0;
    TB_TRY(cli_choice(arguments, "preset", "quick,full", &settings->preset));
    if (strcmp(settings->preset, "full") == 0)
        options->sample_seconds = 0.5;
    else if (!timed)
        settings->preset = "verify";
    options->energy_seconds = 0.2;
    TB_TRY(cli_real(arguments, "energy-seconds", 0, 1e6, &options->energy_seconds));
    TB_TRY(cli_integer(arguments, "rounds", 1, 10000, &options->rounds));
    TB_TRY(cli_real(arguments, "timeout", 1e-3, 1e9, &options->timeout_seconds));
    TB_TRY(cli_real(arguments, "tolerance", 0, 1e9, &options->tolerance));
    TB_TRY(cli_real(arguments, "oracle-seconds", 0, 1e9, &options->oracle_seconds));
    return cli_real(arguments, "sample-seconds", 0, 1e6, &options->sample_seconds);
}

tb_status cli_read_labels(const cli_arguments *arguments, tb_values **labels) {
    const tb_texts given = cli_texts(arguments, "label");
    *labels = tb_new_values();
    TB_EACH (label, given) {
        const char *equals = strchr(label, '=');
        if (!equals || equals == label)
            return TB_FAIL(TB_BAD_INPUT, "--label %s: write KEY=VALUE", label);
        tb_set_text(*labels, tb_before(label, "="), equals + 1);
    }
    return TB_OK;
}

tb_texts cli_command_line(const cli_command *command, const cli_arguments *arguments) {
    tb_texts words = TB_TEXTS_OF("twinbench", command->name);
    TB_EXTEND(&words, arguments->words);
    return words;
}
