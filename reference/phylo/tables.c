#include "reference/phylo/tables.h"

#include "reference/blas.h"

// The size of one product of weights and basis: it fits the cache, and there are many to share out.
enum { EDGES_AT_ONCE = 32, ENTRIES_AT_ONCE = 1024 };

static phylo_entry tips_by_state(const phylo_table *table, const phylo_job *job, int index) {
    const int row = index / table->width;
    return (phylo_entry){row < 4 ? PHYLO_MESSAGE : PHYLO_SLOPE, index % table->width, row % 4};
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
                                        .layout = phylo_matrix_by_rows,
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
                                     .layout = states == 4 ? tips_by_state : phylo_tips_by_symbol};
    walk->matrices = (phylo_table){.first_edge = job->plan.taxa,
                                   .edges = job->plan.steps - 1,
                                   .entries = states * states,
                                   .width = states,
                                   .layout = phylo_matrix_by_rows};
    TB_TRY(open_table(context, job, job->plan.taxa, &walk->tip_tables));
    TB_TRY(open_table(context, job, job->plan.steps, &walk->matrices));
    TB_TRY(phylo_table_add_root(context, job, &walk->matrices));
    return prepare_rates(context, walk);
}

static int at_most(int count, int most) {
    return count < most ? count : most;
}

// No table has more entries than the tips'.
int64_t phylo_cpu_tables_room(const phylo_cpu_walk *walk) {
    const phylo_table *tips = &walk->tip_tables;
    return (int64_t)EDGES_AT_ONCE * at_most(tips->entries, ENTRIES_AT_ONCE) +
           phylo_table_scratch(&walk->job->problem, tips);
}

// As phylo_poisson, for many edges at once. Returns the terms that the longest needs. Edges beyond
// the reach are made afterwards.
static int weigh_terms(const phylo_series *series, int category, const double *lengths, int count,
                       double (*weights)[EDGES_AT_ONCE]) {
    double means[EDGES_AT_ONCE] = {0};
    for (int e = 0; e < count; e++) {
        const double mean = lengths[e] * series->category[category].speed;
        means[e] = mean > series->reach ? 0 : mean;
    }
    const int terms = phylo_poisson(phylo_longest(means, count), series->diameter, series->terms,
                                    weights[0], EDGES_AT_ONCE);
    for (int e = 0; e < count; e++)
        weights[0][e] = exp(-means[e]);
    for (int k = 1; k < terms; k++)
        for (int e = 0; e < count; e++)
            weights[k][e] = weights[k - 1][e] * (means[e] / k);
    return terms;
}

static void fill_part(const phylo_series *series, const phylo_table *table, const double *lengths,
                      int category, int edge, int entry, double *room) {
    const int edges = at_most(table->edges - edge, EDGES_AT_ONCE);
    const int entries = at_most(table->entries - entry, ENTRIES_AT_ONCE);
    double weights[PHYLO_MAX_TERMS][EDGES_AT_ONCE];
    const int terms =
        weigh_terms(series, category, lengths + table->first_edge + edge, edges, weights);
    const int64_t stride = table->entries;
    const int64_t at = category * table->category_stride + edge * stride + entry;
    const double *basis = table->basis + stride * series->category[category].matrix * series->terms;
    const bool in_place = table->precision == TB_DOUBLE;
    REFERENCE_BLAS(cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, edges, entries, terms, 1,
                               weights[0], EDGES_AT_ONCE, basis + entry, table->entries, 0,
                               in_place ? (double *)table->data + at : room,
                               in_place ? table->entries : entries));
    const int rows_at_once = entries == table->entries ? edges : 1;
    for (int64_t e = 0; e < edges && !in_place; e += rows_at_once)
        tb_round_reals(TB_SINGLE, (float *)table->data + at + e * stride, room + e * entries,
                       (int64_t)rows_at_once * entries);
}

void phylo_cpu_table_fill(const phylo_job *job, const phylo_table *table, const double *lengths,
                          double *room) {
#pragma omp for collapse(3) schedule(dynamic) nowait
    for (int r = job->series.categories - 1; r >= 0; r--)
        for (int edge = 0; edge < table->edges; edge += EDGES_AT_ONCE)
            for (int entry = 0; entry < table->entries; entry += ENTRIES_AT_ONCE)
                fill_part(&job->series, table, lengths, r, edge, entry, room);
}

// Leaves the matrix at the start of the room.
static void square_up(const phylo_series *series, int category, double mean, double *room) {
    const int n = series->states, size = n * n;
    const int squarings = phylo_halve(&mean, series->reach);
    const double *powers =
        series->powers + (int64_t)series->category[category].matrix * series->terms * size;
    double weights[PHYLO_MAX_TERMS], *square = room + size;
    const int terms = phylo_poisson(mean, series->diameter, series->terms, weights, 1);
    REFERENCE_BLAS(cblas_dgemv(CblasRowMajor, CblasTrans, terms, size, 1, powers, size, weights, 1,
                               0, room, 1));
    for (int i = 0; i < squarings; i++) {
        REFERENCE_BLAS(cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, room, n,
                                   room, n, 0, square, n));
        for (int s = 0; s < n; s++)
            phylo_normalise_row(n, square + s * n, room + s * n);
    }
}

void phylo_cpu_table_fill_long(const phylo_job *job, const phylo_table *table,
                               const double *lengths, double *room) {
    const phylo_series *series = &job->series;
    const size_t bytes = tb_precision_bytes(table->precision);
#pragma omp for collapse(2) schedule(dynamic, 4) nowait
    for (int r = 0; r < series->categories; r++)
        for (int64_t e = 0; e < table->edges; e++) {
            const double mean = lengths[table->first_edge + e] * series->category[r].speed;
            const int64_t at = r * table->category_stride + e * table->entries;
            if (mean > series->reach) {
                square_up(series, r, mean, room);
                phylo_table_lay_out(&job->problem, table, r, room,
                                    (char *)table->data + at * bytes);
            }
        }
}
