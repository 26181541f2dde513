// A gnuplot script, taken apart into its commands.
#pragma once

#include "core/base/list.h"

typedef struct {
    size_t start, end; // Its place in the script.
    const char *text;  // On one line, without a comment.
    bool is_nested;    // Within braces, or after an `if` on its line.
} figures_command;

typedef TB_LIST(figures_command) figures_commands;

// The lines of data blocks are passed over.
figures_commands figures_commands_of(const char *script);

// Takes the next word off a command. It is "" if none follows.
const char *figures_take_word(const char **text);

// The content of a text that is one quoted string and no more, or NULL.
const char *figures_string_in(const char *text);

// Whether a word is a name, or short for it. The name has a '$' after its shortest form.
bool figures_abbreviates(const char *word, const char *name);
