#include "core/lattice/multigrid/basis.h"

#include "core/base/random.h"

// A vector is relaxed until S v has fallen by `reduction`, or for that many iterations. A cycle
// ends early enough that 16 bits keep the digits of what is left.
enum { MAX_ITERATIONS = 160, MAX_CYCLE_ITERATIONS = 40 };
static const double reduction = 1e-6, cycle_reduction = 1e-2;

static const lattice_number one = {1, 0};

static void draw(void *packed, const void *subject) {
    const lattice_level *level = subject;
    const int64_t sites = level->shape.geometry.sites / 2;
    const lattice_layout *layout = level->transfers[LATTICE_EVEN].layout;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < level->shape.vectors * sites; i++) {
        tb_random random = tb_random_stream(1, (uint32_t)level->number, (uint64_t)i);
        char *vector = lattice_vector_at(level, packed, (int)(i / sites));
        const int reals = 2 * level->shape.width;
        double numbers[4 * LATTICE_MAX_VECTORS];
        for (int k = 0; k < reals; k++)
            numbers[k] = 2 * tb_random_uniform(&random) - 1;
        if (layout)
            lattice_put_spinor(layout, vector, lattice_slot(layout, LATTICE_EVEN, i % sites),
                               numbers);
        else
            tb_round_reals(TB_SINGLE, (float *)vector + i % sites * reals, numbers, reals);
    }
}

tb_status lattice_draw_noise(const lattice_level *level) {
    return tb_upload(level->context, "upload_noise", level->noise,
                     (size_t)level->shape.vectors * level->stride, draw, level);
}

// BiCGstab on S v = 0. Its vectors lie in a row, in the room of GCR's.
typedef struct {
    const lattice_level *level;
    char *v, *shadow, *r, *t, *p, *image;
    lattice_number rho;
    double norm; // Of r, squared.
} relaxation;

static lattice_number negated(lattice_number z) {
    return lattice_complex(-z.re, -z.im);
}

static tb_status iterate(relaxation *s) {
    const lattice_level *level = s->level;
    lattice_number divisor, with_t[2], with_r[2];
    TB_TRY(lattice_level_schur(level, s->image, s->p));
    TB_TRY(lattice_level_project(level, s->shadow, 1, s->image, &divisor));
    const lattice_number alpha = lattice_over(s->rho, divisor);
    TB_TRY(lattice_level_add(level, s->r, 1, negated(alpha), s->image));
    TB_TRY(lattice_level_schur(level, s->t, s->r));
    TB_TRY(lattice_level_project(level, s->r, 2, s->t, with_t));
    const lattice_number omega =
        lattice_complex(with_t[0].re / with_t[1].re, -with_t[0].im / with_t[1].re);
    s->norm = 0;
    if (!isfinite(lattice_abs2(alpha) + lattice_abs2(omega))) // A breakdown leaves v as it is.
        return TB_OK;
    TB_TRY(lattice_level_add(level, s->v, 1, alpha, s->p));
    TB_TRY(lattice_level_add(level, s->v, 1, omega, s->r));
    TB_TRY(lattice_level_add(level, s->r, 1, negated(omega), s->t));
    TB_TRY(lattice_level_project(level, s->shadow, 2, s->r, with_r));
    const lattice_number beta =
        lattice_over(lattice_times(with_r[0], alpha), lattice_times(s->rho, omega));
    s->rho = with_r[0];
    s->norm = with_r[1].re;
    TB_TRY(lattice_level_add(level, s->p, 1, negated(omega), s->image));
    return lattice_level_combine(level, s->p, beta, s->r, 1, &one);
}

// Gives v the norm 1, and starts from its true residual.
static tb_status restart(relaxation *s) {
    const lattice_level *level = s->level;
    double norm = 0;
    TB_TRY(lattice_level_norm(level, s->v, &norm));
    TB_TRY(lattice_level_add(level, s->v, norm > 0 ? 1 / sqrt(norm) : 0, one, NULL));
    TB_TRY(lattice_level_schur(level, s->shadow, s->v));
    TB_TRY(lattice_level_add(level, s->r, 0, negated(one), s->shadow));
    TB_TRY(lattice_level_add(level, s->p, 0, one, s->r));
    TB_TRY(lattice_level_norm(level, s->r, &s->norm));
    s->rho = lattice_complex(-s->norm, 0);
    return TB_OK;
}

static tb_status relax(const lattice_level *level, lattice_halves v, const char *noise) {
    char *room = level->directions;
    relaxation s = {level,
                    v.on[LATTICE_EVEN],
                    room,
                    lattice_vector_at(level, room, 1),
                    lattice_vector_at(level, room, 2),
                    lattice_vector_at(level, room, 3),
                    .image = level->images};
    TB_TRY(lattice_level_add(level, s.v, 0, one, noise));
    TB_TRY(restart(&s));
    double fallen = 1;
    for (int done = 0; done < MAX_ITERATIONS && fallen > reduction * reduction && s.norm > 0;) {
        const double first = s.norm;
        const int end = done + MAX_CYCLE_ITERATIONS;
        for (; done < end && done < MAX_ITERATIONS &&
               s.norm > cycle_reduction * cycle_reduction * first;
             done++)
            TB_TRY(iterate(&s));
        fallen *= s.norm > 0 ? s.norm / first : 1;
        TB_TRY(restart(&s));
    }
    return lattice_level_reconstruct(level, NULL, v);
}

static lattice_halves basis_vector(const lattice_level *level, int i) {
    return (lattice_halves){{lattice_vector_at(level, level->basis.on[LATTICE_EVEN], i),
                             lattice_vector_at(level, level->basis.on[LATTICE_ODD], i)}};
}

static tb_status take_out_earlier(const lattice_level *level, int i) {
    const lattice_level *next = level->next;
    const lattice_range earlier = {0, i};
    TB_TRY(lattice_level_restrict(level, earlier, basis_vector(level, i), next->b.on[0]));
    for (int parity = 0; parity < 2; parity++)
        TB_TRY(lattice_level_add(next, next->b.on[parity], -1, one, NULL));
    return lattice_level_prolong(level, earlier, next->b.on[0], basis_vector(level, i), true);
}

// `factors` has room for each aggregate's two chiralities.
static tb_status normalise(const lattice_level *level, int i, lattice_coefficient *factors) {
    const tb_memory *memory = tb_device_memory(level->context);
    const int64_t count = 2 * level->next->shape.geometry.sites;
    char *on_device = level->next->b.on[0];
    const lattice_halves v = basis_vector(level, i), scaled = {{level->directions, level->images}};
    TB_TRY(lattice_level_restrict(level, (lattice_range){i, 1}, v, on_device));
    TB_TRY(memory->copy(factors, on_device, (size_t)count * sizeof *factors));
    for (lattice_coefficient *factor = factors; factor < factors + count; factor++)
        *factor = (lattice_coefficient){factor->re > 0 ? 1 / sqrtf(factor->re) : 0, 0};
    TB_TRY(memory->copy(on_device, factors, (size_t)count * sizeof *factors));
    TB_TRY(lattice_level_prolong(level, (lattice_range){i, 1}, on_device, scaled, false));
    for (int parity = 0; parity < 2; parity++)
        TB_TRY(lattice_level_add(level, v.on[parity], 0, one, scaled.on[parity]));
    return TB_OK;
}

// Gram and Schmidt's method, twice, since the vectors are nearly dependent within an aggregate.
static tb_status find_vector(const lattice_level *level, int i, lattice_coefficient *factors) {
    TB_TRY(relax(level, basis_vector(level, i), lattice_vector_at(level, level->noise, i)));
    TB_TRY(normalise(level, i, factors));
    for (int pass = 0; pass < 2 && i > 0; pass++) {
        TB_TRY(take_out_earlier(level, i));
        TB_TRY(normalise(level, i, factors));
    }
    return TB_OK;
}

tb_status lattice_find_basis(const lattice_level *level) {
    tb_pool scratch = {0};
    lattice_coefficient *factors = NULL;
    tb_status status =
        tb_pool_take(&scratch, 2 * level->next->shape.geometry.sites, sizeof *factors, &factors);
    for (int i = 0; i < level->shape.vectors && status == TB_OK; i++)
        status = find_vector(level, i, factors);
    tb_pool_release(&scratch);
    return status;
}
