// The frame of a NEXUS file: blocks of commands.
#pragma once

#include "datasets/phylo/scanner.h"

// What ends a word that is not quoted.
#define PHYLO_NEXUS_ENDS " \t\n;,=["

bool phylo_is_nexus(const tb_source *source);

typedef struct {
    phylo_scanner scanner;
    char block[16], command[16]; // In lower case. Both are empty at the end of the file.
    bool in_command;
} phylo_nexus;

phylo_nexus phylo_nexus_open(const tb_source *source, tb_pool *pool);

// Passes over the rest of the current command, and reads the first word of the next one.
tb_status phylo_nexus_next(phylo_nexus *nexus);

// `blocks` is comma-separated.
bool phylo_nexus_is_at(const phylo_nexus *nexus, const char *blocks, const char *command);

// Whether the file has that command. A fault in it counts as a yes, for its reader to name.
bool phylo_nexus_has(const tb_source *source, const char *blocks, const char *command);

// The command's next NAME or NAME=VALUE. The name is in lower case, and NULL after the last.
tb_status phylo_nexus_option(phylo_nexus *nexus, char **name, char **value);
