// What a kernel reads about an edge, in the layout that it likes.
//
// Every entry is linear in the edge's transition matrix P. So the series' powers are laid out once,
// as a basis, and an evaluation only adds them up with each edge's Poisson weights.
#pragma once

#include "core/phylo/job.h"

TB_BEGIN_C

typedef enum {
    PHYLO_MATRIX,  // P[row][column]
    PHYLO_MESSAGE, // (P p)[column], where p is the vector of the symbol `row`.
    PHYLO_SLOPE,   // (Q P p)[column]
} phylo_quantity;

// Beyond the states or the symbols, an entry is zero.
typedef struct {
    phylo_quantity quantity;
    int row, column;
} phylo_entry;

typedef struct phylo_table {
    int first_edge, edges;
    int entries; // Of one edge.
    int width;   // For `layout`.
    phylo_entry (*layout)(const struct phylo_table *table, const phylo_job *job, int index);
    tb_precision precision;
    void *data;              // [category][edge][entry], on the device,
    int64_t category_stride; // with this many numbers from one category to the next.

    const double *basis; // [matrix][term][entry], on the host.
    int32_t *sources;    // [entry]
    bool has_messages, has_slopes;
    double *scratch;
} phylo_table;

// The layout [from][to], in rows of the table's width.
phylo_entry phylo_matrix_by_rows(const phylo_table *table, const phylo_job *job, int index);

// The layout [messages, then slopes][symbol][state], in rows of the table's width.
phylo_entry phylo_tips_by_symbol(const phylo_table *table, const phylo_job *job, int index);

// Fills in the members from `basis` on. `data` can wait.
tb_status phylo_table_prepare(const phylo_job *job, tb_pool *pool, phylo_table *table);

// An edge that is too long for the basis is made from its matrix, in a scratch of these doubles:
// the matrix, its messages, its slopes and a zero, which `sources` count through, and then spare
// room.
int64_t phylo_table_scratch(const phylo_problem *problem, const phylo_table *table);

TB_SHARED int64_t phylo_table_zero(int states, int symbols) {
    return (int64_t)(states + 2 * symbols) * states;
}

// From the matrix at the start of the scratch to one edge's entries, in the table's precision.
void phylo_table_lay_out(const phylo_problem *problem, const phylo_table *table, int category,
                         double *scratch, void *entries);

// Writes, after the last edge, the matrix that has the frequencies in every row. With it the root
// is a step like any other: its message is the likelihood, and a unit vector comes down as pi.
tb_status phylo_table_add_root(const tb_context *context, const phylo_job *job,
                               const phylo_table *table);

// Takes [category][entry] on the device, laid out with each category's rate matrix in place of P.
tb_status phylo_table_of_rates(const tb_context *context, const phylo_job *job, phylo_table *table);

TB_END_C
