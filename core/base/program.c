#include "core/base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static tb_bytes read_to_end(int descriptor) {
    enum { PIECE = 1 << 16 };
    unsigned char *data = NULL;
    size_t size = 0;
    for (ssize_t count = 1; count > 0; size += count > 0 ? (size_t)count : 0) {
        data = tb_resize(data, size + PIECE, 1);
        count = TEMP_FAILURE_RETRY(read(descriptor, data + size, PIECE));
    }
    const tb_bytes bytes = {tb_clone(data, size), size};
    free(data);
    return bytes;
}

int tb_run_program(tb_texts words, const char *folder, char *const *environment, tb_bytes *output,
                   int *ending) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t id = 0;
    const int error =
        posix_spawnp(&id, words.items[0], &actions, NULL, tb_null_terminated(words), environment);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    *output = read_to_end(ends[0]);
    close(ends[0]);
    if (error != 0)
        return error;
    return TEMP_FAILURE_RETRY(waitpid(id, ending, 0)) < 0 ? errno : 0;
}

tb_words tb_describe_ending(int status) {
    if (WIFEXITED(status))
        return tb_show("exited with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGKILL)
        return tb_show("was killed, perhaps for want of memory");
    return tb_show("crashed: %s", strsignal(WTERMSIG(status)));
}
