#include "core/lattice/sparse.h"

#include "core/lattice/field.h"

// Two spins of three colours from each of six neighbours in space, and one spin from one in time.
enum { NEIGHBOUR_ENTRIES = 2 * 3, MAX_ROW_ENTRIES = 6 * NEIGHBOUR_ENTRIES + 3 };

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
    entry entries[MAX_ROW_ENTRIES];
} row;

// Along an extent of 2 both neighbours are one site. In time they give different spins.
static int row_entries(const lattice_geometry *geometry) {
    int count = MAX_ROW_ENTRIES;
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        count -= mu != LATTICE_T && geometry->extent[mu] == 2 ? NEIGHBOUR_ENTRIES : 0;
    return count;
}

// A column that is there already takes the value too.
static void insert(row *into, entry item) {
    for (int i = 0; i < into->count; i++)
        if (into->entries[i].column == item.column) {
            into->entries[i].value += item.value;
            return;
        }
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
    const int length = row_entries(geometry);
#pragma omp parallel for schedule(static)
    for (int64_t half = 0; half < geometry->sites / 2; half++) {
        row rows[12] = {{0}};
        const lattice_point site =
            lattice_point_of(geometry, lattice_site_of(geometry, job->parity, half));
        for (int hop = 0; hop < 2 * LATTICE_DIMENSIONS; hop++)
            add_hop(job, site, hop / 2, hop % 2 ? -1 : 1, rows);
        for (int i = 0; i < 12 * length; i++)
            write_entry(job, rows[i / length].entries[i % length], half * 12 * length + i, columns,
                        values);
    }
}

static void write_columns(void *columns, const void *job) {
    write_rows(job, columns, NULL);
}

static void write_values(void *values, const void *job) {
    write_rows(job, NULL, values);
}

static void write_row_starts(void *starts, const void *subject) {
    const lattice_sparse *matrix = subject;
    for (int64_t i = 0; i <= matrix->rows; i++)
        ((int32_t *)starts)[i] = (int32_t)(i * (matrix->entries / matrix->rows));
}

tb_status lattice_sparse_create(const tb_context *context, const lattice_gauge *gauge,
                                lattice_operator *op, int parity, bool adjoint,
                                lattice_sparse *matrix) {
    op->layout = (lattice_layout){
        .precision = op->precision, .lanes = 1, .chunk = 1, .blocks = gauge->geometry.sites / 2};
    matrix->rows = 12 * op->layout.blocks;
    matrix->entries = matrix->rows * row_entries(&gauge->geometry);
    const size_t entries = (size_t)matrix->entries;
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
                     matrix));
    TB_TRY(tb_upload(context, "upload_links", matrix->columns, entries * sizeof(int32_t),
                     write_columns, &job));
    return tb_upload(context, "upload_links", matrix->values, value_bytes, write_values, &job);
}
