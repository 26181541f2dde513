// What gnuplot leaves undone in a picture's file.
#pragma once

#include "core/base/status.h"

// Puts the font into an SVG file: the letters that it uses, or all if hb-subset is not installed.
// It takes fc-match to find the font.
tb_status report_embed_font(const char *path);

// Blanks the time at which a PDF file was made.
tb_status report_remove_date(const char *path);
