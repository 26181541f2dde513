#include "reference/markov/patches.h"

#include <stdlib.h>

enum { MAX_LANES = 16 };

// In the node of a diagonal's entry, whose row still groups it. In the row of a patch's entry,
// whose node still orders it.
enum { TAKEN = -1 };

// One slice on its way. Each of its three lists has room for all the entries that it could take.
typedef struct {
    markov_patch_shape shape;
    int32_t columns; // One more than the greatest.
    markov_placement *entries;
    int32_t count;
    markov_slice slice;
} cutter;

static markov_single single_of(markov_placement e) {
    return (markov_single){e.column, (uint32_t)e.node << MARKOV_ROW_BITS |
                                         (uint32_t)e.row % MARKOV_SLICE_ROWS};
}

static int by_place(const void *first, const void *second) {
    const markov_placement *a = first, *b = second;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

// The entry `down` rows further along the diagonal of `top`, if it has the same value.
static const markov_placement *along(const markov_entry_slice *from, markov_placement top,
                                     int down) {
    const markov_placement wanted = {top.row + down, top.column + down, top.node};
    const markov_placement *found =
        bsearch(&wanted, from->entries, (size_t)from->count, sizeof wanted, by_place);
    return found && found->node == top.node ? found : NULL;
}

static void take_diagonals(cutter *c, const markov_entry_slice *from) {
    for (int32_t i = 0; i < from->count && from->entries[i].row % MARKOV_SLICE_ROWS == 0; i++) {
        int length = 1;
        while (length < from->rows && along(from, from->entries[i], length))
            length++;
        if (length < from->rows || length < c->shape.lanes)
            continue;
        c->slice.diagonals[c->slice.diagonal_count++] = single_of(from->entries[i]);
        for (int down = 0; down < length; down++)
            c->entries[along(from, from->entries[i], down) - from->entries].node = TAKEN;
    }
}

static int by_value_and_column(const void *first, const void *second) {
    const markov_placement *a = first, *b = second;
    return a->node != b->node       ? a->node - b->node
           : a->column != b->column ? a->column - b->column
                                    : a->row - b->row;
}

// Finds an entry for each lane that can have one, from `first` on, and returns their number.
static int find_members(const cutter *c, markov_placement corner, markov_placement *first,
                        const markov_placement *end, markov_placement **members) {
    int count = 0;
    for (markov_placement *e = first;
         e < end && e->node == corner.node && e->column - corner.column < c->shape.lanes; e++) {
        const int lane = e->row - corner.row;
        if (e->row != TAKEN && !members[lane] &&
            (c->shape.picks || e->column - corner.column == lane)) {
            members[lane] = e;
            count++;
        }
    }
    return count;
}

// Makes a patch of `first` and what can join it, or else a single.
static void take_patch(cutter *c, markov_placement *first, const markov_placement *end) {
    const int lanes = c->shape.lanes, last_start = c->columns - lanes;
    const markov_placement corner = {first->row - first->row % lanes,
                                     first->column < last_start ? first->column : last_start,
                                     first->node};
    markov_placement *members[MAX_LANES] = {0};
    const int count = last_start < 0 ? 0 : find_members(c, corner, first, end, members);
    if (count < (c->shape.picks ? 2 : lanes) || members[first->row - corner.row] != first) {
        c->slice.singles[c->slice.single_count++] = single_of(*first);
        return;
    }
    const markov_single start = single_of(corner);
    unsigned char *patch =
        c->slice.patches + (size_t)c->slice.patch_count++ * markov_patch_bytes(c->shape);
    memcpy(patch, &start, sizeof start);
    for (int lane = 0; lane < lanes; lane++) {
        if (c->shape.picks)
            patch[sizeof start + lane] =
                members[lane] ? (unsigned char)(members[lane]->column - corner.column)
                              : MARKOV_NO_ENTRY;
        if (members[lane])
            members[lane]->row = TAKEN;
    }
}

static void take_patches(cutter *c) {
    markov_placement *last = c->entries + c->count;
    for (markov_placement *first = c->entries, *end = first; first < last; first = end) {
        while (end < last && end->row / c->shape.lanes == first->row / c->shape.lanes)
            end++;
        qsort(first, (size_t)(end - first), sizeof *first, by_value_and_column);
        for (markov_placement *e = first; e < end; e++)
            if (e->node != TAKEN && e->row != TAKEN)
                take_patch(c, e, end);
    }
}

static size_t slice_bytes(const markov_slice *slice, markov_patch_shape shape) {
    return (size_t)(slice->diagonal_count + slice->single_count) * sizeof(markov_single) +
           (size_t)slice->patch_count * markov_patch_bytes(shape);
}

// The three lists share one block from malloc, which the diagonals start.
static markov_slice packed(const markov_slice *loose, markov_patch_shape shape) {
    markov_slice s = *loose;
    s.diagonals = tb_resize(NULL, 1 + slice_bytes(&s, shape), 1);
    s.singles = s.diagonals + s.diagonal_count;
    s.patches = (unsigned char *)(s.singles + s.single_count);
    memcpy(s.diagonals, loose->diagonals, (size_t)s.diagonal_count * sizeof *s.diagonals);
    memcpy(s.singles, loose->singles, (size_t)s.single_count * sizeof *s.singles);
    memcpy(s.patches, loose->patches, (size_t)s.patch_count * markov_patch_bytes(shape));
    return s;
}

static markov_slice make_slice(const markov_entry_slice *from, markov_patch_shape shape) {
    const size_t room = (size_t)from->count + 1;
    cutter c = {.shape = shape,
                .entries = tb_resize(NULL, room, sizeof *c.entries),
                .count = from->count,
                .slice = {.diagonals = tb_resize(NULL, room, sizeof(markov_single)),
                          .singles = tb_resize(NULL, room, sizeof(markov_single)),
                          .patches = tb_resize(NULL, room / 2 + 1, markov_patch_bytes(shape))}};
    for (int32_t i = 0; i < c.count; i++) {
        c.entries[i] = from->entries[i];
        c.columns = c.entries[i].column < c.columns ? c.columns : c.entries[i].column + 1;
    }
    take_diagonals(&c, from);
    take_patches(&c);
    const markov_slice slice = packed(&c.slice, shape);
    free(c.slice.diagonals);
    free(c.slice.singles);
    free(c.slice.patches);
    free(c.entries);
    return slice;
}

static tb_status make_slices(const markov_layout *layout, const markov_slicing *slicing,
                             markov_patch_shape shape, tb_pool *pool, markov_patches *patches,
                             markov_bytes *bytes) {
    TB_TRY(tb_pool_take(pool, slicing->slice_count, sizeof *patches->slices, &patches->slices));
#pragma omp parallel for schedule(dynamic) if (layout->entry_count > 100000)
    for (int64_t i = 0; i < slicing->slice_count; i++)
        patches->slices[i] = make_slice(&slicing->slices[i], shape);
    for (const markov_slice *s = patches->slices; s < patches->slices + slicing->slice_count; s++) {
        tb_pool_own(pool, s->diagonals);
        const size_t size = slice_bytes(s, shape);
        pool->bytes += size;
        bytes->submatrices += (double)(size + sizeof *s);
    }
    return TB_OK;
}

static tb_status convert(const markov_layout *layout, const markov_slicing *slicing,
                         markov_patch_shape shape, tb_pool *pool, markov_patches *patches,
                         markov_bytes *bytes) {
    patches->tile_count = slicing->tile_count;
    TB_TRY(tb_pool_take(pool, patches->tile_count, sizeof *patches->tiles, &patches->tiles));
    TB_TRY(tb_pool_take(pool, layout->instance_count, sizeof *patches->instances,
                        &patches->instances));
    for (int64_t i = 0; i < patches->tile_count; i++) {
        const markov_tile tile = slicing->tiles[i];
        const markov_block_row *b = &layout->block_rows[tile.block_row];
        patches->tiles[i] =
            (markov_cpu_tile){b->row + tile.offset, tile.rows, tile.offset / MARKOV_SLICE_ROWS,
                              (int32_t)(b->end - b->first), b->first};
    }
    for (int64_t i = 0; i < layout->instance_count; i++)
        patches->instances[i] = (markov_sliced_instance){
            layout->instances[i].column, (int32_t)slicing->first_slices[layout->instances[i].node]};
    bytes->instances = (double)layout->instance_count * sizeof *patches->instances;
    bytes->slices = (double)patches->tile_count * sizeof *patches->tiles;
    return make_slices(layout, slicing, shape, pool, patches, bytes);
}

tb_status markov_find_patches(const markov_layout *layout, markov_patch_shape shape, tb_pool *pool,
                              markov_patches *patches, markov_bytes *bytes) {
    if (markov_value_count(layout) >> (32 - MARKOV_ROW_BITS))
        return TB_FAIL(TB_UNSUPPORTED, "the matrix has over 2^22 distinct values");
    tb_pool scratch = {0};
    markov_slicing slicing;
    tb_status status = markov_slice_layout(layout, MARKOV_SLICE_ROWS, &scratch, &slicing);
    if (status == TB_OK)
        status = convert(layout, &slicing, shape, pool, patches, bytes);
    tb_pool_release(&scratch);
    return status;
}
