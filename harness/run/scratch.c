#include "harness/run/scratch.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"

// It has the host's name, since a lock on a shared disk may not show on other hosts.
static char *lock_path(const char *folder) {
    struct utsname system;
    uname(&system);
    return tb_format("%s/run-on-%s.lock", folder, system.nodename);
}

// The lock is taken before it gets its name, so that no other run finds it free.
static int take_lock(const char *folder) {
    char *early = tb_format("%s/new.lock", folder), *path = lock_path(folder);
    const int lock = open(early, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock >= 0 && flock(lock, LOCK_EX) == 0)
        rename(early, path);
    free(path);
    free(early);
    return lock;
}

static void remove_if_abandoned(const char *folder) {
    struct stat about;
    if (lstat(folder, &about) != 0 || !S_ISDIR(about.st_mode) || about.st_uid != geteuid())
        return;
    char *path = lock_path(folder);
    const int lock = open(path, O_RDWR | O_CLOEXEC);
    free(path);
    if (lock < 0)
        return;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0)
        tb_remove_folder(folder);
    close(lock);
}

// The names of temporary folders differ only in what follows their last dash.
static void remove_abandoned_beside(const char *folder) {
    char *pattern = tb_format("%.*s-*", (int)(strrchr(folder, '-') - folder), folder);
    glob_t found;
    if (glob(pattern, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (strcmp(found.gl_pathv[i], folder) != 0)
                remove_if_abandoned(found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
}

run_scratch run_scratch_create(void) {
    run_scratch scratch = {.path = tb_temporary_folder()};
    if (scratch.path) {
        scratch.lock = take_lock(scratch.path);
        remove_abandoned_beside(scratch.path);
    }
    return scratch;
}

void run_scratch_remove(run_scratch *scratch) {
    if (!scratch->path)
        return;
    tb_remove_folder(scratch->path);
    close(scratch->lock);
    free(scratch->path);
    *scratch = (run_scratch){0};
}
