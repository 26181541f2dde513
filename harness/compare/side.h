// One results file, as a side of a comparison.
#pragma once

#include "core/base/text.h"
#include "harness/compare/case.h"

typedef struct {
    const char *name;
    json_t *run; // Its first run record.
    compare_case *cases;
    int count;
    tb_words gap;   // What it lacks of its own plan, or "".
    bool cut_short; // Whether it breaks off in the middle of a round.
} compare_side;

// `conditions` are for results_filter, or NULL. Release the side whatever these return.
tb_status compare_side_read(compare_side *side, const char *path, const json_t *conditions);
tb_status compare_side_of(compare_side *side, const char *name, const json_t *records);

void compare_side_release(compare_side *side);
