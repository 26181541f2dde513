// The letters and signs of TeX's mathematics, and the characters that they are.
#pragma once

#include <stdint.h>

typedef enum {
    REPORT_LETTER, // Set in italics.
    REPORT_SIGN,
    REPORT_OPERATOR, // Between two operands it has a blank on each side.
    REPORT_RELATION, // It always has them.
    REPORT_OPENING,
    REPORT_CLOSING,
    REPORT_BAR,    // It opens, and then closes.
    REPORT_ACCENT, // A combining character.
} report_symbol_kind;

typedef struct {
    const char *name; // Of its command, without the backslash.
    const char *text;
    report_symbol_kind kind;
} report_symbol;

// Each gives NULL if there is none. The second finds only those that need no package of LaTeX.
const report_symbol *report_symbol_named(const char *name);
const report_symbol *report_symbol_of(int32_t code);
