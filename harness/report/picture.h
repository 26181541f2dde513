// A chart as files: its data, a gnuplot script that needs nothing else, and the pictures.
#pragma once

#include <stdio.h>

#include "core/base/json.h"
#include "core/base/text.h"

#define REPORT_PICTURE_FORMATS "svg,png,pdf"

typedef struct {
    const char *folder;
    const char *formats; // Comma-separated.
    json_t *paths; // Receives the path of each picture, or of each script if there is no gnuplot.
    bool embeds_fonts; // In SVG too.
    // These are set on the way.
    bool lacks_gnuplot;
    tb_words font_trouble;
} report_pictures;

typedef struct {
    const char *name; // Of the files, after report_file_name.
    const void *subject;
    tb_status (*write_data)(FILE *out, const void *subject);
    void (*write_settings)(FILE *out, const void *subject); // The variables that the script reads.
    const char *script;                                     // One of plots/, after style.gp.
} report_picture;

// Replaces what is not safe in the name of a file, and the end of a long one by a hash of the
// whole. The caller frees it.
char *report_file_name(const char *name);

// Writes NAME.dat and NAME.gp, and has gnuplot draw NAME.FORMAT from them. Each appears whole or
// not at all. TB_NO_ANSWER says that gnuplot failed, and any other failure that a file could not be
// written.
tb_status report_draw(report_pictures *pictures, report_picture picture);

// Sets a script's variable to the text, and frees that.
void report_set_text(FILE *out, const char *variable, char *text);

// The same for a list, broken into lines of about `width` characters. Raises the variable `counter`
// to their number.
void report_set_lines(FILE *out, const char *variable, char *text, size_t width,
                      const char *counter);
