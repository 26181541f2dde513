// Random parameters and samples.
#include <math.h>
#include <stdlib.h>

#include "core/base/random.h"
#include "datasets/circuit/structures.h"

enum {
    FOR_PARAMETERS = 0x7061,
    FOR_DATA = 0x6461,
    FOR_RESAMPLING = 0x7265,
    FOR_HIDING = 0x6869,
    RUN = 4096
};

static void normalise(const circuit_graph *graph, const circuit_matrix *matrix) {
    double *totals = tb_resize(NULL, (size_t)circuit_matrix_nodes(matrix), sizeof *totals);
    circuit_node_totals(graph, matrix, graph->parameters, totals);
    const circuit_block *first = graph->blocks + matrix->first_block;
    for (const circuit_block *b = first; b < first + matrix->blocks; b++)
        for (int64_t r = 0; r < b->rows; r++)
            for (int64_t c = 0; c < b->columns; c++)
                graph->parameters[b->offset + r * b->columns + c] /=
                    totals[matrix->is_table ? b->column + c : b->row + r];
    free(totals);
}

void circuit_draw_parameters(const circuit_graph *graph, uint64_t seed) {
#pragma omp parallel for schedule(static)
    for (int64_t first = 0; first < graph->parameter_count; first += RUN) {
        tb_random random = tb_random_stream(seed, FOR_PARAMETERS, (uint64_t)first);
        for (int64_t i = first; i < first + RUN && i < graph->parameter_count; i++)
            graph->parameters[i] = exp(-2 * tb_random_uniform(&random));
    }
#pragma omp parallel for schedule(dynamic)
    for (int64_t m = 0; m < graph->matrix_count; m++)
        normalise(graph, &graph->matrices[m]);
}

void circuit_draw_data(const circuit_graph *graph, double missing, uint64_t seed, int64_t rows,
                       int32_t *values) {
#pragma omp parallel for schedule(static)
    for (int64_t row = 0; row < rows; row++) {
        tb_random random = tb_random_stream(seed, FOR_DATA, (uint64_t)row);
        for (int64_t v = 0; v < graph->variables; v++) {
            const double category = tb_random_uniform(&random) * (double)graph->categories[v];
            const bool left_out = tb_random_uniform(&random) < missing || graph->categories[v] == 0;
            values[row * graph->variables + v] = left_out ? -1 : (int32_t)category;
        }
    }
}

void circuit_resample_data(const circuit_graph *graph, circuit_data data, uint64_t seed,
                           int32_t *values) {
#pragma omp parallel for schedule(static)
    for (int64_t row = 0; row < data.rows; row++) {
        tb_random random = tb_random_stream(seed, FOR_RESAMPLING, (uint64_t)row);
        const int64_t drawn = (int64_t)(tb_random_bits(&random) % (uint64_t)data.rows);
        for (int64_t v = 0; v < graph->variables; v++) {
            int32_t value = data.values[drawn * graph->variables + v];
            if (row % 4 == 0 && value >= 0)
                value = (int32_t)(tb_random_bits(&random) % (uint64_t)graph->categories[v]);
            values[row * graph->variables + v] = value;
        }
    }
}

void circuit_hide_values(int64_t rows, int64_t variables, uint64_t seed, int32_t *values) {
#pragma omp parallel for schedule(static)
    for (int64_t row = 0; row < rows; row += 2) {
        tb_random random = tb_random_stream(seed, FOR_HIDING, (uint64_t)row);
        for (int64_t v = 0; v < variables; v++)
            if (tb_random_bits(&random) % 8 == 0)
                values[row * variables + v] = -1;
    }
}
