#include "harness/report/picture.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "core/base/map.h"
#include "harness/report/escape.h"
#include "harness/report/finish.h"
#include "harness/report/markup.h"
#include "harness/report/tool.h"

// plots/style.gp, built into the program.
extern const char embedded_style[];

void report_set_text(FILE *out, const char *variable, const char *markup) {
    report_put_line(out, report_put_gnuplot, tb_sprintf("%s = ", variable),
                    report_as_enhanced(markup));
}

void report_set_lines(FILE *out, const char *variable, const char *markup, double width,
                      const char *counter) {
    const tb_texts lines = report_break_lines(markup, width);
    fprintf(out, "%s = %s", variable, lines.count > 0 ? "" : "''");
    for (int i = 0; i < lines.count; i++) {
        fputs(i > 0 ? ".\"\\n\"." : "", out);
        report_put_gnuplot(out, report_as_enhanced(lines.items[i]));
    }
    fprintf(out, "\n%s = most(%s, %d)\n", counter, counter, lines.count);
}

static tb_status write_script(FILE *out, const void *subject) {
    const report_picture *picture = subject;
    fprintf(out, "# Run in this folder: gnuplot -e \"format='png'\" %s.gp\n\n%s\n# This chart.\n",
            picture->name, embedded_style);
    fprintf(out, "name = '%s'\n", picture->name);
    picture->write_settings(out, picture->subject);
    fprintf(out, "\n%s", picture->script);
    return TB_OK;
}

static tb_status write_bytes(FILE *out, const void *subject) {
    const tb_bytes *bytes = subject;
    fwrite(bytes->data, 1, bytes->size, out);
    return TB_OK;
}

// A picture without its font is still of use. A recipe's script may have written its own file.
static tb_status save(report_pictures *pictures, const char *path, const char *format,
                      tb_bytes picture) {
    if (picture.size == 0)
        return access(path, F_OK) == 0 ? TB_OK
                                       : TB_FAIL(TB_NO_ANSWER, "its script did not draw %s", path);
    if (strcmp(format, "pdf") == 0)
        report_remove_date(picture);
    if (strcmp(format, "svg") == 0)
        report_keep_blanks(&picture);
    if (strcmp(format, "svg") == 0 && pictures->embeds_fonts &&
        report_embed_font(&picture) != TB_OK)
        pictures->font_trouble = tb_sprintf("%s", tb_reason());
    return tb_write_file(path, write_bytes, &picture);
}

// The picture comes through a pipe, since gnuplot does not notice a full disk.
static tb_status run_gnuplot(report_pictures *pictures, const char *name, const char *format,
                             const char *path) {
    tb_bytes picture;
    const tb_status status = report_run_tool(pictures->folder,
                                             TB_TEXTS_OF("gnuplot", "-d", "-e",
                                                         tb_sprintf("format='%s'; piped=1", format),
                                                         tb_sprintf("./%s.gp", name)),
                                             &picture);
    pictures->lacks_gnuplot = status == TB_UNSUPPORTED;
    if (pictures->lacks_gnuplot)
        return TB_OK;
    if (status != TB_OK)
        return TB_FAIL(status, "gnuplot failed on %s/%s.gp", pictures->folder, name);
    TB_TRY(save(pictures, path, format, picture));
    TB_PUSH(&pictures->paths, path);
    return TB_OK;
}

const char *report_file_name(const char *name) {
    enum { MAX_LENGTH = 95, HASH_LENGTH = 9 };
    char *safe = strlen(name) <= MAX_LENGTH ? tb_sprintf("%s", name)
                                            : tb_sprintf("%.*s-%08x", MAX_LENGTH - HASH_LENGTH,
                                                         name, (unsigned)tb_hash_text(name));
    for (char *at = safe; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            *at = at == safe ? '_' : '-';
    return safe;
}

static tb_status write_sources(const char *folder, const report_picture *picture) {
    TB_TRY(tb_make_folder(folder));
    TB_TRY(tb_write_file(tb_sprintf("%s/%s.dat", folder, picture->name), picture->write_data,
                         picture->subject));
    return tb_write_file(tb_sprintf("%s/%s.gp", folder, picture->name), write_script, picture);
}

// Its data and script stay in a temporary folder.
static tb_status draw_alone(report_pictures *pictures, const report_picture *picture) {
    report_pictures alone = *pictures;
    alone.folder = tb_temporary_folder();
    if (!alone.folder)
        return TB_FAIL(TB_SYSTEM_ERROR, "there is no temporary folder for the chart's data");
    tb_status status = write_sources(alone.folder, picture);
    if (status == TB_OK)
        status = tb_make_folder(pictures->folder);
    if (status == TB_OK)
        status = run_gnuplot(&alone, picture->name, pictures->formats, pictures->file);
    if (status == TB_NO_ANSWER)
        tb_set_reason("gnuplot could not draw %s", pictures->file);
    tb_remove_folder(alone.folder);
    pictures->paths = alone.paths;
    pictures->font_trouble = alone.font_trouble;
    return alone.lacks_gnuplot
               ? TB_FAIL(TB_SYSTEM_ERROR, "gnuplot is not installed, so %s cannot be drawn",
                         pictures->file)
               : status;
}

tb_status report_draw(report_pictures *pictures, report_picture picture) {
    const tb_texts formats = tb_split(REPORT_PICTURE_FORMATS, ",");
    picture.name = report_file_name(picture.name);
    if (pictures->file)
        return draw_alone(pictures, &picture);
    const char *stem = tb_sprintf("%s/%s", pictures->folder, picture.name);
    TB_TRY(write_sources(pictures->folder, &picture));
    TB_EACH (format, formats)
        if (tb_listed(pictures->formats, format) && !pictures->lacks_gnuplot)
            TB_TRY(run_gnuplot(pictures, picture.name, format, tb_sprintf("%s.%s", stem, format)));
    if (pictures->lacks_gnuplot)
        TB_PUSH(&pictures->paths, tb_sprintf("%s.gp", stem));
    return TB_OK;
}

tb_status report_excuse_charts(tb_status status) {
    if (status != TB_OK && status != TB_SYSTEM_ERROR)
        tb_say("warning: %s", tb_reason());
    return status == TB_SYSTEM_ERROR ? status : TB_OK;
}

tb_status report_tell_of_charts(const report_pictures *pictures, tb_status status) {
    TB_TRY(report_excuse_charts(status));
    if (pictures->font_trouble)
        tb_say("warning: the SVG files lack their font: %s", pictures->font_trouble);
    if (pictures->lacks_gnuplot)
        tb_say("gnuplot is not installed, so %s has each chart's script and data, but no pictures",
               pictures->folder);
    else if (pictures->paths.count > 0)
        tb_say("%d chart%s in %s", pictures->paths.count,
               pictures->paths.count == 1 ? " is" : "s are", pictures->folder);
    return TB_OK;
}
