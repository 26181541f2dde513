#include "reference/markov/runs.h"

#include <stdlib.h>

enum { SHORTEST_RUN = 8, ROUNDS = 16 };

// For each entry of a slice.
typedef struct {
    int32_t head;   // The entry that starts its run.
    int32_t length; // Of the run that it starts.
} link;

// An entry continues the run of the one above and to the left of it, if their values are equal.
static void link_entries(const markov_placement *entries, int32_t count, link *links) {
    for (int32_t i = 0, above = 0; i < count; i++) {
        const markov_placement e = entries[i];
        while (entries[above].row < e.row - 1 ||
               (entries[above].row == e.row - 1 && entries[above].column < e.column - 1))
            above++;
        const bool continues = entries[above].row == e.row - 1 &&
                               entries[above].column == e.column - 1 &&
                               entries[above].node == e.node;
        links[i] = (link){continues ? links[above].head : i, 0};
        links[links[i].head].length++;
    }
}

// Every row's first single comes before any row's second, so that neighbours seldom add to one sum.
static void list_singles(const markov_placement *entries, int32_t count, const link *links,
                         markov_slice *slice) {
    int32_t starts[ROUNDS + 1] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t i = 0, row = -1, round = 0; i < count; i++) {
            const markov_placement e = entries[i];
            if (links[links[i].head].length >= SHORTEST_RUN)
                continue;
            round = e.row == row ? (round + 1) % ROUNDS : 0;
            row = e.row;
            if (pass == 0)
                starts[round + 1]++;
            else
                slice->singles[starts[round]++] =
                    (markov_single){e.column, (uint32_t)e.node << MARKOV_ROW_BITS |
                                                  (uint32_t)row % MARKOV_SLICE_ROWS};
        }
        for (int round = 0; round < ROUNDS && pass == 0; round++)
            starts[round + 1] += starts[round];
    }
}

// Runs and singles share one block from malloc, which `runs` starts.
static markov_slice make_slice(const markov_placement *entries, int32_t count) {
    link *links = tb_resize(NULL, (size_t)count, sizeof *links);
    markov_slice slice = {.single_count = count};
    link_entries(entries, count, links);
    for (int32_t i = 0; i < count; i++)
        if (links[i].length >= SHORTEST_RUN) {
            slice.run_count++;
            slice.single_count -= links[i].length;
        }
    markov_run *run = slice.runs = tb_resize(NULL,
                                             1 + (size_t)slice.run_count * sizeof *run +
                                                 (size_t)slice.single_count * sizeof *slice.singles,
                                             1);
    for (int32_t i = 0; i < count; i++)
        if (links[i].length >= SHORTEST_RUN)
            *run++ = (markov_run){(uint16_t)(entries[i].row % MARKOV_SLICE_ROWS),
                                  (uint16_t)links[i].length, entries[i].column, entries[i].node};
    slice.singles = (markov_single *)run;
    list_singles(entries, count, links, &slice);
    free(links);
    return slice;
}

static tb_status make_slices(const markov_layout *layout, const markov_slicing *slicing,
                             tb_pool *pool, markov_runs *runs, markov_bytes *bytes) {
    TB_TRY(tb_pool_take(pool, slicing->slice_count, sizeof *runs->slices, &runs->slices));
#pragma omp parallel for schedule(dynamic) if (layout->entry_count > 100000)
    for (int64_t i = 0; i < slicing->slice_count; i++)
        runs->slices[i] = make_slice(slicing->slices[i].entries, slicing->slices[i].count);
    for (const markov_slice *s = runs->slices; s < runs->slices + slicing->slice_count; s++) {
        tb_pool_own(pool, s->runs);
        const size_t size =
            (size_t)s->run_count * sizeof *s->runs + (size_t)s->single_count * sizeof *s->singles;
        pool->bytes += size;
        bytes->submatrices += (double)(size + sizeof *s);
    }
    return TB_OK;
}

static tb_status convert(const markov_layout *layout, const markov_slicing *slicing, tb_pool *pool,
                         markov_runs *runs, markov_bytes *bytes) {
    runs->tile_count = slicing->tile_count;
    TB_TRY(tb_pool_take(pool, runs->tile_count, sizeof *runs->tiles, &runs->tiles));
    TB_TRY(tb_pool_take(pool, layout->instance_count, sizeof *runs->instances, &runs->instances));
    for (int64_t i = 0; i < runs->tile_count; i++) {
        const markov_tile tile = slicing->tiles[i];
        const markov_block_row *b = &layout->block_rows[tile.block_row];
        runs->tiles[i] =
            (markov_cpu_tile){b->row + tile.offset, tile.rows, tile.offset / MARKOV_SLICE_ROWS,
                              (int32_t)(b->end - b->first), b->first};
    }
    for (int64_t i = 0; i < layout->instance_count; i++)
        runs->instances[i] = (markov_sliced_instance){
            layout->instances[i].column, (int32_t)slicing->first_slices[layout->instances[i].node]};
    bytes->instances = (double)layout->instance_count * sizeof *runs->instances;
    bytes->slices = (double)runs->tile_count * sizeof *runs->tiles;
    return make_slices(layout, slicing, pool, runs, bytes);
}

tb_status markov_find_runs(const markov_layout *layout, tb_pool *pool, markov_runs *runs,
                           markov_bytes *bytes) {
    if (markov_value_count(layout) >> (32 - MARKOV_ROW_BITS))
        return TB_FAIL(TB_UNSUPPORTED, "the matrix has over 2^22 distinct values");
    tb_pool scratch = {0};
    markov_slicing slicing;
    tb_status status = markov_slice_layout(layout, MARKOV_SLICE_ROWS, &scratch, &slicing);
    if (status == TB_OK)
        status = convert(layout, &slicing, pool, runs, bytes);
    tb_pool_release(&scratch);
    return status;
}
