#include "harness/run/launch.h"

#include <libgen.h>
#include <unistd.h>

#include "harness/plugins/python.h"
#include "harness/run/affinity.h"

int run_ranks_of(const results_case *c) {
    const int64_t ranks = tb_integer(c->axes, "ranks");
    return ranks > 1 ? (int)ranks : 1;
}

static bool is_program(const char *name) {
    if (strchr(name, '/'))
        return access(name, X_OK) == 0;
    const tb_texts folders = tb_split(getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin", ":");
    TB_EACH (folder, folders)
        if (access(tb_sprintf("%s/%s", folder, name), X_OK) == 0)
            return true;
    return false;
}

// It lies beside this program.
static const char *find_worker(void) {
    return tb_sprintf("%s/twinbench-mpi", dirname(tb_sprintf("%s", plugins_own_program())));
}

static tb_status plan_launch(tb_texts words, const char *worker, results_case *c) {
    const char *program = words.count > 0 ? words.items[0] : "";
    if (c->plugins.count > 0)
        return TB_FAIL(TB_UNSUPPORTED, "plug-ins run on one rank");
    if (!is_program(worker))
        return TB_FAIL(TB_UNSUPPORTED, "this twinbench was built without MPI: there is no %s",
                       worker);
    if (!*program || !is_program(program))
        return TB_FAIL(TB_SYSTEM_ERROR,
                       "the launcher '%s' is not installed; name one with --launcher", program);
    TB_EXTEND(&words, TB_TEXTS_OF("-n", tb_sprintf("%d", run_ranks_of(c)), worker));
    c->launch = words;
    return TB_OK;
}

void run_plan_launches(const char *launcher, results_cases plan) {
    const char *worker = find_worker();
    TB_EACH (c, plan) {
        if (run_ranks_of(c) == 1 || c->status != RESULTS_PLANNED)
            continue;
        const tb_status status = plan_launch(tb_split(launcher, " \t"), worker, c);
        if (status != TB_OK)
            run_set_trouble(c, status, tb_reason());
    }
}

// Left to itself, Open MPI binds all of a rank's threads to one core, and refuses more ranks than
// cores, and the root of a container. The user's own settings stay, but for OpenMP's
// binding: ranks that share processors would all bind their threads to the first ones.
void run_become_launcher(tb_texts launch) {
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
    run_drop_binding();
    execvp(launch.items[0], tb_null_terminated(launch));
}
