#include "harness/report/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/memory.h"

// A fixed time and locale, so that the same data gives the same bytes anywhere. The first of two
// equal names counts.
static char **steady_environment(void) {
    static char *const fixed[] = {"TZ=UTC", "SOURCE_DATE_EPOCH=0", "LC_ALL=C.UTF-8"};
    size_t count = 0;
    while (environ[count])
        count++;
    char **all = tb_resize(NULL, TB_COUNT(fixed) + count + 1, sizeof(char *));
    memcpy(all, fixed, sizeof fixed);
    memcpy(all + TB_COUNT(fixed), environ, (count + 1) * sizeof(char *));
    return all;
}

// Returns 0 or an errno.
static int start(const char *folder, const char *const *arguments, int output, pid_t *id) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    char **environment = steady_environment();
    const int error =
        posix_spawnp(id, arguments[0], &actions, NULL, (char *const *)arguments, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static tb_bytes read_to_end(int descriptor, tb_pool *pool) {
    enum { PIECE = 1 << 16 };
    unsigned char *data = NULL;
    size_t size = 0;
    for (ssize_t count = 1; count > 0; size += count > 0 ? (size_t)count : 0) {
        data = tb_resize(data, size + PIECE, 1);
        count = TEMP_FAILURE_RETRY(read(descriptor, data + size, PIECE));
    }
    tb_pool_own(pool, data);
    return (tb_bytes){data, size};
}

tb_status report_run_tool(const char *folder, const char *const *arguments, tb_pool *pool,
                          tb_bytes *output) {
    int ends[2], ending = 0;
    pid_t id = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot start %s: %s", arguments[0], strerror(errno));
    const int error = start(folder, arguments, ends[1], &id);
    close(ends[1]);
    *output = read_to_end(ends[0], pool);
    close(ends[0]);
    if (error != 0)
        return TB_FAIL(TB_UNSUPPORTED, "%s %s", arguments[0],
                       error == ENOENT ? "is not installed" : strerror(error));
    if (waitpid(id, &ending, 0) < 0 || ending != 0)
        return TB_FAIL(TB_NO_ANSWER, "%s failed", arguments[0]);
    return TB_OK;
}
