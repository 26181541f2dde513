#include "datasets/phylo/nexus.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char *first_word(const tb_source *source) {
    return source->text + strspn(source->text, " \t\n");
}

bool phylo_is_nexus(const tb_source *source) {
    return strncasecmp(first_word(source), "#nexus", strlen("#nexus")) == 0;
}

phylo_nexus phylo_nexus_open(const tb_source *source, tb_pool *pool) {
    const size_t header = phylo_is_nexus(source) ? strlen("#nexus") : 0;
    return (phylo_nexus){.scanner = {source, first_word(source) + header, pool}};
}

static char *lower(char *word) {
    for (char *c = word; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return word;
}

static tb_status take_keyword(phylo_scanner *scanner, char keyword[16]) {
    TB_TRY(phylo_skip_space(scanner));
    const char *start = scanner->at;
    TB_TRY(phylo_take_word(scanner, PHYLO_NEXUS_ENDS "*", NULL));
    const ptrdiff_t length = scanner->at - start;
    snprintf(keyword, 16, "%.*s", length < 15 ? (int)length : 15, start);
    lower(keyword);
    return TB_OK;
}

static tb_status finish_command(phylo_scanner *scanner) {
    for (bool ended = false; !ended && *scanner->at;) {
        TB_TRY(phylo_take_word(scanner, PHYLO_NEXUS_ENDS "(", NULL));
        TB_TRY(phylo_take_mark(scanner, ';', &ended));
        scanner->at += !ended && *scanner->at && strchr(",=(", *scanner->at);
    }
    return TB_OK;
}

tb_status phylo_nexus_next(phylo_nexus *nexus) {
    do {
        if (nexus->in_command)
            TB_TRY(finish_command(&nexus->scanner));
        nexus->in_command = true;
        TB_TRY(take_keyword(&nexus->scanner, nexus->command));
        if (strcmp(nexus->command, "begin") == 0)
            TB_TRY(take_keyword(&nexus->scanner, nexus->block));
    } while (!*nexus->command && *nexus->scanner.at);
    if (!*nexus->command || tb_listed("end,endblock", nexus->command))
        *nexus->block = '\0';
    return TB_OK;
}

bool phylo_nexus_is_at(const phylo_nexus *nexus, const char *blocks, const char *command) {
    return *nexus->block && tb_listed(blocks, nexus->block) && strcmp(nexus->command, command) == 0;
}

bool phylo_nexus_has(const tb_source *source, const char *blocks, const char *command) {
    phylo_nexus nexus = phylo_nexus_open(source, NULL);
    while (phylo_nexus_next(&nexus) == TB_OK && !phylo_nexus_is_at(&nexus, blocks, command))
        if (!*nexus.command)
            return false;
    return true;
}

tb_status phylo_nexus_option(phylo_nexus *nexus, char **name, char **value) {
    phylo_scanner *scanner = &nexus->scanner;
    *name = NULL;
    TB_TRY(phylo_skip(scanner, " \t\n,="));
    if (*scanner->at == ';' || !*scanner->at)
        return TB_OK;
    bool has_value = false;
    TB_TRY(phylo_take_word(scanner, PHYLO_NEXUS_ENDS, name));
    *value = lower(*name) + strlen(*name);
    TB_TRY(phylo_take_mark(scanner, '=', &has_value));
    return has_value ? phylo_take_word(scanner, " \t\n;[", value) : TB_OK;
}
