#include "harness/report/picture.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "harness/report/finish.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"
#include "harness/report/tool.h"

// plots/style.gp, built into the program.
extern const char embedded_style[];

void report_set_text(FILE *out, const char *variable, char *text) {
    fprintf(out, "%s = ", variable);
    report_put_gnuplot(out, text);
    fputc('\n', out);
    free(text);
}

void report_set_lines(FILE *out, const char *variable, char *text, size_t width,
                      const char *counter) {
    int count = 0;
    fprintf(out, "%s = ''", variable);
    for (char *rest = text; *rest; count++) {
        fputs(count ? ".\"\\n\"." : ".", out);
        char *line = report_shorten(tb_copy(report_take_line(&rest, width)), width + 2);
        report_put_gnuplot(out, line);
        free(line);
    }
    fprintf(out, "\n%s = %s > %d ? %s : %d\n", counter, counter, count, counter, count);
    free(text);
}

static tb_status write_script(FILE *out, const void *subject) {
    const report_picture *picture = subject;
    fprintf(out, "# Run in this folder: gnuplot -e \"format='png'\" %s.gp\n\n%s\n# This chart.\n",
            picture->name, embedded_style);
    report_set_text(out, "name", tb_copy(picture->name));
    picture->write_settings(out, picture->subject);
    fprintf(out, "\n%s", picture->script);
    return TB_OK;
}

static tb_status write_sources(const char *folder, const report_picture *picture) {
    char *data = tb_format("%s/%s.dat", folder, picture->name),
         *script = tb_format("%s/%s.gp", folder, picture->name);
    tb_status status = tb_write_file(data, picture->write_data, picture->subject);
    if (status == TB_OK)
        status = tb_write_file(script, write_script, picture);
    free(script);
    free(data);
    return status;
}

static tb_status write_bytes(FILE *out, const void *subject) {
    const tb_bytes *bytes = subject;
    fwrite(bytes->data, 1, bytes->size, out);
    return TB_OK;
}

// A picture without its font is still of use. A recipe's script may have written its own file.
static tb_status save(report_pictures *pictures, const char *path, const char *format,
                      tb_bytes picture, tb_pool *pool) {
    if (picture.size == 0)
        return access(path, F_OK) == 0 ? TB_OK
                                       : TB_FAIL(TB_NO_ANSWER, "its script did not draw %s", path);
    if (strcmp(format, "pdf") == 0)
        report_remove_date(picture);
    if (strcmp(format, "svg") == 0 && pictures->embeds_fonts &&
        report_embed_font(pool, &picture) != TB_OK)
        pictures->font_trouble = tb_show("%s", tb_reason());
    return tb_write_file(path, write_bytes, &picture);
}

// The picture comes through a pipe, since gnuplot does not notice a full disk. Fails with
// TB_UNSUPPORTED if there is no gnuplot.
static tb_status run_gnuplot(report_pictures *pictures, const char *name, const char *format) {
    const tb_words choice = tb_show("format='%s'; piped=1", format);
    char *script = tb_format("./%s.gp", name),
         *path = tb_format("%s/%s.%s", pictures->folder, name, format);
    tb_pool pool = {0};
    tb_bytes picture;
    tb_status status = report_run_tool(
        pictures->folder, (const char *[]){"gnuplot", "-d", "-e", choice.text, script, NULL}, &pool,
        &picture);
    if (status == TB_NO_ANSWER)
        tb_set_reason("gnuplot failed on %s/%s.gp", pictures->folder, name);
    if (status == TB_OK)
        status = save(pictures, path, format, picture, &pool);
    tb_pool_release(&pool);
    free(path);
    free(script);
    return status;
}

static void add_path(const report_pictures *pictures, const char *name, const char *extension) {
    char *path = tb_format("%s/%s.%s", pictures->folder, name, extension);
    json_array_append_new(pictures->paths, tb_json_string(path));
    free(path);
}

char *report_file_name(const char *name) {
    enum { MAX_LENGTH = 95, HASH_LENGTH = 9 };
    char *safe = strlen(name) <= MAX_LENGTH ? tb_copy(name)
                                            : tb_format("%.*s-%08x", MAX_LENGTH - HASH_LENGTH, name,
                                                        (unsigned)tb_hash_text(name));
    for (char *at = safe; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            *at = at == safe ? '_' : '-';
    return safe;
}

static tb_status draw(report_pictures *pictures, const report_picture *picture) {
    static const char *const formats[] = {"svg", "png", "pdf"};
    TB_TRY(tb_make_folder(pictures->folder));
    TB_TRY(write_sources(pictures->folder, picture));
    for (int i = 0; i < TB_COUNT(formats) && !pictures->lacks_gnuplot; i++) {
        if (!tb_listed(pictures->formats, formats[i]))
            continue;
        const tb_status status = run_gnuplot(pictures, picture->name, formats[i]);
        pictures->lacks_gnuplot = status == TB_UNSUPPORTED;
        if (status == TB_OK)
            add_path(pictures, picture->name, formats[i]);
        else if (!pictures->lacks_gnuplot)
            return status;
    }
    if (pictures->lacks_gnuplot)
        add_path(pictures, picture->name, "gp");
    return TB_OK;
}

tb_status report_draw(report_pictures *pictures, report_picture picture) {
    char *name = report_file_name(picture.name);
    picture.name = name;
    const tb_status status = draw(pictures, &picture);
    free(name);
    return status;
}
