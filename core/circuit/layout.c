#include "core/circuit/layout.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_GROUPS = 16, MAX_LENGTHS = 256 };

// cost[g][i] is the least padded size of lengths 0 to i in g + 1 groups, the last from start[g][i].
void circuit_group_lengths(int64_t *lengths, const int64_t *counts, int count, double waste) {
    double cost[MAX_GROUPS][MAX_LENGTHS], rows[MAX_LENGTHS + 1] = {0}, size = 0;
    int start[MAX_GROUPS][MAX_LENGTHS] = {{0}}, g = 0;
    if (count < 2 || count > MAX_LENGTHS)
        return;
    for (int i = 0; i < count; i++) {
        rows[i + 1] = rows[i] + (double)counts[i];
        size += (double)(lengths[i] * counts[i]);
        cost[0][i] = (double)lengths[i] * rows[i + 1];
    }
    for (; g + 1 < MAX_GROUPS && cost[g][count - 1] > (1 + waste) * size; g++)
        for (int i = 0; i < count; i++) {
            cost[g + 1][i] = cost[0][i];
            for (int j = 1; j <= i; j++) {
                const double split = cost[g][j - 1] + (double)lengths[i] * (rows[i + 1] - rows[j]);
                start[g + 1][i] = split < cost[g + 1][i] ? j : start[g + 1][i];
                cost[g + 1][i] = fmin(split, cost[g + 1][i]);
            }
        }
    for (int last = count - 1; last >= 0; last = start[g--][last] - 1)
        for (int i = start[g][last]; i < last; i++)
            lengths[i] = lengths[last];
}

typedef struct {
    int64_t layer, rows, columns;
    circuit_panel *panel;
} shape;

static int compare_shapes(const void *first, const void *second) {
    const shape *a = first, *b = second;
    const int64_t order = a->layer != b->layer ? a->layer - b->layer
                          : a->rows != b->rows ? a->rows - b->rows
                                               : a->columns - b->columns;
    return (order > 0) - (order < 0);
}

// Pads the run of shapes with the first one's layer and rows, and returns its end.
static const shape *pad_run(const shape *first, const shape *end) {
    int64_t lengths[MAX_LENGTHS], counts[MAX_LENGTHS] = {0};
    int count = 0;
    const shape *s = first;
    for (; s < end && s->layer == first->layer && s->rows == first->rows; s++) {
        const bool is_new = s == first || s->columns != s[-1].columns;
        if (is_new && count == MAX_LENGTHS)
            break;
        count += is_new;
        lengths[count - 1] = s->columns;
        counts[count - 1]++;
    }
    circuit_group_lengths(lengths, counts, count, 0.15);
    for (int i = 0; i < count; i++)
        for (int64_t k = 0; k < counts[i]; k++)
            (first++)->panel->columns = lengths[i];
    return s;
}

static void place_panels(circuit_layout *layout) {
    layout->entries = 0;
    for (int tables = 0; tables < 2; tables++) {
        layout->sum_entries = layout->entries;
        for (int64_t m = 0; m < layout->graph.matrix_count; m++)
            if (layout->graph.matrices[m].is_table == tables) {
                layout->panels[m].offset = layout->entries;
                layout->entries += layout->panels[m].rows * layout->panels[m].columns;
            }
    }
}

void circuit_pad_to_groups(circuit_layout *layout) {
    shape *shapes = tb_resize(NULL, (size_t)layout->graph.matrix_count, sizeof *shapes),
          *end = shapes;
    for (int64_t m = 0; m < layout->graph.matrix_count; m++) {
        circuit_panel *panel = &layout->panels[m];
        if (!layout->graph.matrices[m].is_table)
            *end++ = (shape){layout->layers[panel->user], panel->rows, panel->columns, panel};
    }
    qsort(shapes, (size_t)(end - shapes), sizeof *shapes, compare_shapes);
    for (const shape *s = shapes; s < end;)
        s = pad_run(s, end);
    free(shapes);
    place_panels(layout);
}

static void place_vector(circuit_layout *layout, int64_t v) {
    const circuit_graph *graph = &layout->graph;
    const circuit_vector *vector = &graph->vectors[v];
    const int64_t width = circuit_padded_width(layout, vector);
    int64_t columns = 0;
    for (int64_t i = 0; i < vector->children; i++) {
        const int64_t below = layout->layers[graph->children[vector->first_child + i]];
        layout->layers[v] = below > layout->layers[v] ? below : layout->layers[v];
        columns += circuit_padded_width(layout, circuit_child(graph, vector, i));
    }
    layout->layers[v] += vector->kind == CIRCUIT_SUM;
    if (vector->kind == CIRCUIT_SUM)
        layout->panels[vector->matrix] = (circuit_panel){0, width, columns, v};
    if (vector->kind == CIRCUIT_INPUT)
        layout->panels[vector->matrix] =
            (circuit_panel){0, graph->matrices[vector->matrix].rows + 1, width, v};
}

tb_status circuit_layout_make(const circuit_graph *graph, int padding, tb_pool *pool,
                              circuit_layout *layout) {
    *layout = (circuit_layout){*graph, .padding = padding};
    TB_TRY(tb_pool_take(pool, graph->vector_count, sizeof *layout->layers, &layout->layers));
    TB_TRY(tb_pool_take(pool, graph->matrix_count, sizeof *layout->panels, &layout->panels));
    for (int64_t v = 0; v < graph->vector_count; v++)
        place_vector(layout, v);
    place_panels(layout);
    return TB_OK;
}

int64_t *circuit_find_columns(const circuit_layout *layout, int64_t m) {
    const circuit_graph *graph = &layout->graph;
    const circuit_vector *user = &graph->vectors[layout->panels[m].user];
    int64_t *columns = tb_resize(NULL, (size_t)graph->matrices[m].columns, sizeof *columns);
    for (int64_t i = 0, column = 0, start = 0; column < graph->matrices[m].columns; i++) {
        const circuit_vector *part = user->children ? circuit_child(graph, user, i) : user;
        for (int64_t lane = 0; lane < part->width; lane++)
            columns[column++] = start + lane;
        start += circuit_padded_width(layout, part);
    }
    return columns;
}

static void pack_matrix(const circuit_layout *layout, int64_t m, const double *parameters,
                        double absent, double *entries) {
    const circuit_matrix *matrix = &layout->graph.matrices[m];
    const circuit_panel *panel = &layout->panels[m];
    int64_t *columns = circuit_find_columns(layout, m);
    for (int64_t i = 0; i < panel->rows * panel->columns; i++)
        entries[i] = absent;
    const circuit_block *first = layout->graph.blocks + matrix->first_block;
    for (const circuit_block *b = first; b < first + matrix->blocks; b++)
        for (int64_t r = 0; r < b->rows; r++)
            for (int64_t c = 0; c < b->columns; c++)
                entries[(b->row + r) * panel->columns + columns[b->column + c]] =
                    parameters[b->offset + r * b->columns + c];
    if (matrix->is_table)
        circuit_node_totals(&layout->graph, matrix, parameters,
                            entries + matrix->rows * panel->columns);
    free(columns);
}

void circuit_pack(const circuit_layout *layout, const double *parameters, double absent,
                  tb_precision precision, void *packed) {
#pragma omp parallel for schedule(guided)
    for (int64_t m = 0; m < layout->graph.matrix_count; m++) {
        const circuit_panel *panel = &layout->panels[m];
        double *entries = tb_resize(NULL, (size_t)(panel->rows * panel->columns), sizeof *entries);
        pack_matrix(layout, m, parameters, absent, entries);
        tb_round_reals(precision, (char *)packed + panel->offset * tb_precision_bytes(precision),
                       entries, panel->rows * panel->columns);
        free(entries);
    }
}

void circuit_unpack(const circuit_layout *layout, const void *packed, tb_precision precision,
                    double *parameters) {
#pragma omp parallel for schedule(guided)
    for (int64_t m = 0; m < layout->graph.matrix_count; m++) {
        const circuit_matrix *matrix = &layout->graph.matrices[m];
        const circuit_panel *panel = &layout->panels[m];
        const circuit_block *first = layout->graph.blocks + matrix->first_block;
        int64_t *columns = circuit_find_columns(layout, m);
        for (const circuit_block *b = first; b < first + matrix->blocks; b++)
            for (int64_t r = 0; r < b->rows; r++)
                for (int64_t c = 0; c < b->columns; c++) {
                    const int64_t at =
                        panel->offset + (b->row + r) * panel->columns + columns[b->column + c];
                    parameters[b->offset + r * b->columns + c] = precision == TB_DOUBLE
                                                                     ? ((const double *)packed)[at]
                                                                     : ((const float *)packed)[at];
                }
        free(columns);
    }
}
