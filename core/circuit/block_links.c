// The steps of the block path that follow product edges: gathering values, and collecting flows.
#include <stdlib.h>

#include "core/base/map.h"
#include "core/circuit/block_planner.h"

#define APPEND(array, count, ...)                                                                  \
    ((array) = tb_grow(array, count, sizeof *(array)), (array)[(count)++] = (__VA_ARGS__))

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

static circuit_factor factor_of(const circuit_planner *p, int64_t v, int32_t column) {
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
            *piece++ = (circuit_piece){sum->operand + (first->column + column) * p->bytes,
                                       sum->exponents,
                                       (int32_t)sum->columns,
                                       piece_width(width, column),
                                       (int32_t)list->count,
                                       (int32_t)(next - first)};
            for (const circuit_link *link = first; link < next; link++)
                APPEND(list->factors, list->count, factor_of(p, link->vector, column));
        }
    }
    return piece;
}

tb_status circuit_plan_gathering(circuit_planner *p, const circuit_sum *first,
                                 const circuit_sum *end, circuit_gathering *gathering) {
    *gathering = (circuit_gathering){.sums = (int)(end - first)};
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

static int compare_links(const void *first, const void *second) {
    const circuit_link *a = first, *b = second;
    const int64_t order = a->vector != b->vector   ? a->vector - b->vector
                          : a->parent != b->parent ? a->parent - b->parent
                                                   : a->column - b->column;
    return (order > 0) - (order < 0);
}

static circuit_target target_of(const circuit_planner *p, int64_t v, int32_t column) {
    const circuit_vector *vector = &p->graph->vectors[v];
    circuit_target target = {
        .stride = width_of(p, v), .width = piece_width(width_of(p, v), column), .column = column};
    if (vector->kind == CIRCUIT_INPUT) {
        const int64_t at = p->job->layout.panels[vector->matrix].offset + column;
        target.flows = (char *)p->job->flows + at * tb_precision_bytes(p->job->real);
        target.index = rows_of(p, vector);
    } else {
        const circuit_sum *sum = &p->sums[p->sum_of[v]];
        target.flows = sum->ratios + column * p->bytes;
        target.values = p->uses_left[v] == 0 ? sum->values + column * p->bytes : NULL;
        target.accumulates = p->has_flow[v];
    }
    return target;
}

// Adds the targets of one kind of vector, from links that are sorted.
static void add_targets(circuit_planner *p, int64_t kind, circuit_target **targets,
                        circuit_collection *collection) {
    for (int64_t first = 0, next = 0; first < p->link_count; first = next) {
        const int64_t v = p->links[first].vector;
        while (next < p->link_count && p->links[next].vector == v)
            next++;
        if (p->graph->vectors[v].kind != kind)
            continue;
        p->uses_left[v] -= next - first;
        for (int32_t column = 0; column < width_of(p, v); column += CIRCUIT_PIECE) {
            circuit_target target = target_of(p, v, column);
            target.first_use = (int32_t)first;
            target.uses = (int32_t)(next - first);
            APPEND(*targets, collection->targets, target);
            collection->widest =
                target.width > collection->widest ? target.width : collection->widest;
        }
        p->has_flow[v] = true;
    }
}

tb_status circuit_plan_collection(circuit_planner *p, const circuit_sum *first,
                                  const circuit_sum *end, circuit_collection *collection) {
    circuit_find_links(p, first, end);
    qsort(p->links, (size_t)p->link_count, sizeof *p->links, compare_links);
    circuit_use *uses = tb_resize(NULL, (size_t)p->link_count, sizeof *uses);
    for (int64_t i = 0; i < p->link_count; i++) {
        const circuit_link *link = &p->links[i];
        uses[i] =
            (circuit_use){link->parent->operand + link->column * p->bytes,
                          link->parent->adjoint + link->column * p->bytes, link->parent->columns};
    }
    circuit_target *targets = NULL;
    *collection = (circuit_collection){0};
    add_targets(p, CIRCUIT_SUM, &targets, collection);
    const int sums = collection->targets;
    add_targets(p, CIRCUIT_INPUT, &targets, collection);
    collection->inputs = collection->targets - sums;
    tb_status status =
        tb_device_copy(p->context, uses, p->link_count, sizeof *uses, &collection->uses);
    if (status == TB_OK)
        status = tb_device_copy(p->context, targets, collection->targets, sizeof *targets,
                                &collection->target);
    free(targets);
    free(uses);
    return status;
}
