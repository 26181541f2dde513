#include "datasets/phylo/model_scanner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_of_name(char c) {
    return isalnum((unsigned char)c) || (c && strchr("_.-", c));
}

tb_words phylo_take_model_name(const char **at) {
    tb_words name = {""};
    *at += strspn(*at, " ");
    for (size_t i = 0; i + 1 < sizeof name.text && is_of_name(**at); i++)
        name.text[i] = (char)toupper((unsigned char)*(*at)++);
    return name;
}

bool phylo_take_model_mark(phylo_model_scanner *scanner, char mark) {
    const char *next = scanner->at + strspn(scanner->at, " ");
    if (*next == mark)
        scanner->at = next + 1;
    return *next == mark;
}

tb_status phylo_expected(const phylo_model_scanner *scanner, const char *what) {
    return *scanner->at ? TB_FAIL(TB_BAD_INPUT, "expected %s at '%.40s'", what, scanner->at)
                        : TB_FAIL(TB_BAD_INPUT, "expected %s at its end", what);
}

tb_status phylo_take_number(phylo_model_scanner *scanner, double *number) {
    char *end = NULL;
    *number = strtod(scanner->at, &end);
    if (end == scanner->at || !(*number >= 0 && *number <= 1e12))
        return phylo_expected(scanner, "a number from 0 to 1e12");
    scanner->at = end;
    return TB_OK;
}

void phylo_spell(phylo_model_scanner *scanner, const char *addition) {
    char *longer = tb_format("%s%.*s%s", scanner->spelled, (int)(scanner->at - scanner->copied),
                             scanner->copied, addition);
    free(scanner->spelled);
    scanner->spelled = longer;
    scanner->copied = scanner->at;
}

static void take_defaults(phylo_model_scanner *scanner, const char *defaults) {
    phylo_spell(scanner, "{");
    phylo_spell(scanner, defaults);
    phylo_spell(scanner, "}");
    for (char *end = NULL; defaults; defaults = *end ? end + 1 : NULL)
        scanner->numbers[scanner->count++] = strtod(defaults, &end);
}

static bool take_separator(phylo_model_scanner *scanner) {
    const bool slash = phylo_take_model_mark(scanner, '/');
    scanner->has_slashes |= slash;
    return slash || phylo_take_model_mark(scanner, ',');
}

tb_status phylo_take_numbers(phylo_model_scanner *scanner, const char *defaults) {
    scanner->count = 0;
    scanner->has_slashes = false;
    if (!phylo_take_model_mark(scanner, '{')) {
        if (defaults)
            take_defaults(scanner, defaults);
        return TB_OK;
    }
    do
        TB_TRY(phylo_take_number(scanner, &scanner->numbers[scanner->count++]));
    while (scanner->count < PHYLO_MAX_NUMBERS && take_separator(scanner));
    return phylo_take_model_mark(scanner, '}') ? TB_OK : phylo_expected(scanner, "',' or '}'");
}

tb_status phylo_check_count(const phylo_model_scanner *scanner, const char *name, int count,
                            const char *meaning) {
    if (scanner->count == count)
        return TB_OK;
    if (count == 0)
        return TB_FAIL(TB_BAD_INPUT, "%s takes no numbers", name);
    return TB_FAIL(TB_BAD_INPUT, "%s takes %d number%s in braces (%s), not %d", name, count,
                   count == 1 ? "" : "s", meaning, scanner->count);
}
