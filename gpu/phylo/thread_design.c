// The host's side of the walks of four states in which a thread takes a whole segment.
#include "core/phylo/codes.h"
#include "gpu/phylo/walk_design.h"

enum { TIPS, MATRICES };

static phylo_entry tip_rows(const phylo_table *table, const phylo_job *job, int index) {
    return (phylo_entry){PHYLO_MESSAGE, index / 4, index % 4};
}

static phylo_split split(const phylo_job *job) {
    return (phylo_split){
        .ways = phylo_ways_for(job, phylo_room_for(job, phylo_resident_thread_columns()))};
}

static tb_status prepare_tables(const tb_context *context, phylo_walk_engine *e) {
    const phylo_job *job = e->common.job;
    phylo_table *tables = e->common.tables;
    phylo_table rates = {.entries = 16,
                         .width = 4,
                         .layout = phylo_matrix_by_rows,
                         .precision = job->settings.precision};
    e->common.table_count = 2;
    tables[TIPS] = (phylo_table){.edges = job->plan.taxa,
                                 .entries = 4 * job->problem.symbols,
                                 .layout = tip_rows,
                                 .precision = job->settings.precision};
    tables[MATRICES] = rates;
    tables[MATRICES].first_edge = job->plan.taxa;
    tables[MATRICES].edges = job->plan.steps - 1;
    return phylo_take_matrices(context, e, &tables[MATRICES], &rates);
}

static tb_status upload_codes(const tb_context *context, phylo_walk_engine *e, tb_pool *scratch,
                              int32_t *classes) {
    phylo_walk *walk = &e->walk;
    uint8_t *codes = NULL;
    TB_TRY(tb_pool_take(scratch, walk->steps * walk->padded_patterns, 2, &codes));
    phylo_tips_by_step(e->common.job, walk->padded_patterns, codes);
    if (walk->gradient)
        phylo_add_classes(e->common.job, walk->padded_patterns, codes, classes);
    return tb_device_copy(context, codes, walk->steps * walk->padded_patterns, 2, &walk->codes);
}

// A category's vectors are the tips' tables, the tables of classes, and then whole messages in the
// order in which the upward pass writes them. Returns their number.
static int64_t find_places(const phylo_walk_engine *e, const int32_t *classes, int64_t class_rows,
                           phylo_places *places) {
    const phylo_job *job = e->common.job;
    const int symbols = job->problem.symbols;
    int64_t next_row = (int64_t)job->plan.taxa * symbols;
    int64_t next_whole = tb_round_up(next_row + class_rows, PHYLO_THREAD_TILE);
    for (int s = 0; s < job->plan.steps; s++) {
        places[s].far_slot = job->plan.step[s].far_slot;
        places[s].own_slot = job->plan.step[s].own_slot;
        for (int side = 0; side < 2; side++) {
            const int edge = side ? job->plan.step[s].far : job->plan.step[s].near;
            int32_t *place = side ? &places[s].far : &places[s].near;
            if (edge < job->plan.taxa) {
                *place = PHYLO_TABLE + edge * symbols;
            } else if (job->settings.gradient) {
                *place = (int32_t)(classes[edge] ? PHYLO_TABLE + next_row : next_whole);
                next_row += classes[edge];
                next_whole += classes[edge] ? 0 : e->walk.capacity;
            }
        }
    }
    return next_whole;
}

static tb_status prepare(const tb_context *context, phylo_walk_engine *e, tb_pool *scratch) {
    const phylo_plan *plan = &e->common.job->plan;
    const size_t bytes = tb_precision_bytes(e->common.job->settings.precision);
    phylo_walk *walk = &e->walk;
    phylo_table *tips = &e->common.tables[TIPS];
    int32_t *classes = NULL;
    phylo_places *places = NULL;
    TB_TRY(prepare_tables(context, e));
    TB_TRY(tb_pool_take(scratch, plan->edges, sizeof *classes, &classes));
    TB_TRY(tb_pool_take(scratch, plan->steps, sizeof *places, &places));
    TB_TRY(upload_codes(context, e, scratch, classes));
    int64_t class_rows = 0, vectors = plan->handovers;
    for (int edge = plan->taxa; edge < plan->edges && walk->gradient; edge++) {
        class_rows += classes[edge];
        vectors += classes[edge] == 0;
    }
    TB_TRY(phylo_take_batch(context, e, (double)(vectors * 4 * bytes),
                            (INT64_C(1) << 30) / (vectors + 8)));
    TB_TRY(tb_device_copy(context, plan->step, plan->steps, sizeof *plan->step, &walk->step));
    TB_TRY(tb_pool_take(context->device, plan->handovers * walk->capacity * walk->categories,
                        4 * bytes, &walk->stack));
    walk->tip_stride = tips->category_stride = 4 * find_places(e, classes, class_rows, places);
    TB_TRY(tb_pool_take(context->device, walk->tip_stride * walk->categories, bytes, &tips->data));
    walk->messages = tips->data;
    return tb_device_copy(context, places, plan->steps, sizeof *places, &walk->places);
}

static tb_status queue_pass(const tb_context *context, const phylo_walk_engine *e,
                            const phylo_walk *batch, bool downward) {
    for (int i = 0; i < 2; i++) {
        const phylo_walk part = phylo_segments_of(batch, i != downward);
        if (part.launched_segments > 0)
            TB_TRY(phylo_launch_threads(context, &part, downward));
    }
    return TB_OK;
}

const phylo_design phylo_thread_design = {PHYLO_THREAD_TILE, split, prepare, queue_pass};
