#include "harness/report/finish.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "harness/report/escape.h"
#include "harness/report/tool.h"

// As in plots/style.gp.
#define FAMILY "Arial"

typedef struct {
    tb_bytes file, font;
    size_t at, length; // Of what is replaced.
} edit;

static bool find(edit *e, const char *text) {
    const unsigned char *found =
        e->file.size ? memmem(e->file.data, e->file.size, text, strlen(text)) : NULL;
    e->at = found ? (size_t)(found - e->file.data) : 0;
    return found;
}

static tb_status write_edited(FILE *out, const void *subject) {
    const edit *e = subject;
    fwrite(e->file.data, 1, e->at, out);
    if (e->font.size > 0) {
        fputs("<style>@font-face { font-family: " FAMILY "; src: url(data:font/ttf;base64,", out);
        report_put_base64(out, e->font.data, e->font.size);
        fputs("); }</style>\n", out);
    }
    fprintf(out, "%*s", (int)e->length, "");
    fwrite(e->file.data + e->at + e->length, 1, e->file.size - e->at - e->length, out);
    return TB_OK;
}

static tb_status write_bytes(FILE *out, const void *subject) {
    const tb_bytes *bytes = subject;
    fwrite(bytes->data, 1, bytes->size, out);
    return TB_OK;
}

static const char *path_in(tb_pool *pool, const char *folder, const char *name) {
    char *path = tb_format("%s/%s", folder, name);
    tb_pool_own(pool, path);
    return path;
}

static tb_status load_font(tb_pool *pool, const char *scratch, edit *e) {
    tb_bytes found;
    TB_TRY(report_run_tool(scratch, (const char *[]){"fc-match", "-f", "%{file}", FAMILY, NULL},
                           "found"));
    TB_TRY(tb_map_file(path_in(pool, scratch, "found"), pool, &found));
    if (found.size == 0)
        return TB_FAIL(TB_UNSUPPORTED, "no font is installed");
    char *font = tb_format("%.*s", (int)found.size, (const char *)found.data);
    tb_pool_own(pool, font);
    TB_TRY(tb_write_file(path_in(pool, scratch, "text"), write_bytes, &e->file));
    const char *const subset[] = {
        "hb-subset", "--no-hinting", "--text-file=text", "--output-file=subset", font, NULL};
    return tb_map_file(
        report_run_tool(scratch, subset, NULL) == TB_OK ? path_in(pool, scratch, "subset") : font,
        pool, &e->font);
}

tb_status report_embed_font(const char *path) {
    tb_pool pool = {0};
    edit e = {0};
    char *scratch = tb_temporary_folder();
    if (!scratch)
        return TB_FAIL(TB_SYSTEM_ERROR, "there is no temporary folder");
    tb_status status = tb_map_file(path, &pool, &e.file);
    if (status == TB_OK)
        status = load_font(&pool, scratch, &e);
    if (status == TB_OK && find(&e, "<title>"))
        status = tb_write_file(path, write_edited, &e);
    tb_pool_release(&pool);
    tb_remove_folder(scratch);
    free(scratch);
    return status;
}

// Blanks keep the offsets of the file's objects.
tb_status report_remove_date(const char *path) {
    tb_pool pool = {0};
    edit e = {0};
    tb_status status = tb_map_file(path, &pool, &e.file);
    if (status == TB_OK && find(&e, "/CreationDate (")) {
        const unsigned char *start = e.file.data + e.at,
                            *end = memchr(start, ')', e.file.size - e.at);
        e.length = end ? (size_t)(end + 1 - start) : 0;
        status = tb_write_file(path, write_edited, &e);
    }
    tb_pool_release(&pool);
    return status;
}
