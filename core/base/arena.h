// Memory for the harness's bookkeeping: texts, lists and records, which are never freed one by one.
// They come from the thread's current arena, and go when that is released.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/status.h"

// For bookkeeping outside an arena: realloc that ends the program if a few bytes cannot be had.
void *tb_resize(void *data, size_t count, size_t size) __attribute__((returns_nonnull));

// Makes room for one more in an array from malloc that has always grown this way.
static inline void *tb_grow(void *data, int64_t count, size_t size) {
    return count & (count - 1) ? data : tb_resize(data, count ? 2 * (size_t)count : 1, size);
}

// A zeroed arena is empty.
typedef struct {
    struct tb_chunk *chunks;
} tb_arena;

// Makes it the current one, and returns the one before. NULL stands for the thread's own arena,
// which is the first to be current, and lasts as long as the thread.
tb_arena *tb_use_arena(tb_arena *arena);

void tb_arena_release(tb_arena *arena);

// Zeroed. It ends the program if the memory cannot be had.
void *tb_alloc(int64_t count, size_t size) __attribute__((returns_nonnull));

void *tb_clone(const void *data, size_t size) __attribute__((returns_nonnull));

#define TB_CLONE(pointer) tb_clone(pointer, sizeof *(pointer))

// Texts of any length.
char *tb_sprintf(const char *format, ...) TB_PRINTF(1) __attribute__((returns_nonnull));
char *tb_substring(const char *start, size_t length) __attribute__((returns_nonnull));

// The text up to the first of the characters in `stops`, or all of it.
char *tb_before(const char *text, const char *stops) __attribute__((returns_nonnull));
