#include "core/lattice/sparse.h"

#include "core/lattice/field.h"

typedef struct {
    const lattice_gauge *gauge;
    const lattice_operator *op;
    int parity;
    bool adjoint;
} sparse_job;

typedef struct {
    int32_t column;
    double complex value;
} entry;

typedef struct {
    int count;
    entry entries[LATTICE_ROW_ENTRIES];
} row;

static void insert(row *into, entry item) {
    int at = into->count++;
    for (; at > 0 && into->entries[at - 1].column > item.column; at--)
        into->entries[at] = into->entries[at - 1];
    into->entries[at] = item;
}

// Entry (s, t) of 1 + sign g_mu.
static double complex projector(int mu, int sign, int s, int t) {
    const int upper = s < 2 ? 1 : -1;
    if (mu == LATTICE_T)
        return s == t ? 1 + sign * upper : 0;
    return s / 2 == t / 2 ? s == t : sign * upper * lattice_i_pauli[mu][s % 2][t % 2];
}

static void add_hop(const sparse_job *job, lattice_point site, int mu, int step, row rows[12]) {
    const lattice_geometry *geometry = &job->gauge->geometry;
    const lattice_point from = lattice_moved(geometry, site, mu, step);
    const su3 link = step > 0 ? lattice_link(job->gauge, site, mu)
                              : su3_adjoint(lattice_link(job->gauge, from, mu));
    const double weight = mu != LATTICE_T                   ? job->op->weights.space
                          : from.x[mu] != site.x[mu] + step ? job->op->weights.boundary
                                                            : 1;
    const int32_t first_column = (int32_t)(lattice_site_at(geometry, from) / 2 * 12);
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++) {
            const double complex spin = projector(mu, job->adjoint ? step : -step, i / 3, j / 3);
            if (spin != 0)
                insert(&rows[i], (entry){first_column + j, weight * spin * link.e[i % 3][j % 3]});
        }
}

static void write_entry(const sparse_job *job, entry item, int64_t at, int32_t *columns,
                        void *values) {
    if (columns)
        columns[at] = item.column;
    else if (job->op->precision == TB_DOUBLE)
        ((double complex *)values)[at] = item.value;
    else
        ((float complex *)values)[at] = (float complex)item.value;
}

// Writes either the columns or the values.
static void write_rows(const sparse_job *job, int32_t *columns, void *values) {
    const lattice_geometry *geometry = &job->gauge->geometry;
#pragma omp parallel for schedule(static)
    for (int64_t half = 0; half < geometry->sites / 2; half++) {
        row rows[12] = {{0}};
        const lattice_point site =
            lattice_point_of(geometry, lattice_site_of(geometry, job->parity, half));
        for (int hop = 0; hop < 2 * LATTICE_DIMENSIONS; hop++)
            add_hop(job, site, hop / 2, hop % 2 ? -1 : 1, rows);
        for (int i = 0; i < 12 * LATTICE_ROW_ENTRIES; i++)
            write_entry(job, rows[i / LATTICE_ROW_ENTRIES].entries[i % LATTICE_ROW_ENTRIES],
                        half * 12 * LATTICE_ROW_ENTRIES + i, columns, values);
    }
}

static void write_columns(void *columns, const void *job) {
    write_rows(job, columns, NULL);
}

static void write_values(void *values, const void *job) {
    write_rows(job, NULL, values);
}

static void write_row_starts(void *starts, const void *rows) {
    for (int64_t i = 0; i <= *(const int64_t *)rows; i++)
        ((int32_t *)starts)[i] = (int32_t)(i * LATTICE_ROW_ENTRIES);
}

tb_status lattice_sparse_create(const tb_context *context, const lattice_gauge *gauge,
                                lattice_operator *op, int parity, bool adjoint,
                                lattice_sparse *matrix) {
    op->layout = (lattice_layout){
        .precision = op->precision, .lanes = 1, .chunk = 1, .blocks = gauge->geometry.sites / 2};
    matrix->rows = 12 * op->layout.blocks;
    const size_t entries = (size_t)matrix->rows * LATTICE_ROW_ENTRIES;
    if (entries > INT32_MAX)
        return TB_FAIL(TB_UNSUPPORTED, "the matrix has %zu entries, too many for 32-bit indices",
                       entries);
    const size_t start_bytes = (size_t)(matrix->rows + 1) * sizeof(int32_t),
                 value_bytes = entries * 2 * tb_precision_bytes(op->precision);
    const sparse_job job = {gauge, op, parity, adjoint};
    TB_TRY(tb_pool_take(context->device, 1, start_bytes, &matrix->row_starts));
    TB_TRY(tb_pool_take(context->device, 1, entries * sizeof(int32_t), &matrix->columns));
    TB_TRY(tb_pool_take(context->device, 1, value_bytes, &matrix->values));
    TB_TRY(tb_upload(context, "upload_links", matrix->row_starts, start_bytes, write_row_starts,
                     &matrix->rows));
    TB_TRY(tb_upload(context, "upload_links", matrix->columns, entries * sizeof(int32_t),
                     write_columns, &job));
    return tb_upload(context, "upload_links", matrix->values, value_bytes, write_values, &job);
}
