#include "harness/figures/commands.h"

#include <ctype.h>

#include "core/base/text.h"

// Past its closing quote, or at the end of its line.
static const char *end_of_string(const char *at) {
    const char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && (at[1] == '\n' || (quote == '"' && at[1])) ? 2 : 1;
    return at + (*at == quote);
}

static const char *end_of_command(const char *at) {
    while (*at && !strchr(";\n{}#", *at)) {
        if (*at == '\'' || *at == '"')
            at = end_of_string(at);
        else
            at += *at == '\\' && at[1] == '\n' ? 2 : 1;
    }
    return at;
}

static const char *on_one_line(const char *start, const char *end) {
    char *text = tb_substring(start, (size_t)(end - start));
    for (char *at = text; (at = strstr(at, "\\\n"));)
        memmove(at, at + 2, strlen(at + 2) + 1);
    return tb_trim(text);
}

// What follows the condition of `if (...) COMMAND`, or else the text itself.
static const char *after_condition(const char *text) {
    const char *at = text, *word = figures_take_word(&at);
    if (strcmp(word, "if") != 0)
        return strcmp(word, "else") == 0 ? at : text;
    for (int depth = 0; *at && (depth += (*at == '(') - (*at == ')')) > 0;)
        at++;
    return *at ? at + 1 + strspn(at + 1, " \t") : at;
}

figures_commands figures_commands_of(const char *script) {
    figures_commands commands = {0};
    int depth = 0;
    bool is_conditional = false;
    for (const char *at = script; *at;) {
        const char *end = end_of_command(at), *whole = on_one_line(at, end),
                   *text = after_condition(whole),
                   *block = *text == '$' ? strstr(text, "<<") : NULL;
        is_conditional |= text != whole && *text;
        if (*text)
            TB_PUSH(&commands, {(size_t)(at - script), (size_t)(end - script), text,
                                depth > 0 || is_conditional});
        if (block) {
            const char *last =
                strstr(end, tb_sprintf("\n%s", block + 2 + strspn(block + 2, " \t")));
            end = last ? last + 1 : end + strlen(end);
        }
        end += block || *end == '#' ? strcspn(end, "\n") : 0;
        depth += (*end == '{') - (*end == '}');
        is_conditional &= *end != '\n';
        at = end + (*end != '\0');
    }
    return commands;
}

const char *figures_take_word(const char **text) {
    const char *start = *text, *end = start;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    *text = end + strspn(end, " \t");
    return tb_substring(start, (size_t)(end - start));
}

// Within single quotes a quote is doubled, and within double ones it has a backslash.
const char *figures_string_in(const char *text) {
    const char quote = *text;
    char *content = tb_alloc(1, strlen(text) + 1), *to = content;
    if (quote != '\'' && quote != '"')
        return NULL;
    for (text++; *text; *to++ = *text++) {
        if (*text == quote && !(quote == '\'' && text[1] == quote))
            return text[1] ? NULL : content;
        text +=
            *text == quote || (quote == '"' && *text == '\\' && text[1] && strchr("\"\\", text[1]));
    }
    return NULL;
}

bool figures_abbreviates(const char *word, const char *name) {
    const char *whole = tb_join(tb_split(name, "$"), "");
    return strlen(word) >= strcspn(name, "$") && strncmp(word, whole, strlen(word)) == 0;
}
