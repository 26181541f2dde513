#include "core/base/npy.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"

// Our headers all have one size, a multiple of 64 so that mapped data is aligned.
enum { PREAMBLE_BYTES = 10, HEADER_BYTES = 256 };

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define HOST_ORDER "<"
#else
#define HOST_ORDER ">"
#endif

static const char *const descriptors[] = {
    [TB_FLOAT64] = "'" HOST_ORDER "f8'",
    [TB_INT64] = "'" HOST_ORDER "i8'",
    [TB_INT32] = "'" HOST_ORDER "i4'",
    [TB_UINT8] = "'|u1'",
};

static tb_status write_array(FILE *file, const void *subject) {
    const tb_array *array = subject;
    fwrite(
        (char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)(HEADER_BYTES - PREAMBLE_BYTES), 0},
        1, PREAMBLE_BYTES, file);
    int used = PREAMBLE_BYTES;
    used +=
        fprintf(file, "{'descr': %s, 'fortran_order': False, 'shape': (", descriptors[array->type]);
    for (int i = 0; i < tb_array_rank(array); i++)
        used += fprintf(file, "%" PRId64 ",", array->shape[i]);
    fprintf(file, "%-*s\n", HEADER_BYTES - used - 1, ")}");
    fwrite(array->data, tb_type_bytes(array->type), (size_t)tb_array_length(array), file);
    return TB_OK;
}

static char *path_of(const char *folder, const tb_array *array) {
    return tb_format("%s/%s.npy", folder, array->name);
}

tb_status tb_arrays_save(const tb_arrays *arrays, const char *folder) {
    TB_TRY(tb_make_folder(folder));
    tb_status status = TB_OK;
    for (int i = 0; i < arrays->count && status == TB_OK; i++) {
        char *path = path_of(folder, &arrays->items[i]);
        status = tb_write_file(path, write_array, &arrays->items[i]);
        free(path);
    }
    for (int i = 0; i < arrays->count && status != TB_OK; i++) { // All of them, or none.
        char *path = path_of(folder, &arrays->items[i]);
        remove(path);
        free(path);
    }
    return status;
}

static bool parse_header(tb_bytes file, tb_array *array) {
    char header[HEADER_BYTES] = "";
    if (file.size < HEADER_BYTES)
        return false;
    memcpy(header, file.data + PREAMBLE_BYTES, HEADER_BYTES - PREAMBLE_BYTES);
    int type = 0;
    while (type < TB_COUNT(descriptors) && !strstr(header, descriptors[type]))
        type++;
    char *at = strchr(header, '(');
    if (type == TB_COUNT(descriptors) || !at)
        return false;
    array->type = (tb_type)type;
    size_t bytes = tb_type_bytes(array->type);
    for (int i = 0; i < TB_MAX_RANK && *at && at[1] != ')'; i++) {
        array->shape[i] = strtoll(at + 1, &at, 10);
        if (array->shape[i] <= 0 || __builtin_mul_overflow(bytes, array->shape[i], &bytes))
            return false;
    }
    array->data = (void *)(file.data + HEADER_BYTES);
    return file.size - HEADER_BYTES == bytes;
}

static tb_status map_array(tb_arrays *arrays, const char *folder, const char *name) {
    tb_array array = {0};
    snprintf(array.name, sizeof array.name, "%.*s", (int)(strlen(name) - strlen(".npy")), name);
    char *path = tb_format("%s/%s", folder, name);
    tb_bytes file;
    tb_status status = tb_map_file(path, &arrays->pool, &file);
    if (status == TB_OK && (arrays->count == TB_MAX_ARRAYS || !parse_header(file, &array)))
        status = TB_FAIL(TB_BAD_INPUT, "%s: not an array that twinbench saved", path);
    if (status == TB_OK)
        arrays->items[arrays->count++] = array;
    free(path);
    return status;
}

tb_status tb_arrays_map(tb_arrays *arrays, const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return TB_FAIL(TB_BAD_INPUT, "%s: %s", folder, strerror(errno));
    tb_status status = TB_OK;
    for (const struct dirent *entry = NULL; status == TB_OK && (entry = readdir(listing));) {
        const char *suffix = strrchr(entry->d_name, '.');
        if (suffix && strcmp(suffix, ".npy") == 0)
            status = map_array(arrays, folder, entry->d_name);
    }
    closedir(listing);
    return status;
}
