#include "harness/cli/command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "core/base/processor.h"
#include "harness/plugins/python.h"
#include "harness/run/affinity.h"
#include "harness/run/process.h"
#include "harness/run/provenance.h"
#include "harness/run/worker.h"

static const cli_command *const commands[] = {
    &cli_list,    &cli_verify,  &cli_bench, &cli_selftest, &cli_report, &cli_plot,
    &cli_figures, &cli_compare, &cli_ab,    &cli_history,  &cli_merge,  &cli_dataset};

const cli_command *cli_command_at(int i) {
    return i < TB_COUNT(commands) ? commands[i] : NULL;
}

static void print_overview(FILE *out) {
    fputs("twinbench checks, times and charts paired CPU and GPU implementations.\n\nusage: "
          "twinbench COMMAND [ARGUMENTS]\n\n",
          out);
    for (int i = 0; i < TB_COUNT(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs(
        "\n'twinbench COMMAND --help' lists a command's options; 'twinbench --version' names the "
        "build.\n"
        "Exit status: 0 passed, 1 a check failed or a case regressed, 2 wrong usage or bad "
        "input,\n3 a case is unconfirmed or could not be run, or an output could not be written.\n",
        out);
}

static tb_status find_command(const char *name, const cli_command **command) {
    tb_texts names = {0};
    for (int i = 0; i < TB_COUNT(commands); i++) {
        TB_PUSH(&names, commands[i]->name);
        if (strcmp(commands[i]->name, name) == 0)
            *command = commands[i];
    }
    return *command ? TB_OK
                    : TB_FAIL(TB_BAD_INPUT, "unknown command '%s'%s", name,
                              tb_suggest_among(names, name, "; see 'twinbench --help'"));
}

static bool asks_for_help(const char *word) {
    return tb_listed("--help,-h", word);
}

// OpenBLAS chooses its kernel as it loads, so a better choice takes a new start.
static void mend_blas_kernel(char **argv) {
    const char *better = run_better_blas_kernel();
    if (!better || plugins_python())
        return;
    if (getenv("OPENBLAS_CORETYPE")) {
        tb_say("warning: OpenBLAS uses its %s kernel, which is older than this processor and "
               "slows the CPU's rows; try OPENBLAS_CORETYPE=%s",
               run_blas_kernel(), better);
        return;
    }
    tb_say("warning: OpenBLAS chose its %s kernel, which is older than this processor; going on "
           "with OPENBLAS_CORETYPE=%s",
           run_blas_kernel(), better);
    setenv("OPENBLAS_CORETYPE", better, 0);
    execv("/proc/self/exe", argv);
}

static bool runs_figures(char **argv) {
    for (; *argv; argv++)
        if (tb_listed("--list,--show,--from", tb_before(*argv, "=")))
            return false;
    return true;
}

static tb_status check_environment(void) {
    const char *simd = getenv("TWINBENCH_SIMD");
    if (simd && *simd && !tb_listed(TB_SIMD_NAMES, simd))
        return TB_FAIL(TB_BAD_INPUT, "TWINBENCH_SIMD is '%s', which is not one of " TB_SIMD_NAMES,
                       simd);
    return TB_OK;
}

static tb_status run_command(const tb_catalogue *catalogue, const cli_command *command, char **argv,
                             cli_exit *exit_status) {
    for (char **word = argv + 2; *word; word++)
        if (asks_for_help(*word))
            return cli_help(catalogue, command, argv + 2);
    TB_TRY(check_environment());
    if (command == &cli_bench || command == &cli_ab ||
        (command == &cli_figures && runs_figures(argv)))
        mend_blas_kernel(argv);
    const tb_texts words = tb_texts_until_null((const char *const *)argv + 2);
    TB_EACH (word, words)
        if (!tb_is_utf8(word))
            return TB_FAIL(TB_BAD_INPUT, "the argument '%s' is not UTF-8 text", word);
    cli_arguments arguments;
    if (cli_parse(command->options, command->takes_axes, words, &arguments) != TB_OK)
        return cli_refuse_arguments(catalogue, command, words);
    return command->run(catalogue, &arguments, exit_status);
}

static tb_status dispatch(const tb_catalogue *catalogue, char **argv, cli_exit *exit_status) {
    const cli_command *command = NULL;
    const bool is_help = asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0;
    if (strcmp(argv[1], "--version") == 0) {
        printf("twinbench %s\n", run_version().text);
    } else if (is_help && !argv[2]) {
        print_overview(stdout);
    } else {
        TB_TRY(find_command(argv[is_help ? 2 : 1], &command));
        TB_TRY(is_help ? cli_help(catalogue, command, argv + 3)
                       : run_command(catalogue, command, argv, exit_status));
    }
    errno = 0;
    if ((fflush(stdout) != 0 || ferror(stdout)) && !run_caught_signal())
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot write the output%s%s", errno ? ": " : "",
                       errno ? strerror(errno) : "");
    return TB_OK;
}

int cli_main(const tb_catalogue *catalogue, int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return CLI_BAD_INPUT;
    }
    run_settle_threads();
    plugins_note_command(argv);
    if (strcmp(argv[1], RUN_WORKER_COMMAND) == 0)
        return run_worker_main(catalogue);
    signal(SIGXFSZ, SIG_IGN); // The write then fails, as on a full disk.
    run_unbind();
    cli_exit exit_status = CLI_PASSED;
    tb_arena arena = {0}, *outer = tb_use_arena(&arena);
    const tb_status status = dispatch(catalogue, argv, &exit_status);
    tb_use_arena(outer);
    tb_arena_release(&arena);
    if (status != TB_OK)
        tb_say("%s", tb_reason());
    if (run_caught_signal()) { // Ending by the signal itself stops a calling script too.
        signal(run_caught_signal(), SIG_DFL);
        raise(run_caught_signal());
    }
    if (status == TB_OK)
        return (int)exit_status;
    return status == TB_BAD_INPUT ? CLI_BAD_INPUT : CLI_NOT_RUN;
}
