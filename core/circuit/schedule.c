// The order of the fused steps. Sums are joined into chains, and chains put into stages. A stage
// with little work becomes one layer, which goes along its chains; any other is cut into layers.
#include "core/circuit/block_planner.h"

// A chain keeps the list of its feeds on chip, within the 99 KiB that every card gives a block.
enum { MAX_FEEDS = 96, MAX_USES = 32 };

// Along chains, the weights are read anew for every few samples. That pays if they are narrow, or
// if the stage has at most so many bands of nodes for all its tiles of samples.
enum { MAX_NARROW_WIDTH = 64, MAX_SMALL_BANDS = 2048 };

typedef struct {
    int64_t stage;
    int64_t place, feeds; // In its chain, and of the chain up to it. Without a chain, no feeds.
} member;

typedef struct {
    int64_t chains, widest;
} stage_size;

// A sum goes on from its latest factor, if all its others are of earlier stages.
static void join_chain(circuit_planner *p, member *members, circuit_sum *sum) {
    int64_t stage = -1, latest = -1;
    circuit_find_links(p, sum, sum + 1);
    for (const circuit_link *link = p->links; link < p->links + p->link_count; link++) {
        const int64_t factor = p->sum_of[link->vector];
        if (factor >= 0 && members[factor].stage >= stage) {
            latest = members[factor].stage > stage ? factor : -1;
            stage = members[factor].stage;
        }
    }
    const int64_t feeds = circuit_larger(p->link_count + 1, 3);
    member *own = &members[sum - p->sums];
    *own = (member){.stage = stage + 1};
    if (p->graph->vectors[sum->vector].children > 1 || feeds > MAX_FEEDS ||
        p->uses_left[sum->vector] > MAX_USES ||
        circuit_larger(sum->rows, sum->columns) > CIRCUIT_MAX_CHAIN_WIDTH)
        return;
    own->feeds = feeds;
    if (latest < 0 || p->uses_left[p->sums[latest].vector] > 1 || members[latest].feeds == 0 ||
        members[latest].feeds + feeds > MAX_FEEDS)
        return;
    *own = (member){stage, members[latest].place + 1, members[latest].feeds + feeds};
    sum->previous = p->sums[latest].vector;
    p->sums[latest].next = sum->vector;
}

static bool suits_chains(stage_size size, int64_t batch) {
    const int64_t bands = size.chains * circuit_bands_of(size.widest) *
                          ((batch + CIRCUIT_CHAIN_SAMPLES - 1) / CIRCUIT_CHAIN_SAMPLES);
    return size.widest <= MAX_NARROW_WIDTH || bands <= MAX_SMALL_BANDS;
}

tb_status circuit_schedule(circuit_planner *p) {
    member *members = NULL;
    stage_size *sizes = NULL;
    TB_TRY(tb_pool_take(p->scratch, p->sum_count, sizeof *members, &members));
    TB_TRY(tb_pool_take(p->scratch, p->sum_count, sizeof *sizes, &sizes));
    for (int64_t i = 0; i < p->sum_count; i++) {
        join_chain(p, members, &p->sums[i]);
        if (members[i].feeds == 0)
            continue;
        stage_size *size = &sizes[members[i].stage];
        size->chains += members[i].place == 0;
        size->widest =
            circuit_larger(size->widest, circuit_larger(p->sums[i].rows, p->sums[i].columns));
    }
    for (int64_t i = 0; i < p->sum_count; i++) {
        const member own = members[i];
        circuit_sum *sum = &p->sums[i];
        sum->is_chained = own.feeds > 0 && suits_chains(sizes[own.stage], p->job->settings.batch);
        sum->layer = own.stage * MAX_FEEDS + (sum->is_chained ? 0 : 1 + own.place);
    }
    return TB_OK;
}
