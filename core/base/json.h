// Values as text: in JSON, and as a user would type them. Null is the absent value.
#pragma once

#include "core/base/map.h"
#include "core/base/value.h"

// Fails with TB_NO_ANSWER if the text is sound as far as it goes, but breaks off.
tb_status tb_parse_json(const char *text, size_t length, tb_value *value);

typedef enum {
    TB_JSON_LINE,     // One line, with a blank after each comma and colon.
    TB_JSON_COMPACT,  // Without those.
    TB_JSON_SORTED,   // The same, with the names in order, so that equal values give equal text.
    TB_JSON_INDENTED, // A line for each value.
} tb_json_style;

const char *tb_json(tb_value value, tb_json_style style);

// Numbers keep all their digits, and an absent value is "".
const char *tb_show_value(tb_value value);

// Values are the same if they are shown the same, so 1 is 1.0. `hash` is that of what came before.
uint64_t tb_hash_value(uint64_t hash, tb_value value);

static inline bool tb_same_value(tb_value a, tb_value b) {
    return tb_hash_value(0, a) == tb_hash_value(0, b);
}
