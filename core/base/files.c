#include "core/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"

static void unmap(void *data, size_t bytes) {
    munmap(data, bytes);
}

static tb_status map_descriptor(int descriptor, const char *path, tb_pool *pool, tb_bytes *bytes) {
    struct stat about;
    if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode))
        return TB_FAIL(TB_BAD_INPUT, "%s: not a regular file", path);
    *bytes = (tb_bytes){(const unsigned char *)"", (size_t)about.st_size};
    if (bytes->size == 0)
        return TB_OK;
    void *data = mmap(NULL, bytes->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return TB_FAIL(TB_SYSTEM_ERROR, "%s: cannot be mapped: %s", path, strerror(errno));
    tb_pool_adopt(pool, data, bytes->size, unmap);
    bytes->data = data;
    return TB_OK;
}

tb_status tb_map_file(const char *path, tb_pool *pool, tb_bytes *bytes) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return TB_FAIL(TB_BAD_INPUT, "%s: %s", path, strerror(errno));
    const tb_status status = map_descriptor(descriptor, path, pool, bytes);
    close(descriptor);
    return status;
}

bool tb_is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

tb_texts tb_glob(const char *pattern) {
    glob_t found = {0};
    tb_texts paths = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            TB_PUSH(&paths, tb_sprintf("%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

// A path that is wrong is the user's to mend. A disk that is full is not.
static tb_status status_of(int error) {
    return error == ENOSPC || error == EDQUOT || error == EIO ? TB_SYSTEM_ERROR : TB_BAD_INPUT;
}

// Returns 0 or an errno.
static int make_with_parents(char *path) {
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        return errno;
    if (!tb_is_folder(path))
        return ENOTDIR;
    return access(path, W_OK | X_OK) == 0 ? 0 : errno;
}

tb_status tb_make_folder(const char *path) {
    char *copy = tb_copy(path);
    const int error = make_with_parents(copy);
    free(copy);
    if (error)
        return TB_FAIL(status_of(error), "cannot write to the folder %s: %s", path,
                       strerror(error));
    return TB_OK;
}

tb_status tb_check_new_file(const char *path) {
    if (access(path, F_OK) == 0)
        return TB_FAIL(TB_BAD_INPUT, "%s exists, and will not be overwritten", path);
    char *copy = tb_copy(path);
    const tb_status status = tb_make_folder(dirname(copy));
    free(copy);
    return status;
}

tb_status tb_check_new_text_file(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, ".gz") == 0
               ? TB_FAIL(TB_BAD_INPUT,
                         "%s would be plain text; leave .gz out, and gzip it afterwards", path)
               : tb_check_new_file(path);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    remove(path);
    return 0;
}

void tb_remove_folder(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *tb_temporary_folder(void) {
    const char *root = getenv("TMPDIR");
    return mkdtemp(tb_sprintf("%s/twinbench-XXXXXX", root && *root ? root : "/tmp"));
}

tb_status tb_write_file(const char *path, tb_status (*write)(FILE *, const void *subject),
                        const void *subject) {
    char *temporary = tb_format("%s.%ld.part", path, (long)getpid());
    FILE *file = fopen(temporary, "wb");
    tb_status status = TB_OK;
    if (!file) {
        status = TB_FAIL(errno == ENOENT ? TB_BAD_INPUT : TB_SYSTEM_ERROR, "cannot write %s: %s",
                         path, strerror(errno));
    } else {
        status = write(file, subject);
        const bool whole = !ferror(file);
        const bool closed = fclose(file) == 0;
        if (status == TB_OK && !(whole && closed && rename(temporary, path) == 0))
            status = TB_FAIL(TB_SYSTEM_ERROR, "cannot write %s: %s", path, strerror(errno));
        if (status != TB_OK)
            remove(temporary);
    }
    free(temporary);
    return status;
}

char *tb_cache_folder(void) {
    static const char *const places[][2] = {
        {"TWINBENCH_CACHE", ""}, {"XDG_CACHE_HOME", "/twinbench"}, {"HOME", "/.cache/twinbench"}};
    for (int i = 0; i < TB_COUNT(places); i++) {
        const char *root = getenv(places[i][0]);
        if (!root || !*root)
            continue;
        char *path = tb_format("%s%s", root, places[i][1]);
        if (tb_make_folder(path) == TB_OK)
            return path;
        free(path);
        break;
    }
    return NULL;
}
