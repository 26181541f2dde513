#include "core/phylo/table.h"

#include <string.h>

phylo_entry phylo_tips_by_symbol(const phylo_table *table, const phylo_job *job, int index) {
    const int row = index / table->width, symbols = job->problem.symbols;
    return (phylo_entry){row < symbols ? PHYLO_MESSAGE : PHYLO_SLOPE, row % symbols,
                         index % table->width};
}

phylo_entry phylo_matrix_by_rows(const phylo_table *table, const phylo_job *job, int index) {
    return (phylo_entry){PHYLO_MATRIX, index / table->width, index % table->width};
}

static int64_t zero_place(const phylo_problem *problem) {
    return phylo_table_zero(problem->states, problem->symbols);
}

// The spare room holds a matrix, or one edge's entries twice.
int64_t phylo_table_scratch(const phylo_problem *problem, const phylo_table *table) {
    return 2 * (zero_place(problem) + table->entries);
}

static int32_t place_of(const phylo_problem *problem, phylo_entry entry) {
    const int first_rows[] = {0, problem->states, problem->states + problem->symbols};
    const int rows = entry.quantity == PHYLO_MATRIX ? problem->states : problem->symbols;
    if (entry.row >= rows || entry.column >= problem->states)
        return (int32_t)zero_place(problem);
    return (first_rows[entry.quantity] + entry.row) * problem->states + entry.column;
}

static void find_messages(const phylo_problem *problem, const double *matrix, double *messages) {
    const int states = problem->states;
    memset(messages, 0, (size_t)problem->symbols * states * sizeof *messages);
    for (int k = 0; k < problem->symbols; k++)
        for (int t = 0; t < states; t++)
            for (int s = 0; s < states && problem->symbol_states[k * states + t]; s++)
                messages[k * states + s] += matrix[s * states + t];
}

// A row of Q adds up to zero, so differences can stand in for the diagonal.
static void find_slopes(const phylo_problem *problem, const double *rate_matrix,
                        const double *messages, double *slopes) {
    const int states = problem->states;
    memset(slopes, 0, (size_t)problem->symbols * states * sizeof *slopes);
    for (int s = 0; s < states; s++)
        for (int t = 0; t < states; t++)
            for (int k = 0; k < problem->symbols && rate_matrix[s * states + t] > 0; k++)
                slopes[k * states + s] += rate_matrix[s * states + t] *
                                          (messages[k * states + t] - messages[k * states + s]);
}

static void lay_out(const phylo_problem *problem, const phylo_table *table, int category,
                    double *scratch, double *entries) {
    const int size = problem->states * problem->states;
    if (table->has_messages)
        find_messages(problem, scratch, scratch + size);
    if (table->has_slopes)
        find_slopes(problem, problem->rate_matrices + category * size, scratch + size,
                    scratch + size + problem->symbols * problem->states);
    scratch[zero_place(problem)] = 0;
    for (int i = 0; i < table->entries; i++)
        entries[i] = scratch[table->sources[i]];
}

void phylo_table_lay_out(const phylo_problem *problem, const phylo_table *table, int category,
                         double *scratch, void *entries) {
    double *unrounded = scratch + zero_place(problem) + 1;
    lay_out(problem, table, category, scratch, unrounded);
    tb_round_reals(table->precision, entries, unrounded, table->entries);
}

static tb_status find_sources(const phylo_job *job, tb_pool *pool, phylo_table *table) {
    TB_TRY(tb_pool_take(pool, table->entries, sizeof *table->sources, &table->sources));
    for (int i = 0; i < table->entries; i++) {
        const phylo_entry entry = table->layout(table, job, i);
        table->sources[i] = place_of(&job->problem, entry);
        table->has_messages |= entry.quantity != PHYLO_MATRIX;
        table->has_slopes |= entry.quantity == PHYLO_SLOPE;
    }
    return tb_pool_take(pool, phylo_table_scratch(&job->problem, table), sizeof(double),
                        &table->scratch);
}

tb_status phylo_table_prepare(const phylo_job *job, tb_pool *pool, phylo_table *table) {
    const phylo_series *series = &job->series;
    const int64_t size = series->states * series->states;
    double *basis = NULL;
    TB_TRY(find_sources(job, pool, table));
    TB_TRY(tb_pool_take(pool, (int64_t)series->matrices * series->terms,
                        table->entries * sizeof *basis, &basis));
    table->basis = basis;
    for (int r = 0, done = 0; r < series->categories; r++)
        for (; done < (series->category[r].matrix + 1) * series->terms; done++) {
            memcpy(table->scratch, series->powers + done * size, size * sizeof(double));
            lay_out(&job->problem, table, r, table->scratch,
                    basis + (int64_t)done * table->entries);
        }
    return TB_OK;
}

// Moves the matrix at the start of the scratch to the device. `edge` counts from the table's first.
static tb_status write_edge(const tb_context *context, const phylo_job *job,
                            const phylo_table *table, int category, int64_t edge) {
    double *entries = table->scratch + zero_place(&job->problem) + 1 + table->entries;
    const size_t bytes = tb_precision_bytes(table->precision);
    phylo_table_lay_out(&job->problem, table, category, table->scratch, entries);
    return tb_device_memory(context)->copy(
        (char *)table->data + (category * table->category_stride + edge * table->entries) * bytes,
        entries, table->entries * bytes);
}

tb_status phylo_table_add_root(const tb_context *context, const phylo_job *job,
                               const phylo_table *table) {
    const int states = job->problem.states;
    for (int r = 0; r < job->series.categories; r++) {
        for (int i = 0; i < states * states; i++)
            table->scratch[i] = job->problem.frequencies[r * states + i % states];
        TB_TRY(write_edge(context, job, table, r, table->edges));
    }
    return TB_OK;
}

tb_status phylo_table_of_rates(const tb_context *context, const phylo_job *job,
                               phylo_table *table) {
    const int size = job->problem.states * job->problem.states;
    table->category_stride = table->entries;
    TB_TRY(find_sources(job, context->host, table));
    TB_TRY(tb_pool_take(context->device, job->series.categories,
                        table->entries * tb_precision_bytes(table->precision), &table->data));
    for (int r = 0; r < job->series.categories; r++) {
        memcpy(table->scratch, job->problem.rate_matrices + r * size, size * sizeof(double));
        TB_TRY(write_edge(context, job, table, r, 0));
    }
    return TB_OK;
}
