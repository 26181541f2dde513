// The exchange of a slab's edges. A hop in time reads one half of a spinor, so only that is sent.
#pragma once

#include <string.h>

#include "reference/lattice/storage_tmpl.h"

// The vectors of a block that a hop reads: its half, and in 16 bits the scales.
enum { FACE_VECTORS = HALF_SPINOR_VECTORS + FIXED };

INLINE int face_vector(int i, bool backward, bool adjoint) {
    return i == HALF_SPINOR_VECTORS ? SPINOR_VECTORS - 1
                                    : i + (backward == adjoint ? HALF_SPINOR_VECTORS : 0);
}

// Where the numbers of face block `at` of a part start in a message. All have as many lanes.
INLINE real *message_at(void *message, const lattice_face_block *face, int64_t at) {
    return (real *)message + at * FACE_VECTORS * __builtin_popcount(face->lanes);
}

INLINE vector *ghost_at(const lattice_cpu_halo *halo, bool backward, int64_t at) {
    return (vector *)halo->ghosts[backward] + at * SPINOR_VECTORS;
}

static void send_faces(const lattice_operator *op, bool adjoint, const lattice_field *in) {
    const lattice_cpu_halo *halo = ((const lattice_cpu_links *)op->links)->halo;
#pragma omp parallel for schedule(static)
    for (int64_t turn = 0; turn < 2 * (int64_t)in->count * halo->count; turn++) {
        const int64_t at = turn / 2;
        const lattice_face_block *face = &halo->faces[1 - in->parity][turn % 2][at % halo->count];
        const vector *block = block_of(in, (int)(at / halo->count), face->block);
        real *to = message_at(halo->send[turn % 2], face, at);
        for (unsigned lanes = face->lanes; lanes; lanes &= lanes - 1) {
            UNROLL
            for (int i = 0; i < FACE_VECTORS; i++)
                memcpy(to++,
                       (const real *)&block[face_vector(i, turn % 2, adjoint)] +
                           __builtin_ctz(lanes),
                       sizeof(real));
        }
    }
    op->geometry.communicator->start_exchange(halo->send, halo->receive,
                                              (size_t)in->count * lattice_face_bytes(op));
}

static void receive_ghosts(const lattice_operator *op, bool adjoint, const lattice_field *in) {
    const lattice_cpu_halo *halo = ((const lattice_cpu_links *)op->links)->halo;
    op->geometry.communicator->finish_exchange();
#pragma omp parallel for schedule(static)
    for (int64_t turn = 0; turn < 2 * (int64_t)in->count * halo->count; turn++) {
        const int64_t at = turn / 2;
        const lattice_face_block *face = &halo->faces[1 - in->parity][turn % 2][at % halo->count];
        const vector *block = block_of(in, (int)(at / halo->count), face->block);
        const real *from = message_at(halo->receive[turn % 2], face, at);
        vector *ghost = ghost_at(halo, turn % 2, at);
        UNROLL
        for (int i = 0; i < FACE_VECTORS; i++)
            ghost[face_vector(i, turn % 2, adjoint)] = block[face_vector(i, turn % 2, adjoint)];
        for (unsigned lanes = face->lanes; lanes; lanes &= lanes - 1) {
            UNROLL
            for (int i = 0; i < FACE_VECTORS; i++)
                memcpy((real *)&ghost[face_vector(i, turn % 2, adjoint)] + __builtin_ctz(lanes),
                       from++, sizeof(real));
        }
    }
}
