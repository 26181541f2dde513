#include "core/markov/layout.h"

#include <math.h>

// The block rows are estimated from the instances: each covers its share of all rows.
static double cost_of(const markov_labelled *diagram, const markov_costs *costs, int level) {
    const markov_level *cut = &diagram->levels[level];
    double cost = 0, visits = 0, covered = 0;
    for (const markov_node *node = cut->nodes; node < cut->nodes + cut->count; node++) {
        const double paths = (double)node->paths,
                     tiles = ceil((double)node->rows / costs->tile_rows);
        visits += paths * tiles;
        covered += paths * node->rows;
        cost += paths * tiles * (costs->visit + costs->slot * node->width) +
                costs->stored_byte * (16 * paths + 4 * (double)node->entries);
    }
    return cost + (covered > 0 ? costs->tile * visits * (double)diagram->rows / covered : 0);
}

int markov_cheapest_level(const markov_labelled *diagram, const markov_costs *costs) {
    int best = 0;
    double least = INFINITY;
    for (int level = 0; level <= diagram->bits; level++) {
        const double cost = cost_of(diagram, costs, level);
        if (cost < least) {
            least = cost;
            best = level;
        }
    }
    return best;
}

// Where a node's paths were first listed, and where the node then lay.
typedef struct {
    const markov_placement *first, *end;
    int32_t row, column;
} listing;

typedef struct {
    const markov_level *levels;
    int last;
    listing **listings; // Of each level's nodes.
} walker;

// Lists the paths down to the last level. Those of one row come in the order of their columns.
// NOLINTNEXTLINE(misc-no-recursion): each call goes one level down.
static markov_placement *walk(const walker *w, int level, markov_placement at,
                              markov_placement *list) {
    if (level == w->last) {
        *list = at;
        return list + 1;
    }
    const listing known = w->listings[level][at.node];
    for (const markov_placement *p = known.first; p != known.end; p++)
        *list++ = (markov_placement){at.row + (p->row - known.row),
                                     at.column + (p->column - known.column), p->node};
    if (known.first)
        return list;
    const markov_node *node = &w->levels[level].nodes[at.node];
    const markov_placement *first = list;
    for (int r = 0; r < 2; r++)
        for (int c = 0; c < 2; c++)
            if (node->quarters[r][c] >= 0)
                list = walk(w, level + 1,
                            (markov_placement){at.row + r * node->low_rows,
                                               at.column + c * node->low_columns,
                                               node->quarters[r][c]},
                            list);
    w->listings[level][at.node] = (listing){first, list, at.row, at.column};
    return list;
}

// The paths from each node of the level `first` in turn.
static tb_status list_paths(const markov_labelled *diagram, int first, int last, tb_pool *scratch,
                            markov_placement *list) {
    walker w = {diagram->levels, last, NULL};
    TB_TRY(tb_pool_take(scratch, last, sizeof(listing *), &w.listings));
    for (int level = first; level < last; level++)
        TB_TRY(tb_pool_take(scratch, w.levels[level].count, sizeof(listing), &w.listings[level]));
    for (int32_t i = 0; i < w.levels[first].count; i++)
        list = walk(&w, first, (markov_placement){.node = i}, list);
    return TB_OK;
}

// A stable radix sort.
static void sort_by_row(markov_placement *list, markov_placement *spare, int64_t count,
                        int64_t rows) {
    enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
    for (int shift = 0; (rows - 1) >> shift; shift += DIGIT_BITS) {
        int64_t starts[DIGITS + 1] = {0};
        for (int64_t i = 0; i < count; i++)
            starts[(list[i].row >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (int64_t i = 0; i < count; i++)
            spare[starts[(list[i].row >> shift) % DIGITS]++] = list[i];
        memcpy(list, spare, (size_t)count * sizeof *list);
    }
}

static tb_status list_entries(const markov_layout *layout, tb_pool *scratch) {
    markov_placement *spare = NULL;
    TB_TRY(list_paths(layout->diagram, layout->level, layout->diagram->bits, scratch,
                      layout->entries));
    TB_TRY(tb_pool_take(scratch, layout->entry_count, sizeof *spare, &spare));
#pragma omp parallel for schedule(dynamic) if (layout->entry_count > 100000)
    for (int64_t i = 0; i < layout->submatrix_count; i++) {
        const markov_submatrix *s = &layout->submatrices[i];
        sort_by_row(layout->entries + s->first, spare + s->first, s->end - s->first, s->rows);
    }
    return TB_OK;
}

tb_status markov_inject(const markov_labelled *diagram, int level, tb_pool *pool,
                        markov_layout *layout) {
    const markov_level *cut = &diagram->levels[level];
    *layout = (markov_layout){.diagram = diagram, .level = level, .submatrix_count = cut->count};
    TB_TRY(tb_pool_take(pool, cut->count, sizeof *layout->submatrices, &layout->submatrices));
    for (int32_t i = 0; i < cut->count; i++) {
        layout->submatrices[i] = (markov_submatrix){cut->nodes[i].rows, layout->entry_count,
                                                    layout->entry_count + cut->nodes[i].entries};
        layout->entry_count += cut->nodes[i].entries;
        layout->instance_count += cut->nodes[i].paths;
    }
    tb_pool scratch = {0};
    TB_TRY(tb_pool_take(pool, layout->entry_count, sizeof *layout->entries, &layout->entries));
    const tb_status status = list_entries(layout, &scratch);
    tb_pool_release(&scratch);
    return status;
}

// Returns their count, and fills the list if there is one.
static int64_t find_block_rows(const markov_layout *layout, markov_block_row *list) {
    const markov_placement *instances = layout->instances;
    int64_t count = 0;
    for (markov_block_row b = {0}; b.row < layout->diagram->rows; b.row += b.rows, count++) {
        for (b.first = b.end; b.end < layout->instance_count && instances[b.end].row == b.row;)
            b.end++;
        b.rows = b.end > b.first ? layout->submatrices[instances[b.first].node].rows
                 : b.end < layout->instance_count ? instances[b.end].row - b.row
                                                  : (int32_t)layout->diagram->rows - b.row;
        if (list)
            list[count] = b;
    }
    return count;
}

tb_status markov_place_instances(markov_layout *layout, tb_pool *pool) {
    const markov_labelled *diagram = layout->diagram;
    tb_pool scratch = {0};
    markov_placement *spare = NULL;
    TB_TRY(tb_pool_take(pool, layout->instance_count, sizeof *spare, &layout->instances));
    TB_TRY(tb_pool_take(&scratch, layout->instance_count, sizeof *spare, &spare));
    const tb_status status = list_paths(diagram, 0, layout->level, &scratch, layout->instances);
    if (status == TB_OK && layout->instance_count > 0)
        sort_by_row(layout->instances, spare, layout->instance_count, diagram->rows);
    tb_pool_release(&scratch);
    TB_TRY(status);
    layout->block_row_count = find_block_rows(layout, NULL);
    TB_TRY(tb_pool_take(pool, layout->block_row_count, sizeof *layout->block_rows,
                        &layout->block_rows));
    find_block_rows(layout, layout->block_rows);
    return TB_OK;
}

int64_t markov_entry_at(const markov_layout *layout, const markov_submatrix *submatrix,
                        int64_t row) {
    int64_t first = submatrix->first, end = submatrix->end;
    while (first < end) {
        const int64_t middle = first + (end - first) / 2;
        if (layout->entries[middle].row < row)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static int32_t rows_from(int64_t offset, int64_t rows, int height) {
    return (int32_t)(rows - offset < height ? rows - offset : height);
}

static tb_status split_block_rows(const markov_layout *layout, int height, tb_pool *pool,
                                  markov_slicing *s) {
    for (int64_t b = 0; b < layout->block_row_count; b++)
        s->tile_count += tb_round_up(layout->block_rows[b].rows, height) / height;
    TB_TRY(tb_pool_take(pool, s->tile_count, sizeof *s->tiles, &s->tiles));
    markov_tile *tile = s->tiles;
    for (int32_t b = 0; b < layout->block_row_count; b++)
        for (int64_t offset = 0, rows = layout->block_rows[b].rows; offset < rows; offset += height)
            *tile++ = (markov_tile){b, (int32_t)offset, rows_from(offset, rows, height)};
    return TB_OK;
}

tb_status markov_slice_layout(const markov_layout *layout, int height, tb_pool *pool,
                              markov_slicing *slicing) {
    markov_slicing *s = slicing;
    *s = (markov_slicing){0};
    TB_TRY(tb_pool_take(pool, layout->submatrix_count, sizeof *s->first_slices, &s->first_slices));
    for (int64_t i = 0; i < layout->submatrix_count; i++) {
        s->first_slices[i] = s->slice_count;
        s->slice_count += tb_round_up(layout->submatrices[i].rows, height) / height;
    }
    TB_TRY(tb_pool_take(pool, s->slice_count, sizeof *s->slices, &s->slices));
    markov_entry_slice *slice = s->slices;
    for (const markov_submatrix *m = layout->submatrices;
         m < layout->submatrices + layout->submatrix_count; m++)
        for (int64_t offset = 0, first = m->first, end = 0; offset < m->rows;
             offset += height, first = end) {
            end = markov_entry_at(layout, m, offset + height);
            *slice++ = (markov_entry_slice){layout->entries + first, (int32_t)(end - first),
                                            rows_from(offset, m->rows, height)};
        }
    return split_block_rows(layout, height, pool, s);
}
