// The entries of a printed table, with numbers taken apart so that their digits can be aligned.
#pragma once

#include "core/base/list.h"

// It is a number if it has a `whole` part, and else its `text`.
typedef struct {
    const char *text;                     // Markup.
    const char *whole, *fraction, *power; // Such as "-1", ".5" and "-12". The last two may be "".
    const char *mark;                     // A sign that points to a note, or NULL.
    bool is_best;
} report_entry;

typedef TB_LIST(report_entry) report_entries;

// Each of these gives an entry for each number, all in one form. That of a NaN is an empty text.
report_entries report_set_measurements(tb_reals numbers); // To about three digits.
report_entries report_set_powers(tb_reals numbers, int digits);

// From a number as printf writes it. Anything else becomes a text.
report_entry report_entry_of(const char *text);

// Such as "1.5e-12".
const char *report_show_entry(report_entry entry);
