#include "gpu/phylo/tensor_tables.h"

enum { LANES = 32 };

// Lanes take the groups of four states two at a time, and an odd one at the end alone. For entry
// `index` of such a run over `lanes` lanes, returns the group and sets the lane.
static int group_and_lane(int groups, int lanes, int index, int *lane) {
    const int pair = index / (2 * lanes), within = index % (2 * lanes);
    const bool whole = pair < groups / 2;
    *lane = whole ? within / 2 : within;
    return 2 * pair + (whole ? within % 2 : 0);
}

// [messages, slopes][symbol][state]
static phylo_entry tip_rows(const phylo_table *table, const phylo_job *job, int index) {
    const int row = index / (4 * table->width), symbols = job->problem.symbols;
    int lane = 0;
    const int group = group_and_lane(table->width, 4, index % (4 * table->width), &lane);
    return (phylo_entry){row < symbols ? PHYLO_MESSAGE : PHYLO_SLOPE, row % symbols,
                         4 * group + lane};
}

static int fragment_entries(int groups) {
    return (groups + 1) / 2 * groups * LANES;
}

// The B operand of mma, for each pair of output groups. Lane 4 g + t has input state t of a group,
// and output column g, which lane g / 2 of every four will hold as group g % 2 of the pair.
static phylo_entry fragments(int groups, int index, bool transposed) {
    int lane = 0;
    const int pair = index / (groups * LANES);
    const int in = 4 * group_and_lane(groups, LANES, index % (groups * LANES), &lane);
    const int out = 4 * (2 * pair + lane / 4 % 2) + lane / 8;
    return transposed ? (phylo_entry){PHYLO_MATRIX, in + lane % 4, out}
                      : (phylo_entry){PHYLO_MATRIX, out, in + lane % 4};
}

static phylo_entry both_ways(const phylo_table *table, const phylo_job *job, int index) {
    const int entries = fragment_entries(table->width);
    return fragments(table->width, index % entries, index >= entries);
}

static phylo_entry downwards(const phylo_table *table, const phylo_job *job, int index) {
    return fragments(table->width, index, true);
}

phylo_tensor_tables phylo_tensor_tables_for(const phylo_job *job, int groups) {
    const int copies = job->settings.gradient ? 2 : 1;
    const int matrix_entries = fragment_entries(groups);
    return (phylo_tensor_tables){
        .tips = {.edges = job->plan.taxa,
                 .entries = copies * job->problem.symbols * 4 * groups,
                 .width = groups,
                 .layout = tip_rows,
                 .precision = job->settings.precision},
        .matrices = {.first_edge = job->plan.taxa,
                     .edges = job->plan.steps - 1,
                     .entries = copies * matrix_entries,
                     .width = groups,
                     .layout = both_ways,
                     .precision = TB_DOUBLE},
        .rate_matrices = {.entries = matrix_entries,
                          .width = groups,
                          .layout = downwards,
                          .precision = TB_DOUBLE},
    };
}
