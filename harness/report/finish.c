#include "harness/report/finish.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "harness/report/escape.h"
#include "harness/report/tool.h"

// As in plots/style.gp.
#define FAMILY "Arial"

static unsigned char *find(tb_bytes picture, const char *text) {
    return memmem(picture.data, picture.size, text, strlen(text));
}

// The option that asks hb-subset for the picture's characters. The caller frees it.
static char *letters_of(tb_bytes picture) {
    tb_string option = {0};
    tb_append(&option, "--text= ");
    for (size_t i = 0, length = 0; i < picture.size; i += length) {
        for (length = 1; i + length < picture.size && (picture.data[i + length] & 0xc0) == 0x80;)
            length++;
        const tb_words letter = tb_show("%.*s", (int)length, (const char *)picture.data + i);
        if (picture.data[i] > ' ' && !strstr(option.text + strlen("--text="), letter.text))
            tb_append(&option, letter.text);
    }
    return option.text;
}

static tb_status load_font(tb_pool *pool, tb_bytes picture, tb_bytes *font) {
    tb_bytes found;
    TB_TRY(report_run_tool(".", (const char *[]){"fc-match", "-f", "%{file}", FAMILY, NULL}, pool,
                           &found));
    if (found.size == 0)
        return TB_FAIL(TB_UNSUPPORTED, "no font is installed");
    char *path = tb_format("%.*s", (int)found.size, (const char *)found.data),
         *letters = letters_of(picture);
    tb_pool_own(pool, path);
    tb_pool_own(pool, letters);
    const char *const subset[] = {
        "hb-subset", "--no-hinting", letters, "--output-file=/dev/stdout", path, NULL};
    return report_run_tool(".", subset, pool, font) == TB_OK ? TB_OK
                                                             : tb_map_file(path, pool, font);
}

tb_status report_embed_font(tb_pool *pool, tb_bytes *picture) {
    const unsigned char *title = find(*picture, "<title>");
    tb_bytes font;
    if (!title)
        return TB_OK;
    TB_TRY(load_font(pool, *picture, &font));
    const size_t before = (size_t)(title - picture->data);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return TB_FAIL(TB_NO_MEMORY, "out of memory");
    fwrite(picture->data, 1, before, out);
    fputs("<style>@font-face { font-family: " FAMILY "; src: url(data:font/ttf;base64,", out);
    report_put_base64(out, font.data, font.size);
    fputs("); }</style>\n", out);
    fwrite(title, 1, picture->size - before, out);
    fclose(out);
    tb_pool_own(pool, text);
    *picture = (tb_bytes){(unsigned char *)text, size};
    return TB_OK;
}

// Blanks keep the offsets of the file's objects.
void report_remove_date(tb_bytes picture) {
    unsigned char *start = find(picture, "/CreationDate (");
    const unsigned char *end =
        start ? memchr(start, ')', picture.size - (size_t)(start - picture.data)) : NULL;
    if (end)
        memset(start, ' ', (size_t)(end + 1 - start));
}
