#include "core/markov/forest.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/map.h"

enum { FIRST_ROOM = 1 << 14, MAX_ROOM = 1 << 30, MAX_MEMOS = 1 << 24, FIRST_TIDY = 1 << 21 };

// Most results are asked for again soon or never, so the memos start few enough to stay in the
// processor's cache. They double with the work done, up to one for each node.
enum { FIRST_NODES_A_MEMO = 8, RESULTS_A_MEMO = 16 };

static dd *bucket_of(const dd_forest *forest, const dd_node *node) {
    return &forest->buckets[dd_hash(node->variable, node->children[0], node->children[1]) &
                            (forest->room - 1)];
}

static void link_node(dd_forest *forest, dd f, dd *list) {
    forest->nodes[f].next = *list;
    *list = f;
}

static void forget_results(dd_forest *forest) {
    memset(forest->memos, 0xff, forest->memo_count * sizeof *forest->memos);
}

static void forget_masks(dd_forest *forest) {
    memset(forest->masks, 0xff, sizeof forest->masks);
}

static void resize_memos(dd_forest *forest, uint32_t count) {
    dd_memo *old = forest->memos;
    const uint32_t old_count = forest->memo_count;
    forest->memos = tb_resize(NULL, forest->memo_count = count, sizeof *old);
    forget_results(forest);
    for (const dd_memo *memo = old; old && memo < old + old_count; memo++)
        *dd_memo_of(forest, memo->operands[0], memo->operands[1], memo->operands[2]) = *memo;
    free(old);
    forest->results_until_growth = RESULTS_A_MEMO * count;
}

void dd_grow_memos(dd_forest *forest) {
    forest->results_until_growth = forest->memo_count;
    if (forest->memo_count < forest->room && forest->memo_count < MAX_MEMOS)
        resize_memos(forest, 2 * forest->memo_count);
}

// Only while no node is free.
static void resize(dd_forest *forest, uint32_t room) {
    const double bytes = (double)room * (sizeof(dd_node) + sizeof(dd));
    forest->exhausted = room > MAX_ROOM || (room > FIRST_TIDY && bytes > tb_available_bytes());
    if (forest->exhausted)
        return;
    forest->room = room;
    forest->nodes = tb_resize(forest->nodes, room, sizeof *forest->nodes);
    forest->buckets = tb_resize(forest->buckets, room, sizeof *forest->buckets);
    memset(forest->buckets, 0, room * sizeof *forest->buckets);
    for (dd f = DD_ONE; f < forest->used; f++)
        link_node(forest, f, bucket_of(forest, &forest->nodes[f]));
    const uint32_t memos = room / FIRST_NODES_A_MEMO;
    if (memos > forest->memo_count && memos <= MAX_MEMOS)
        resize_memos(forest, memos);
}

static dd intern(dd_forest *forest, dd_node node) {
    dd *bucket = bucket_of(forest, &node);
    for (dd f = *bucket; f != DD_ZERO; f = forest->nodes[f].next)
        if (memcmp(&forest->nodes[f], &node, offsetof(dd_node, next)) == 0)
            return f;
    if (forest->live == forest->room && !forest->exhausted) {
        resize(forest, 2 * forest->room);
        bucket = bucket_of(forest, &node);
    }
    if (forest->exhausted)
        return DD_ZERO;
    const dd f = forest->free != DD_ZERO ? forest->free : forest->used++;
    if (f == forest->free)
        forest->free = forest->nodes[f].next;
    forest->live++;
    forest->nodes[f] = node;
    link_node(forest, f, bucket);
    return f;
}

static void close_forest(void *data, size_t bytes) {
    dd_forest *forest = data;
    free(forest->nodes);
    free(forest->buckets);
    free(forest->memos);
    free(forest->kept);
    free(forest);
}

dd_forest *dd_open(tb_pool *pool, int bits) {
    dd_forest *forest = tb_resize(NULL, 1, sizeof *forest);
    *forest = (dd_forest){.bits = bits, .used = 1, .live = 1, .tidy_at = FIRST_TIDY};
    tb_pool_adopt(pool, forest, 0, close_forest);
    resize(forest, FIRST_ROOM);
    forget_masks(forest);
    forest->nodes[DD_ZERO] = (dd_node){.variable = DD_LEAF};
    dd_keep(forest, dd_constant(forest, 1));
    return forest;
}

void dd_reserve(dd_forest *forest, int64_t nodes) {
    uint32_t room = forest->room;
    while (room < nodes && room < FIRST_TIDY)
        room *= 2;
    if (room > forest->room && forest->free == DD_ZERO)
        resize(forest, room);
}

tb_status dd_status(const dd_forest *forest) {
    return forest->exhausted
               ? TB_FAIL(TB_NO_MEMORY,
                         "out of memory: the decision diagrams have grown to %u nodes; declaring "
                         "related variables next to each other keeps them small",
                         forest->live)
               : TB_OK;
}

dd dd_constant(dd_forest *forest, double value) {
    dd_node leaf = {.variable = DD_LEAF};
    value = isnan(value) ? NAN : value;
    memcpy(leaf.children, &value, sizeof value);
    return value == 0 ? DD_ZERO : intern(forest, leaf);
}

dd dd_branch(dd_forest *forest, uint32_t variable, dd low, dd high) {
    return low == high ? low
                       : intern(forest, (dd_node){.variable = variable, .children = {low, high}});
}

dd dd_keep(dd_forest *forest, dd f) {
    forest->kept = tb_grow(forest->kept, forest->kept_count, sizeof *forest->kept);
    return forest->kept[forest->kept_count++] = f;
}

// A node is marked by a link that no list holds.
static void mark(dd_forest *forest, dd f) { // NOLINT(misc-no-recursion)
    dd_node *node = &forest->nodes[f];
    if (node->next == DD_NONE)
        return;
    node->next = DD_NONE;
    for (int i = 0; i < 2 && node->variable != DD_LEAF; i++)
        mark(forest, node->children[i]);
}

void dd_tidy(dd_forest *forest, const dd *live, int count) {
    if (forest->live < forest->tidy_at || forest->exhausted)
        return;
    for (int64_t i = 0; i < forest->kept_count; i++)
        mark(forest, forest->kept[i]);
    for (int i = 0; i < count; i++)
        mark(forest, live[i]);
    memset(forest->buckets, 0, forest->room * sizeof *forest->buckets);
    forest->free = DD_ZERO;
    forest->live = 1;
    for (dd f = forest->used - 1; f > DD_ZERO; f--) {
        const bool marked = forest->nodes[f].next == DD_NONE;
        forest->live += marked;
        link_node(forest, f, marked ? bucket_of(forest, &forest->nodes[f]) : &forest->free);
    }
    forest->tidy_at = 2 * forest->live + FIRST_TIDY;
    forget_results(forest);
    forget_masks(forest);
}
