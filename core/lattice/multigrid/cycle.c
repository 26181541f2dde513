#include "core/lattice/multigrid/cycle.h"

// NOLINTBEGIN(misc-no-recursion): once for each level.

enum { SMOOTHER_STEPS = 6, MAX_MIDDLE_STEPS = 8, MAX_COARSEST_STEPS = 192 };
static const double coarse_tolerance = 0.1;

static const lattice_number one = {1, 0};

static void mark(const lattice_level *level) {
    static const char *const names[LATTICE_MAX_LEVELS] = {"level_1", "level_2", "level_3",
                                                          "level_4"};
    tb_mark(level->context, names[level->number]);
}

// Solves M x = b roughly, for the level's own b and x.
static tb_status solve_coarse(const lattice_level *level) {
    char *x = level->x.on[LATTICE_EVEN];
    double norm = 0;
    mark(level);
    TB_TRY(lattice_level_prepare(level, level->b, level->residual));
    TB_TRY(lattice_level_norm(level, level->residual, &norm));
    TB_TRY(lattice_level_add(level, x, 0, one, NULL));
    const double target = coarse_tolerance * coarse_tolerance * norm;
    for (int left = level->next ? MAX_MIDDLE_STEPS : MAX_COARSEST_STEPS;
         left > 0 && norm > target;) {
        lattice_steps steps;
        TB_TRY(lattice_take_steps(level, level->residual, target, left, &steps));
        if (steps.count == 0)
            break;
        TB_TRY(lattice_level_combine(level, x, one, level->directions, steps.count, steps.factors));
        norm = steps.norms[steps.count - 1];
        left -= steps.count;
    }
    return lattice_level_reconstruct(level, level->b.on[LATTICE_ODD], level->x);
}

// Minimal-residual steps on S z = r, which take out what the coarse levels cannot see.
static tb_status smooth(const lattice_level *level, void *z, const void *r) {
    char *left = level->smoothed, *image = lattice_vector_at(level, left, 1);
    TB_TRY(lattice_level_schur(level, left, z));
    TB_TRY(lattice_level_add(level, left, -1, one, r));
    for (int step = 1; step <= SMOOTHER_STEPS; step++) {
        lattice_number products[2];
        TB_TRY(lattice_level_schur(level, image, left));
        TB_TRY(lattice_level_project(level, left, 2, image, products));
        if (!(products[1].re > 0))
            break;
        const double re = products[0].re / products[1].re, im = -products[0].im / products[1].re;
        TB_TRY(lattice_level_add(level, z, 1, lattice_complex(re, im), left));
        if (step < SMOOTHER_STEPS)
            TB_TRY(lattice_level_add(level, left, 1, lattice_complex(-re, -im), image));
    }
    return TB_OK;
}

// The inverse of S is the even corner of that of M, so only the even sites go down and come up.
static tb_status precondition(const lattice_level *level, void *z, void *r) {
    const lattice_level *next = level->next;
    if (!next)
        return lattice_level_add(level, z, 0, one, r);
    const lattice_range all = {0, level->shape.vectors};
    mark(level);
    TB_TRY(lattice_level_restrict(level, all, (lattice_halves){{r}}, next->b.on[0]));
    TB_TRY(solve_coarse(next));
    mark(level);
    TB_TRY(lattice_level_prolong(level, all, next->x.on[0], (lattice_halves){{z}}, false));
    return smooth(level, z, r);
}

// Only the images are made orthogonal. S z_k is image k plus overlaps[k][j] times each earlier one.
typedef struct {
    lattice_number overlaps[LATTICE_MAX_TERMS][LATTICE_MAX_TERMS];
    double image_norms[LATTICE_MAX_TERMS];
} history;

static tb_status add_direction(const lattice_level *level, void *r, int k, history *h) {
    char *z = lattice_vector_at(level, level->directions, k),
         *image = lattice_vector_at(level, level->images, k);
    lattice_number *overlaps = h->overlaps[k], negated[LATTICE_MAX_TERMS];
    TB_TRY(precondition(level, z, r));
    TB_TRY(lattice_level_schur(level, image, z));
    TB_TRY(lattice_level_project(level, level->images, k, image, overlaps));
    for (int j = 0; j < k; j++) {
        overlaps[j] =
            lattice_complex(overlaps[j].re / h->image_norms[j], overlaps[j].im / h->image_norms[j]);
        negated[j] = lattice_complex(-overlaps[j].re, -overlaps[j].im);
    }
    TB_TRY(k > 0 ? lattice_level_combine(level, image, one, level->images, k, negated) : TB_OK);
    return lattice_level_norm(level, image, &h->image_norms[k]);
}

// From the factors of the images to those of the directions.
static void substitute_back(const history *h, lattice_steps *steps) {
    for (int k = steps->count - 1; k > 0; k--)
        for (int j = 0; j < k; j++) {
            const lattice_number share = lattice_times(h->overlaps[k][j], steps->factors[k]);
            steps->factors[j].re -= share.re;
            steps->factors[j].im -= share.im;
        }
}

tb_status lattice_take_steps(const lattice_level *level, void *r, double target, int max_steps,
                             lattice_steps *steps) {
    history h;
    double norm = INFINITY;
    int k = 0;
    for (; k < max_steps && k < level->max_directions && norm > target; k++) {
        const char *image = lattice_vector_at(level, level->images, k);
        lattice_number product;
        TB_TRY(add_direction(level, r, k, &h));
        if (!(h.image_norms[k] > 0 && isfinite(h.image_norms[k])))
            break;
        TB_TRY(lattice_level_project(level, image, 1, r, &product));
        const double re = product.re / h.image_norms[k], im = product.im / h.image_norms[k];
        TB_TRY(lattice_level_add(level, r, 1, lattice_complex(-re, -im), image));
        TB_TRY(lattice_level_norm(level, r, &norm));
        steps->factors[k] = lattice_complex(re, im);
        steps->norms[k] = norm;
    }
    steps->count = k;
    substitute_back(&h, steps);
    return TB_OK;
}

// NOLINTEND(misc-no-recursion)
