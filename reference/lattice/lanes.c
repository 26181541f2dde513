#include "reference/lattice/lanes.h"

// Time is swept within tiles of this many sites in y and in z.
enum { TILE = 4 };

typedef struct {
    int count;
    lattice_point shifts[LATTICE_DIMENSIONS]; // Bit k of a lane's number applies shift k.
    int box[LATTICE_DIMENSIONS];              // The sites of lane 0.
} translations;

// The first direction in which half the extent is odd, or -1.
static int odd_direction(const lattice_geometry *geometry) {
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        if (geometry->extent[mu] % 4 != 0)
            return mu;
    return -1;
}

int lattice_max_lanes(const lattice_geometry *geometry) {
    return odd_direction(geometry) < 0 ? 16 : 8;
}

// A shift by an odd number of steps is made even by shifting the odd direction too.
static translations choose_translations(const lattice_geometry *geometry, int lanes) {
    const int odd = odd_direction(geometry);
    translations group = {0};
    for (int mu = LATTICE_T; mu >= 0; mu--) {
        group.box[mu] = geometry->extent[mu];
        if (mu == odd || 1 << group.count == lanes)
            continue;
        lattice_point *shift = &group.shifts[group.count++];
        shift->x[mu] = group.box[mu] /= 2;
        if (odd >= 0 && shift->x[mu] % 2 != 0)
            shift->x[odd] = geometry->extent[odd] / 2;
    }
    return group;
}

static lattice_point lane_point(const lattice_geometry *geometry, const translations *group,
                                lattice_point point, int lane) {
    for (int k = 0; k < group->count; k++)
        for (int mu = 0; mu < LATTICE_DIMENSIONS && (lane >> k & 1); mu++)
            point = lattice_moved(geometry, point, mu, group->shifts[k].x[mu]);
    return point;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

// Appends the blocks of the tile that starts at (y, z); `next` counts the slots of each parity.
static void place_tile(const lattice_geometry *geometry, const translations *group, int y, int z,
                       int32_t *sites[2], int32_t next[2]) {
    const int *box = group->box;
    const lattice_geometry tile = {.extent = {box[LATTICE_X], smaller(TILE, box[LATTICE_Y] - y),
                                              smaller(TILE, box[LATTICE_Z] - z), box[LATTICE_T]}};
    const int count = tile.extent[0] * tile.extent[1] * tile.extent[2] * tile.extent[3];
    for (int i = 0; i < count; i++) {
        lattice_point point = lattice_point_of(&tile, i);
        point.x[LATTICE_Y] += y;
        point.x[LATTICE_Z] += z;
        const int parity = lattice_parity_at(point);
        for (int lane = 0; lane < 1 << group->count; lane++)
            sites[parity][next[parity]++] =
                (int32_t)lattice_site_at(geometry, lane_point(geometry, group, point, lane));
    }
}

tb_status lattice_assign_lanes(const lattice_geometry *geometry, tb_pool *pool,
                               lattice_layout *layout) {
    const int64_t count = geometry->sites / 2;
    int32_t *slots[2], *sites[2], next[2] = {0, 0};
    for (int parity = 0; parity < 2; parity++) {
        TB_TRY(tb_pool_take(pool, count, sizeof(int32_t), &slots[parity]));
        TB_TRY(tb_pool_take(pool, count, sizeof(int32_t), &sites[parity]));
    }
    const translations group = choose_translations(geometry, layout->lanes);
    for (int z = 0; z < group.box[LATTICE_Z]; z += TILE)
        for (int y = 0; y < group.box[LATTICE_Y]; y += TILE)
            place_tile(geometry, &group, y, z, sites, next);
    for (int parity = 0; parity < 2; parity++) {
        for (int32_t slot = 0; slot < count; slot++)
            slots[parity][sites[parity][slot] / 2] = slot;
        layout->slots[parity] = slots[parity];
        layout->sites[parity] = sites[parity];
    }
    layout->blocks = count / layout->lanes;
    return TB_OK;
}
