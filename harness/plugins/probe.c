#include "harness/plugins/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/program.h"

// The status tells a return from a call of exit(0).
enum { RETURNED = 77, PATIENCE_SECONDS = 10 };

tb_status plugins_probe(void (*call)(const void *subject), const void *subject) {
    fflush(NULL);
    const pid_t id = fork();
    if (id < 0)
        return TB_FAIL(TB_SYSTEM_ERROR, "could not be tried: %s", strerror(errno));
    if (id == 0) {
        const int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        alarm(PATIENCE_SECONDS);
        call(subject);
        _exit(RETURNED);
    }
    int ending = 0;
    TEMP_FAILURE_RETRY(waitpid(id, &ending, 0));
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == RETURNED)
        return TB_OK;
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM)
        return TB_FAIL(TB_NO_ANSWER, "hung");
    return TB_FAIL(TB_SYSTEM_ERROR, "%s", tb_describe_ending(ending).text);
}
