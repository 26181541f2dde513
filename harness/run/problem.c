#include "harness/run/problem.h"

#include <math.h>
#include <string.h>
#include <sys/statvfs.h>

#include "core/base/communicator.h"
#include "core/base/files.h"
#include "core/base/npy.h"
#include "harness/run/stopwatch.h"

// Maps or saves the folders "problem" and "truth" under root/name.
static tb_status visit_folders(run_problem *problem, const char *root, const char *name,
                               bool saving) {
    tb_arrays *const parts[] = {&problem->arrays, &problem->truth};
    for (int i = 0; i < TB_COUNT(parts); i++) {
        const char *folder = tb_sprintf("%s/%s/%s", root, name, i == 0 ? "problem" : "truth");
        TB_TRY(saving ? tb_arrays_save(parts[i], folder) : tb_arrays_map(parts[i], folder));
    }
    return TB_OK;
}

// Leaves the problem for later rounds if writing it is quicker than building it, and leaves room.
static void leave_in_scratch(run_problem *problem, const char *scratch, const char *name,
                             double build_seconds) {
    const double bytes = (double)(problem->arrays.pool.bytes + problem->truth.pool.bytes),
                 bytes_per_second = 500e6;
    struct statvfs disk;
    if (build_seconds < 0.005 + bytes / bytes_per_second || statvfs(scratch, &disk) != 0 ||
        4 * bytes > (double)disk.f_bavail * (double)disk.f_frsize)
        return;
    const char *unfinished = tb_sprintf("%s/unfinished", scratch);
    tb_remove_folder(unfinished);
    if (visit_folders(problem, scratch, "unfinished", true) != TB_OK ||
        rename(unfinished, tb_sprintf("%s/%s", scratch, name)) != 0)
        tb_remove_folder(unfinished);
}

static tb_status build_with_truth(run_problem *problem, const run_case *subject,
                                  const results_options *options) {
    TB_TRY(subject->benchmark->build(subject->axes, &problem->arrays));
    return subject->benchmark->truth(subject->axes, &problem->arrays,
                                     options->save_output ? INFINITY : options->oracle_seconds,
                                     &problem->truth);
}

static tb_status build(run_problem *problem, const run_case *subject,
                       const results_options *options, const char *name) {
    const double start = run_now();
    run_watch_axes(subject);
    TB_TRY(tb_end_watch(build_with_truth(problem, subject, options)));
    if (options->scratch)
        leave_in_scratch(problem, options->scratch, name, run_now() - start);
    return options->save_output ? visit_folders(problem, options->save_output, name, true) : TB_OK;
}

tb_status run_problem_load(run_problem *problem, const run_case *subject,
                           const results_options *options) {
    const tb_words name = run_problem_name(subject);
    if (tb_integer(subject->axes, "ranks") > tb_ranks()->size)
        return TB_FAIL(TB_UNSUPPORTED, "several ranks cannot run in this one process");
    if (strcmp(name.text, problem->name.text) == 0)
        return TB_OK;
    run_problem_release(problem);
    if (!options->scratch || visit_folders(problem, options->scratch, name.text, false) != TB_OK) {
        run_problem_release(problem);
        TB_TRY(build(problem, subject, options, name.text));
    }
    problem->name = name;
    return TB_OK;
}

void run_problem_release(run_problem *problem) {
    tb_arrays_release(&problem->arrays);
    tb_arrays_release(&problem->truth);
    problem->name = (tb_words){""};
}
