#include "harness/run/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/program.h"
#include "harness/plugins/python.h"
#include "harness/run/launch.h"

static volatile sig_atomic_t caught_signal;

static void note_signal(int number) {
    caught_signal = number;
}

void run_catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction action = {.sa_handler = note_signal};
    for (int i = 0; i < TB_COUNT(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN) // As under nohup.
            sigaction(numbers[i], &action, NULL);
    }
}

int run_caught_signal(void) {
    return caught_signal;
}

// Returns 0 or an errno. The worker gets a process group of its own, out of Ctrl-C's reach.
static int spawn(pid_t *id, const char *program, int job, int messages) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, job, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, RUN_MESSAGE_DESCRIPTOR);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char *const arguments[] = {"twinbench", RUN_WORKER_COMMAND, NULL};
    const char *own = plugins_python() ? plugins_own_program() : "/proc/self/exe";
    const int error =
        posix_spawnp(id, program ? program : own, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

// The same for a launcher, which passes only stdin and stdout on. It is told if this process dies.
static int launch_ranks(pid_t *id, tb_texts launch, int job, int messages) {
    *id = fork();
    if (*id != 0)
        return *id < 0 ? errno : (setpgid(*id, *id), 0);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(job, STDIN_FILENO);
    dup2(messages, STDOUT_FILENO);
    run_become_launcher(launch);
    _exit(127);
}

tb_status run_process_start(run_process *process, const char *program, const run_job *job) {
    const tb_texts launch = job->cases.items[0]->launch;
    *process = (run_process){.is_launcher = launch.count > 0};
    int ends[2] = {-1, -1};
    const int file = memfd_create("job", MFD_CLOEXEC);
    const bool ready = file >= 0 && dprintf(file, "%s\n", run_encode_job(job)) > 0 &&
                       lseek(file, 0, SEEK_SET) == 0 && pipe2(ends, O_CLOEXEC) == 0;
    int error = errno;
    if (ready)
        error = process->is_launcher ? launch_ranks(&process->id, launch, file, ends[1])
                                     : spawn(&process->id, program, file, ends[1]);
    close(file);
    close(ends[1]);
    process->messages = ends[0];
    if (ready && error == 0)
        return TB_OK;
    close(ends[0]);
    return TB_FAIL(TB_SYSTEM_ERROR, "cannot start a worker process: %s", strerror(error));
}

// RUN_SILENCE if no whole line has come. A worker that sends anything but messages has gone wrong.
static run_event take_line(run_process *process, run_message *message) {
    const char *newline = NULL;
    while (process->unread && (newline = memchr(process->unread, '\n', process->unread_size))) {
        const size_t length = (size_t)(newline - process->unread) + 1;
        const bool is_message = run_decode_message(process->unread, length, message);
        if (!is_message && !process->is_launcher)
            return RUN_ENDED;
        if (!is_message)
            fwrite(process->unread, 1, length, stderr);
        process->unread_size -= length;
        memmove(process->unread, newline + 1, process->unread_size);
        if (is_message)
            return RUN_MESSAGE;
    }
    return RUN_SILENCE;
}

// Adds what comes within that time to the unread. RUN_MESSAGE says only that something came.
static run_event read_more(run_process *process, double seconds) {
    enum { CHUNK = 1 << 16 };
    struct pollfd waiting = {.fd = process->messages, .events = POLLIN};
    if (poll(&waiting, 1, (int)(1000 * seconds)) <= 0)
        return RUN_SILENCE;
    process->unread = tb_resize(process->unread, process->unread_size + CHUNK, 1);
    const ssize_t got = read(process->messages, process->unread + process->unread_size, CHUNK);
    if (got <= 0)
        return got < 0 && errno == EINTR ? RUN_SILENCE : RUN_ENDED;
    process->unread_size += (size_t)got;
    return RUN_MESSAGE;
}

run_event run_process_listen(run_process *process, double seconds, run_message *message) {
    run_event event = RUN_SILENCE;
    while ((event = take_line(process, message)) == RUN_SILENCE)
        if ((event = read_more(process, seconds)) != RUN_MESSAGE)
            break;
    return event;
}

// On SIGTERM a launcher ends its ranks, wherever they are, and Python says where it was.
tb_words run_process_stop(run_process *process, bool patiently) {
    // The pipe closes as the worker ends. By then its exit status is fixed.
    struct pollfd waiting = {.fd = process->messages};
    if (poll(&waiting, 1, patiently ? 5000 : 0) == 0) {
        kill(-process->id, SIGTERM);
        poll(&waiting, 1, process->is_launcher ? 5000 : 1000);
    }
    kill(-process->id, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->id, &status, 0));
    read_more(process, 0);
    process->last_words =
        tb_sprintf("%.*s", (int)process->unread_size, process->unread ? process->unread : "");
    close(process->messages);
    free(process->unread);
    return tb_describe_ending(status);
}
