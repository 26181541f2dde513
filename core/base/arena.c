#include "core/base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Under AddressSanitizer each block has a chunk to itself, so that overruns show.
#ifdef __SANITIZE_ADDRESS__
enum { CHUNK_BYTES = 0, ALIGNMENT = 1 };
#else
enum { CHUNK_BYTES = 1 << 16, ALIGNMENT = 8 };
#endif

struct tb_chunk {
    struct tb_chunk *earlier;
    size_t size, used;
    char data[];
};

static _Thread_local tb_arena own, *current;

void *tb_resize(void *data, size_t count, size_t size) {
    void *resized = reallocarray(data, count ? count : 1, size);
    if (!resized) {
        fputs("twinbench: out of memory\n", stderr);
        abort();
    }
    return resized;
}

tb_arena *tb_use_arena(tb_arena *arena) {
    tb_arena *before = current;
    current = arena;
    return before;
}

void tb_arena_release(tb_arena *arena) {
    while (arena->chunks) {
        struct tb_chunk *chunk = arena->chunks;
        arena->chunks = chunk->earlier;
        free(chunk);
    }
}

// A large block gets a chunk of its own behind the newest, which keeps its room.
static struct tb_chunk *add_chunk(tb_arena *arena, size_t bytes) {
    const size_t size = bytes > CHUNK_BYTES / 8 ? bytes : CHUNK_BYTES;
    struct tb_chunk *chunk = tb_resize(NULL, sizeof *chunk + size, 1);
    struct tb_chunk **link =
        size == bytes && arena->chunks ? &arena->chunks->earlier : &arena->chunks;
    *chunk = (struct tb_chunk){*link, size, 0};
    *link = chunk;
    return chunk;
}

static void *take(size_t bytes) {
    tb_arena *arena = current ? current : &own;
    struct tb_chunk *chunk = arena->chunks;
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!chunk || bytes == 0 || chunk->size - chunk->used < bytes)
        chunk = add_chunk(arena, bytes);
    chunk->used += bytes;
    return chunk->data + chunk->used - bytes;
}

void *tb_alloc(int64_t count, size_t size) {
    return memset(take((size_t)count * size), 0, (size_t)count * size);
}

void *tb_clone(const void *data, size_t size) {
    return size ? memcpy(take(size), data, size) : take(0);
}

char *tb_sprintf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = take(size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

char *tb_substring(const char *start, size_t length) {
    char *text = memcpy(take(length + 1), start, length);
    text[length] = '\0';
    return text;
}

char *tb_before(const char *text, const char *stops) {
    return tb_substring(text, strcspn(text, stops));
}
