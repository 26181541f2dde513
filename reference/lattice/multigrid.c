// Multigrid's kernels on a CPU.
#include "core/base/processor.h"
#include "reference/lattice/kernels.h"

static lattice_coefficient plus_product(lattice_coefficient sum, lattice_coefficient a,
                                        lattice_coefficient b) {
    return (lattice_coefficient){sum.re + (a.re * b.re - a.im * b.im),
                                 sum.im + (a.re * b.im + a.im * b.re)};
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

static const lattice_cpu_kernels *kernels_for(const lattice_transfer *t) {
    return lattice_cpu_kernels_for(t->layout->precision, t->layout->lanes);
}

// One chirality's numbers at a coarse site, of vector i.
static const lattice_coefficient *part_of(const lattice_transfer *t, int i, int64_t offset) {
    return (const lattice_coefficient *)((const char *)t->vectors + (size_t)i * t->stride) + offset;
}

static size_t room_bytes(const lattice_transfer *t) {
    return (size_t)(t->slots * 2 * t->count) * sizeof(lattice_coefficient);
}

static void restrict_coarse_sites(const lattice_transfer *t, const lattice_coefficient *in) {
    const int length = t->width / 2;
#pragma omp parallel for schedule(static)
    for (int64_t part = 0; part < 2 * t->slots; part++)
        for (int i = 0; i < t->count; i++) {
            const lattice_number z =
                inner_product(part_of(t, i, part * length), in + part * length, length);
            ((lattice_coefficient *)t->room)[part * t->count + i] =
                (lattice_coefficient){(float)z.re, (float)z.im};
        }
}

static tb_status restrict_to(const tb_context *context, const lattice_transfer *t, const void *in,
                             lattice_coefficient *coefficients, bool adds) {
    const int64_t reals = 4 * (int64_t)t->count;
    if (t->layout)
        kernels_for(t)->restrict_sites(t, in);
    else
        restrict_coarse_sites(t, in);
#pragma omp parallel for schedule(static)
    for (int64_t aggregate = 0; aggregate < t->aggregates; aggregate++) {
        const int32_t *members = t->members + aggregate * t->max_members;
        float *sums = (float *)coefficients + aggregate * reals;
        for (int64_t i = 0; i < reals && !adds; i++)
            sums[i] = 0;
        for (int k = 0; k < t->max_members && members[k] >= 0; k++) {
            const float *own = (const float *)t->room + members[k] * reals;
#pragma omp simd
            for (int64_t i = 0; i < reals; i++)
                sums[i] += own[i];
        }
    }
    return TB_OK;
}

static void prolong_coarse(const lattice_transfer *t, const lattice_coefficient *coefficients,
                           lattice_coefficient *out, bool adds) {
    const int length = t->width / 2;
#pragma omp parallel for schedule(static)
    for (int64_t part = 0; part < 2 * t->slots; part++) {
        const lattice_coefficient *own =
            coefficients + (2 * (int64_t)t->owners[part / 2] + part % 2) * t->count;
        lattice_coefficient *sums = out + part * length;
        for (int k = 0; k < length && !adds; k++)
            sums[k] = (lattice_coefficient){0, 0};
        for (int i = 0; i < t->count; i++)
            for (int k = 0; k < length; k++)
                sums[k] = plus_product(sums[k], own[i], part_of(t, i, part * length)[k]);
    }
}

static tb_status prolong(const tb_context *context, const lattice_transfer *t,
                         const lattice_coefficient *coefficients, void *out, bool adds) {
    if (t->layout)
        kernels_for(t)->prolong(t, coefficients, out, adds);
    else
        prolong_coarse(t, coefficients, out, adds);
    return TB_OK;
}

static tb_status hop(const tb_context *context, const lattice_coarse_hop *pass) {
    static void (*const instances[TB_SIMD_LEVELS])(const lattice_coarse_hop *) = {
        lattice_coarse_hop_plain_32,
#ifdef __x86_64__
        lattice_coarse_hop_avx2_32,
        lattice_coarse_hop_avx512_32,
#endif
    };
    instances[tb_simd_allowed()](pass);
    return TB_OK;
}

static tb_status project(const tb_context *context, lattice_coarse_vectors v,
                         const lattice_coefficient *x, lattice_number *products) {
#pragma omp parallel for schedule(static) if (v.count > 1)
    for (int i = 0; i < v.count; i++)
        products[i] = inner_product(v.first + i * v.length, x, v.length);
    return TB_OK;
}

static lattice_coefficient rounded(lattice_number z) {
    return (lattice_coefficient){(float)z.re, (float)z.im};
}

static tb_status combine(const tb_context *context, lattice_coefficient *out, lattice_number keep,
                         lattice_coarse_vectors v, const lattice_number *factors) {
    enum { PIECE = 512 };
    const lattice_coefficient zero = {0, 0};
#pragma omp parallel for schedule(static) if (v.length > 4 * PIECE)
    for (int64_t first = 0; first < v.length; first += PIECE) {
        const int64_t end = first + PIECE < v.length ? first + PIECE : v.length;
        for (int64_t k = first; k < end; k++)
            out[k] = lattice_abs2(keep) == 0 ? zero : plus_product(zero, rounded(keep), out[k]);
        for (int i = 0; i < v.count; i++) {
            const lattice_coefficient factor = rounded(factors[i]), *in = v.first + i * v.length;
            for (int64_t k = first; k < end; k++)
                out[k] = plus_product(out[k], factor, in[k]);
        }
    }
    return TB_OK;
}

const lattice_multigrid_kernels lattice_cpu_multigrid = {
    .room_bytes = room_bytes,
    .restrict_to = restrict_to,
    .prolong = prolong,
    .hop = hop,
    .project = project,
    .combine = combine,
};
