// The passes over the parameters, and the table of all the CPU's kernels for circuits.
#include "reference/circuit/nodes_tmpl.h"

static void weigh_flows(const circuit_job *job) {
    real *flows = job->flows;
    const real *weights = job->weights;
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < job->layout.sum_entries; i++)
        flows[i] = weights[i] > 0 ? flows[i] * weights[i] : 0;
}

static void share_missing(const circuit_job *job) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < job->table_count; i++) {
        const circuit_distribution table = job->tables[i];
        const int64_t last = (int64_t)table.entries * table.stride;
        const real *weights = (const real *)job->weights + table.offset;
        real *flows = (real *)job->flows + table.offset, ratios[CIRCUIT_TABLE_NODES];
        for (int n = 0; n < table.nodes; n++)
            ratios[n] = ratio(flows[last + n], weights[last + n]);
        for (int64_t row = 0; row < last; row += table.stride)
            for (int n = 0; n < table.nodes; n++)
                flows[row + n] += ratios[n] * weights[row + n];
    }
}

// Leaves each distribution's new total in `totals`.
INLINE void update_nodes(const circuit_job *job, circuit_distribution d, double *totals) {
    const int64_t last = (int64_t)d.entries * d.stride;
    const real *flows = (const real *)job->flows + d.offset;
    real *masters = (real *)job->masters + d.offset, *weights = (real *)job->weights + d.offset;
    double sums[CIRCUIT_TABLE_NODES], counts[CIRCUIT_TABLE_NODES];
    circuit_blend blends[CIRCUIT_TABLE_NODES];
    for (int n = 0; n < d.nodes; n++)
        sums[n] = counts[n] = totals[n] = 0;
    for (int64_t row = 0; row < last; row += d.stride)
        for (int n = 0; n < d.nodes; n++) {
            sums[n] += flows[row + n];
            counts[n] += masters[row + n] >= 0;
        }
    for (int n = 0; n < d.nodes; n++)
        blends[n] = circuit_blend_for(&job->settings, sums[n], counts[n]);
    for (int64_t row = 0; row < last; row += d.stride)
        for (int64_t n = 0, at = row; n < d.nodes; n++, at++)
            if (masters[at] >= 0) {
                masters[at] = (real)(blends[n].kept * masters[at] + blends[n].per_flow * flows[at] +
                                     blends[n].added);
                totals[n] += weights[at] = masters[at];
            }
}

static void update(const circuit_job *job) {
#pragma omp parallel
    {
        double totals[CIRCUIT_TABLE_NODES];
#pragma omp for schedule(static) nowait
        for (int64_t i = 0; i < job->sum_count; i++)
            update_nodes(job,
                         (circuit_distribution){job->sums[i].offset, job->sums[i].entries, 1, 1},
                         totals);
#pragma omp for schedule(static)
        for (int64_t i = 0; i < job->table_count; i++) {
            const circuit_distribution table = job->tables[i];
            update_nodes(job, table, totals);
            for (int n = 0; n < table.nodes; n++)
                ((real *)job->weights)[table.offset + (int64_t)table.entries * table.stride + n] =
                    (real)totals[n];
        }
    }
}

const circuit_cpu_kernels INSTANCE(circuit_kernels) = {
    .gather = gather,
    .read_root = read_root,
    .collect = collect,
    .node_bytes = node_bytes,
    .pass_nodes = pass_nodes,
    .weigh_flows = weigh_flows,
    .share_missing = share_missing,
    .update = update,
};
