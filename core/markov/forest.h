// The store of multi-terminal binary decision diagrams: reduced, ordered, and shared.
//
// A state is a string of bits. Bit k of a row's state is variable 2 k, and of a column's 2 k + 1.
// A set or a vector is a diagram over the row variables, and a matrix one over both.
#pragma once

#include <stdbool.h>
#include <string.h>

#include "core/base/memory.h"

// Equal functions have equal numbers.
typedef uint32_t dd;

enum { DD_ZERO, DD_ONE };

#define DD_LEAF UINT32_MAX
#define DD_NONE UINT32_MAX

typedef struct {
    uint32_t variable; // DD_LEAF, after all others, for a leaf: its children hold a double's bits.
    dd children[2];
    dd next; // In its bucket, or among the free nodes. DD_ZERO ends both lists.
} dd_node;

typedef struct {
    uint32_t operands[3];
    dd result;
} dd_memo;

enum { DD_MASK_MEMOS = 512 };

typedef struct {
    int bits;
    dd_node *nodes;
    dd *buckets, free;
    uint32_t used, live, room, tidy_at;
    dd_memo *memos;
    uint32_t memo_count, results_until_growth;
    dd_memo masks[DD_MASK_MEMOS]; // Whole masks and supports, safe from their own parts' results.
    dd *kept;
    int64_t kept_count;
    bool exhausted; // Once memory has run out, operations end quickly with meaningless results.
} dd_forest;

// The forest lasts as long as the pool.
dd_forest *dd_open(tb_pool *pool, int bits);

// Makes room for about so many nodes at once, which spares sorting them into ever larger tables.
void dd_reserve(dd_forest *forest, int64_t nodes);

// Whether the results so far are sound.
tb_status dd_status(const dd_forest *forest);

// Leaves are told apart by their bits, except that all NaNs are one, and so are both zeros.
dd dd_constant(dd_forest *forest, double value);

dd dd_branch(dd_forest *forest, uint32_t variable, dd low, dd high);

// Protects a diagram from dd_tidy, and returns it.
dd dd_keep(dd_forest *forest, dd f);

// Frees all but the kept diagrams and `live`, if many nodes were made since it last did.
void dd_tidy(dd_forest *forest, const dd *live, int count);

static inline uint32_t dd_top(const dd_forest *forest, dd f) {
    return forest->nodes[f].variable;
}

static inline bool dd_is_leaf(const dd_forest *forest, dd f) {
    return dd_top(forest, f) == DD_LEAF;
}

static inline double dd_value(const dd_forest *forest, dd leaf) {
    double value = 0;
    memcpy(&value, forest->nodes[leaf].children, sizeof value);
    return value;
}

// f with a variable set, which must not lie below its top.
static inline dd dd_given(const dd_forest *forest, dd f, uint32_t variable, int value) {
    return dd_top(forest, f) == variable ? forest->nodes[f].children[value] : f;
}

// The quarter of a matrix whose rows and columns have these values of `bit`.
static inline dd dd_quarter(const dd_forest *forest, dd f, int bit, int row, int column) {
    const uint32_t variable = 2 * (uint32_t)bit;
    return dd_given(forest, dd_given(forest, f, variable, row), variable + 1, column);
}

static inline uint32_t dd_hash(uint32_t a, uint32_t b, uint32_t c) {
    const uint64_t mixed = a * UINT64_C(0x9e3779b97f4a7c15) + b * UINT64_C(0xbf58476d1ce4e5b9) +
                           c * UINT64_C(0x94d049bb133111eb);
    return (uint32_t)((mixed ^ mixed >> 29) * UINT64_C(0xd6e8feb86659fd93) >> 32);
}

static inline dd_memo *dd_memo_of(const dd_forest *forest, uint32_t a, uint32_t b, uint32_t c) {
    return &forest->memos[dd_hash(a, b, c) & (forest->memo_count - 1)];
}

void dd_grow_memos(dd_forest *forest);

// The lossy cache of results. DD_NONE is a miss.
static inline dd dd_recall(const dd_forest *forest, uint32_t a, uint32_t b, uint32_t c) {
    const dd_memo *memo = dd_memo_of(forest, a, b, c);
    if (forest->exhausted)
        return DD_ZERO;
    return memo->operands[0] == a && memo->operands[1] == b && memo->operands[2] == c ? memo->result
                                                                                      : DD_NONE;
}

static inline dd dd_remember(dd_forest *forest, uint32_t a, uint32_t b, uint32_t c, dd result) {
    *dd_memo_of(forest, a, b, c) = (dd_memo){{a, b, c}, result};
    if (--forest->results_until_growth == 0)
        dd_grow_memos(forest);
    return result;
}
