#include "core/circuit/range.h"

#include <math.h>

// On the block path two factors meet before any rescaling, so their product must be a normal
// number. What a third factor then flushes to zero is at most the least normal number over
// least_parameter, which must be under a roundoff of least_value.
circuit_range circuit_range_of(circuit_path path, tb_precision precision) {
    static const circuit_range blocks_in_double = {1e-140, 1e3, 1e-140},
                               blocks_in_single = {1e-17, 1e3, 1e-13},
                               nodes_in_double = {0, INFINITY, 0},
                               nodes_in_single = {1e-30, 1e10, 0};
    if (path == CIRCUIT_BLOCKS)
        return precision == TB_DOUBLE ? blocks_in_double : blocks_in_single;
    return precision == TB_DOUBLE ? nodes_in_double : nodes_in_single;
}

static circuit_statistics matrix_statistics(const circuit_graph *graph,
                                            const circuit_matrix *matrix) {
    double least = INFINITY, largest = 0;
    int64_t positives = 0, entries = 0;
    const circuit_block *first = graph->blocks + matrix->first_block;
    for (const circuit_block *b = first; b < first + matrix->blocks; b++) {
        entries += b->rows * b->columns;
        for (int64_t i = b->offset; i < b->offset + b->rows * b->columns; i++) {
            const double parameter = graph->parameters[i];
            positives += parameter > 0;
            least = parameter > 0 && parameter < least ? parameter : least;
            largest = parameter > largest ? parameter : largest;
        }
    }
    const int64_t all = matrix->rows * matrix->columns;
    if (matrix->is_table)
        return (circuit_statistics){INFINITY, least,           largest,
                                    false,    positives < all, (double)matrix->rows};
    return (circuit_statistics){
        positives < entries ? 0 : least, least, largest, entries < all, false,
        (double)matrix->columns};
}

static circuit_statistics joined(circuit_statistics a, circuit_statistics b) {
    return (circuit_statistics){fmin(a.least_weight, b.least_weight),
                                fmin(a.least, b.least),
                                fmax(a.largest, b.largest),
                                a.has_sparse_sums || b.has_sparse_sums,
                                a.has_zeros_in_tables || b.has_zeros_in_tables,
                                fmax(a.widest_distribution, b.widest_distribution)};
}

circuit_statistics circuit_statistics_of(const circuit_graph *graph) {
    circuit_statistics all = {INFINITY, .least = INFINITY};
#pragma omp parallel
    {
        circuit_statistics own = {INFINITY, .least = INFINITY};
#pragma omp for schedule(guided) nowait
        for (int64_t m = 0; m < graph->matrix_count; m++)
            own = joined(own, matrix_statistics(graph, &graph->matrices[m]));
#pragma omp critical
        all = joined(all, own);
    }
    return all;
}

bool circuit_is_within(const circuit_statistics *statistics, circuit_range range) {
    return statistics->least >= range.least_parameter && statistics->largest <= range.max_parameter;
}

// A node's flow is at most the rows times the uses of its matrix, so the pseudocount keeps every
// trained parameter above this.
static double least_trained(const circuit_job *job, const circuit_statistics *statistics,
                            int64_t rows) {
    const circuit_settings *settings = &job->settings;
    if (settings->task != CIRCUIT_EM)
        return INFINITY;
    const double flow = (double)(settings->full_batch ? rows : settings->batch) *
                        (double)circuit_take_census(&job->layout.graph).max_uses;
    return settings->step * settings->pseudocount / statistics->widest_distribution /
           (flow + settings->pseudocount);
}

// An operand's largest entry is at least 1, so a dense sum is at least its least weight.
bool circuit_stays_in_range(const circuit_job *job, int64_t rows) {
    const circuit_statistics statistics = circuit_statistics_of(&job->layout.graph);
    const double trained = least_trained(job, &statistics, rows);
    const double least_value =
        statistics.has_sparse_sums ? 0 : fmin(statistics.least_weight, trained);
    return trained >= job->range.least_parameter && least_value >= job->range.least_value;
}
