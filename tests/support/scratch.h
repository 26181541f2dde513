// A folder of its own for each test, and files in it.
#pragma once

#include <criterion/criterion.h>
#include <string.h>

#include "core/base/arrays.h"
#include "core/base/files.h"

// For a suite's .init and .fini: the test runs inside a new folder, which is also its cache.
void scratch_enter(void);
void scratch_leave(void);

// Memory that lasts until scratch_leave.
tb_pool *scratch_pool(void);
void *scratch_take(int64_t count, size_t size);

tb_arrays *scratch_arrays(void);

void scratch_write(const char *path, const void *data, size_t size);

// The file's bytes, with a NUL after them.
char *scratch_read(const char *path, size_t *size);

#define assert_ok(call) cr_assert_eq((call), TB_OK, "%s", tb_reason())

#define assert_contains(text, part)                                                                \
    cr_assert_not_null(strstr((text), (part)), "no '%s' in: %s", (part), (text))

#define assert_refused(call, words)                                                                \
    do {                                                                                           \
        cr_assert_eq((call), TB_BAD_INPUT);                                                        \
        assert_contains(tb_reason(), words);                                                       \
    } while (0)
