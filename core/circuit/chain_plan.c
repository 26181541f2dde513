// The fused steps that go along chains.
#include <stdlib.h>

#include "core/circuit/block_planner.h"

typedef struct {
    circuit_planner *planner;
    circuit_chain *chains;
    circuit_chained_sum *sums;
    circuit_feed *feeds;
    int32_t sum_count, feed_count;
} lists;

static void add_feed(lists *l, circuit_feed_kind kind, const void *matrix, const int32_t *index,
                     int64_t width, int64_t stride) {
    APPEND(l->feeds, l->feed_count,
           (circuit_feed){matrix, index, kind, 0, (int32_t)width, (int32_t)stride});
}

static void add_weights(lists *l, const circuit_sum *sum) {
    const circuit_job *job = l->planner->job;
    add_feed(l, CIRCUIT_WEIGHTS, (float *)job->weights + job->layout.panels[sum->matrix].offset,
             NULL, sum->columns, sum->columns);
    l->feeds[l->feed_count - 1].rows = (int32_t)sum->rows;
}

// These two return the sum's first feeds.

static int32_t add_forward_feeds(lists *l, const circuit_sum *sum) {
    circuit_planner *p = l->planner;
    circuit_find_links(p, sum, sum + 1);
    for (const circuit_link *link = p->links; link < p->links + p->link_count; link++) {
        const circuit_factor factor = circuit_factor_of(p, link->vector, 0);
        if (link->vector != sum->previous)
            add_feed(l, factor.is_input ? CIRCUIT_TABLE_ROWS : CIRCUIT_VALUES, factor.values,
                     factor.index, factor.stride, factor.stride);
    }
    add_weights(l, sum);
    return (int32_t)p->link_count - (sum->previous >= 0);
}

static int32_t add_backward_feeds(lists *l, const circuit_sum *sum) {
    const int32_t uses = sum->next < 0 ? sum->uses : 0;
    const circuit_use *first = l->planner->uses + sum->first_use;
    for (int32_t i = 0; i < uses; i++)
        add_feed(l, CIRCUIT_PACKED, first[i].adjoint, NULL, sum->rows, first[i].stride);
    add_feed(l, CIRCUIT_VALUES, sum->values, NULL, sum->rows, sum->rows);
    add_weights(l, sum);
    add_feed(l, CIRCUIT_PACKED, sum->operand, NULL, sum->columns, sum->columns);
    return uses;
}

static void add_chain(lists *l, const circuit_sum *sum, circuit_stage *stage) {
    const circuit_planner *p = l->planner;
    circuit_chain chain = {l->sum_count, .first_feed = l->feed_count};
    for (int64_t v = sum->vector; v >= 0; v = stage->backward ? sum->previous : sum->next) {
        sum = &p->sums[p->sum_of[v]];
        const int32_t first_feeds =
            stage->backward ? add_backward_feeds(l, sum) : add_forward_feeds(l, sum);
        APPEND(l->sums, l->sum_count,
               (circuit_chained_sum){sum->values, sum->operand, sum->adjoint, sum->exponents,
                                     (int32_t)sum->rows, (int32_t)sum->columns, first_feeds,
                                     v == p->graph->vector_count - 1});
        circuit_raise(&stage->widest, (int)circuit_larger(sum->rows, sum->columns));
    }
    chain.sums = l->sum_count - chain.first_sum;
    chain.feeds = l->feed_count - chain.first_feed;
    circuit_raise(&stage->max_sums, chain.sums);
    circuit_raise(&stage->max_feeds, chain.feeds);
    APPEND(l->chains, stage->chains, chain);
}

static int longest_first(const void *first, const void *second) {
    const circuit_chain *a = first, *b = second;
    return FIRST_SIGN(b->sums - a->sums, a->first_sum - b->first_sum);
}

tb_status circuit_plan_stage(circuit_planner *p, const circuit_sum *first, const circuit_sum *end,
                             bool backward, circuit_stage *stage) {
    lists l = {.planner = p};
    *stage = (circuit_stage){.backward = backward};
    for (const circuit_sum *sum = first; sum < end; sum++)
        if ((backward ? sum->next : sum->previous) < 0)
            add_chain(&l, sum, stage);
    if (l.chains)
        qsort(l.chains, (size_t)stage->chains, sizeof *l.chains, longest_first);
    tb_pool_own(p->scratch, l.chains);
    tb_pool_own(p->scratch, l.sums);
    tb_pool_own(p->scratch, l.feeds);
    TB_TRY(UPLOAD(p->context, l.chains, stage->chains, &stage->chain));
    TB_TRY(UPLOAD(p->context, l.sums, l.sum_count, &stage->sums));
    return UPLOAD(p->context, l.feeds, l.feed_count, &stage->feeds);
}
