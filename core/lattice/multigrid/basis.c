#include "core/lattice/multigrid/basis.h"

#include "core/base/random.h"
#include "core/lattice/multigrid/cycle.h"

// Of relaxation. Each is a cycle with as many steps as the level has room for.
enum { FIRST_ROUNDS = 3, LATER_ROUNDS = 2 };

static void draw(void *packed, const void *subject) {
    const lattice_level *level = subject;
    const lattice_layout *layout = &level->system.op.layout;
    const int64_t sites = level->shape.geometry.sites / 2;
    const int reals = 2 * level->shape.width;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < level->noise.on->count * sites; i++) {
        tb_random random = tb_random_stream(1, (uint32_t)level->number, (uint64_t)i);
        double numbers[4 * LATTICE_MAX_VECTORS];
        for (int k = 0; k < reals; k += 4) { // Sixteen bits each are plenty.
            const uint64_t bits = tb_random_bits(&random);
            for (int j = 0; j < 4; j++)
                numbers[k + j] = (double)(bits >> 16 * j & 0xffff) / 0x8000 - 1;
        }
        if (layout->width)
            tb_round_reals(TB_SINGLE, (float *)packed + i * reals, numbers, reals);
        else
            lattice_put_spinor(layout,
                               (char *)packed + (size_t)(i / sites) * lattice_field_stride(layout),
                               lattice_slot(layout, LATTICE_EVEN, i % sites), numbers);
    }
}

tb_status lattice_draw_noise(const lattice_level *level) {
    return tb_upload(lattice_context_of(level), "upload_noise", level->noise.on->data,
                     lattice_field_bytes(level->noise.on), draw, level);
}

static tb_status normalise(const lattice_level *level, const lattice_field *out,
                           const lattice_field *in) {
    const lattice_series series = {in, 1, 0};
    lattice_terms numbers[LATTICE_MAX_BATCH];
    TB_TRY(lattice_level_project(level, series, in, numbers));
    LATTICE_EACH_SOURCE (k, level->system.queue->active)
        numbers[k][0] = lattice_complex(1 / sqrt(numbers[k][0].re), 0);
    return lattice_level_combine(level, (lattice_combination){out, false, series, numbers});
}

// A round takes from v what a cycle on S e = S v finds of it, so the low modes remain. It leaves a
// trace of the rest, since on an easy matrix the cycle finds all.
static tb_status relax(const lattice_level *level, const lattice_vector *v,
                       const lattice_vector *noise) {
    const lattice_vector image = lattice_step_of(level, &level->residuals, 0);
    const lattice_cycle cycle = {.r = &image,
                                 .x = v,
                                 .reduction = 1e-3,
                                 .max_steps = level->shape.max_steps,
                                 .only_smooths = true,
                                 .added = -0.9999};
    TB_TRY(normalise(level, v->on, noise->on));
    for (int round = 0; round < (level->number == 0 ? FIRST_ROUNDS : LATER_ROUNDS); round++) {
        TB_TRY(lattice_level_multiply(level, (lattice_product){.out = &image, .in = v}));
        TB_TRY(lattice_run_cycle(level, cycle));
        TB_TRY(normalise(level, v->on, v->on));
    }
    return TB_OK;
}

// The odd sites with which M v vanishes there.
static tb_status complete(const lattice_level *level, const lattice_vector *v) {
    lattice_vector zero = *v;
    zero.on[LATTICE_ODD].data = level->directions.on->data;
    TB_TRY(lattice_level_mix(level, &zero.on[LATTICE_ODD], (lattice_series){v->on, 0, 0},
                             &lattice_zero.value));
    lattice_count_hops(level, 1);
    return lattice_reconstruct(&level->system, &zero, v);
}

// to = from R^-1 in each aggregate and chirality, where R' R = from' from.
static tb_status orthonormalise(const lattice_level *level, const lattice_vector *to,
                                const lattice_vector *from, float shift) {
    const int vectors = level->shape.vectors, batch = level->system.queue->batch;
    const lattice_vector *gram = &level->next->coarse.columns;
    for (int first = 0; first < vectors; first += batch) {
        const lattice_vector v = lattice_batch_from(level, from, first),
                             columns = lattice_batch_from(level, gram, first);
        lattice_activate(level, first, vectors);
        for (int parity = 0; parity < 2; parity++)
            TB_TRY(lattice_level_restrict(level, from, LATTICE_WHOLE, &v.on[parity], &columns));
    }
    for (int parity = 0; parity < 2; parity++)
        TB_TRY(lattice_kernels_of(level)->invert_roots(lattice_context_of(level), &gram->on[parity],
                                                       shift));
    for (int first = 0; first < vectors; first += batch) {
        const lattice_vector v = lattice_batch_from(level, to, first),
                             columns = lattice_batch_from(level, gram, first);
        lattice_activate(level, first, vectors);
        for (int parity = 0; parity < 2; parity++)
            TB_TRY(lattice_level_prolong(level, from, &columns, &v.on[parity]));
    }
    return TB_OK;
}

tb_status lattice_find_basis(const lattice_level *level) {
    const lattice_vector *basis = &level->basis, *spare = &level->spare_basis;
    for (int first = 0; first < level->shape.vectors; first += level->system.queue->batch) {
        const lattice_vector v = lattice_batch_from(level, spare, first),
                             noise = lattice_batch_from(level, &level->noise, first);
        lattice_activate(level, first, level->shape.vectors);
        TB_TRY(relax(level, &v, &noise));
        TB_TRY(complete(level, &v));
    }
    // Within an aggregate the vectors may be all but dependent, so they take three passes.
    TB_TRY(orthonormalise(level, basis, spare, 1e-5f));
    TB_TRY(orthonormalise(level, spare, basis, 1e-5f));
    return orthonormalise(level, basis, spare, 0);
}
