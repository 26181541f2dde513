#include "datasets/phylo/scanner.h"

#include <string.h>

tb_status phylo_skip(phylo_scanner *scanner, const char *blanks) {
    while (*(scanner->at += strspn(scanner->at, blanks)) == '[') {
        const char *start = scanner->at++;
        for (int64_t depth = 1; depth > 0; scanner->at++) {
            if (!*scanner->at)
                return TB_FAIL_AT(scanner->source, start, "this comment's '[' is never closed");
            depth += (*scanner->at == '[') - (*scanner->at == ']');
        }
    }
    return TB_OK;
}

tb_status phylo_skip_space(phylo_scanner *scanner) {
    return phylo_skip(scanner, " \t\n\f\v");
}

tb_status phylo_take_mark(phylo_scanner *scanner, char mark, bool *taken) {
    TB_TRY(phylo_skip_space(scanner));
    *taken = *scanner->at == mark;
    scanner->at += *taken;
    return TB_OK;
}

tb_status phylo_keep_text(tb_pool *pool, const char *from, const char *end, char **text) {
    TB_TRY(tb_pool_take(pool, end - from + 1, 1, text));
    *text = tb_trim(memcpy(*text, from, (size_t)(end - from)));
    return TB_OK;
}

// A doubled quote stands for one.
static tb_status take_quoted(phylo_scanner *scanner, char **word) {
    const char *start = scanner->at, *end = strchr(start + 1, *start);
    while (end && end[1] == *start)
        end = strchr(end + 2, *start);
    if (!end)
        return TB_FAIL_AT(scanner->source, start, "this quote is never closed");
    scanner->at = end + 1;
    if (!word)
        return TB_OK;
    TB_TRY(tb_pool_take(scanner->pool, end - start, 1, word));
    char *to = *word;
    for (const char *from = start + 1; from < end; from += 1 + (*from == *start))
        *to++ = *from;
    return TB_OK;
}

tb_status phylo_take_word(phylo_scanner *scanner, const char *ends, char **word) {
    TB_TRY(phylo_skip_space(scanner));
    const char *start = scanner->at;
    if (*start == '\'' || *start == '"')
        return take_quoted(scanner, word);
    scanner->at += strcspn(start, ends);
    return word ? phylo_keep_text(scanner->pool, start, scanner->at, word) : TB_OK;
}
