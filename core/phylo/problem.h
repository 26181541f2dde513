// A tree, the distinct columns (patterns) of an alignment, and a mixture of substitution processes.
#pragma once

#include <stdbool.h>

#include "core/base/arrays.h"

TB_BEGIN_C

enum {
    PHYLO_MAX_TAXA = 1000000,
    PHYLO_MAX_SYMBOLS = 256,
    PHYLO_MAX_STATES = PHYLO_MAX_SYMBOLS - 1,
    PHYLO_MAX_CATEGORIES = 256, // Of one partition.
    PHYLO_MAX_PARTITIONS = 10000,
};

// A run of the patterns, and the run of the categories that is their model.
typedef struct {
    int64_t first_pattern, patterns, first_category, categories;
    int64_t
        variable_only; // 1 if each likelihood is conditional on the column's not being constant.
} phylo_partition;

// A run of branches that belong to a set. Those of one set follow each other, and do not overlap.
typedef struct {
    int32_t set, first, count;
} phylo_set_run;

// Nodes are numbered as they end in the tree's text, so children come before their parent and the
// root is last. Branch i is above node i. Taxa are numbered in the same order.
typedef struct {
    int branches, taxa;
    const int32_t *parents;   // [branch]
    const int32_t *node_taxa; // [branch + 1]; -1 for an inner node.
    const double *lengths;    // [branch]

    int64_t patterns;
    int states, symbols;
    const uint8_t *tips;          // [pattern][taxon]: a symbol.
    const uint8_t *symbol_states; // [symbol][state]: 1 if allowed. Symbol s < states is state s.
    const double *counts;         // [pattern]

    int categories, moving;      // Those of rate zero come after the `moving` others.
    const double *rate_matrices; // [category][from][to]
    const double *frequencies;   // [category][state]
    const double *rates, *weights;

    // NULL if the problem is all of a piece. Only then do `moving` and `variable_only` hold.
    const phylo_partition *partition;
    int partitions;
    bool variable_only;

    int sets;
    int64_t set_run_count;
    const phylo_set_run *set_runs;
} phylo_problem;

// A view of arrays that are named after the members above. "partitions" and "set_runs" may be
// absent.
phylo_problem phylo_problem_of(const tb_arrays *arrays);

// One partition, as a problem that is all of a piece.
phylo_problem phylo_problem_part(const phylo_problem *problem, int partition);

// Where that partition's patterns start.
int64_t phylo_first_pattern(const phylo_problem *problem, int partition);

// The columns that the patterns stand for.
double phylo_sites(const phylo_problem *problem);

// Fills zeroed [taxon][column], for at least as many columns as patterns.
void phylo_tips_by_taxon(const phylo_problem *problem, int64_t columns, uint8_t *tips);

// Whether two problems differ at most in their lengths.
bool phylo_same_but_for_lengths(const phylo_problem *a, const phylo_problem *b);

// Where an evaluation's results go. A member that is NULL is not wanted.
typedef struct {
    double *log_likelihood;
    double *column_log_likelihoods; // [pattern]
    double *gradient;               // [branch]
    double *set_gradient;           // [set]: the sum of the derivatives,
    double *set_scale_gradient;     // and the same with each times its length.
    double *column_derivatives;     // [branch][pattern]
} phylo_output;

// A view of the arrays that are named after its members.
phylo_output phylo_output_of(const tb_arrays *arrays);

TB_END_C
