// The fused steps that go through tiles, with the cells that have edges.
#include <stdlib.h>
#include <string.h>

#include "core/circuit/block_planner.h"

// So many blocks keep a device busy, and each should have so many samples to add up.
enum { ENOUGH_BLOCKS = 128, LEAST_SHARE = 256 };

// Which cells of a matrix have edges.
typedef struct {
    int32_t row_bands, column_bands;
    bool *has_edges;
} cells;

typedef struct {
    circuit_tile *tiles;
    circuit_tile_step *steps;
    int32_t step_count;
    circuit_tiling *tiling;
} lists;

// The caller frees them.
static cells find_cells(const circuit_planner *p, const circuit_sum *sum) {
    cells found = {circuit_bands_of(sum->rows), .column_bands = circuit_bands_of(sum->columns)};
    const size_t count = (size_t)found.row_bands * (size_t)found.column_bands;
    found.has_edges = memset(tb_resize(NULL, count, sizeof(bool)), 0, count * sizeof(bool));
    int64_t *columns = circuit_find_columns(&p->job->layout, sum->matrix);
    const circuit_matrix *matrix = &p->graph->matrices[sum->matrix];
    const circuit_block *first = p->graph->blocks + matrix->first_block;
    for (const circuit_block *b = first; b < first + matrix->blocks; b++)
        for (int64_t r = b->row / CIRCUIT_BAND; r * CIRCUIT_BAND < b->row + b->rows; r++)
            for (int64_t c = columns[b->column] / CIRCUIT_BAND;
                 c * CIRCUIT_BAND <= columns[b->column + b->columns - 1]; c++)
                found.has_edges[r * found.column_bands + c] = true;
    free(columns);
    return found;
}

// A band of rows, with its cells.
typedef struct {
    int32_t band, cells;
    const bool *has_edges;
} row_band;

static row_band row_band_of(const cells *c, int32_t band) {
    return (row_band){band, c->column_bands, c->has_edges + (int64_t)band * c->column_bands};
}

// A bit for each band of a tile's columns that has edges in these rows.
static int32_t columns_with_edges(const circuit_tiling *tiling, const circuit_tile *tile,
                                  row_band rows) {
    const int32_t first = tile->first_column / CIRCUIT_BAND;
    int32_t bits = 0;
    for (int32_t i = 0; i < tiling->bands && first + i < rows.cells; i++)
        bits |= rows.has_edges[first + i] << i;
    return bits;
}

static void add_step(lists *l, circuit_tile *tile, int32_t band, int32_t bands_with_edges) {
    if (!bands_with_edges)
        return;
    tile->first_step = tile->steps++ == 0 ? l->step_count : tile->first_step;
    APPEND(l->steps, l->step_count, (circuit_tile_step){band * CIRCUIT_BAND, bands_with_edges});
}

static int by_edges(const void *first, const void *second) {
    const row_band *a = first, *b = second;
    return FIRST_SIGN(memcmp(a->has_edges, b->has_edges, (size_t)a->cells), a->band - b->band);
}

// Bands that have their edges in the same places share a tile, which can then leave out more steps.
static void add_tiles_of_values(lists *l, const cells *c, circuit_tile blank) {
    row_band *sorted = tb_resize(NULL, (size_t)c->row_bands, sizeof *sorted);
    for (int32_t band = 0; band < c->row_bands; band++)
        sorted[band] = row_band_of(c, band);
    qsort(sorted, (size_t)c->row_bands, sizeof *sorted, by_edges);
    for (int32_t first = 0; first < c->row_bands; first += l->tiling->bands) {
        circuit_tile tile = blank;
        for (; tile.bands < l->tiling->bands && first + tile.bands < c->row_bands; tile.bands++)
            tile.first_rows[tile.bands] = sorted[first + tile.bands].band * CIRCUIT_BAND;
        for (int32_t k = 0; k < c->column_bands; k++) {
            int32_t bits = 0;
            for (int32_t i = 0; i < tile.bands; i++)
                bits |= sorted[first + i].has_edges[k] << i;
            add_step(l, &tile, k, bits);
        }
        APPEND(l->tiles, l->tiling->tiles, tile);
    }
    free(sorted);
}

// These two are for the columns from the tile's first on.

static void add_tile_of_adjoints(lists *l, const cells *c, circuit_tile tile) {
    for (int32_t band = 0; band < c->row_bands; band++)
        add_step(l, &tile, band, columns_with_edges(l->tiling, &tile, row_band_of(c, band)));
    APPEND(l->tiles, l->tiling->tiles, tile);
}

static void add_tiles_of_flows(lists *l, const cells *c, circuit_tile tile) {
    for (int32_t band = 0; band < c->row_bands; band++) {
        if (columns_with_edges(l->tiling, &tile, row_band_of(c, band)))
            tile.first_rows[tile.bands++] = band * CIRCUIT_BAND;
        if (tile.bands == l->tiling->bands || (tile.bands > 0 && band == c->row_bands - 1)) {
            APPEND(l->tiles, l->tiling->tiles, tile);
            tile.bands = 0;
        }
    }
}

static void add_tiles(const circuit_planner *p, const circuit_sum *sum, lists *l) {
    const circuit_result result = l->tiling->result;
    const cells c = find_cells(p, sum);
    circuit_tile tile = {sum->values,
                         sum->operand,
                         sum->adjoint,
                         p->job->layout.panels[sum->matrix].offset,
                         (int32_t)sum->rows,
                         (int32_t)sum->columns,
                         .samples = (int32_t)(sum->tied_sums * p->job->settings.batch)};
    const int32_t width = l->tiling->bands * CIRCUIT_BAND;
    if (result == CIRCUIT_MAKES_VALUES)
        add_tiles_of_values(l, &c, tile);
    else
        for (; tile.first_column < tile.columns; tile.first_column += width)
            (result == CIRCUIT_MAKES_FLOWS ? add_tiles_of_flows : add_tile_of_adjoints)(l, &c,
                                                                                        tile);
    free(c.has_edges);
}

// Large tiles read less, if they are well filled and there are enough of them.
static int choose_bands(const circuit_planner *p, const circuit_sum *first, const circuit_sum *end,
                        circuit_result result) {
    const int64_t side = (int64_t)CIRCUIT_MAX_TILE_BANDS * CIRCUIT_BAND;
    int64_t tiles = 0, area = 0;
    for (const circuit_sum *sum = first; sum < end; sum++) {
        const int64_t height = result == CIRCUIT_MAKES_FLOWS ? sum->rows : p->job->settings.batch,
                      width = result == CIRCUIT_MAKES_VALUES ? sum->rows : sum->columns;
        tiles += tb_round_up(height, side) / side * (tb_round_up(width, side) / side);
        area += height * width;
    }
    const bool large = tiles >= ENOUGH_BLOCKS && 2 * area > tiles * side * side;
    return large ? CIRCUIT_MAX_TILE_BANDS : CIRCUIT_MAX_TILE_BANDS / 2;
}

static tb_status share_samples_out(const circuit_planner *p, const lists *l) {
    circuit_tiling *tiling = l->tiling;
    int samples = 0;
    for (int i = 0; i < tiling->tiles; i++)
        circuit_raise(&samples, l->tiles[i].samples);
    const int wanted = 4 * ENOUGH_BLOCKS / (int)circuit_larger(1, tiling->tiles);
    circuit_raise(&tiling->ways, wanted < samples / LEAST_SHARE ? wanted : samples / LEAST_SHARE);
    return tiling->ways == 1
               ? TB_OK
               : tb_pool_take(p->context->device, tiling->ways * p->job->layout.sum_entries,
                              sizeof(float), &tiling->partial_flows);
}

tb_status circuit_plan_tiling(const circuit_planner *p, const circuit_sum *first,
                              const circuit_sum *end, circuit_result result,
                              circuit_tiling *tiling) {
    lists l = {.tiling = tiling};
    *tiling = (circuit_tiling){result, .bands = choose_bands(p, first, end, result), .ways = 1};
    for (const circuit_sum *sum = first; sum < end; sum++)
        if (result != CIRCUIT_MAKES_FLOWS || sum->tied_sums > 0)
            add_tiles(p, sum, &l);
    tb_pool_own(p->scratch, l.tiles);
    tb_pool_own(p->scratch, l.steps);
    if (result == CIRCUIT_MAKES_FLOWS && l.tiles)
        TB_TRY(share_samples_out(p, &l));
    TB_TRY(UPLOAD(p->context, l.steps, l.step_count, &tiling->steps));
    return UPLOAD(p->context, l.tiles, tiling->tiles, &tiling->tile);
}
