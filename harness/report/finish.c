#include "harness/report/finish.h"

#include <string.h>

#include "core/base/map.h"
#include "core/base/text.h"
#include "harness/report/escape.h"
#include "harness/report/tool.h"

// As in plots/style.gp.
#define FAMILY "Arial"

// The code points in the text, as hb-subset takes them.
static const char *letters_of(const char *text) {
    tb_texts codes = {0};
    tb_map seen = {.in_arena = true};
    while (*text) {
        const int32_t code = tb_next_character(&text);
        if (code >= ' ' && tb_map_add(&seen, (uint64_t)code))
            TB_PUSH(&codes, tb_sprintf("%x", code));
    }
    return tb_sprintf("--unicodes=%s", tb_join(codes, ","));
}

tb_status report_embed_font(tb_bytes *picture) {
    const char *text = tb_substring((const char *)picture->data, picture->size),
               *title = strstr(text, "<title>");
    tb_bytes found, font;
    if (!title)
        return TB_OK;
    TB_TRY(report_run_tool(".", TB_TEXTS_OF("fc-match", "-f", "%{file}", FAMILY), &found));
    if (found.size == 0)
        return TB_FAIL(TB_UNSUPPORTED, "no font is installed");
    const char *path = tb_substring((const char *)found.data, found.size);
    tb_pool pool = {0};
    if (report_run_tool(".",
                        TB_TEXTS_OF("hb-subset", "--no-hinting", letters_of(text),
                                    "--output-file=/dev/stdout", path),
                        &font) != TB_OK)
        TB_TRY(tb_map_file(path, &pool, &font));
    text = tb_sprintf("%.*s<style>@font-face { font-family: " FAMILY
                      "; src: url(data:font/ttf;base64,%s); }</style>\n%s",
                      (int)(title - text), text, report_base64(font.data, font.size), title);
    *picture = (tb_bytes){(const unsigned char *)text, strlen(text)};
    tb_pool_release(&pool);
    return TB_OK;
}

void report_keep_blanks(tb_bytes *picture) {
    static const char bare[] = "<text>";
    const char *text = tb_substring((const char *)picture->data, picture->size);
    tb_texts parts = {0};
    for (const char *at = NULL; (at = strstr(text, bare)); text = at + strlen(bare))
        TB_PUSH(&parts, tb_substring(text, (size_t)(at - text)));
    TB_PUSH(&parts, text);
    text = tb_join(parts, "<text xml:space=\"preserve\">");
    *picture = (tb_bytes){(const unsigned char *)text, strlen(text)};
}

// Blanks keep the offsets of the file's objects.
void report_remove_date(tb_bytes picture) {
    static const char mark[] = "/CreationDate (";
    unsigned char *start = memmem(picture.data, picture.size, mark, strlen(mark));
    const unsigned char *end =
        start ? memchr(start, ')', picture.size - (size_t)(start - picture.data)) : NULL;
    if (end)
        memset(start, ' ', (size_t)(end + 1 - start));
}
