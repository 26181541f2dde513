// A command's help, and advice on an option that it lacks.
#include "harness/cli/list.h"
#include "harness/cli/planning.h"

static void print_option(const cli_command *command, const cli_option *option) {
    const char *gap = strstr(option->help, "%s");
    printf("  %-27s %s\n", tb_sprintf("--%s %s", option->name, option->value ? option->value : ""),
           gap ? tb_sprintf("%s%s%s", tb_before(option->help, "%"), command->choices(), gap + 2)
               : option->help);
}

static void print_help(const cli_command *command) {
    printf("usage: twinbench %s %s\n\n%c%s.\n", command->name, command->operands,
           command->summary[0] - 'a' + 'A', command->summary + 1);
    if (command->details)
        printf("%s\n", command->details);
    const cli_options options = cli_options_of(command->options);
    fputs(options.count > 0 ? "\n" : "", stdout);
    TB_EACH_AT (option, options)
        print_option(command, option);
}

// Plug-ins are loaded first, since that
// may start the program anew.
tb_status cli_help(const tb_catalogue *catalogue, const cli_command *command, char **argv) {
    const tb_texts words =
        tb_without(tb_texts_until_null((const char *const *)argv), TB_TEXTS_OF("--help", "-h"));
    const bool has_patterns = command->takes_axes && command != &cli_figures;
    cli_arguments arguments = {0};
    if (has_patterns && cli_parse(command->options, true, words, &arguments) == TB_OK)
        TB_TRY(cli_load_plugins(&catalogue, &arguments));
    print_help(command);
    if (arguments.operands.count == 0)
        return TB_OK;
    cli_print_benchmarks(catalogue, arguments.operands, "\n");
    if (command == &cli_ab) // Its first operands are programs.
        return TB_OK;
    return run_check_request(&(run_request){catalogue, arguments.operands, .other_options = ""});
}

static bool has_option(const cli_command *command, const char *name) {
    const cli_options options = cli_options_of(command->options);
    return TB_NAMED(options, name);
}

// What does the job of an option that a command lacks, or NULL.
static const char *advice_on(const tb_catalogue *catalogue, const cli_command *command,
                             const char *name) {
    bool is_axis = strcmp(name, "impl") == 0 || strcmp(name, "benchmark") == 0;
    tb_texts others = {0};
    if (command->advise && command->advise(name))
        return command->advise(name);
    for (const tb_benchmark *const *each = catalogue->benchmarks; *each; each++)
        is_axis |= tb_axis_named(*each, name) != NULL;
    if (is_axis && has_option(command, "where"))
        return tb_sprintf("to pick cases, use --where %s=VALUES", name);
    for (int i = 0; cli_command_at(i); i++)
        if (has_option(cli_command_at(i), name))
            TB_PUSH(&others, cli_command_at(i)->name);
    return others.count > 0 ? tb_sprintf("it is an option of %s", tb_join(others, ", ")) : NULL;
}

tb_status cli_refuse_arguments(const tb_catalogue *catalogue, const cli_command *command,
                               tb_texts words) {
    const char *reason = tb_sprintf("%s", tb_reason());
    TB_EACH (word, words) {
        const char *name = strncmp(word, "--", 2) == 0 ? tb_before(word + 2, "=") : "";
        if (command->takes_axes || !*name || has_option(command, name))
            continue;
        const char *advice = advice_on(catalogue, command, name);
        if (advice)
            return TB_FAIL(TB_BAD_INPUT, "unknown option --%s; %s", name, advice);
        if (!strstr(reason, "did you mean") && has_option(command, "where"))
            return TB_FAIL(TB_BAD_INPUT,
                           "%s; an axis is picked with --where AXIS=VALUES, and "
                           "'twinbench %s --help' lists the options",
                           reason, command->name);
        break;
    }
    return TB_FAIL(TB_BAD_INPUT, "%s", reason);
}
