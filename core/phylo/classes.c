#include "core/phylo/classes.h"

#include <string.h>

#include "core/base/map.h"

phylo_columns phylo_partition_from(const phylo_columns *columns, int32_t start) {
    const int32_t *categories = columns->job->first_categories;
    phylo_columns part = *columns;
    part.first += start;
    part.count -= start;
    for (int32_t c = 1; categories && c < part.count; c++)
        if (categories[part.first + c] != categories[part.first])
            part.count = c;
    return part;
}

int32_t phylo_refine(int32_t *classes, const int32_t *keys, int32_t count) {
    tb_map numbers = {0};
    for (int32_t i = 0; i < count; i++) {
        const uint64_t pair = (uint64_t)classes[i] << 32 | (uint32_t)keys[i];
        classes[i] = (int32_t)tb_map_intern(&numbers, pair, numbers.count);
    }
    const int32_t found = (int32_t)numbers.count;
    tb_map_release(&numbers);
    return found;
}

// The items before they are sorted. Each array has room for one number more than the members.
typedef struct {
    int32_t count;
    int32_t *of_members, *sizes;
    int32_t *spare;
} cuts;

static void cut_classes(const int32_t *classes, int32_t count, int max_members, cuts *cut) {
    int32_t *latest = memset(cut->spare, 0xff, (size_t)count * sizeof *latest);
    for (int32_t i = 0; i < count; i++) {
        int32_t *own = &latest[classes[i]];
        if (*own < 0 || cut->sizes[*own] == max_members)
            *own = cut->count++;
        cut->sizes[cut->of_members[i] = *own]++;
    }
}

// A counting sort by size. It leaves each cut's place among the items in `sizes`.
static void sort_cuts(const cuts *cut, int32_t members, int32_t *starts) {
    int32_t *ends = memset(cut->spare, 0, ((size_t)members + 1) * sizeof *ends);
    for (int32_t k = 0; k < cut->count; k++)
        ends[cut->sizes[k]]++;
    for (int32_t size = members; size > 0; size--)
        ends[size - 1] += ends[size];
    for (int32_t k = cut->count - 1; k >= 0; k--) {
        const int32_t size = cut->sizes[k];
        cut->sizes[k] = --ends[size];
        starts[cut->sizes[k]] = size;
    }
}

// The items' `starts` hold their sizes at first.
static void list_members(const cuts *cut, int32_t members, const phylo_items *items) {
    for (int32_t k = 1; k <= items->count; k++)
        items->starts[k] += items->starts[k - 1];
    for (int32_t i = members - 1; i >= 0; i--)
        items->members[--items->starts[cut->sizes[cut->of_members[i]]]] = i;
}

static tb_status make_items(const int32_t *classes, int32_t count, int max_members,
                            tb_pool *scratch, tb_pool *pool, phylo_items *items) {
    cuts cut = {0};
    TB_TRY(tb_pool_take(scratch, count + 1, sizeof(int32_t), &cut.of_members));
    TB_TRY(tb_pool_take(scratch, count + 1, sizeof(int32_t), &cut.sizes));
    TB_TRY(tb_pool_take(scratch, count + 1, sizeof(int32_t), &cut.spare));
    cut_classes(classes, count, max_members, &cut);
    items->count = cut.count;
    TB_TRY(tb_pool_take(pool, cut.count + 1, sizeof(int32_t), &items->starts));
    TB_TRY(tb_pool_take(pool, count, sizeof(int32_t), &items->members));
    sort_cuts(&cut, count, items->starts);
    list_members(&cut, count, items);
    return TB_OK;
}

tb_status phylo_items_make(const int32_t *classes, int32_t count, int max_members, tb_pool *pool,
                           phylo_items *items) {
    tb_pool scratch = {0};
    const tb_status status = make_items(classes, count, max_members, &scratch, pool, items);
    tb_pool_release(&scratch);
    return status;
}
