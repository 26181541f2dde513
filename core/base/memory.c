#include "core/base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/base/cgroup.h"
#include "core/base/text.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

// A guard keeps the alignment of its block, on a GPU too.
enum { GUARD_BYTES = 4096 };

// In parallel, so that each page is first touched by the thread that a static loop gives it to.
static tb_status host_fill(void *data, int byte, size_t bytes) {
#pragma omp parallel for schedule(static) if (bytes > HUGE_PAGE)
    for (size_t at = 0; at < bytes; at += HUGE_PAGE)
        memset((char *)data + at, byte, bytes - at < HUGE_PAGE ? bytes - at : HUGE_PAGE);
    return TB_OK;
}

static tb_status host_allocate(size_t bytes, void **data) {
    const bool large = bytes >= HUGE_PAGE;
    // The kernel would grant more than it has, and kill the process on first use.
    if ((large && (double)bytes > tb_available_bytes()) ||
        posix_memalign(data, large ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return TB_FAIL(TB_NO_MEMORY, "out of memory: %s more is needed, and %s is available",
                       tb_show_bytes((double)bytes).text, tb_show_bytes(tb_available_bytes()).text);
    if (large)
        madvise(*data, bytes, MADV_HUGEPAGE);
    return host_fill(*data, 0, bytes);
}

static void host_release(void *data, size_t bytes) {
    free(data);
}

static tb_status host_copy(void *to, const void *from, size_t bytes) {
    memcpy(to, from, bytes);
    return TB_OK;
}

const tb_memory tb_host_memory = {
    .allocate = host_allocate, .release = host_release, .copy = host_copy, .fill = host_fill};

static const tb_memory *memory_of(const tb_pool *pool) {
    return pool->memory ? pool->memory : &tb_host_memory;
}

// The guard that starts `offset` bytes into a block. It is a NaN in every format, and in double and
// single a signalling one, which arithmetic does not write back unchanged.
static void make_guard(size_t offset, unsigned char guard[GUARD_BYTES]) {
    const uint64_t pattern = 0xfff4ffffff81ffff;
    for (size_t i = 0; i < GUARD_BYTES; i++)
        guard[i] = ((const unsigned char *)&pattern)[(offset + i) % sizeof pattern];
}

static tb_status write_guards(const tb_memory *memory, const tb_block *block) {
    unsigned char guard[GUARD_BYTES];
    make_guard(0, guard);
    TB_TRY(memory->copy((char *)block->data - GUARD_BYTES, guard, GUARD_BYTES));
    make_guard(block->bytes, guard);
    return memory->copy((char *)block->data + block->bytes, guard, GUARD_BYTES);
}

static tb_status check_guard(const tb_memory *memory, const tb_block *block, bool after) {
    unsigned char expected[GUARD_BYTES], found[GUARD_BYTES];
    const char *data = block->data;
    make_guard(after ? block->bytes : 0, expected);
    TB_TRY(memory->copy(found, after ? data + block->bytes : data - GUARD_BYTES, GUARD_BYTES));
    for (int reach = GUARD_BYTES; reach > 0; reach--) {
        const int at = after ? reach - 1 : GUARD_BYTES - reach;
        if (found[at] != expected[at])
            return TB_FAIL(TB_NO_ANSWER, "it wrote as far as %d bytes %s of a block of %zu bytes",
                           reach, after ? "beyond the end" : "before the start", block->bytes);
    }
    return TB_OK;
}

tb_status tb_pool_check_guards(const tb_pool *pool) {
    for (const tb_block *block = pool->blocks; block; block = block->next)
        if (block->guarded) {
            TB_TRY(check_guard(memory_of(pool), block, true));
            TB_TRY(check_guard(memory_of(pool), block, false));
        }
    return TB_OK;
}

tb_status tb_pool_take(tb_pool *pool, int64_t count, size_t size, void *pointer) {
    const tb_memory *memory = memory_of(pool);
    const size_t guard_bytes = pool->guarded ? GUARD_BYTES : 0;
    size_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow((size_t)count, size, &bytes) || bytes > PTRDIFF_MAX)
        return TB_FAIL(TB_NO_MEMORY, "out of memory: %s is needed",
                       tb_show_bytes((double)count * (double)size).text);
    void *start = NULL;
    TB_TRY(memory->allocate((bytes ? bytes : 1) + 2 * guard_bytes, &start));
    void *data = (char *)start + guard_bytes;
    tb_pool_adopt(pool, data, bytes, memory->release);
    pool->blocks->guarded = pool->guarded;
    memcpy(pointer, &data, sizeof data);
    return pool->guarded ? write_guards(memory, pool->blocks) : TB_OK;
}

void tb_pool_adopt(tb_pool *pool, void *data, size_t bytes, void (*release)(void *, size_t)) {
    tb_block *block = tb_resize(NULL, 1, sizeof *block);
    *block = (tb_block){.next = pool->blocks, .data = data, .bytes = bytes, .release = release};
    pool->blocks = block;
    pool->bytes += bytes;
}

void tb_pool_own(tb_pool *pool, void *data) {
    tb_pool_adopt(pool, data, 0, host_release);
}

void tb_pool_release(tb_pool *pool) {
    while (pool->blocks) {
        tb_block *block = pool->blocks;
        pool->blocks = block->next;
        block->release(block->guarded ? (char *)block->data - GUARD_BYTES : block->data,
                       block->bytes);
        free(block);
    }
    pool->bytes = 0;
}

double tb_available_bytes(void) {
    return fmin(1024 * tb_kernel_number("/proc/meminfo", "MemAvailable:", 0),
                tb_cgroup_free_bytes(""));
}
