#include "core/markov/system.h"

#include <math.h>

#include "core/markov/graph.h"
#include "core/markov/numbering.h"
#include "core/markov/operations.h"

// Above the greatest exit rate, so that every state keeps a share and none cancels.
static const double uniformisation_margin = 1.02;

// About as many as a brief solver takes.
static const double brief_sweeps = 200;

// The diagram of the rows' sums takes long to make, and saves a few bytes a row in each sweep. For
// a brief solver that pays only from so many rows to a node of the matrix.
enum { ROWS_TO_PAY_FOR_A_NODE = 1000 };

typedef struct {
    tb_precision precision;
    const markov_table *table; // If NULL, `entries` are the numbers.
    double *entries;
    int64_t count;
} transfer;

static void pack_reals(void *packed, const void *subject) {
    const transfer *t = subject;
    const size_t bytes = tb_precision_bytes(t->precision);
    if (!t->table)
        tb_round_reals(t->precision, packed, t->entries, t->count);
    for (int64_t i = 0; t->table && i < t->count; i++)
        tb_round_reals(t->precision, (char *)packed + (size_t)i * bytes,
                       &t->table->values[markov_class_at(t->table, i)], 1);
}

static void unpack_reals(const void *packed, const void *subject) {
    const transfer *t = subject;
#pragma omp parallel for schedule(static) if (t->count > 100000)
    for (int64_t i = 0; i < t->count; i++)
        t->entries[i] =
            t->precision == TB_DOUBLE ? ((const double *)packed)[i] : ((const float *)packed)[i];
}

static tb_status upload(markov_system *system, const char *phase, transfer t, void *pointer) {
    const size_t bytes = tb_precision_bytes(t.precision = system->method.precision);
    void *vector = NULL;
    TB_TRY(tb_pool_take(system->context.device, t.count, bytes, &vector));
    memcpy(pointer, &vector, sizeof vector);
    if (!t.table && !t.entries)
        return TB_OK;
    return tb_upload(&system->context, phase, vector, (size_t)t.count * bytes, pack_reals, &t);
}

static tb_status upload_table(markov_system *system, const char *phase, const markov_table *table,
                              markov_diagonal *diagonal) {
    diagonal->class_bytes = table->class_bytes <= 2 ? table->class_bytes : 0;
    const transfer values = diagonal->class_bytes
                                ? (transfer){.entries = table->values, .count = table->count}
                                : (transfer){.table = table, .count = table->length};
    TB_TRY(upload(system, phase, values, &diagonal->table));
    if (diagonal->class_bytes) {
        const size_t bytes = (size_t)(table->length * diagonal->class_bytes);
        void *classes = NULL;
        TB_TRY(tb_pool_take(system->context.device, 1, bytes, &classes));
        tb_mark(&system->context, system->context.device == system->context.host ? NULL : phase);
        TB_TRY(tb_device_memory(&system->context)->copy(classes, table->classes, bytes));
        tb_mark(&system->context, NULL);
        diagonal->classes = classes;
    }
    return TB_OK;
}

// Turns the exit rates, or a DTMC's self-loops, into the sweep's factors.
static void set_factors(markov_system *system, markov_iteration iteration, bool continuous,
                        markov_table *table) {
    double *values = table->values, fastest = 0;
    markov_sweep *sweep = &system->sweep;
    *sweep = (markov_sweep){.rows = table->length, .keep = 1, .scale = 1, .weight = 1};
    if (iteration != MARKOV_STEP) {
        sweep->scale = sweep->weight = system->method.omega;
        sweep->keep = 1 - sweep->scale;
        sweep->diagonal_scales = true;
        sweep->successive = system->method.gauss_seidel;
        for (int64_t i = 0; i < table->count; i++) {
            values[i] = values[i] > 0 ? 1 / values[i] : 1;
            system->longest_stay = fmax(system->longest_stay, values[i]);
        }
    } else if (continuous) {
        for (int64_t i = 0; i < table->count; i++)
            fastest = fmax(fastest, values[i]);
        system->rate = fastest > 0 ? uniformisation_margin * fastest : 1;
        sweep->scale = 1 / system->rate;
        for (int64_t i = 0; i < table->count; i++)
            values[i] = 1 - values[i] / system->rate;
    }
}

static double least_positive(const double *values, int64_t count, double least) {
    for (int64_t i = 0; i < count; i++)
        least = values[i] > 0 && values[i] < least ? values[i] : least;
    return least;
}

// E is M 1 plus the weight that leaves the set. `scratch` is on the host, and `ones` on the device.
static tb_status sum_rows(markov_system *system, const markov_chain *chain, tb_pool *scratch,
                          double *ones) {
    dd_forest *f = chain->forest;
    const markov_backend *backend = system->method.backend;
    const dd leaving = markov_leaving(chain, system->set);
    const int64_t rows = system->sweep.rows;
    markov_expansion outflow = {rows, .out = ones + rows};
    double *stays = NULL;
    TB_TRY(tb_pool_take(system->context.device, rows, sizeof *stays, &stays));
    TB_TRY(backend->expand(&system->context, &(markov_expansion){rows, .out = ones}));
    if (leaving != DD_ZERO) {
        markov_table table;
        TB_TRY(markov_tabulate(f, dd_row_sums(f, leaving), system->set, scratch, &table));
        system->longest_stay =
            1 / least_positive(table.values, table.count, 1 / system->longest_stay);
        TB_TRY(upload_table(system, "upload_diagonal", &table, &outflow.factors[0]));
        TB_TRY(backend->expand(&system->context, &outflow));
    }
    const markov_sweep sum = {rows,
                              ones,
                              leaving != DD_ZERO ? outflow.out : NULL,
                              stays,
                              .scale = 1,
                              .weight = 1,
                              .diagonal.table = ones};
    TB_TRY(backend->sweep(&system->context, system->matrix, &sum));
    system->sweep.diagonal.table = stays;
    system->figures.diagonal_bytes = (double)rows * sizeof *stays;
    return backend->expand(&system->context,
                           &(markov_expansion){rows, {{.table = stays}}, true, stays});
}

static tb_status open_summed_diagonal(markov_system *system, const markov_chain *chain,
                                      tb_pool *scratch) {
    markov_table none = {.length = (int64_t)dd_count_states(chain->forest, system->set)};
    tb_pool device = {.memory = system->context.device->memory};
    double *ones = NULL;
    set_factors(system, MARKOV_BRIEF, chain->continuous, &none);
    TB_TRY(tb_pool_take(&device, 2 * none.length, sizeof *ones, &ones));
    tb_status status = sum_rows(system, chain, scratch, ones);
    if (status == TB_OK) // The copy waits for the work that uses the vectors.
        status = tb_device_memory(&system->context)->copy(&(double){0}, ones, sizeof *ones);
    tb_pool_release(&device);
    return status;
}

static tb_status open_diagonal(markov_system *system, const markov_chain *chain,
                               markov_iteration iteration, tb_pool *scratch) {
    dd_forest *f = chain->forest;
    if (iteration == MARKOV_BRIEF &&
        dd_count_states(f, system->set) < ROWS_TO_PAY_FOR_A_NODE * (double)system->figures.nodes)
        return open_summed_diagonal(system, chain, scratch);
    const dd moves = markov_moves(chain);
    const dd summed =
        iteration == MARKOV_STEP && !chain->continuous ? dd_unless(f, chain->matrix, moves) : moves;
    markov_table table;
    TB_TRY(markov_tabulate(f, dd_row_sums(f, summed), system->set, scratch, &table));
    set_factors(system, iteration, chain->continuous, &table);
    const size_t before = system->context.device->bytes;
    TB_TRY(upload_table(system, "upload_diagonal", &table, &system->sweep.diagonal));
    system->figures.diagonal_bytes = (double)(system->context.device->bytes - before);
    return TB_OK;
}

// Single must leave room for the weights' reciprocals and sums.
static tb_status check_range(const markov_labelled *diagram, tb_precision precision) {
    for (int32_t i = 0; precision == TB_SINGLE && i < diagram->levels[diagram->bits].count; i++)
        if (diagram->values[i] < 1e-30 || diagram->values[i] > 1e30)
            return TB_FAIL(TB_UNSUPPORTED,
                           "the chain has the weight %g, and single takes from 1e-30 to 1e30",
                           diagram->values[i]);
    return TB_OK;
}

static tb_status open_matrix(markov_system *system, const markov_chain *chain,
                             markov_iteration iteration, tb_pool *pool) {
    const markov_method *method = &system->method;
    markov_labelled *diagram = NULL;
    markov_layout *layout = NULL;
    TB_TRY(tb_pool_take(pool, 1, sizeof *diagram, &diagram));
    TB_TRY(tb_pool_take(pool, 1, sizeof *layout, &layout));
    TB_TRY(markov_label(chain->forest, markov_moves(chain), system->set,
                        iteration == MARKOV_BALANCE, pool, diagram));
    TB_TRY(check_range(diagram, method->precision));
    markov_costs costs = method->backend->costs;
    costs.stored_byte += iteration == MARKOV_BRIEF ? costs.built_byte / brief_sweeps : 0;
    const int level =
        method->level == MARKOV_AUTO_LEVEL ? markov_cheapest_level(diagram, &costs) : method->level;
    if (level > diagram->bits)
        return TB_FAIL(TB_UNSUPPORTED, "the last level of this chain is %d", diagram->bits);
    TB_TRY(markov_inject(diagram, level, pool, layout));
    if (!method->backend->walks_diagram)
        TB_TRY(markov_place_instances(layout, pool));
    system->longest_stay = 1 / least_positive(diagram->values, markov_value_count(layout), 1);
    if (iteration == MARKOV_BRIEF)
        TB_TRY(markov_find_order(layout, method->backend->costs.tile_rows,
                                 method->backend->busy_tiles, &system->host, &system->order));
    system->figures =
        (markov_figures){.level = level,
                         .levels = diagram->bits,
                         .entries = diagram->entries,
                         .nodes = diagram->nodes,
                         .width = diagram->entries ? diagram->levels->nodes->width : 0,
                         .submatrices = layout->submatrix_count,
                         .stored_entries = layout->entry_count,
                         .instances = layout->instance_count};
    return method->backend->open(&system->context, layout, method->precision, &system->matrix,
                                 &system->figures.bytes);
}

tb_status markov_system_open(markov_system *system, const tb_context *context,
                             const markov_method *method, const markov_chain *chain, dd set,
                             markov_iteration iteration) {
    *system = (markov_system){.device.memory = context->device->memory,
                              .context = *context,
                              .method = *method,
                              .set = set,
                              .rate = 1};
    system->context.host = &system->host;
    system->context.device = context->device == context->host ? &system->host : &system->device;
    const bool needs_layout = method->backend->walks_diagram || method->gauss_seidel;
    tb_pool scratch = {0};
    tb_mark(context, "layout");
    tb_status status =
        open_matrix(system, chain, iteration, needs_layout ? &system->host : &scratch);
    tb_pool_release(&scratch);
    tb_mark(context, "diagonal");
    if (status == TB_OK)
        status = open_diagonal(system, chain, iteration, &scratch);
    tb_mark(context, NULL);
    tb_pool_release(&scratch);
    return status;
}

void markov_system_close(markov_system *system) {
    tb_pool_release(&system->host);
    tb_pool_release(&system->device);
}

tb_status markov_system_vector(markov_system *system, const double *entries, void **vector) {
    return upload(system, "upload_vectors",
                  (transfer){.entries = (double *)entries, .count = system->sweep.rows}, vector);
}

tb_status markov_system_write(markov_system *system, const double *entries, void *vector) {
    const transfer t = {system->method.precision, NULL, (double *)entries, system->sweep.rows};
    return tb_upload(&system->context, "upload_vectors", vector,
                     (size_t)t.count * tb_precision_bytes(t.precision), pack_reals, &t);
}

// Single must leave room for the sums of a vector's entries.
static tb_status check_vector_range(const markov_table *table, tb_precision precision) {
    for (int64_t i = 0; precision == TB_SINGLE && i < table->count; i++)
        if (table->values[i] > 1e30)
            return TB_FAIL(TB_UNSUPPORTED, "a state earns %g, and single takes up to 1e30",
                           table->values[i]);
    return TB_OK;
}

tb_status markov_system_expand(markov_system *system, const markov_chain *chain, dd entries,
                               void **vector) {
    tb_pool scratch = {0};
    markov_table table;
    tb_status status = markov_tabulate(chain->forest, entries, system->set, &scratch, &table);
    if (status == TB_OK)
        status = check_vector_range(&table, system->method.precision);
    if (status == TB_OK)
        status = upload(system, "upload_vectors",
                        (transfer){.table = &table, .count = table.length}, vector);
    tb_pool_release(&scratch);
    return status;
}

tb_status markov_system_constant(markov_system *system, const markov_chain *chain, dd b,
                                 void **vector) {
    dd_forest *f = chain->forest;
    const dd exits = dd_row_sums(f, markov_moves(chain));
    return markov_system_expand(system, chain, dd_apply(f, DD_DIVIDE, b, exits), vector);
}

tb_status markov_system_write_constant(markov_system *system, const markov_chain *chain, dd b,
                                       double *vector) {
    markov_expansion how = {system->sweep.rows, {system->sweep.diagonal}, .out = vector};
    tb_pool scratch = {0};
    markov_table table;
    tb_status status = TB_OK;
    if (b != DD_ONE)
        status = markov_tabulate(chain->forest, b, system->set, &scratch, &table);
    if (b != DD_ONE && status == TB_OK)
        status = upload_table(system, "upload_vectors", &table, &how.factors[1]);
    tb_pool_release(&scratch);
    return status == TB_OK ? system->method.backend->expand(&system->context, &how) : status;
}

tb_status markov_system_read(const markov_system *system, const void *vector, int64_t first,
                             int64_t count, double *entries) {
    const transfer t = {.precision = system->method.precision, .entries = entries, .count = count};
    const size_t bytes = tb_precision_bytes(t.precision);
    tb_context unobserved = system->context; // Reads belong to the phase that makes them.
    unobserved.observer = NULL;
    return tb_download(&unobserved, (const char *)vector + (size_t)first * bytes,
                       (size_t)count * bytes, unpack_reals, &t);
}

tb_status markov_system_walk(const markov_system *system, const markov_walk *walks, int count) {
    const markov_backend *backend = system->method.backend;
    if (backend->walk)
        return backend->walk(&system->context, system->matrix, walks, count);
    for (const markov_walk *walk = walks; walk < walks + count; walk++)
        for (int64_t k = 0; k < walk->steps; k++) {
            const markov_sweep sweep = markov_walk_step(walk, k);
            TB_TRY(backend->sweep(&system->context, system->matrix, &sweep));
        }
    return TB_OK;
}

double markov_sweep_flops(const markov_system *system) {
    return 2 * (double)system->figures.entries + (double)system->sweep.rows;
}

double markov_sweep_bytes(const markov_system *system, bool has_constant) {
    const markov_bytes *matrix = &system->figures.bytes;
    const double vector =
        (double)system->sweep.rows * (double)tb_precision_bytes(system->method.precision);
    return (2 + has_constant) * vector + system->figures.diagonal_bytes + matrix->submatrices +
           matrix->instances + matrix->slices;
}
