#include "harness/cli/arguments.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

cli_options cli_options_of(const cli_option *const *tables) {
    cli_options all = {0};
    for (; *tables; tables++)
        for (const cli_option *option = *tables; option->name; option++)
            TB_PUSH(&all, *option);
    return all;
}

static bool is_option(const char *word) {
    return strncmp(word, "--", 2) == 0;
}

// Takes the option at word `*at`, and moves on if it takes the next word as its value.
static tb_status take_option(cli_options known, bool takes_axes, int *at,
                             cli_arguments *arguments) {
    const char *word = arguments->words.items[*at], *equals = strchr(word, '='),
               *name = tb_before(word + 2, "=");
    const cli_option *option = TB_NAMED(known, name);
    const bool is_flag = option && !option->value,
               takes_next = !is_flag && !equals && *at + 1 < arguments->words.count &&
                            !is_option(arguments->words.items[*at + 1]);
    if (!option && !takes_axes)
        return TB_FAIL(TB_BAD_INPUT, "unknown option --%s%s", name,
                       tb_suggest(arguments->option_names, name).text);
    if (is_flag && equals)
        return TB_FAIL(TB_BAD_INPUT, "--%s takes no value", name);
    if (option && !is_flag && !equals && !takes_next)
        return TB_FAIL(TB_BAD_INPUT, "--%s needs a value: %s", name, option->value);
    // An axis without a value gets an empty one, so that a misspelt flag is refused by its name.
    const char *value = equals ? equals + 1 : "";
    tb_add_to_option(option ? &arguments->options : &arguments->axes, name,
                     takes_next ? arguments->words.items[++*at] : value);
    return TB_OK;
}

tb_status cli_parse(const cli_option *const *tables, bool takes_axes, tb_texts words,
                    cli_arguments *arguments) {
    const cli_options known = cli_options_of(tables);
    tb_texts names = TB_TEXTS_OF("help");
    tb_add_texts(&names, TB_NAMES_IN(known));
    *arguments = (cli_arguments){.words = words, .option_names = tb_join(names, ",")};
    bool options_ended = false;
    for (int at = 0; at < words.count; at++) {
        const char *word = words.items[at];
        if (options_ended || word[0] != '-')
            TB_PUSH(&arguments->operands, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (!is_option(word))
            return TB_FAIL(TB_BAD_INPUT, "unknown option %s; options start with two dashes", word);
        else
            TB_TRY(take_option(known, takes_axes, &at, arguments));
    }
    return TB_OK;
}

const char *cli_text(const cli_arguments *arguments, const char *name, const char *fallback) {
    const tb_texts texts = cli_texts(arguments, name);
    return texts.count > 0 ? texts.items[texts.count - 1] : fallback;
}

tb_status cli_real(const cli_arguments *arguments, const char *name, double least, double most,
                   double *value) {
    const char *text = cli_text(arguments, name, NULL);
    if (text && !(tb_parse_real(text, value) && least <= *value && *value <= most))
        return TB_FAIL(TB_BAD_INPUT, "--%s %s: give a number from %g to %g", name, text, least,
                       most);
    return TB_OK;
}

tb_status cli_integer(const cli_arguments *arguments, const char *name, int least, int most,
                      int *value) {
    double number = *value;
    if (cli_real(arguments, name, least, most, &number) != TB_OK || number != floor(number))
        return TB_FAIL(TB_BAD_INPUT, "--%s %s: give a whole number from %d to %d", name,
                       cli_text(arguments, name, ""), least, most);
    *value = (int)number;
    return TB_OK;
}

tb_status cli_choice(const cli_arguments *arguments, const char *name, const char *choices,
                     const char **value) {
    *value = cli_text(arguments, name, *value);
    if (!tb_listed(choices, *value))
        return TB_FAIL(TB_BAD_INPUT, "--%s: '%s' is not one of %s%s", name, *value, choices,
                       tb_suggest(choices, *value).text);
    return TB_OK;
}
