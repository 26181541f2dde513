#include "core/phylo/repeats.h"

#include <string.h>

#include "core/base/map.h"

// Splits the classes by one step's codes. They stay numbered in the order of their first columns.
static int64_t refine(const uint16_t *codes, int64_t patterns, int32_t *classes) {
    tb_map numbers = {0};
    for (int64_t c = 0; c < patterns; c++)
        classes[c] =
            (int32_t)tb_map_intern(&numbers, (uint64_t)classes[c] << 16 | codes[c], numbers.count);
    const int64_t count = numbers.count;
    tb_map_release(&numbers);
    return count;
}

// Returns the new number of classes, and leaves the size of each in `sizes`, which starts as zero.
static int32_t cut_large_classes(int64_t patterns, int32_t *classes, int32_t *latest,
                                 int32_t *sizes) {
    int32_t count = 0;
    memset(latest, 0xff, (size_t)patterns * sizeof *latest);
    for (int64_t c = 0; c < patterns; c++) {
        int32_t *own = &latest[classes[c]];
        if (*own < 0 || sizes[*own] == PHYLO_MAX_CLASS_MEMBERS)
            *own = count++;
        sizes[classes[c] = *own]++;
    }
    return count;
}

// `starts` holds the classes' sizes at first.
static void list_members(const int32_t *classes, int64_t patterns, int64_t columns, int32_t *starts,
                         int32_t *members) {
    for (int64_t k = 1; k <= columns; k++)
        starts[k] += starts[k - 1];
    for (int64_t c = patterns - 1; c >= 0; c--)
        members[--starts[classes[c]]] = (int32_t)c;
}

tb_status phylo_repeats_find(const phylo_plan *plan, const uint16_t *codes, int64_t patterns,
                             int64_t columns, tb_pool *pool, phylo_repeats *repeats) {
    const int sides = plan->segments.count - 1;
    TB_TRY(tb_pool_take(pool, sides * columns, sizeof(int32_t), &repeats->classes));
    TB_TRY(tb_pool_take(pool, sides * columns, sizeof(int32_t), &repeats->members));
    TB_TRY(tb_pool_take(pool, sides * (columns + 1), sizeof(int32_t), &repeats->starts));
    for (int side = 0; side < sides; side++) {
        int32_t *classes = repeats->classes + side * columns;
        int32_t *members = repeats->members + side * columns;
        int32_t *starts = repeats->starts + side * (columns + 1);
        const int end = plan->segments.starts[side + 1];
        for (int64_t s = plan->segments.starts[side], count = 0; s < end && count < patterns; s++)
            count = refine(codes + s * columns, patterns, classes);
        repeats->counts[side] = cut_large_classes(patterns, classes, members, starts);
        list_members(classes, patterns, columns, starts, members);
    }
    return TB_OK;
}

// No class has a higher number than its first column, so this works in place.
void phylo_repeats_drop(const phylo_plan *plan, const phylo_repeats *repeats, int64_t columns,
                        uint16_t *codes) {
    for (int side = 0; side < plan->segments.count - 1; side++) {
        const int32_t *members = repeats->members + side * columns;
        const int32_t *starts = repeats->starts + side * (columns + 1);
        for (int64_t s = plan->segments.starts[side]; s < plan->segments.starts[side + 1]; s++)
            for (int64_t k = 0; k < repeats->counts[side]; k++)
                codes[s * columns + k] = codes[s * columns + members[starts[k]]];
    }
}
