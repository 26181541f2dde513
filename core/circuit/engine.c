#include "core/circuit/engine.h"

#include <math.h>
#include <string.h>

#include "core/circuit/compile.h"

static size_t parameter_bytes(const circuit_job *job, tb_precision precision) {
    return (size_t)job->layout.entries * tb_precision_bytes(precision);
}

static size_t batch_bytes(const circuit_job *job) {
    return (size_t)((job->layout.graph.variables + 1) * job->settings.batch) * sizeof(int32_t);
}

static tb_status take_batch_buffers(const tb_context *context, circuit_job *job) {
    TB_TRY(tb_pool_take(context->device, 1, batch_bytes(job), &job->rows));
    return tb_pool_take(context->device, job->settings.batch, sizeof(double),
                        &job->log_likelihoods);
}

static tb_status open_blocks(const tb_context *context, circuit_engine *e) {
    TB_TRY(take_batch_buffers(context, &e->job));
    TB_TRY(circuit_block_plan_make(context, &e->job, &e->blocks));
    return !e->job.fused && e->backend->open_blas ? e->backend->open_blas() : TB_OK;
}

// With no update between them, batches are joined into the fewest that fit into memory.
static int64_t joined_batch(const circuit_job *job, const circuit_node_plan *plan) {
    const circuit_settings *settings = &job->settings;
    const double max_bytes = 0x1p32; // More would save little time.
    const double bytes = fmin(max_bytes, settings->room_bytes / 4);
    const double row_bytes =
        (job->flows ? 2.0 : 1.0) * plan->node_count * (double)tb_precision_bytes(job->real);
    const int64_t most = (int64_t)(fmin(bytes / row_bytes, 1 << 24) / (double)settings->batch);
    const int64_t batches = (settings->rows + settings->batch - 1) / settings->batch;
    if ((settings->task == CIRCUIT_EM && !settings->full_batch) || most < 2 || batches < 2)
        return settings->batch;
    const int64_t passes = (batches + most - 1) / most;
    return (batches + passes - 1) / passes * settings->batch;
}

static tb_status open_nodes(const tb_context *context, circuit_engine *e) {
    const bool is_tuned = e->job.settings.path != CIRCUIT_NAIVE;
    const bool collects = is_tuned && e->job.flows && e->backend->nodes_collect_flows;
    TB_TRY(circuit_node_plan_make(context, &e->job, collects, &e->nodes));
    if (is_tuned && e->backend->has_costly_steps)
        e->job.settings.batch = joined_batch(&e->job, &e->nodes);
    TB_TRY(take_batch_buffers(context, &e->job));
    return e->backend->open_nodes(context, &e->job, &e->nodes, &e->node_memory);
}

tb_status circuit_engine_open(const tb_context *context, const circuit_backend *backend,
                              const circuit_graph *graph, circuit_settings settings,
                              circuit_engine *engine) {
    *engine = (circuit_engine){.backend = backend};
    circuit_job *job = &engine->job;
    TB_TRY(circuit_compile(context, backend, graph, settings, job));
    if (settings.task == CIRCUIT_EM) {
        TB_TRY(tb_device_copy(context, job->weights, 1, parameter_bytes(job, job->stored),
                              &engine->first_weights));
        TB_TRY(tb_device_copy(context, job->masters, 1, parameter_bytes(job, job->real),
                              &engine->first_masters));
    }
    return job->settings.path == CIRCUIT_BLOCKS ? open_blocks(context, engine)
                                                : open_nodes(context, engine);
}

typedef struct {
    circuit_job *job;
    circuit_data data;
} batcher;

// The samples that fill up the last batch have category 0 throughout, and do not count.
static void cut_into_batches(void *packed, const void *subject) {
    const batcher *b = subject;
    const circuit_graph *graph = &b->job->layout.graph;
    const int64_t batch = b->job->settings.batch;
    bool has_missing = b->job->has_missing;
#pragma omp parallel for reduction(|| : has_missing)
    for (int64_t row = 0; row < b->data.rows; row++) {
        int32_t *sample =
            (int32_t *)packed + row / batch * batch * (graph->variables + 1) + row % batch;
        for (int64_t v = 0; v < graph->variables; v++) {
            const int32_t value = b->data.values[row * graph->variables + v];
            has_missing = has_missing || value < 0;
            sample[v * batch] = value < 0 ? (int32_t)graph->categories[v] : value;
        }
        sample[graph->variables * batch] = 1;
    }
    b->job->has_missing = has_missing;
}

tb_status circuit_engine_load(const tb_context *context, circuit_engine *engine, circuit_data data,
                              circuit_dataset *dataset) {
    circuit_job *job = &engine->job;
    const int64_t batches = (data.rows + job->settings.batch - 1) / job->settings.batch;
    *dataset = (circuit_dataset){data.rows, .batches = batches};
    TB_TRY(tb_pool_take(context->device, batches, batch_bytes(job), &dataset->batch_rows));
    TB_TRY(tb_pool_take(context->device, batches * job->settings.batch, sizeof(double),
                        &dataset->log_likelihoods));
    return circuit_engine_reload(context, engine, data, dataset);
}

// The first missing value adds a step to what was recorded.
tb_status circuit_engine_reload(const tb_context *context, circuit_engine *engine,
                                circuit_data data, const circuit_dataset *dataset) {
    circuit_job *job = &engine->job;
    const bool had_missing = job->has_missing;
    engine->loaded = NULL;
    TB_TRY(tb_upload(context, "upload_data", dataset->batch_rows,
                     dataset->batches * batch_bytes(job), cut_into_batches, &(batcher){job, data}));
    if (job->has_missing != had_missing)
        memset(engine->recordings, 0, sizeof engine->recordings);
    return TB_OK;
}

// The naive design has no replay.
static bool replays(const circuit_engine *engine) {
    return engine->backend->replay && engine->job.settings.path != CIRCUIT_NAIVE;
}

bool circuit_engine_lacks_recordings(const circuit_engine *engine) {
    bool lacks = replays(engine);
    for (int i = 0; i < TB_COUNT(engine->recordings); i++)
        lacks = lacks && !engine->recordings[i];
    return lacks;
}

// All that happens to one batch.
typedef struct {
    const circuit_engine *engine;
    bool backward;
    bool first, last; // Of the batches whose flows are added up.
    bool updates;
} batch_work;

static tb_status take_step(const tb_context *context, const batch_work *work, circuit_step step) {
    const circuit_backend *backend = work->engine->backend;
    const circuit_job *job = &work->engine->job;
    switch (step.kind) {
    case CIRCUIT_GATHER:
        return backend->gather(context, job, &step.gathering);
    case CIRCUIT_MULTIPLY:
        step.multiplication.accumulates |= step.multiplication.makes_flows && !work->first;
        return backend->multiply(context, job, &step.multiplication);
    case CIRCUIT_COLLECT:
        return backend->collect(context, job, &step.collection);
    case CIRCUIT_COUNT:
        step.counting.accumulates |= !work->first;
        return backend->count(context, job, &step.counting);
    case CIRCUIT_TILE:
        step.tiling.accumulates = !work->first;
        return backend->tile(context, job, &step.tiling);
    default:
        step.stage.keeps_all = work->backward || work->engine->checks_values;
        return backend->walk(context, job, &step.stage);
    }
}

static tb_status take_steps(const tb_context *context, const batch_work *work,
                            const circuit_steps *steps) {
    static const char *const phases[] = {
        [CIRCUIT_GATHER] = "product_layers",  [CIRCUIT_MULTIPLY] = "sum_layers",
        [CIRCUIT_COLLECT] = "product_layers", [CIRCUIT_COUNT] = "input_layers",
        [CIRCUIT_TILE] = "sum_layers",        [CIRCUIT_WALK] = "sum_layers"};
    for (const circuit_step *step = steps->steps; step < steps->steps + steps->count; step++) {
        tb_mark(context, phases[step->kind]);
        TB_TRY(take_step(context, work, *step));
    }
    return TB_OK;
}

static tb_status pass_blocks(const tb_context *context, const batch_work *work) {
    const circuit_engine *e = work->engine;
    TB_TRY(take_steps(context, work, &e->blocks.forward));
    if (e->checks_values)
        TB_TRY(e->backend->check_values(context, &e->job, &e->blocks.check));
    TB_TRY(e->backend->read_root(context, &e->job, &e->blocks.root));
    if (work->backward)
        TB_TRY(take_steps(context, work, &e->blocks.backward));
    tb_mark(context, "sum_layers");
    const bool must_weigh = work->backward && work->last && !e->job.fused;
    return must_weigh ? e->backend->weigh_flows(context, &e->job) : TB_OK;
}

static tb_status do_batch(const tb_context *context, const void *subject) {
    const batch_work *work = subject;
    const circuit_engine *e = work->engine;
    const circuit_job *job = &e->job;
    const bool blocks = job->settings.path == CIRCUIT_BLOCKS;
    const size_t overwritten = blocks ? job->layout.sum_entries * tb_precision_bytes(job->real) : 0;
    if (work->backward && work->first && !job->counts_once)
        TB_TRY(e->backend->clear(context, (char *)job->flows + overwritten,
                                 parameter_bytes(job, job->real) - overwritten));
    TB_TRY(blocks
               ? pass_blocks(context, work)
               : e->backend->pass_nodes(context, job, &e->nodes, e->node_memory, work->backward));
    if (work->backward && work->last && job->has_missing) {
        tb_mark(context, "input_layers");
        TB_TRY(e->backend->share_missing(context, job));
    }
    if (!work->updates)
        return TB_OK;
    tb_mark(context, "update");
    return e->backend->update(context, job);
}

// Marks cannot be replayed, and a trial has a step of its own.
static tb_status run_batch(const tb_context *context, circuit_engine *e, const batch_work *work) {
    if (!replays(e) || context->observer || e->checks_values)
        return do_batch(context, work);
    const int kind = work->backward + 2 * work->first + 4 * work->last + 8 * work->updates;
    return e->backend->replay(context, &e->recordings[kind], do_batch, work);
}

tb_status circuit_engine_pass(const tb_context *context, circuit_engine *e,
                              const circuit_dataset *dataset, circuit_task task) {
    const circuit_job *job = &e->job;
    const bool backward = task != CIRCUIT_FORWARD;
    const bool each_alone = !backward || (task == CIRCUIT_EM && !job->settings.full_batch);
    for (int64_t i = 0; i < dataset->batches; i++) {
        const int32_t *rows = dataset->batch_rows + i * (batch_bytes(job) / sizeof *rows);
        const bool last = each_alone || i == dataset->batches - 1;
        tb_mark(context, "input_layers");
        if (rows != e->loaded)
            TB_TRY(e->backend->copy(context, job->rows, rows, batch_bytes(job)));
        e->loaded = rows;
        TB_TRY(run_batch(
            context, e,
            &(batch_work){e, backward, each_alone || i == 0, last, last && task == CIRCUIT_EM}));
        tb_mark(context, NULL);
        TB_TRY(e->backend->copy(context, dataset->log_likelihoods + i * job->settings.batch,
                                job->log_likelihoods, job->settings.batch * sizeof(double)));
    }
    return TB_OK;
}

tb_status circuit_engine_try_pass(const tb_context *context, circuit_engine *engine,
                                  const circuit_dataset *dataset, circuit_task task, bool *fits) {
    int32_t out_of_range = 0;
    TB_TRY(engine->backend->clear(context, engine->job.out_of_range, sizeof out_of_range));
    engine->checks_values = true;
    const tb_status status = circuit_engine_pass(context, engine, dataset, task);
    engine->checks_values = false;
    TB_TRY(status);
    TB_TRY(tb_device_memory(context)->copy(&out_of_range, engine->job.out_of_range,
                                           sizeof out_of_range));
    *fits = !out_of_range;
    return TB_OK;
}

tb_status circuit_engine_restart(const tb_context *context, circuit_engine *e) {
    const circuit_job *job = &e->job;
    TB_TRY(e->backend->copy(context, job->weights, e->first_weights,
                            parameter_bytes(job, job->stored)));
    return e->backend->copy(context, job->masters, e->first_masters,
                            parameter_bytes(job, job->real));
}

tb_status circuit_engine_poison(const tb_context *context, circuit_engine *engine,
                                const circuit_dataset *dataset) {
    const circuit_job *job = &engine->job;
    if (job->flows)
        TB_TRY(tb_poison(context, job->flows, parameter_bytes(job, job->real)));
    if (job->masters)
        TB_TRY(tb_poison(context, job->masters, parameter_bytes(job, job->real)));
    TB_TRY(tb_poison(context, job->log_likelihoods, job->settings.batch * sizeof(double)));
    return tb_poison(context, dataset->log_likelihoods, dataset->rows * sizeof(double));
}

tb_status circuit_read_log_likelihoods(const tb_context *context, const circuit_dataset *dataset,
                                       double *log_likelihoods) {
    return tb_device_memory(context)->copy(log_likelihoods, dataset->log_likelihoods,
                                           dataset->rows * sizeof(double));
}

typedef struct {
    const circuit_job *job;
    double *result;
} unpacker;

static void unpack(const void *packed, const void *subject) {
    const unpacker *u = subject;
    circuit_unpack(&u->job->layout, packed, u->job->real, u->result);
}

tb_status circuit_read_result(const tb_context *context, const circuit_engine *engine,
                              double *result) {
    const circuit_job *job = &engine->job;
    return tb_download(context, job->masters ? job->masters : job->flows,
                       parameter_bytes(job, job->real), unpack, &(unpacker){job, result});
}
