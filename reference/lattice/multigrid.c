// Multigrid's kernels on a CPU. Those for spinors are in multigrid_tmpl.h, and the coarse matrices'
// arithmetic in coarse_tmpl.c.
#include <string.h>

#include "core/base/processor.h"
#include "reference/lattice/kernels.h"

static const lattice_cpu_kernels *spinor_kernels(const lattice_field *field) {
    return lattice_cpu_kernels_for(field->layout->precision, field->layout->lanes);
}

static const lattice_coarse_kernels *coarse_kernels(void) {
    static const lattice_coarse_kernels *const instances[TB_SIMD_LEVELS] = {
        &lattice_coarse_plain_32,
#ifdef __x86_64__
        &lattice_coarse_avx2_32,
        &lattice_coarse_avx512_32,
#endif
    };
    return instances[tb_simd_allowed()];
}

static lattice_number inner_product(const lattice_coefficient *a, const lattice_coefficient *b,
                                    int64_t length) {
    double re = 0, im = 0;
#pragma omp simd reduction(+ : re, im)
    for (int64_t i = 0; i < length; i++) {
        re += (double)a[i].re * b[i].re + (double)a[i].im * b[i].im;
        im += (double)a[i].re * b[i].im - (double)a[i].im * b[i].re;
    }
    return lattice_complex(re, im);
}

static void add_multiple(lattice_coefficient *sums, lattice_coefficient factor,
                         const lattice_coefficient *in, int length) {
    for (int i = 0; i < length; i++)
        sums[i] = lattice_plus_product(sums[i], factor, in[i]);
}

static size_t room_bytes(const lattice_field *basis) {
    return (size_t)(basis->layout->blocks * basis->layout->lanes * 2 * basis->count) *
           sizeof(lattice_coefficient);
}

// A piece is the numbers of one chirality at a site.
static void restrict_coarse_sites(const lattice_transfer *t, int source) {
    const int length = t->fine->layout->width / 2, vectors = t->basis->count;
#pragma omp parallel for schedule(static)
    for (int64_t piece = 0; piece < 2 * t->fine->layout->blocks; piece++)
        for (int i = 0; i < vectors; i++)
            ((lattice_coefficient *)t->room)[piece * vectors + i] = lattice_rounded(
                inner_product(lattice_coefficients_of(t->basis, i) + piece * length,
                              lattice_coefficients_of(t->fine, source) + piece * length, length));
}

static void add_up_members(const lattice_transfer *t, int source) {
    const int64_t reals = 2 * (int64_t)t->coarse->layout->width;
#pragma omp parallel for schedule(static)
    for (int64_t aggregate = 0; aggregate < 2 * t->coarse->layout->blocks; aggregate++) {
        const int32_t *members = t->members.slots + aggregate * t->members.max_count;
        float *sums = &lattice_coefficients_in(t, source, aggregate)->re;
        if (!t->adds)
            memset(sums, 0, (size_t)reals * sizeof *sums);
        for (int k = 0; k < t->members.max_count && members[k] >= 0; k++) {
            const float *own = (const float *)t->room + members[k] * reals;
#pragma omp simd
            for (int64_t i = 0; i < reals; i++)
                sums[i] += own[i];
        }
    }
}

static tb_status restrict_to(const lattice_queue *queue, const lattice_transfer *t) {
    LATTICE_EACH_SOURCE (k, queue->active) {
        (t->fine->layout->width ? restrict_coarse_sites
                                : spinor_kernels(t->fine)->restrict_sites)(t, k);
        add_up_members(t, k);
    }
    return TB_OK;
}

static void prolong_coarse(const lattice_transfer *t, int source) {
    const int length = t->fine->layout->width / 2, vectors = t->basis->count;
#pragma omp parallel for schedule(static)
    for (int64_t piece = 0; piece < 2 * t->fine->layout->blocks; piece++) {
        const lattice_coefficient *own =
            lattice_coefficients_in(t, source, t->owners[piece / 2]) + piece % 2 * vectors;
        lattice_coefficient *sums = lattice_coefficients_of(t->fine, source) + piece * length;
        memset(sums, 0, (size_t)length * sizeof *sums);
        for (int i = 0; i < vectors; i++)
            add_multiple(sums, own[i], lattice_coefficients_of(t->basis, i) + piece * length,
                         length);
    }
}

static tb_status prolong(const lattice_queue *queue, const lattice_transfer *t) {
    LATTICE_EACH_SOURCE (k, queue->active)
        (t->fine->layout->width ? prolong_coarse : spinor_kernels(t->fine)->prolong)(t, k);
    return TB_OK;
}

static tb_status multiply(const lattice_queue *queue, const lattice_coarse_product *product) {
    coarse_kernels()->multiply(product, queue->active);
    return TB_OK;
}

// The blocks are cut into this many shares at any thread count, so sums keep their order.
enum { SHARES = 128 };

static int64_t share_start(const lattice_field *field, int share) {
    return field->layout->blocks * share / SHARES;
}

static void project_coarse(const lattice_series *series, const lattice_field *x, int source,
                           int64_t first, int64_t end, lattice_terms products) {
    const int width = x->layout->width;
    for (int j = 0; j < series->count; j++)
        products[j] = inner_product(
            lattice_coefficients_of(series->first, source + j * series->step) + first * width,
            lattice_coefficients_of(x, source) + first * width, (end - first) * width);
}

static tb_status project(const lattice_queue *queue, const lattice_series *series,
                         const lattice_field *x, lattice_terms products[]) {
    lattice_project_kernel *kernel = x->layout->width ? project_coarse : spinor_kernels(x)->project;
    LATTICE_EACH_SOURCE (k, queue->active) {
        lattice_terms of_shares[SHARES];
#pragma omp parallel for schedule(static)
        for (int i = 0; i < SHARES; i++)
            kernel(series, x, k, share_start(x, i), share_start(x, i + 1), of_shares[i]);
        for (int j = 0; j < series->count; j++) {
            products[k][j] = lattice_complex(0, 0);
            for (int i = 0; i < SHARES; i++) {
                products[k][j].re += of_shares[i][j].re;
                products[k][j].im += of_shares[i][j].im;
            }
        }
    }
    return TB_OK;
}

static void combine_coarse(const lattice_combination *c, int source, int64_t first, int64_t end) {
    const int width = c->out->layout->width;
    for (int64_t at = first * width; at < end * width; at += width) {
        lattice_coefficient sums[2 * LATTICE_MAX_VECTORS] = {{0, 0}},
                                     *out = lattice_coefficients_of(c->out, source) + at;
        if (c->adds)
            memcpy(sums, out, (size_t)width * sizeof *out);
        for (int j = 0; j < c->series.count; j++)
            if (lattice_abs2(c->factors[source][j]) != 0)
                add_multiple(sums, lattice_rounded(c->factors[source][j]),
                             lattice_coefficients_of(c->series.first, source + j * c->series.step) +
                                 at,
                             width);
        memcpy(out, sums, (size_t)width * sizeof *out);
    }
}

static tb_status combine(const lattice_queue *queue, const lattice_combination *c) {
    lattice_combine_kernel *kernel =
        c->out->layout->width ? combine_coarse : spinor_kernels(c->out)->combine;
#pragma omp parallel for schedule(static)
    for (int i = 0; i < SHARES; i++)
        LATTICE_EACH_SOURCE (k, queue->active)
            kernel(c, k, share_start(c->out, i), share_start(c->out, i + 1));
    return TB_OK;
}

static void store_block(const lattice_field *columns, const lattice_coarse_matrix *m,
                        int64_t block) {
    const int64_t reals = 2 * (int64_t)m->width, stride = 2 * lattice_coarse_length(columns),
                  padded = 2 * (int64_t)lattice_padded_rows(m->width);
    const float *from = &lattice_coefficients_of(columns, (int)(block % m->terms) * m->width)->re +
                        block / m->terms * reals;
    uint16_t *to = m->entries + block * m->width * padded;
    float largest = 0;
    for (int64_t column = 0; column < m->width; column++)
        for (int64_t i = 0; i < reals; i++)
            largest = lattice_larger(largest, from[column * stride + i]);
    m->scales[block] = largest / LATTICE_FIXED_ONE;
    for (int64_t column = 0; column < m->width; column++)
        for (int64_t i = 0; i < padded; i++)
            *to++ = lattice_fixed(i < reals ? from[column * stride + i] : 0, largest);
}

static tb_status store(const tb_context *context, const lattice_field *columns,
                       const lattice_coarse_matrix *matrix) {
#pragma omp parallel for schedule(static)
    for (int64_t block = 0; block < matrix->sites * matrix->terms; block++)
        store_block(columns, matrix, block);
    return TB_OK;
}

static tb_status invert(const tb_context *context, const lattice_field *columns, int order,
                        const lattice_field *room) {
    coarse_kernels()->invert(columns, order);
    return TB_OK;
}

static tb_status invert_roots(const tb_context *context, const lattice_field *columns,
                              float shift) {
    const int order = columns->layout->width / 2;
    const int64_t rows = lattice_coarse_length(columns);
#pragma omp parallel for schedule(static)
    for (int64_t row = 0; row < rows; row += order)
        lattice_invert_root(
            (lattice_small_matrix){lattice_coefficients_of(columns, 0) + row, rows, order}, shift);
    return TB_OK;
}

const lattice_multigrid_kernels lattice_cpu_multigrid = {
    .room_bytes = room_bytes,
    .restrict_to = restrict_to,
    .prolong = prolong,
    .multiply = multiply,
    .project = project,
    .combine = combine,
    .store = store,
    .invert = invert,
    .invert_roots = invert_roots,
};
