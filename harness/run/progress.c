#include "harness/run/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/text.h"
#include "harness/run/stopwatch.h"

run_progress run_progress_start(int cases, double cost) {
    const double now = run_now();
    return (run_progress){.cases = cases,
                          .cost = cost,
                          .start_seconds = now,
                          .last_line_seconds = now,
                          .on_terminal = isatty(STDERR_FILENO)};
}

void run_progress_advance(run_progress *progress, double cost) {
    progress->cases_done++;
    progress->cost_done += cost;
}

static tb_words time_left(const run_progress *progress) {
    if (progress->cost_done == 0 || progress->cost_done > progress->cost)
        return (tb_words){""};
    const double seconds = (run_now() - progress->start_seconds) *
                           (progress->cost - progress->cost_done) / progress->cost_done;
    return seconds < 100 ? tb_show(", about %.0f s left", ceil(seconds))
                         : tb_show(", about %.0f min left", ceil(seconds / 60));
}

void run_progress_show(run_progress *progress, const char *activity) {
    const double seconds_between_lines = 5;
    char line[256];
    snprintf(line, sizeof line, "[%d/%d%s] %s", progress->cases_done, progress->cases,
             time_left(progress).text, activity);
    if (progress->on_terminal) {
        struct winsize window = {0};
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
        fprintf(stderr, "\r%.*s\033[K", window.ws_col > 0 ? window.ws_col - 1 : 79, line);
        progress->line_is_open = true;
    } else if (run_now() - progress->last_line_seconds >= seconds_between_lines) {
        fprintf(stderr, "%s\n", line);
        progress->last_line_seconds = run_now();
    }
}

void run_progress_pause(run_progress *progress) {
    if (progress->line_is_open)
        fputs("\r\033[K", stderr);
    progress->line_is_open = false;
}
