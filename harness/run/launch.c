#include "harness/run/launch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/run/admission.h"

int run_ranks_of(const json_t *record) {
    const int64_t ranks = tb_integer(json_object_get(record, "axes"), "ranks");
    return ranks > 1 ? (int)ranks : 1;
}

static bool is_program(const char *name) {
    if (strchr(name, '/'))
        return access(name, X_OK) == 0;
    char *folders = tb_copy(getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin"), *rest = folders;
    bool found = false;
    while (rest && !found) {
        char *path = tb_format("%s/%s", strsep(&rest, ":"), name);
        found = access(path, X_OK) == 0;
        free(path);
    }
    free(folders);
    return found;
}

// It lies beside this program. The caller frees its path.
static char *find_worker(void) {
    char self[PATH_MAX] = "";
    const char *slash =
        readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? strrchr(self, '/') : NULL;
    return tb_format("%.*s/twinbench-mpi", slash ? (int)(slash - self) : 0, self);
}

static tb_status add_words(const char *launcher, const json_t *record, const char *worker,
                           json_t *words) {
    char *copy = tb_copy(launcher), *rest = NULL;
    for (const char *word = strtok_r(copy, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        json_array_append_new(words, json_string(word));
    free(copy);
    const char *program =
        json_array_size(words) ? json_string_value(json_array_get(words, 0)) : NULL;
    if (tb_has(record, "plugins"))
        return TB_FAIL(TB_UNSUPPORTED, "plug-ins run on one rank");
    if (!is_program(worker))
        return TB_FAIL(TB_UNSUPPORTED, "this twinbench was built without MPI: there is no %s",
                       worker);
    if (!program || !is_program(program))
        return TB_FAIL(TB_SYSTEM_ERROR,
                       "the launcher '%s' is not installed; name one with --launcher",
                       program ? program : "");
    json_array_append_new(words, json_string("-n"));
    json_array_append_new(words, json_sprintf("%d", run_ranks_of(record)));
    json_array_append_new(words, tb_json_string(worker));
    return TB_OK;
}

void run_plan_launches(const char *launcher, json_t *plan) {
    char *worker = find_worker();
    json_t *record = NULL;
    size_t i = 0;
    json_array_foreach (plan, i, record) {
        if (run_ranks_of(record) == 1 || !run_is_admitted(record))
            continue;
        json_t *words = json_array();
        const tb_status status = add_words(launcher, record, worker, words);
        json_object_update_new(record, status == TB_OK ? json_pack("{sO}", "launch", words)
                                                       : run_outcome_of(status, tb_reason()));
        json_decref(words);
    }
    free(worker);
}

// Left to itself, Open MPI binds all of a rank's threads to one core, and refuses more ranks than
// cores, and the root of a container. The user's own settings stay, but for OpenMP's
// binding: ranks that share processors would all bind their threads to the first ones.
void run_become_launcher(const json_t *launch) {
    static const char *const settings[][2] = {
        {"OMPI_MCA_hwloc_base_binding_policy", "none"},
        {"PRTE_MCA_hwloc_default_binding_policy", "none"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
    };
    for (int i = 0; i < TB_COUNT(settings); i++)
        setenv(settings[i][0], settings[i][1], 0);
    unsetenv("OMP_PROC_BIND");
    unsetenv("OMP_PLACES");
    unsetenv("GOMP_CPU_AFFINITY");
    const char **arguments = tb_resize(NULL, json_array_size(launch) + 1, sizeof(char *));
    for (size_t i = 0; i <= json_array_size(launch); i++)
        arguments[i] = json_string_value(json_array_get(launch, i));
    execvp(arguments[0], (char *const *)arguments);
    free(arguments);
}
