#include "harness/run/scratch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "core/base/files.h"

// It has the host's name, since a lock on a shared disk may not show on other hosts.
static const char *lock_path(const char *folder) {
    struct utsname system;
    uname(&system);
    return tb_sprintf("%s/run-on-%s.lock", folder, system.nodename);
}

// The lock is taken before it gets its name, so that no other run finds it free.
static int take_lock(const char *folder) {
    const char *early = tb_sprintf("%s/new.lock", folder);
    const int lock = open(early, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock >= 0 && flock(lock, LOCK_EX) == 0)
        rename(early, lock_path(folder));
    return lock;
}

static void remove_if_abandoned(const char *folder) {
    struct stat about;
    if (lstat(folder, &about) != 0 || !S_ISDIR(about.st_mode) || about.st_uid != geteuid())
        return;
    const int lock = open(lock_path(folder), O_RDWR | O_CLOEXEC);
    if (lock < 0)
        return;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0)
        tb_remove_folder(folder);
    close(lock);
}

// The names of temporary folders differ only in what follows their last dash.
static void remove_abandoned_beside(const char *folder) {
    const tb_texts all =
        tb_glob(tb_sprintf("%.*s-*", (int)(strrchr(folder, '-') - folder), folder));
    TB_EACH (other, all)
        if (strcmp(other, folder) != 0)
            remove_if_abandoned(other);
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
    *scratch = (run_scratch){0};
}
