#include "core/markov/order.h"

// The least and the greatest of some columns. Without any, the least is the greater.
typedef struct {
    int64_t least, greatest;
} extent;

static const extent no_columns = {INT32_MAX, -1};

static extent joined(extent a, extent b, int64_t offset) {
    if (b.least > b.greatest)
        return a;
    return (extent){a.least < b.least + offset ? a.least : b.least + offset,
                    a.greatest > b.greatest + offset ? a.greatest : b.greatest + offset};
}

typedef struct {
    const markov_layout *layout;
    int tile_rows;
    int64_t busy_tiles;
    markov_slicing slicing;
    extent *of_tiles;
} finder;

static tb_status find_extents(finder *f, tb_pool *scratch) {
    const markov_slicing *s = &f->slicing;
    extent *of_slices = NULL;
    TB_TRY(markov_slice_layout(f->layout, f->tile_rows, scratch, &f->slicing));
    TB_TRY(tb_pool_take(scratch, s->slice_count, sizeof *of_slices, &of_slices));
    TB_TRY(tb_pool_take(scratch, s->tile_count, sizeof *f->of_tiles, &f->of_tiles));
    for (int64_t i = 0; i < s->slice_count; i++) {
        of_slices[i] = no_columns;
        for (int32_t k = 0; k < s->slices[i].count; k++)
            of_slices[i] = joined(of_slices[i], (extent){0, 0}, s->slices[i].entries[k].column);
    }
    for (int64_t i = 0; i < s->tile_count; i++) {
        const markov_block_row *b = &f->layout->block_rows[s->tiles[i].block_row];
        const extent *own = of_slices + s->tiles[i].offset / f->tile_rows;
        f->of_tiles[i] = no_columns;
        for (const markov_placement *at = f->layout->instances + b->first;
             at < f->layout->instances + b->end; at++)
            f->of_tiles[i] = joined(f->of_tiles[i], own[s->first_slices[at->node]], at->column);
    }
    return TB_OK;
}

// Adds a component to the last run where that saves sweeps. `reach` is the furthest row that it
// reads.
static void append(const finder *f, markov_run component, int64_t reach, markov_order *order) {
    markov_run *last = order->count ? &order->runs[order->count - 1] : NULL;
    const bool is_cyclic = component.is_cyclic || (last && last->is_cyclic);
    if (!last || (is_cyclic ? last->tile_count >= f->busy_tiles : reach >= last->first_row)) {
        order->runs[order->count++] = component;
        return;
    }
    last->tile_count += component.tile_count;
    last->rows += component.rows;
    last->is_cyclic = is_cyclic;
    last->components++;
}

// A component ends wherever no tile so far reads a later row. Going down, tiles and rows count
// from the far end until the runs are complete. Returns the rows of the largest cyclic component.
static int64_t split(const finder *f, bool goes_down, markov_order *order) {
    const int64_t tiles = f->slicing.tile_count, rows = f->layout->diagram->rows;
    int64_t largest = 0, reach = -1;
    markov_run next = {.components = 1};
    order->count = 0;
    for (int64_t i = 0; i < tiles; i++) {
        const int64_t tile = goes_down ? tiles - 1 - i : i;
        const int64_t own =
            goes_down ? rows - 1 - f->of_tiles[tile].least : f->of_tiles[tile].greatest;
        reach = own > reach ? own : reach;
        next.tile_count++;
        next.rows += f->slicing.tiles[tile].rows;
        if (reach >= next.first_row + next.rows)
            continue;
        next.is_cyclic = reach >= next.first_row;
        largest = next.is_cyclic && next.rows > largest ? next.rows : largest;
        append(f, next, reach, order);
        next = (markov_run){i + 1, .first_row = next.first_row + next.rows, .components = 1};
        reach = -1;
    }
    for (markov_run *run = order->runs; goes_down && run < order->runs + order->count; run++) {
        run->first_tile = tiles - run->first_tile - run->tile_count;
        run->first_row = rows - run->first_row - run->rows;
    }
    return largest;
}

tb_status markov_find_order(const markov_layout *layout, int tile_rows, int64_t busy_tiles,
                            tb_pool *pool, markov_order *order) {
    finder f = {layout, tile_rows, .busy_tiles = busy_tiles};
    tb_pool scratch = {0};
    *order = (markov_order){0};
    tb_status status = find_extents(&f, &scratch);
    if (status == TB_OK)
        status = tb_pool_take(pool, f.slicing.tile_count, sizeof *order->runs, &order->runs);
    if (status == TB_OK) {
        const int64_t up = split(&f, false, order), down = split(&f, true, order);
        if (4 * split(&f, down <= up, order) > layout->diagram->rows)
            order->count = 0;
    }
    tb_pool_release(&scratch);
    return status;
}
