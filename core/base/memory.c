#include "core/base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/base/text.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

struct tb_block {
    struct tb_block *next;
    void *data;
    size_t bytes;
    void (*release)(void *, size_t);
};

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

tb_status tb_pool_take(tb_pool *pool, int64_t count, size_t size, void *pointer) {
    const tb_memory *memory = pool->memory ? pool->memory : &tb_host_memory;
    size_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow((size_t)count, size, &bytes))
        return TB_FAIL(TB_NO_MEMORY, "out of memory: %s is needed",
                       tb_show_bytes((double)count * (double)size).text);
    void *data = NULL;
    TB_TRY(memory->allocate(bytes ? bytes : 1, &data));
    tb_pool_adopt(pool, data, bytes, memory->release);
    memcpy(pointer, &data, sizeof data);
    return TB_OK;
}

void tb_pool_adopt(tb_pool *pool, void *data, size_t bytes, void (*release)(void *, size_t)) {
    struct tb_block *block = tb_resize(NULL, 1, sizeof *block);
    *block = (struct tb_block){pool->blocks, data, bytes, release};
    pool->blocks = block;
    pool->bytes += bytes;
}

void tb_pool_own(tb_pool *pool, void *data) {
    tb_pool_adopt(pool, data, 0, host_release);
}

void tb_pool_release(tb_pool *pool) {
    while (pool->blocks) {
        struct tb_block *block = pool->blocks;
        pool->blocks = block->next;
        block->release(block->data, block->bytes);
        free(block);
    }
    pool->bytes = 0;
}

// The number that follows `key` at the start of a line of a kernel file, or infinity.
static double kernel_number(const char *path, const char *key) {
    double number = INFINITY;
    FILE *file = fopen(path, "r");
    if (!file)
        return number;
    for (char line[256]; isinf(number) && fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *end = NULL;
        const double value = strtod(line + strlen(key), &end);
        if (end != line + strlen(key))
            number = value;
    }
    fclose(file);
    return number;
}

double tb_available_bytes(void) {
    const double limit = kernel_number("/sys/fs/cgroup/memory.max", "");
    const double used = kernel_number("/sys/fs/cgroup/memory.stat", "anon ");
    return fmin(1024 * kernel_number("/proc/meminfo", "MemAvailable:"),
                isinf(used) ? limit : limit - used);
}

void *tb_resize(void *data, size_t count, size_t size) {
    void *resized = reallocarray(data, count ? count : 1, size);
    if (!resized) {
        fputs("twinbench: out of memory\n", stderr);
        abort();
    }
    return resized;
}
