// Splits a command's arguments into options, axes and operands.
#pragma once

#include "core/base/json.h"
#include "core/base/status.h"

typedef struct {
    const char *name;
    const char *value; // How the help names its value, or NULL for a flag.
    const char *help;
} cli_option;

typedef struct {
    json_t *words;   // All the arguments, as they were given.
    json_t *options; // From each known option that was given to the array of its values.
    json_t *axes;    // The same for all other options.
    json_t *operands;
    char *option_names; // Comma-separated.
} cli_arguments;

// `tables` ends in NULL, and each table in a zeroed entry. Values follow their option or an '='.
// Release the arguments whatever this returns.
tb_status cli_parse(const cli_option *const *tables, bool takes_axes, json_t *words,
                    cli_arguments *arguments);

void cli_release(cli_arguments *arguments);

bool cli_has(const cli_arguments *arguments, const char *name);

// The last value given, or the fallback.
const char *cli_text(const cli_arguments *arguments, const char *name, const char *fallback);

// These leave `*value` alone if the option was not given.
tb_status cli_real(const cli_arguments *arguments, const char *name, double least, double most,
                   double *value);
tb_status cli_integer(const cli_arguments *arguments, const char *name, int least, int most,
                      int *value);
tb_status cli_choice(const cli_arguments *arguments, const char *name, const char *choices,
                     const char **value);
