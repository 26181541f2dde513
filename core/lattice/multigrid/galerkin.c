// The matrix is found by probing. Coarse sites are coloured so that no site sees two of one colour
// among itself and its neighbours. P' M P on a unit at all sites of a colour then gives each site
// one column of one of its nine matrices. So a device needs no kernels of its own for this.
#include "core/lattice/multigrid/galerkin.h"

#include <string.h>

#include "core/lattice/inverse.h"

enum { OWN = LATTICE_NEIGHBOURS }; // The direction in which a site sees itself.

// Sites are numbered with the even ones first, except in `colours`.
typedef struct {
    const lattice_level *level, *next;
    const lattice_geometry *geometry;
    int64_t width, entries; // Of a matrix.
    int colour_count;
    int8_t *colours;
    int8_t *directions; // In which each site sees the present colour, or -1.
    lattice_coefficient *unit, *column, *links, *site_matrices;
} prober;

static int64_t seen_from(const prober *p, int64_t site, int direction) {
    return direction == OWN ? site : lattice_neighbour(p->geometry, site, direction);
}

// At most 40 sites are within two steps of one, so 64 colours are enough.
static void choose_colours(prober *p) {
    memset(p->colours, -1, (size_t)p->geometry->sites);
    for (int64_t site = 0; site < p->geometry->sites; site++) {
        uint64_t taken = 0;
        for (int first = 0; first <= OWN; first++)
            for (int second = 0; second <= OWN; second++) {
                const int8_t colour = p->colours[seen_from(p, seen_from(p, site, first), second)];
                taken |= colour < 0 ? 0 : UINT64_C(1) << colour;
            }
        p->colours[site] = (int8_t)__builtin_ctzll(~taken);
        p->colour_count += p->colours[site] == p->colour_count;
    }
}

// Along an extent of 2 both neighbours are the same site, and one of the links takes both.
static void aim_at(const prober *p, int colour, int chirality) {
    for (int64_t site = 0; site < p->geometry->sites; site++) {
        const int64_t place = lattice_place_by_parity(p->geometry, site);
        p->directions[place] = -1;
        for (int direction = 0; direction <= OWN; direction++)
            if (p->colours[seen_from(p, site, direction)] == colour)
                p->directions[place] = (int8_t)direction;
        p->unit[2 * place + chirality] =
            (lattice_coefficient){(float)(p->colours[site] == colour), 0};
        p->unit[2 * place + 1 - chirality] = (lattice_coefficient){0, 0};
    }
}

// The links are those of D in M = A - D.
static void store_column(const prober *p, int64_t column) {
#pragma omp parallel for schedule(static)
    for (int64_t place = 0; place < p->geometry->sites; place++) {
        const int8_t direction = p->directions[place];
        if (direction < 0)
            continue;
        const lattice_coefficient *from = p->column + place * p->width;
        lattice_coefficient *matrix =
            direction == OWN ? p->site_matrices + place * p->entries
                             : p->links + (place * LATTICE_NEIGHBOURS + direction) * p->entries;
        const float sign = direction == OWN ? 1 : -1;
        for (int64_t row = 0; row < p->width; row++)
            matrix[column * p->width + row] =
                (lattice_coefficient){sign * from[row].re, sign * from[row].im};
    }
}

static tb_status probe(const prober *p, int colour, int chirality) {
    const lattice_level *level = p->level;
    const tb_memory *memory = tb_device_memory(level->context);
    const int vectors = level->shape.vectors;
    char *unit = p->next->x.on[0], *column = p->next->b.on[0];
    const lattice_halves in = {{level->directions, lattice_vector_at(level, level->directions, 1)}},
                         out = {{level->images, lattice_vector_at(level, level->images, 1)}};
    aim_at(p, colour, chirality);
    TB_TRY(memory->copy(unit, p->unit, 2 * (size_t)p->geometry->sites * sizeof *p->unit));
    for (int i = 0; i < vectors; i++) {
        TB_TRY(lattice_level_prolong(level, (lattice_range){i, 1}, unit, in, false));
        TB_TRY(lattice_level_multiply(level, out, in));
        TB_TRY(lattice_level_restrict(level, (lattice_range){0, vectors}, out, column));
        TB_TRY(memory->copy(p->column, column, 2 * p->next->stride));
        store_column(p, chirality * vectors + i);
    }
    return TB_OK;
}

static bool invert(lattice_coefficient *matrix, int width) {
    double complex wide[width * width];
    for (int i = 0; i < width * width; i++)
        wide[i] = matrix[i].re + I * matrix[i].im;
    const bool is_regular = lattice_invert(wide, width);
    for (int i = 0; i < width * width; i++)
        matrix[i] = (lattice_coefficient){(float)creal(wide[i]), (float)cimag(wide[i])};
    return is_regular;
}

static tb_status upload(const prober *p) {
    const tb_memory *memory = tb_device_memory(p->level->context);
    const int64_t half = p->geometry->sites / 2, entries = half * p->entries;
    const size_t bytes = (size_t)entries * sizeof *p->links;
    for (int parity = 0; parity < 2; parity++) {
        TB_TRY(memory->copy(p->next->site_matrices[parity], p->site_matrices + parity * entries,
                            bytes));
        TB_TRY(memory->copy(p->next->links[parity],
                            p->links + parity * entries * LATTICE_NEIGHBOURS,
                            LATTICE_NEIGHBOURS * bytes));
    }
    lattice_coefficient *odd = p->site_matrices + entries;
    bool regular = true;
#pragma omp parallel for schedule(static) reduction(&& : regular)
    for (int64_t site = 0; site < half; site++)
        regular = invert(odd + site * p->entries, (int)p->width) && regular;
    return regular ? memory->copy(p->next->inverses, odd, bytes)
                   : TB_FAIL(TB_NO_ANSWER, "multigrid's coarse matrix is singular at a site; try "
                                           "fewer --vectors, or --solver bicgstab");
}

static tb_status find(prober *p, tb_pool *pool) {
    const int64_t sites = p->geometry->sites;
    const size_t number = sizeof(lattice_coefficient);
    TB_TRY(tb_pool_take(pool, sites, 1, &p->colours));
    TB_TRY(tb_pool_take(pool, sites, 1, &p->directions));
    TB_TRY(tb_pool_take(pool, 2 * sites, number, &p->unit));
    TB_TRY(tb_pool_take(pool, sites * p->width, number, &p->column));
    TB_TRY(tb_pool_take(pool, sites * p->entries, number, &p->site_matrices));
    TB_TRY(tb_pool_take(pool, sites * p->entries * LATTICE_NEIGHBOURS, number, &p->links));
    choose_colours(p);
    for (int colour = 0; colour < p->colour_count; colour++)
        for (int chirality = 0; chirality < 2; chirality++)
            TB_TRY(probe(p, colour, chirality));
    return upload(p);
}

tb_status lattice_find_coarse_matrix(const lattice_level *level) {
    const lattice_level *next = level->next;
    const int64_t width = next->shape.width;
    tb_pool pool = {0};
    const tb_status status =
        find(&(prober){level, next, &next->shape.geometry, width, .entries = width * width}, &pool);
    tb_pool_release(&pool);
    return status;
}
