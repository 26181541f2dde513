// Text files, as people save them, and errors that point into them.
#pragma once

#include "core/base/memory.h"
#include "core/base/text.h"

typedef struct {
    const char *path;
    char *text; // Ends in a zero, and holds no other. Every line ends in a plain '\n'.
    size_t size;
    bool is_binary; // Why it was refused.
} tb_source;

// Unpacks gzip, and turns text with a byte-order mark, such as UTF-16, into UTF-8 without one.
tb_status tb_source_read(const char *path, tb_pool *pool, tb_source *source);

// Fails with TB_BAD_INPUT, and a reason that starts "path:line: " for the place `at` in the text.
#define TB_FAIL_AT(source, at, ...) (tb_set_reason_at(source, at, __VA_ARGS__), TB_BAD_INPUT)

void tb_set_reason_at(const tb_source *source, const char *at, const char *format, ...)
    TB_PRINTF(3);

// Counts from 1. It reads the text up to there, so keep it for messages.
int64_t tb_source_line(const tb_source *source, const char *at);

// A character in quotes, or a byte's number if it is not printable.
tb_words tb_show_byte(int byte);

// The same for the UTF-8 character at `at`, with its code point, since many look like others.
tb_words tb_show_character(const char *at);
