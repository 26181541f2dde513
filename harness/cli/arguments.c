#include "harness/cli/arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

static const cli_option *find_option(const cli_option *const *tables, const char *name) {
    for (; *tables; tables++)
        for (const cli_option *option = *tables; option->name; option++)
            if (strcmp(option->name, name) == 0)
                return option;
    return NULL;
}

static bool is_option(const char *word) {
    return strncmp(word, "--", 2) == 0;
}

// Takes the option at word `*at`, and moves on if it takes the next word as its value.
static tb_status take_option(const cli_option *const *tables, bool takes_axes, size_t *at,
                             cli_arguments *arguments) {
    const char *word = json_string_value(json_array_get(arguments->words, *at)),
               *equals = strchr(word, '=');
    const char *next = json_string_value(json_array_get(arguments->words, *at + 1));
    const tb_words name = tb_show("%.*s", (int)strcspn(word + 2, "="), word + 2);
    const cli_option *option = find_option(tables, name.text);
    const bool is_flag = option && !option->value, has_value = equals || (next && !is_option(next));
    if (!option && !takes_axes)
        return TB_FAIL(TB_BAD_INPUT, "unknown option --%s%s", name.text,
                       tb_suggest(arguments->option_names, name.text).text);
    if (is_flag && equals)
        return TB_FAIL(TB_BAD_INPUT, "--%s takes no value", name.text);
    if (option && !is_flag && !has_value)
        return TB_FAIL(TB_BAD_INPUT, "--%s needs a value: %s", name.text, option->value);
    // An axis without a value gets an empty one, so that a misspelt flag is refused by its name.
    const char *value = is_flag || !has_value ? "" : equals ? equals + 1 : next;
    *at += value == next;
    json_array_append_new(
        tb_json_member(option ? arguments->options : arguments->axes, name.text, json_array),
        json_string(value));
    return TB_OK;
}

tb_status cli_parse(const cli_option *const *tables, bool takes_axes, json_t *words,
                    cli_arguments *arguments) {
    *arguments = (cli_arguments){.words = json_incref(words),
                                 .options = json_object(),
                                 .axes = json_object(),
                                 .operands = json_array(),
                                 .option_names = tb_format("help")};
    for (const cli_option *const *table = tables; *table; table++)
        for (const cli_option *option = *table; option->name; option++)
            tb_list_add(&arguments->option_names, option->name);
    bool options_ended = false;
    for (size_t at = 0; at < json_array_size(words); at++) {
        const char *word = json_string_value(json_array_get(words, at));
        if (options_ended || word[0] != '-')
            json_array_append(arguments->operands, json_array_get(words, at));
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (!is_option(word))
            return TB_FAIL(TB_BAD_INPUT, "unknown option %s; options start with two dashes", word);
        else
            TB_TRY(take_option(tables, takes_axes, &at, arguments));
    }
    return TB_OK;
}

void cli_release(cli_arguments *arguments) {
    json_decref(arguments->words);
    json_decref(arguments->options);
    json_decref(arguments->axes);
    json_decref(arguments->operands);
    free(arguments->option_names);
}

bool cli_has(const cli_arguments *arguments, const char *name) {
    return json_object_get(arguments->options, name);
}

const char *cli_text(const cli_arguments *arguments, const char *name, const char *fallback) {
    const json_t *values = json_object_get(arguments->options, name);
    return values ? json_string_value(json_array_get(values, json_array_size(values) - 1))
                  : fallback;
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
