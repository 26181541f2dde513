// Splits a command's arguments into options, axes and operands.
#pragma once

#include "core/base/list.h"

typedef struct {
    const char *name;
    const char *value; // How the help names its value, or NULL for a flag.
    const char *help;
} cli_option;

typedef struct {
    tb_texts words;     // All the arguments, as they were given.
    tb_options options; // Those that the command knows,
    tb_options axes;    // and all others.
    tb_texts operands;
    const char *option_names; // Comma-separated.
} cli_arguments;

typedef TB_LIST(cli_option) cli_options;

// `tables` ends in NULL, and each table in a zeroed entry.
cli_options cli_options_of(const cli_option *const *tables);

// Values follow their option or an '='.
tb_status cli_parse(const cli_option *const *tables, bool takes_axes, tb_texts words,
                    cli_arguments *arguments);

// All the values that were given for an option.
static inline tb_texts cli_texts(const cli_arguments *arguments, const char *name) {
    return tb_option_texts(arguments->options, name);
}

static inline bool cli_has(const cli_arguments *arguments, const char *name) {
    return cli_texts(arguments, name).count > 0;
}

// The last value given, or the fallback.
const char *cli_text(const cli_arguments *arguments, const char *name, const char *fallback);

// These leave `*value` alone if the option was not given.
tb_status cli_real(const cli_arguments *arguments, const char *name, double least, double most,
                   double *value);
tb_status cli_integer(const cli_arguments *arguments, const char *name, int least, int most,
                      int *value);
tb_status cli_choice(const cli_arguments *arguments, const char *name, const char *choices,
                     const char **value);
