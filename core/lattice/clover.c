#include "core/lattice/clover.h"

#include "core/lattice/field.h"
#include "core/lattice/inverse.h"

typedef struct {
    double complex e[6][6]; // Spin, then colour, in both indices.
} block;

// The link from `*point` one step along mu, forwards or backwards. Moves the point there.
static su3 walk(const lattice_gauge *gauge, lattice_point *point, int mu, int step) {
    const lattice_point from = *point;
    *point = lattice_next_point(gauge, from, mu, step);
    return step > 0 ? *lattice_stored_link(gauge, from, mu)
                    : su3_adjoint(*lattice_stored_link(gauge, *point, mu));
}

// Q_mn - Q_mn', in the field's own gauge.
// Each leaf is the loop +m +n -m -n, begun at another corner.
static su3 field_strength(const lattice_gauge *gauge, lattice_point site, int m, int n) {
    su3 sum = {{{0}}};
    for (int leaf = 0; leaf < 4; leaf++) {
        lattice_point point = site;
        su3 loop = walk(gauge, &point, leaf % 2 ? n : m, leaf < 2 ? 1 : -1);
        for (int side = leaf + 1; side < leaf + 4; side++)
            loop = su3_product(loop, walk(gauge, &point, side % 2 ? n : m, side % 4 < 2 ? 1 : -1));
        sum = su3_sum(sum, loop);
    }
    if (gauge->temporal_frame) {
        const su3 g = gauge->temporal_frame[lattice_site_at(&gauge->geometry, site)];
        sum = su3_product(su3_product(g, sum), su3_adjoint(g));
    }
    su3 strength;
    for (int i = 0; i < 9; i++)
        strength.e[i / 3][i % 3] = sum.e[i / 3][i % 3] - conj(sum.e[i % 3][i / 3]);
    return strength;
}

// On upper +- lower, g_j g_k is i s_l for cyclic (j, k, l), and g_l g_t is -+ i s_l.
static void make_blocks(const lattice_gauge *gauge, lattice_point site, double kappa_csw,
                        block blocks[2]) {
    for (int i = 0; i < 36; i++)
        blocks[0].e[i / 6][i % 6] = blocks[1].e[i / 6][i % 6] = i / 6 == i % 6;
    for (int l = 0; l < 3; l++) {
        const su3 magnetic = field_strength(gauge, site, (l + 1) % 3, (l + 2) % 3),
                  electric = field_strength(gauge, site, l, LATTICE_T);
        for (int i = 0; i < 36; i++) {
            const int row = i / 6, column = i % 6;
            const double complex spin = kappa_csw / 8 * lattice_i_pauli[l][row / 3][column / 3];
            blocks[0].e[row][column] -=
                spin * (magnetic.e[row % 3][column % 3] - electric.e[row % 3][column % 3]);
            blocks[1].e[row][column] -=
                spin * (magnetic.e[row % 3][column % 3] + electric.e[row % 3][column % 3]);
        }
    }
}

static void flatten(const block *matrix, double complex numbers[LATTICE_CLOVER_BLOCK]) {
    for (int row = 0; row < 6; row++) {
        ((double *)numbers)[row] = creal(matrix->e[row][row]) / 2;
        for (int column = 0; column < row; column++)
            numbers[lattice_clover_place(row, column)] = matrix->e[row][column] / 2;
    }
}

typedef struct {
    const lattice_gauge *gauge;
    const lattice_field *field;
    double kappa_csw;
    bool inverted, *singular;
} clover_job;

static void pack(void *packed, const void *subject) {
    const clover_job *job = subject;
    const lattice_geometry *geometry = &job->gauge->geometry;
    const lattice_layout *layout = job->field->layout;
    bool singular = false;
#pragma omp parallel for schedule(static) reduction(|| : singular)
    for (int64_t half = 0; half < geometry->sites / 2; half++) {
        block blocks[2];
        double complex numbers[2][LATTICE_CLOVER_BLOCK];
        make_blocks(job->gauge,
                    lattice_point_of(geometry, lattice_site_of(geometry, job->field->parity, half)),
                    job->kappa_csw, blocks);
        for (int i = 0; i < 2; i++) {
            singular =
                (job->inverted && !lattice_invert((double complex *)&blocks[i], 6)) || singular;
            flatten(&blocks[i], numbers[i]);
        }
        for (size_t part = 0; part < LATTICE_CLOVER_SPINORS; part++)
            lattice_put_spinor(layout, (char *)packed + part * lattice_field_stride(layout),
                               lattice_slot(layout, job->field->parity, half),
                               (const double *)numbers + part * LATTICE_SPINOR_REALS);
    }
    *job->singular = singular;
}

tb_status lattice_clover_create(const tb_context *context, const lattice_gauge *gauge,
                                const lattice_layout *layout, int parity, double kappa_csw,
                                bool inverted, lattice_field *clover) {
    bool singular = false;
    TB_TRY(lattice_field_create(context, layout, parity, LATTICE_CLOVER_SPINORS, clover));
    TB_TRY(tb_upload(context, "upload_clover", clover->data, lattice_field_bytes(clover), pack,
                     &(clover_job){gauge, clover, kappa_csw, inverted, &singular}));
    return singular ? TB_FAIL(TB_NO_ANSWER, "the clover term is singular at a site; lower --csw or "
                                            "--kappa, or try --precondition none")
                    : TB_OK;
}
