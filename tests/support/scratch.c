#include "tests/support/scratch.h"

#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/twinbench-test-XXXXXX";
static tb_pool pool;

void scratch_enter(void) {
    cr_assert_not_null(mkdtemp(folder));
    cr_assert_eq(chdir(folder), 0);
    setenv("TWINBENCH_CACHE", folder, 1);
    setenv("TMPDIR", folder, 1);
}

void scratch_leave(void) {
    tb_pool_release(&pool);
    tb_remove_folder(folder);
}

tb_pool *scratch_pool(void) {
    return &pool;
}

void *scratch_take(int64_t count, size_t size) {
    void *data = NULL;
    assert_ok(tb_pool_take(&pool, count, size, &data));
    return data;
}

void scratch_write(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert_not_null(file);
    cr_assert_eq(fwrite(data, 1, size, file), size);
    cr_assert_eq(fclose(file), 0);
}

char *scratch_read(const char *path, size_t *size) {
    tb_bytes bytes;
    assert_ok(tb_map_file(path, &pool, &bytes));
    if (size)
        *size = bytes.size;
    return memcpy(scratch_take((int64_t)bytes.size + 1, 1), bytes.data, bytes.size);
}

static void release_arrays(void *arrays, size_t bytes) {
    tb_arrays_release(arrays);
}

tb_arrays *scratch_arrays(void) {
    tb_arrays *arrays = scratch_take(1, sizeof *arrays);
    tb_pool_adopt(scratch_pool(), arrays, 0, release_arrays);
    return arrays;
}
