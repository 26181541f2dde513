#include "core/lattice/multigrid/aggregates.h"

#include <string.h>

// The tables of one parity, on the host.
typedef struct {
    const lattice_level *level;
    int parity;
    int64_t slots, aggregates;
    int32_t *owners, *members;
    int32_t *listed; // For each aggregate, its members so far.
    uint16_t *faces; // For each slot, a bit for each face that it is on.
} tables;

static void locate_sites(const tables *t) {
    const lattice_level_shape *shape = &t->level->shape;
#pragma omp parallel for schedule(static)
    for (int64_t half = 0; half < t->slots; half++) {
        const int64_t slot = lattice_slot(&t->level->system.op.layout, t->parity, half);
        lattice_point point =
            lattice_point_of(&shape->geometry, lattice_site_of(&shape->geometry, t->parity, half));
        unsigned faces = 1 << LATTICE_WHOLE;
        for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
            const int within = point.x[mu] % shape->block[mu];
            faces |= (unsigned)((within == shape->block[mu] - 1) | (within == 0) << 1) << 2 * mu;
            point.x[mu] /= shape->block[mu];
        }
        t->faces[slot] = (uint16_t)faces;
        t->owners[slot] =
            (int32_t)(lattice_site_at(&t->level->next->shape.geometry, point) / 2 * 2 +
                      lattice_parity_at(point));
    }
}

static tb_status list_members(const tables *t, int face, lattice_members *members) {
    const int64_t sites = 2 * t->slots / t->aggregates /
                          (face == LATTICE_WHOLE ? 1 : t->level->shape.block[face / 2]);
    members->max_count = (int)((sites + 1) / 2);
    const int64_t count = t->aggregates * members->max_count;
    memset(t->members, -1, (size_t)count * sizeof *t->members);
    memset(t->listed, 0, (size_t)t->aggregates * sizeof *t->listed);
    for (int32_t slot = 0; slot < t->slots; slot++) {
        const int64_t owner = t->owners[slot];
        if (t->faces[slot] >> face & 1)
            t->members[owner * members->max_count + t->listed[owner]++] = slot;
    }
    return tb_device_copy(lattice_context_of(t->level), t->members, count, sizeof *t->members,
                          &members->slots);
}

static tb_status form(lattice_level *level, int parity, tb_pool *scratch) {
    lattice_aggregates *formed = &level->aggregates[parity];
    tables t = {level, parity, level->shape.geometry.sites / 2,
                .aggregates = level->next->shape.geometry.sites};
    TB_TRY(tb_pool_take(scratch, t.slots, sizeof *t.owners, &t.owners));
    TB_TRY(tb_pool_take(scratch, t.slots, sizeof *t.faces, &t.faces));
    TB_TRY(tb_pool_take(scratch, t.slots + t.aggregates, sizeof *t.members, &t.members));
    TB_TRY(tb_pool_take(scratch, t.aggregates, sizeof *t.listed, &t.listed));
    locate_sites(&t);
    for (int face = 0; face <= LATTICE_WHOLE; face++)
        TB_TRY(list_members(&t, face, &formed->members[face]));
    return tb_device_copy(lattice_context_of(level), t.owners, t.slots, sizeof *t.owners,
                          &formed->owners);
}

tb_status lattice_form_aggregates(lattice_level *level) {
    tb_pool scratch = {0};
    tb_status status = TB_OK;
    for (int parity = 0; parity < 2 && status == TB_OK; parity++)
        status = form(level, parity, &scratch);
    tb_pool_release(&scratch);
    return status;
}
