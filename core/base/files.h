// Files and folders, with errors that name the path.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "core/base/list.h"
#include "core/base/memory.h"

typedef struct {
    const unsigned char *data;
    size_t size;
} tb_bytes;

// Maps a regular file read-only, for as long as the pool lives.
tb_status tb_map_file(const char *path, tb_pool *pool, tb_bytes *bytes);

bool tb_is_folder(const char *path);

// The paths that match, in order.
tb_texts tb_glob(const char *pattern);

// Like `mkdir -p`, and fails unless the folder can then be written to.
tb_status tb_make_folder(const char *path);

// Refuses a path that exists, and makes its folder.
tb_status tb_check_new_file(const char *path);

// The same, and refuses a name that promises gzip.
tb_status tb_check_new_text_file(const char *path);

// Makes a new folder under $TMPDIR or /tmp. Its path is in the current arena, or NULL on a failure.
const char *tb_temporary_folder(void);

// Removes a folder and all that is in it, as far as possible.
void tb_remove_folder(const char *path);

// Has `write` fill a temporary file, which becomes `path` only once it is whole.
tb_status tb_write_file(const char *path, tb_status (*write)(FILE *, const void *subject),
                        const void *subject);

// The path of a folder in the user's cache, made if need be, or NULL. The caller frees it.
char *tb_cache_folder(void);
