#include "core/lattice/multigrid/shape.h"

#include <math.h>
#include <string.h>

#include "core/lattice/multigrid/kernels.h"

enum { USUAL_VECTORS = 24, USUAL_BLOCK = 4 };

// A last level of up to this order is solved directly. A larger one takes long, near the critical
// kappa above all.
enum { MAX_DIRECT_ORDER = 2048 };

enum { FIRST_STEPS = 12, MIDDLE_STEPS = 8, LAST_STEPS = LATTICE_MAX_TERMS - 1 };

// The next larger block that leaves an even coarse extent, or 1 after the largest.
static int block_after(int block, int extent) {
    for (block++; block <= extent / 2; block++)
        if (extent / 2 % block == 0)
            return block;
    return 1;
}

// Steps through all blocks. Returns false once it is back at the first.
static bool next_block(const lattice_geometry *geometry, int block[LATTICE_DIMENSIONS]) {
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
        if ((block[mu] = block_after(block[mu], geometry->extent[mu])) > 1)
            return true;
    return false;
}

// How far a block is from the usual one: in its volume above all, and then in its sides.
static double misfit(const int block[LATTICE_DIMENSIONS]) {
    double volume = 0, sides = 0;
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
        const double off = log((double)block[mu] / USUAL_BLOCK);
        volume += off;
        sides += off * off;
    }
    return volume * volume + sides;
}

// Of equally good ones, the first is kept whatever the rounding.
static void choose_first_block(lattice_level_shape *level) {
    int block[LATTICE_DIMENSIONS] = {1, 1, 1, 1};
    memcpy(level->block, block, sizeof block);
    while (next_block(&level->geometry, block))
        if (misfit(block) < misfit(level->block) - 1e-9)
            memcpy(level->block, block, sizeof block);
}

static tb_status choose_block(lattice_level_shape *level, bool is_first, const int *wished) {
    if (is_first)
        choose_first_block(level);
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
        const int extent = level->geometry.extent[mu];
        if (wished[mu] || !is_first)
            level->block[mu] = wished[mu] ? wished[mu] : block_after(1, extent);
        if (extent / 2 % level->block[mu] != 0)
            return TB_FAIL(TB_UNSUPPORTED,
                           "blocks of %d do not divide the extent %d into an even number of parts",
                           level->block[mu], extent);
    }
    return TB_OK;
}

// The vectors may span half of an aggregate's numbers of one chirality.
static tb_status coarsen(lattice_level_shape *level, bool is_first, lattice_shape_wishes wishes) {
    TB_TRY(choose_block(level, is_first, wishes.block));
    lattice_level_shape *next = level + 1;
    next->geometry = level->geometry;
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
        next->geometry.extent[mu] /= level->block[mu];
        next->geometry.sites /= level->block[mu];
    }
    const int64_t room = (level->geometry.sites / next->geometry.sites * level->width + 3) / 4;
    if (wishes.vectors > room)
        return TB_FAIL(TB_UNSUPPORTED, "blocks so small have room for %d vectors", (int)room);
    level->vectors = room < USUAL_VECTORS ? (int)room : USUAL_VECTORS;
    level->vectors = wishes.vectors ? wishes.vectors : level->vectors;
    next->width = 2 * level->vectors;
    return TB_OK;
}

static bool wants_another(const lattice_shape *shape, int wished) {
    if (wished)
        return shape->count < wished;
    return shape->count < LATTICE_MAX_LEVELS &&
           lattice_order_of(&shape->levels[shape->count - 1]) > MAX_DIRECT_ORDER;
}

static void choose_steps(lattice_shape *shape) {
    lattice_level_shape *last = &shape->levels[shape->count - 1];
    for (lattice_level_shape *level = shape->levels; level < last; level++)
        level->max_steps = level == shape->levels ? FIRST_STEPS : MIDDLE_STEPS;
    last->max_steps = lattice_order_of(last) > MAX_DIRECT_ORDER ? LAST_STEPS : 0;
}

tb_status lattice_choose_shape(const lattice_geometry *geometry, lattice_shape_wishes wishes,
                               lattice_shape *shape) {
    *shape = (lattice_shape){2, {{.geometry = *geometry, .width = LATTICE_SPINOR_REALS / 2}}};
    TB_TRY(coarsen(&shape->levels[0], true, wishes));
    for (; wants_another(shape, wishes.levels); shape->count++) {
        lattice_level_shape *last = &shape->levels[shape->count - 1];
        if (last->geometry.sites == 1 << LATTICE_DIMENSIONS)
            return TB_FAIL(TB_UNSUPPORTED, "this lattice has room for %d levels", shape->count);
        TB_TRY(coarsen(last, false, (lattice_shape_wishes){0}));
    }
    choose_steps(shape);
    return TB_OK;
}

tb_words lattice_show_shape(const lattice_shape *shape) {
    tb_words shown = {""};
    for (int i = 1; i < shape->count; i++)
        shown =
            tb_show("%s%s%s (%d)", shown.text, i > 1 ? ", " : "",
                    lattice_geometry_show(&shape->levels[i].geometry).text, shape->levels[i].width);
    return shown;
}
