// The passes over the parameters, and the table of all the CPU's kernels for circuits.
#include <float.h>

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

// Leaves each distribution's new total in `totals`, and returns whether a number left the range.
// The flows are added in short runs, so that a long distribution stays normalised.
INLINE bool update_nodes(const circuit_job *job, circuit_distribution d, double *totals) {
    const int64_t last = (int64_t)d.entries * d.stride, run = INT64_C(32) * d.stride;
    const real *flows = (const real *)job->flows + d.offset;
    const real least = (real)job->range.least_parameter;
    real *masters = (real *)job->masters + d.offset, *weights = (real *)job->weights + d.offset;
    long double sums[CIRCUIT_TABLE_NODES];
    double parts[CIRCUIT_TABLE_NODES], counts[CIRCUIT_TABLE_NODES];
    circuit_blend blends[CIRCUIT_TABLE_NODES];
    bool too_small = false;
    for (int n = 0; n < d.nodes; n++)
        sums[n] = parts[n] = counts[n] = totals[n] = 0;
    for (int64_t first = 0; first < last; first += run) {
        for (int64_t row = first; row < last && row < first + run; row += d.stride)
            for (int n = 0; n < d.nodes; n++) {
                parts[n] += flows[row + n];
                counts[n] += masters[row + n] >= 0;
            }
        for (int n = 0; n < d.nodes; n++) {
            sums[n] += parts[n];
            parts[n] = 0;
        }
    }
    for (int n = 0; n < d.nodes; n++) {
        blends[n] = circuit_blend_for(&job->settings, (double)sums[n], counts[n]);
        too_small |= sums[n] + job->settings.pseudocount < least;
    }
    for (int64_t row = 0; row < last; row += d.stride)
        for (int64_t n = 0, at = row; n < d.nodes; n++, at++)
            if (masters[at] >= 0) {
                const double fresh =
                    blends[n].kept * masters[at] + blends[n].per_flow * flows[at] + blends[n].added;
                too_small |= fresh < least && fresh > 0;
                totals[n] += weights[at] = masters[at] = fresh < DBL_MIN ? 0 : (real)fresh;
            }
    return too_small;
}

static void update(const circuit_job *job) {
    int32_t too_small = 0;
#pragma omp parallel reduction(| : too_small)
    {
        double totals[CIRCUIT_TABLE_NODES];
#pragma omp for schedule(static) nowait
        for (int64_t i = 0; i < job->sum_count; i++)
            too_small |= update_nodes(
                job, (circuit_distribution){job->sums[i].offset, job->sums[i].entries, 1, 1},
                totals);
#pragma omp for schedule(static)
        for (int64_t i = 0; i < job->table_count; i++) {
            const circuit_distribution table = job->tables[i];
            too_small |= update_nodes(job, table, totals);
            for (int n = 0; n < table.nodes; n++)
                ((real *)job->weights)[table.offset + (int64_t)table.entries * table.stride + n] =
                    (real)totals[n];
        }
    }
    *job->out_of_range |= too_small;
}

const circuit_cpu_kernels INSTANCE(circuit_kernels) = {
    .gather = gather,
    .read_root = read_root,
    .collect = collect,
    .count = count,
    .check_values = check_values,
    .node_bytes = node_bytes,
    .pass_nodes = pass_nodes,
    .weigh_flows = weigh_flows,
    .share_missing = share_missing,
    .update = update,
};
