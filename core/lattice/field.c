#include "core/lattice/field.h"

#include <string.h>

typedef struct {
    double complex e[4][3];
} spinor;

// psi_UKQCD = S psi_DeGrand-Rossi / sqrt(2), where S / sqrt(2) is real and orthogonal.
static const double basis_change[4][4] = {
    {0, 1, 0, 1}, {-1, 0, -1, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}};

static spinor change_basis(spinor psi, bool to_device) {
    spinor result = {{{0}}};
    for (int s = 0; s < 4; s++)
        for (int t = 0; t < 4; t++)
            for (int c = 0; c < 3; c++)
                result.e[s][c] +=
                    M_SQRT1_2 * (to_device ? basis_change[s][t] : basis_change[t][s]) * psi.e[t][c];
    return result;
}

static spinor rotate_colours(su3 g, spinor psi) {
    spinor result;
    for (int s = 0; s < 4; s++)
        for (int c = 0; c < 3; c++)
            result.e[s][c] =
                g.e[c][0] * psi.e[s][0] + g.e[c][1] * psi.e[s][1] + g.e[c][2] * psi.e[s][2];
    return result;
}

typedef struct {
    const lattice_gauge *gauge;
    const lattice_field *field;
    const double *from;
    double *to;
} transfer;

static void convert(const transfer *job, int64_t half, bool to_device, const double *from,
                    double *to) {
    spinor psi;
    memcpy(&psi, from, sizeof psi);
    if (job->gauge->temporal_frame) {
        const su3 g =
            job->gauge
                ->temporal_frame[lattice_site_of(&job->gauge->geometry, job->field->parity, half)];
        psi = rotate_colours(to_device ? g : su3_adjoint(g), psi);
    }
    psi = change_basis(psi, to_device);
    memcpy(to, &psi, sizeof psi);
}

static void pack(void *packed, const void *subject) {
    const transfer *job = subject;
    const lattice_layout *layout = job->field->layout;
    const int64_t sites = job->gauge->geometry.sites / 2;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < job->field->count * sites; i++) {
        double numbers[LATTICE_SPINOR_REALS];
        convert(job, i % sites, true, job->from + i * LATTICE_SPINOR_REALS, numbers);
        lattice_put_spinor(layout,
                           (char *)packed + (size_t)(i / sites) * lattice_field_stride(layout),
                           lattice_slot(layout, job->field->parity, i % sites), numbers);
    }
}

static void unpack(const void *packed, const void *subject) {
    const transfer *job = subject;
    const lattice_layout *layout = job->field->layout;
    const int64_t sites = job->gauge->geometry.sites / 2;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < job->field->count * sites; i++) {
        double numbers[LATTICE_SPINOR_REALS];
        lattice_get_spinor(
            layout, (const char *)packed + (size_t)(i / sites) * lattice_field_stride(layout),
            lattice_slot(layout, job->field->parity, i % sites), numbers);
        convert(job, i % sites, false, numbers, job->to + i * LATTICE_SPINOR_REALS);
    }
}

tb_status lattice_field_create(const tb_context *context, const lattice_layout *layout, int parity,
                               int count, lattice_field *field) {
    *field = (lattice_field){.layout = layout, .parity = parity, .count = count};
    return tb_pool_take(context->device, count, lattice_field_stride(layout), &field->data);
}

tb_status lattice_field_upload(const tb_context *context, const lattice_gauge *gauge,
                               const double *spinors, const lattice_field *field) {
    const transfer job = {.gauge = gauge, .field = field, .from = spinors};
    return tb_upload(context, "upload_spinors", field->data, lattice_field_bytes(field), pack,
                     &job);
}

tb_status lattice_field_download(const tb_context *context, const lattice_gauge *gauge,
                                 const lattice_field *field, double *spinors) {
    const transfer job = {.gauge = gauge, .field = field, .to = spinors};
    return tb_download(context, field->data, lattice_field_bytes(field), unpack, &job);
}
