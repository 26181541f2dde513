#include "core/lattice/multigrid/aggregates.h"

static void list_members(const lattice_level *level, int parity, const lattice_transfer *t,
                         int32_t *owners, int32_t *members) {
    const lattice_geometry *geometry = &level->shape.geometry,
                           *coarse = &level->next->shape.geometry;
    for (int64_t i = 0; i < t->aggregates * t->max_members; i++)
        members[i] = -1;
    for (int64_t half = 0; half < t->slots; half++) {
        const lattice_point point =
            lattice_point_of(geometry, lattice_site_of(geometry, parity, half));
        const int64_t owner = lattice_place_by_parity(
                          coarse,
                          lattice_site_at(coarse, lattice_aggregate_of(&level->shape, point))),
                      slot = t->layout ? lattice_slot(t->layout, parity, half) : half;
        int32_t *member = members + owner * t->max_members;
        while (*member >= 0)
            member++;
        *member = (int32_t)slot;
        owners[slot] = (int32_t)owner;
    }
}

static tb_status form(lattice_level *level, int parity, tb_pool *scratch) {
    const int64_t sites = level->shape.geometry.sites,
                  aggregates = level->next->shape.geometry.sites;
    lattice_transfer *t = &level->transfers[parity];
    *t = (lattice_transfer){.layout = level->system ? &level->system->op.layout : NULL,
                            .width = level->shape.width,
                            .stride = level->stride,
                            .count = level->shape.vectors,
                            .slots = sites / 2,
                            .aggregates = aggregates,
                            .max_members = (int)((sites / aggregates + 1) / 2)};
    int32_t *owners = NULL, *members = NULL;
    TB_TRY(tb_pool_take(scratch, t->slots, sizeof *owners, &owners));
    TB_TRY(tb_pool_take(scratch, aggregates * t->max_members, sizeof *members, &members));
    list_members(level, parity, t, owners, members);
    TB_TRY(tb_device_copy(level->context, owners, t->slots, sizeof *owners, &t->owners));
    return tb_device_copy(level->context, members, aggregates * t->max_members, sizeof *members,
                          &t->members);
}

tb_status lattice_form_aggregates(lattice_level *level) {
    tb_pool scratch = {0};
    tb_status status = TB_OK;
    for (int parity = 0; parity < 2 && status == TB_OK; parity++)
        status = form(level, parity, &scratch);
    tb_pool_release(&scratch);
    TB_TRY(status);
    lattice_transfer *even = &level->transfers[LATTICE_EVEN];
    const size_t room = level->kernels->room_bytes ? level->kernels->room_bytes(even) : 0;
    TB_TRY(room > 0 ? tb_pool_take(level->context->device, 1, room, &even->room) : TB_OK);
    level->transfers[LATTICE_ODD].room = even->room;
    return TB_OK;
}
