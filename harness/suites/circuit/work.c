#include <math.h>

#include "harness/suites/circuit/axes.h"
#include "harness/suites/circuit/judge.h"

static double stored_bytes(const tb_trial *trial) {
    const tb_precision precision = tb_precision_of(trial->axes);
    if (precision == TB_DOUBLE || tb_is(trial->answer, "design", "nodes in double"))
        return sizeof(double);
    return tb_is(trial->answer, "design", "blocks") ? (double)tb_precision_bytes(precision)
                                                    : sizeof(float);
}

// A batch reads each weight once, and no more table entries than it has inputs.
typedef struct {
    double rows, batches, weights, table_entries;
} reading;

static reading reading_of(const tb_trial *trial, const circuit_census *census) {
    const int64_t rows = circuit_data_of(trial->problem, "data").rows;
    const double batch = fmax((double)circuit_settings_of(trial->axes, rows).batch,
                              tb_real(trial->answer, "joined_batch")),
                 batches = ceil((double)rows / batch);
    return (reading){(double)rows, batches, batches * (double)census->weights,
                     fmin(batches * (double)census->table_entries,
                          (double)rows * (double)census->nodes[CIRCUIT_INPUT])};
}

// A sum edge costs 2 flops a sample forward, and 4 more backward. The bytes are those of a design
// that stores only the sums: it writes and reads each once forward, and thrice more backward.
tb_work circuit_count(const tb_trial *trial) {
    const circuit_graph graph = circuit_graph_of(trial->problem);
    const circuit_census census = circuit_take_census(&graph);
    const reading r = reading_of(trial, &census);
    const double sums = r.rows * (double)census.nodes[CIRCUIT_SUM],
                 edges = (double)census.edges[CIRCUIT_SUM];
    const bool backward = trial->output->count > 1;
    const double numbers = r.weights + r.table_entries + 2 * sums +
                           (backward ? 3 * r.weights + 2 * r.table_entries + 3 * sums : 0);
    return (tb_work){.flops = (backward ? 6 : 2) * r.rows * edges,
                     .bytes = stored_bytes(trial) * numbers,
                     .footprint_bytes = stored_bytes(trial) * (backward ? 2 : 1) *
                                        (r.weights + r.table_entries + sums) / r.batches,
                     .size = edges};
}

// Ideally a layer reads each child and parameter once. Node by node, it reads a child for each
// edge.
void circuit_describe_work(const tb_trial *trial) {
    static const char *const kinds[CIRCUIT_KINDS] = {"input", "product", "sum"};
    const circuit_graph graph = circuit_graph_of(trial->problem);
    const circuit_census census = circuit_take_census(&graph);
    const reading r = reading_of(trial, &census);
    const double bytes = stored_bytes(trial),
                 parameters[CIRCUIT_KINDS] = {r.table_entries, 0, r.weights};
    tb_set_integer(trial->answer, "rows", (int64_t)r.rows);
    tb_set_integer(trial->answer, "sum_edges", census.edges[CIRCUIT_SUM]);
    tb_set_integer(trial->answer, "product_edges", census.edges[CIRCUIT_PRODUCT]);
    tb_set_integer(trial->answer, "sum_depth", census.sum_layers);
    for (int k = 0; k < CIRCUIT_KINDS; k++) {
        const double reloads = r.rows * (double)census.edges[k] +
                               (k == CIRCUIT_SUM ? r.batches * (double)census.edges[k] : 0);
        tb_set_integer(trial->answer, tb_show("%s_nodes", kinds[k]).text, census.nodes[k]);
        tb_set_integer(trial->answer, tb_show("%s_read_bytes", kinds[k]).text,
                       (int64_t)(bytes * (r.rows * (double)census.children[k] + parameters[k])));
        tb_set_integer(trial->answer, tb_show("%s_written_bytes", kinds[k]).text,
                       (int64_t)(bytes * r.rows * (double)census.nodes[k]));
        tb_set_integer(trial->answer, tb_show("%s_reloaded_bytes", kinds[k]).text,
                       (int64_t)(bytes * reloads));
    }
}
