// What gnuplot leaves undone in a picture.
#pragma once

#include "core/base/files.h"

// Puts the font into an SVG picture: the letters that it uses, or all if hb-subset is not
// installed. It takes fc-match to find the font.
tb_status report_embed_font(tb_bytes *picture);

// Keeps the blanks around mathematics in an SVG picture, which some viewers would drop.
void report_keep_blanks(tb_bytes *picture);

// Blanks, in place, the time at which a PDF was made.
void report_remove_date(tb_bytes picture);
