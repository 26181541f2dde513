#include "core/lattice/multigrid/coarse.h"

#include <string.h>

#include "core/lattice/field.h"

// Each form of a lattice_hop_pass is a sum of the product, x and a. There are no sums to make.
static tb_status hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                     lattice_control control) {
    const lattice_coarse_matrix *links = pass->op->links;
    const lattice_number one = lattice_one.value, factor = pass->factor.value,
                         of_z = pass->subtracts || pass->relaxes ? lattice_scaled(factor, -1) : one;
    const lattice_coarse_product product = {
        .matrix = &links[pass->out->parity],
        .left_out = pass->left_out,
        .out = pass->out,
        .in = pass->in,
        .x = pass->x,
        .a = pass->a,
        .of_product = lattice_scaled(of_z, pass->x ? pass->hop_factor : 1),
        .of_x = lattice_complex(pass->relaxes + of_z.re, of_z.im),
        .of_a = pass->relaxes ? factor : one,
    };
    return pass->op->backend->multigrid->multiply(queue, &product);
}

// What the terms of a site act on.
typedef enum { ITSELF, ITS_NEIGHBOURS, ALL_SITES } term_reach;

typedef struct {
    const lattice_geometry *geometry;
    int parity, terms;
    term_reach reach;
} pattern;

static void list_inputs(void *packed, const void *subject) {
    const pattern *p = subject;
    int32_t *input = packed;
    for (int64_t half = 0; half < p->geometry->sites / 2; half++) {
        const int64_t site = lattice_site_of(p->geometry, p->parity, half);
        for (int term = 0; term < p->terms; term++)
            if (p->reach == ITS_NEIGHBOURS)
                *input++ = (int32_t)(lattice_neighbour(p->geometry, site, term) / 2);
            else
                *input++ = p->reach == ITSELF ? (int32_t)half : term;
    }
}

static tb_status take_matrix(const lattice_level *level, int parity, term_reach reach,
                             lattice_coarse_matrix *m) {
    const tb_context *context = lattice_context_of(level);
    const int64_t sites = level->shape.geometry.sites / 2;
    const int terms[] = {
        [ITSELF] = 1, [ITS_NEIGHBOURS] = LATTICE_NEIGHBOURS, [ALL_SITES] = (int)sites};
    *m = (lattice_coarse_matrix){sites, level->shape.width, .terms = terms[reach]};
    const int64_t blocks = sites * m->terms;
    TB_TRY(tb_pool_take(context->device, blocks, sizeof *m->inputs, &m->inputs));
    TB_TRY(tb_pool_take(context->device, blocks, sizeof *m->scales, &m->scales));
    TB_TRY(tb_pool_take(context->device, blocks * m->width * lattice_padded_rows(m->width),
                        2 * sizeof *m->entries, &m->entries));
    return tb_upload(context, "upload_tables", m->inputs, (size_t)blocks * sizeof *m->inputs,
                     list_inputs, &(pattern){&level->shape.geometry, parity, m->terms, reach});
}

// Unit matrices one below another, as many as the columns have room for.
static void write_units(void *packed, const void *subject) {
    const lattice_field *columns = subject;
    const int64_t rows = columns->layout->blocks * columns->layout->width;
    memset(packed, 0, lattice_field_bytes(columns));
    for (int64_t row = 0; row < rows; row++)
        ((lattice_coefficient *)packed)[row % columns->count * rows + row].re = 1;
}

static tb_status take_units(const lattice_level *level, int parities, int order,
                            lattice_vector *units) {
    TB_TRY(lattice_level_take(level, parities, order, units));
    for (const lattice_field *field = units->on; field < units->on + parities; field++)
        TB_TRY(tb_upload(lattice_context_of(level), "upload_tables", field->data,
                         lattice_field_bytes(field), write_units, field));
    return TB_OK;
}

static tb_status take_dense(lattice_level *level) {
    const int order = (int)lattice_order_of(&level->shape);
    TB_TRY(take_matrix(level, LATTICE_EVEN, ALL_SITES, &level->coarse.inverse));
    TB_TRY(lattice_level_take(level, 1, order, &level->coarse.dense_columns));
    return take_units(level, 1, order, &level->coarse.dense_units);
}

tb_status lattice_open_coarse(lattice_level *level, const lattice_system *finest) {
    static const lattice_passes passes = {.hop = hop};
    lattice_coarse_level *coarse = &level->coarse;
    const int width = level->shape.width, batch = finest->queue->batch;
    const lattice_layout layout = {.precision = TB_SINGLE,
                                   .lanes = 1,
                                   .blocks = level->shape.geometry.sites / 2,
                                   .width = width};
    coarse->backend =
        (lattice_backend){.passes = &passes, .multigrid = finest->op.backend->multigrid};
    level->system = (lattice_system){.queue = finest->queue,
                                     .op = {.precision = TB_SINGLE,
                                            .backend = &coarse->backend,
                                            .geometry = level->shape.geometry,
                                            .layout = layout,
                                            .links = coarse->links},
                                     .kappa = 1,
                                     .parities = 1,
                                     .fused = true};
    TB_TRY(lattice_field_create(finest->queue->context, &level->system.op.layout, LATTICE_ODD,
                                batch, &level->system.between));
    for (int parity = 0; parity < 2; parity++) {
        TB_TRY(take_matrix(level, parity, ITS_NEIGHBOURS, &coarse->links[parity]));
        TB_TRY(take_matrix(level, parity, ITSELF, &coarse->site_matrices[parity]));
        TB_TRY(take_matrix(level, parity, ITSELF, &coarse->site_inverses[parity]));
    }
    TB_TRY(lattice_level_take(level, 2, batch, &coarse->b));
    TB_TRY(lattice_level_take(level, 2, batch, &coarse->x));
    TB_TRY(lattice_level_take(level, 1, batch, &coarse->rhs));
    // The columns end in the room that an inversion wants.
    TB_TRY(lattice_level_take(level, 2, (LATTICE_WHOLE + 1) * width + 2, &coarse->columns));
    TB_TRY(take_units(level, 2, width, &coarse->unit_columns));
    return level->shape.max_steps == 0 ? take_dense(level) : TB_OK;
}
