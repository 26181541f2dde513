#include "harness/run/rival.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/results/cases.h"
#include "harness/run/admission.h"
#include "harness/run/process.h"
#include "harness/run/supervisor.h"

// Its messages go straight to stderr.
static tb_status run_to_file(const char *program, const json_t *words, int file) {
    const char *const start[] = {program, "bench", "--dry-run", "--json"};
    const size_t count = TB_COUNT(start) + json_array_size(words);
    const char **arguments = tb_resize(NULL, count + 1, sizeof(char *));
    memcpy(arguments, start, sizeof start);
    for (size_t i = TB_COUNT(start); i <= count; i++)
        arguments[i] = json_string_value(json_array_get(words, i - TB_COUNT(start)));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, file, STDOUT_FILENO);
    pid_t id = 0;
    const int error = posix_spawnp(&id, program, &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(arguments);
    if (error != 0)
        return TB_FAIL(TB_BAD_INPUT, "cannot start %s: %s%s", program, strerror(error),
                       !strchr(program, '/') && access(program, X_OK) == 0
                           ? "; one in this folder needs ./ before it"
                           : "");
    int ending = 0;
    if (waitpid(id, &ending, 0) < 0 || ending != 0)
        return TB_FAIL(
            WIFEXITED(ending) && WEXITSTATUS(ending) == 2 ? TB_BAD_INPUT : TB_SYSTEM_ERROR,
            "%s did not plan these cases: it %s", program, run_describe_ending(ending).text);
    return TB_OK;
}

static bool is_planned_case(const json_t *record) {
    return tb_json_is(record, "record", "case") && *tb_json_text_at(record, "benchmark") &&
           *tb_json_text_at(record, "impl") && json_is_object(json_object_get(record, "axes"));
}

static tb_status read_plan(run_rival *rival, FILE *file) {
    rewind(file);
    for (json_t *record = NULL; (record = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL));) {
        if (json_array_size(rival->plan) == 0 || is_planned_case(record))
            json_array_append(rival->plan, record);
        json_decref(record);
    }
    const json_t *run = json_array_get(rival->plan, 0);
    if (!tb_json_is(run, "record", "run"))
        return TB_FAIL(TB_BAD_INPUT, "%s gave no plan; is it a build of twinbench that has ab?",
                       rival->program);
    if (tb_json_number_at(run, "format") != RESULTS_FORMAT)
        return TB_FAIL(TB_BAD_INPUT,
                       "%s writes results of format %g; run ab with the newer program",
                       rival->program, tb_json_number_at(run, "format"));
    return TB_OK;
}

tb_status run_rival_plan(run_rival *rival, const char *program, const json_t *words) {
    *rival = (run_rival){.program = program, .plan = json_array()};
    FILE *file = fdopen(memfd_create("plan", MFD_CLOEXEC), "r");
    if (!file)
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot ask %s for its plan: %s", program, strerror(errno));
    tb_status status = run_to_file(program, words, fileno(file));
    if (status == TB_OK)
        status = read_plan(rival, file);
    fclose(file);
    return status;
}

tb_status run_rival_open(run_rival *rival, const char *folder, json_t *remarks, char *save_output) {
    rival->save_output = save_output;
    rival->scratch = run_scratch_create();
    json_t *run = json_array_get(rival->plan, 0);
    json_object_update(run, remarks);
    json_object_set_new(run, "program", tb_json_string(rival->program));

    TB_TRY(results_open(&rival->writer, folder, false, false));
    return results_append(&rival->writer, run);
}

typedef struct {
    run_listener listener;
    results_writer *writer;
    json_t *row;
} recorder;

static tb_status record_row(run_listener *listener, json_t *row) {
    recorder *r = (recorder *)listener;
    if (results_has_answer(row) && tb_integer(row, "round") > 1)
        json_object_del(row, "series");
    return results_append(r->writer, r->row = row);
}

tb_status run_rival_round(run_rival *rival, json_t *record, int round, run_options options,
                          json_t **row) {
    recorder r = {.listener = {.finished = record_row}, .writer = &rival->writer};
    json_t *cases = json_pack("[o]", json_copy(record));
    tb_set_integer(json_array_get(cases, 0), "round", round);
    options.program = rival->program;
    options.scratch = rival->scratch.path;
    options.save_output = round == 1 ? rival->save_output : NULL;
    options.energy_seconds = round == 1 ? options.energy_seconds : 0;
    const tb_status status = run_is_admitted(record)
                                 ? run_supervise(NULL, cases, &options, &r.listener)
                                 : record_row(&r.listener, json_array_get(cases, 0));
    *row = r.row;
    json_decref(cases);
    return status;
}

void run_rival_close(run_rival *rival) {
    run_scratch_remove(&rival->scratch);
    free(rival->save_output);
    results_close(&rival->writer);
    json_decref(rival->plan);
}
