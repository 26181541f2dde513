#include "reference/phylo/tables.h"

#include <cblas.h>

// So many edges make one product of weights and basis.
enum { EDGES_AT_ONCE = 32 };

static phylo_entry matrix_by_rows(const phylo_table *table, const phylo_job *job, int index) {
    return (phylo_entry){PHYLO_MATRIX, index / table->width, index % table->width};
}

static phylo_entry tips_by_state(const phylo_table *table, const phylo_job *job, int index) {
    const int row = index / table->width;
    return (phylo_entry){row < 4 ? PHYLO_MESSAGE : PHYLO_SLOPE, index % table->width, row % 4};
}

static phylo_entry tips_by_symbol(const phylo_table *table, const phylo_job *job, int index) {
    const int row = index / table->width, symbols = job->problem.symbols;
    return (phylo_entry){row < symbols ? PHYLO_MESSAGE : PHYLO_SLOPE, row % symbols,
                         index % table->width};
}

static tb_status open_table(const tb_context *context, const phylo_job *job, int64_t edges,
                            phylo_table *table) {
    table->precision = job->settings.precision;
    table->category_stride = edges * table->entries;
    TB_TRY(phylo_table_prepare(job, context->host, table));
    return tb_pool_take(context->host, table->category_stride * job->series.categories,
                        tb_precision_bytes(table->precision), &table->data);
}

static tb_status make_sparse(const tb_context *context, const phylo_job *job, const double *dense,
                             phylo_sparse *sparse) {
    const int states = job->problem.states;
    const size_t bytes = tb_precision_bytes(job->settings.precision);
    TB_TRY(tb_pool_take(context->host, states + 1, sizeof(int32_t), &sparse->row_starts));
    TB_TRY(tb_pool_take(context->host, states * states, sizeof(int32_t), &sparse->columns));
    TB_TRY(tb_pool_take(context->host, states * states, bytes, &sparse->values));
    for (int i = 0, count = 0; i < states * states; i++) {
        sparse->columns[count] = i % states;
        tb_round_reals(job->settings.precision, (char *)sparse->values + count * bytes, dense + i,
                       1);
        count += dense[i] != 0;
        sparse->row_starts[i / states + 1] = count;
    }
    return TB_OK;
}

static tb_status prepare_rates(const tb_context *context, phylo_cpu_walk *walk) {
    const phylo_job *job = walk->job;
    const int states = job->problem.states, size = states * states, count = job->series.categories;
    walk->rate_matrices = (phylo_table){.entries = size,
                                        .width = states,
                                        .layout = matrix_by_rows,
                                        .precision = job->settings.precision};
    TB_TRY(phylo_table_of_rates(context, job, &walk->rate_matrices));
    int nonzero = 0;
    for (int i = 0; i < count * size; i++)
        nonzero += job->problem.rate_matrices[i] != 0;
    if (3 * nonzero > count * size)
        return TB_OK;
    phylo_sparse *sparse = NULL;
    TB_TRY(tb_pool_take(context->host, count, sizeof *sparse, &sparse));
    walk->sparse_rates = sparse;
    for (int r = 0; r < count; r++)
        TB_TRY(make_sparse(context, job, job->problem.rate_matrices + r * size, &sparse[r]));
    return TB_OK;
}

tb_status phylo_cpu_tables_prepare(const tb_context *context, int lanes, phylo_cpu_walk *walk) {
    const phylo_job *job = walk->job;
    const int states = job->problem.states, symbols = job->problem.symbols;
    const int width = states == 4 ? (int)tb_round_up(symbols, lanes) : walk->rows;
    walk->tip_tables = (phylo_table){.edges = job->plan.taxa,
                                     .entries = (job->settings.gradient ? 2 : 1) *
                                                (states == 4 ? 4 : symbols) * width,
                                     .width = width,
                                     .layout = states == 4 ? tips_by_state : tips_by_symbol};
    walk->matrices = (phylo_table){.first_edge = job->plan.taxa,
                                   .edges = job->plan.steps - 1,
                                   .entries = states * states,
                                   .width = states,
                                   .layout = matrix_by_rows};
    TB_TRY(open_table(context, job, job->plan.taxa, &walk->tip_tables));
    TB_TRY(open_table(context, job, job->plan.steps, &walk->matrices));
    TB_TRY(phylo_table_add_root(context, job, &walk->matrices));
    return prepare_rates(context, walk);
}

// No table has more entries than the tips'.
int64_t phylo_cpu_tables_room(const phylo_cpu_walk *walk) {
    return (int64_t)EDGES_AT_ONCE * walk->tip_tables.entries;
}

static void fill_edges(const phylo_series *series, const phylo_table *table, const double *lengths,
                       int category, int first, double *room) {
    const int count = table->edges - first < EDGES_AT_ONCE ? table->edges - first : EDGES_AT_ONCE;
    double weights[EDGES_AT_ONCE][PHYLO_MOST_TERMS] = {{0}};
    int terms = 0;
    for (int e = 0; e < count; e++) {
        const double mean =
            lengths[table->first_edge + first + e] * series->category[category].speed;
        const int own = phylo_poisson(fmin(mean, series->reach), series->diameter, series->terms,
                                      weights[e], 1);
        terms = own > terms ? own : terms;
    }
    const int64_t at = category * table->category_stride + (int64_t)first * table->entries;
    const double *basis =
        table->basis + (int64_t)series->category[category].matrix * series->terms * table->entries;
    const bool in_place = table->precision == TB_DOUBLE;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, table->entries, terms, 1,
                weights[0], PHYLO_MOST_TERMS, basis, table->entries, 0,
                in_place ? (double *)table->data + at : room, table->entries);
    if (!in_place)
        tb_round_reals(TB_SINGLE, (float *)table->data + at, room, (int64_t)count * table->entries);
}

void phylo_cpu_table_fill(const phylo_job *job, const phylo_table *table, const double *lengths,
                          double *room) {
#pragma omp for collapse(2) schedule(dynamic) nowait
    for (int r = job->series.categories - 1; r >= 0; r--)
        for (int first = 0; first < table->edges; first += EDGES_AT_ONCE)
            fill_edges(&job->series, table, lengths, r, first, room);
}
