// The steps of the block path that follow product edges: gathering values, and collecting flows.
#include <stdlib.h>

#include "core/circuit/block_planner.h"

// A product gives its place in the list to its first child, and the others go at the end.
static void add_factors(circuit_planner *p, circuit_link link) {
    const circuit_graph *graph = p->graph;
    APPEND(p->links, p->link_count, link);
    for (int64_t at = p->link_count - 1; at < p->link_count;) {
        const circuit_vector *vector = &graph->vectors[p->links[at].vector];
        if (vector->kind != CIRCUIT_PRODUCT) {
            at++;
            continue;
        }
        p->links[at].vector = graph->children[vector->first_child];
        for (int64_t i = 1; i < vector->children; i++) {
            link.vector = graph->children[vector->first_child + i];
            APPEND(p->links, p->link_count, link);
        }
    }
}

void circuit_find_links(circuit_planner *p, const circuit_sum *first, const circuit_sum *end) {
    p->link_count = 0;
    for (const circuit_sum *sum = first; sum < end; sum++) {
        const circuit_vector *vector = &p->graph->vectors[sum->vector];
        for (int64_t i = 0, column = 0; i < vector->children; i++) {
            add_factors(p,
                        (circuit_link){p->graph->children[vector->first_child + i], sum, column});
            column += circuit_padded_width(&p->job->layout, circuit_child(p->graph, vector, i));
        }
    }
}

static int32_t width_of(const circuit_planner *p, int64_t v) {
    return (int32_t)circuit_padded_width(&p->job->layout, &p->graph->vectors[v]);
}

static int32_t piece_width(int32_t width, int32_t column) {
    return width - column < CIRCUIT_PIECE ? width - column : CIRCUIT_PIECE;
}

static const int32_t *rows_of(const circuit_planner *p, const circuit_vector *input) {
    return p->job->rows + input->variable * p->job->settings.batch;
}

circuit_factor circuit_factor_of(const circuit_planner *p, int64_t v, int32_t column) {
    const circuit_vector *vector = &p->graph->vectors[v];
    if (vector->kind == CIRCUIT_SUM) {
        const circuit_sum *sum = &p->sums[p->sum_of[v]];
        return (circuit_factor){sum->values + column * p->bytes, sum->exponents, width_of(p, v),
                                false};
    }
    const int64_t at = p->job->layout.panels[vector->matrix].offset + column;
    return (circuit_factor){(char *)p->job->weights + at * p->bytes, rows_of(p, vector),
                            width_of(p, v), true};
}

static int count_pieces(const circuit_planner *p, const circuit_sum *sum) {
    const circuit_vector *vector = &p->graph->vectors[sum->vector];
    int64_t pieces = 0;
    for (int64_t i = 0; i < vector->children; i++)
        pieces += (circuit_child(p->graph, vector, i)->width + CIRCUIT_PIECE - 1) / CIRCUIT_PIECE;
    return (int)pieces;
}

typedef struct {
    circuit_factor *factors;
    int64_t count;
} factor_list;

// Returns the next free piece.
static circuit_piece *add_pieces(circuit_planner *p, const circuit_sum *sum, circuit_piece *piece,
                                 factor_list *list) {
    circuit_find_links(p, sum, sum + 1);
    const circuit_link *end = p->links + p->link_count;
    for (const circuit_link *first = p->links, *next = first; first < end; first = next) {
        while (next < end && next->column == first->column)
            next++;
        const int32_t width = width_of(p, first->vector);
        for (int32_t column = 0; column < width; column += CIRCUIT_PIECE) {
            *piece++ = (circuit_piece){sum->operand + (first->column + column) * p->operand_bytes,
                                       sum->exponents,
                                       (int32_t)sum->columns,
                                       piece_width(width, column),
                                       (int32_t)list->count,
                                       (int32_t)(next - first)};
            for (const circuit_link *link = first; link < next; link++)
                APPEND(list->factors, list->count, circuit_factor_of(p, link->vector, column));
        }
    }
    return piece;
}

tb_status circuit_plan_gathering(circuit_planner *p, const circuit_sum *first,
                                 const circuit_sum *end, circuit_gathering *gathering) {
    *gathering = (circuit_gathering){.sums = (int)(end - first), .packs = p->job->fused};
    for (const circuit_sum *sum = first; sum < end; sum++)
        if (count_pieces(p, sum) > gathering->pieces)
            gathering->pieces = count_pieces(p, sum);
    const int64_t count = (int64_t)gathering->sums * gathering->pieces;
    circuit_piece *pieces = tb_resize(NULL, (size_t)count, sizeof *pieces);
    factor_list list = {0};
    for (int64_t i = 0; i < gathering->sums; i++) {
        circuit_piece *piece = add_pieces(p, first + i, pieces + i * gathering->pieces, &list);
        while (piece < pieces + (i + 1) * gathering->pieces)
            *piece++ = (circuit_piece){0};
    }
    for (const circuit_piece *piece = pieces; piece < pieces + count; piece++) {
        if (piece->width > gathering->widest)
            gathering->widest = piece->width;
        if (piece->factors > gathering->max_factors)
            gathering->max_factors = piece->factors;
    }
    tb_status status = tb_device_copy(p->context, pieces, count, sizeof *pieces, &gathering->piece);
    if (status == TB_OK)
        status = tb_device_copy(p->context, list.factors, list.count, sizeof *list.factors,
                                &gathering->factors);
    free(list.factors);
    free(pieces);
    return status;
}

static circuit_use use_of(const circuit_planner *p, const circuit_link *link) {
    const circuit_vector *vector = &p->graph->vectors[link->vector];
    const size_t start = link->column * p->operand_bytes;
    return (circuit_use){
        p->job->fused ? NULL : link->parent->operand + start, link->parent->adjoint + start,
        vector->kind == CIRCUIT_INPUT ? rows_of(p, vector) : NULL, link->parent->columns};
}

// A use, and the sum vector or the table that gets its flow.
typedef struct {
    int64_t receiver, order;
    circuit_use use;
} delivery;

static int by_receiver(const void *first, const void *second) {
    const delivery *a = first, *b = second;
    return FIRST_SIGN(a->receiver - b->receiver, a->order - b->order);
}

typedef struct {
    delivery *items;
    circuit_use *uses;
    int64_t count;
} deliveries;

// The links to one kind of vector, by receiver. `uses` gets their copy on the device.
static tb_status list_deliveries(const circuit_planner *p, int64_t kind, deliveries *list,
                                 const circuit_use **uses) {
    *list = (deliveries){0};
    for (int64_t i = 0; i < p->link_count; i++) {
        const int64_t v = p->links[i].vector;
        if (p->graph->vectors[v].kind == kind)
            APPEND(list->items, list->count,
                   (delivery){kind == CIRCUIT_SUM ? v : p->graph->vectors[v].matrix, i,
                              use_of(p, &p->links[i])});
    }
    if (list->count == 0)
        return TB_OK;
    tb_pool_own(p->scratch, list->items);
    qsort(list->items, (size_t)list->count, sizeof *list->items, by_receiver);
    TB_TRY(tb_pool_take(p->scratch, list->count, sizeof *list->uses, &list->uses));
    for (int64_t i = 0; i < list->count; i++)
        list->uses[i] = list->items[i].use;
    return UPLOAD(p->context, list->uses, list->count, uses);
}

// How many from `first` on go to this receiver.
static int32_t count_deliveries(deliveries list, int64_t first, int64_t receiver) {
    int64_t end = first;
    while (end < list.count && list.items[end].receiver == receiver)
        end++;
    return (int32_t)(end - first);
}

// A target for each piece of the sum. Its flow becomes R if these uses are its `last`.
static void add_targets(const circuit_planner *p, const circuit_sum *sum, circuit_target uses,
                        bool last, circuit_target **targets, circuit_collection *collection) {
    const int32_t width = (int32_t)sum->rows;
    for (int32_t column = 0; column < width; column += CIRCUIT_PIECE)
        APPEND(*targets, collection->targets,
               (circuit_target){sum->ratios + column * p->bytes,
                                last ? sum->values + column * p->bytes : NULL, width,
                                piece_width(width, column), uses.first_use, uses.uses, column,
                                uses.accumulates});
    circuit_raise(&collection->widest, piece_width(width, 0));
}

tb_status circuit_plan_collection(circuit_planner *p, const circuit_sum *first,
                                  const circuit_sum *end, circuit_collection *collection) {
    deliveries list;
    circuit_target *targets = NULL;
    *collection = (circuit_collection){0};
    circuit_find_links(p, first, end);
    TB_TRY(list_deliveries(p, CIRCUIT_SUM, &list, &collection->uses));
    for (int32_t at = 0, uses = 0; at < list.count; at += uses) {
        const int64_t v = list.items[at].receiver;
        uses = count_deliveries(list, at, v);
        p->uses_left[v] -= uses;
        add_targets(p, &p->sums[p->sum_of[v]],
                    (circuit_target){.first_use = at, .uses = uses, .accumulates = p->has_flow[v]},
                    p->uses_left[v] == 0, &targets, collection);
        p->has_flow[v] = true;
    }
    tb_pool_own(p->scratch, targets);
    return UPLOAD(p->context, targets, collection->targets, &collection->target);
}

tb_status circuit_list_uses(circuit_planner *p) {
    deliveries list;
    circuit_find_links(p, p->sums, p->sums + p->sum_count);
    TB_TRY(list_deliveries(p, CIRCUIT_SUM, &list, &p->uses_on_device));
    p->uses = list.uses;
    for (int32_t at = 0; at < list.count;) {
        circuit_sum *sum = &p->sums[p->sum_of[list.items[at].receiver]];
        sum->first_use = at;
        sum->uses = count_deliveries(list, at, sum->vector);
        at += sum->uses;
    }
    return TB_OK;
}

// The root's R is given.
tb_status circuit_plan_ratios(const circuit_planner *p, const circuit_sum *first,
                              const circuit_sum *end, circuit_collection *collection) {
    circuit_target *targets = NULL;
    *collection = (circuit_collection){.uses = p->uses_on_device};
    for (const circuit_sum *sum = first; sum < end; sum++)
        if (sum->vector < p->graph->vector_count - 1)
            add_targets(p, sum, (circuit_target){.first_use = sum->first_use, .uses = sum->uses},
                        true, &targets, collection);
    tb_pool_own(p->scratch, targets);
    return UPLOAD(p->context, targets, collection->targets, &collection->target);
}

typedef struct {
    circuit_tally *items;
    int64_t starts;
    int32_t uses;
} tallies;

static void add_tally(const circuit_planner *p, deliveries list, int64_t table, tallies *all,
                      circuit_counting *counting) {
    const circuit_panel *panel = &p->job->layout.panels[table];
    const circuit_tally tally = {(char *)p->job->flows +
                                     panel->offset * tb_precision_bytes(p->job->real),
                                 all->starts,
                                 (int32_t)panel->rows,
                                 (int32_t)panel->columns,
                                 all->uses,
                                 count_deliveries(list, all->uses, table)};
    APPEND(all->items, counting->tables, tally);
    all->starts += tally.rows + 1;
    all->uses += tally.uses;
    circuit_raise(&counting->max_rows, tally.rows);
    circuit_raise(&counting->widest, tally.width);
    circuit_raise(&counting->max_uses, tally.uses);
}

tb_status circuit_plan_counting(circuit_planner *p, const circuit_sum *first,
                                const circuit_sum *end, circuit_counting *counting) {
    const int64_t batch = p->job->settings.batch;
    deliveries list;
    tallies all = {0};
    *counting = (circuit_counting){.accumulates = !p->job->counts_once};
    circuit_find_links(p, first, end);
    TB_TRY(list_deliveries(p, CIRCUIT_INPUT, &list, &counting->uses));
    for (int64_t m = 0; p->job->counts_once && m < p->graph->matrix_count; m++)
        if (p->graph->matrices[m].is_table)
            add_tally(p, list, m, &all, counting);
    while (all.uses < list.count)
        add_tally(p, list, list.items[all.uses].receiver, &all, counting);
    tb_pool_own(p->scratch, all.items);
    if (counting->max_uses * batch > INT32_MAX / 2)
        return TB_FAIL(TB_UNSUPPORTED,
                       "the block path reads a table at most 2^30 times in a batch");
    TB_TRY(tb_pool_take(p->context->device, all.uses * batch, sizeof(int32_t), &counting->order));
    TB_TRY(tb_pool_take(p->context->device, all.starts, sizeof(int32_t), &counting->starts));
    return UPLOAD(p->context, all.items, counting->tables, &counting->table);
}
