// Checked allocation. Data lives in pools, which are released whole, so error paths need no frees.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/arena.h"
#include "core/base/status.h"

TB_BEGIN_C

// <public>
// Where a pool's blocks live. Every call has finished when it returns.
typedef struct {
    tb_status (*allocate)(size_t bytes, void **data); // Zeroed, and aligned to 64 bytes.
    void (*release)(void *data, size_t bytes);
    tb_status (*copy)(void *to, const void *from, size_t bytes); // Either may be on the host.
    tb_status (*fill)(void *data, int byte, size_t bytes);
} tb_memory;

extern const tb_memory tb_host_memory;

// A zeroed pool is an empty pool of host memory.
typedef struct {
    const tb_memory *memory;
    struct tb_block *blocks;
    size_t bytes;
    bool guarded; // Each block then lies between guard bytes, which read as NaN. A context's do.
} tb_pool;

// Takes count x size zeroed bytes. `pointer` is the address of a pointer of any object type.
tb_status tb_pool_take(tb_pool *pool, int64_t count, size_t size, void *pointer);
// </public>

// A pool's blocks are a list, from the newest on.
typedef struct tb_block {
    struct tb_block *next;
    void *data;
    size_t bytes;
    bool guarded;
    void (*release)(void *, size_t);
} tb_block;

// Fails with TB_NO_ANSWER, and says where, if a guard byte has changed.
tb_status tb_pool_check_guards(const tb_pool *pool);

// Makes the pool the owner of a block that was obtained elsewhere.
void tb_pool_adopt(tb_pool *pool, void *data, size_t bytes, void (*release)(void *, size_t));

// The same for a block from malloc, or NULL. Its size is not counted.
void tb_pool_own(tb_pool *pool, void *data);

// Frees every block. The pool can be used again.
void tb_pool_release(tb_pool *pool);

// The host memory that this process could still get, within its control group's limit.
double tb_available_bytes(void);

static inline int64_t tb_round_up(int64_t count, int64_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

TB_END_C
