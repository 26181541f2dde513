// A chart as files: its data, a gnuplot script that needs nothing else, and the pictures.
#pragma once

#include <stdio.h>

#include "core/base/list.h"
#include "core/base/text.h"

#define REPORT_PICTURE_FORMATS "svg,png,pdf"

typedef struct {
    const char *folder;
    const char *formats; // Comma-separated.
    bool embeds_fonts;   // In SVG too.
    const char *file;    // Optional: the only file to write, in that folder and in its one format.
    // These are set on the way.
    tb_texts paths; // Of each picture, or of each script if there is no gnuplot.
    bool lacks_gnuplot;
    const char *font_trouble;
} report_pictures;

typedef struct {
    const char *name; // Of the files, after report_file_name.
    const void *subject;
    tb_status (*write_data)(FILE *out, const void *subject);
    void (*write_settings)(FILE *out, const void *subject); // The variables that the script reads.
    const char *script;                                     // One of plots/, after style.gp.
} report_picture;

// Replaces what is not safe in the name of a file, and the end of a long one by a hash of the
// whole.
const char *report_file_name(const char *name);

// Writes NAME.dat and NAME.gp, and has gnuplot draw NAME.FORMAT from them. Each appears whole or
// not at all. TB_NO_ANSWER says that gnuplot failed, and any other failure that a file could not be
// written.
tb_status report_draw(report_pictures *pictures, report_picture picture);

// For charts that come on top of a command's job, given how their drawing ended: it fails if they
// could not be written, and any other trouble is only a warning.
tb_status report_excuse_charts(tb_status status);

// The same, and says where they are.
tb_status report_tell_of_charts(const report_pictures *pictures, tb_status status);

// Sets a script's variable to the text of some markup.
void report_set_text(FILE *out, const char *variable, const char *markup);

// The same, broken into lines of about `width` pixels. Raises the variable `counter` to their
// number.
void report_set_lines(FILE *out, const char *variable, const char *markup, double width,
                      const char *counter);
