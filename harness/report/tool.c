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

tb_status report_run_tool(const char *folder, const char *const *arguments, const char *output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (output)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0666);
    else
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t id = 0;
    char **environment = steady_environment();
    const int error =
        posix_spawnp(&id, arguments[0], &actions, NULL, (char *const *)arguments, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        return TB_FAIL(TB_UNSUPPORTED, "%s %s", arguments[0],
                       error == ENOENT ? "is not installed" : strerror(error));
    int ending = 0;
    if (waitpid(id, &ending, 0) < 0 || ending != 0)
        return TB_FAIL(TB_SYSTEM_ERROR, "%s failed", arguments[0]);
    return TB_OK;
}
