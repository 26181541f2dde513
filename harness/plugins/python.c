#include "harness/plugins/python.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static struct {
    plugins_python_loader *loader;
    char program[PATH_MAX];
    char **argv;
} host;

void plugins_set_python(plugins_python_loader *loader, const char *program) {
    host.loader = loader;
    snprintf(host.program, sizeof host.program, "%s", program);
}

plugins_python_loader *plugins_python(void) {
    return host.loader;
}

const char *plugins_own_program(void) {
    if (!*host.program && !realpath("/proc/self/exe", host.program))
        strcpy(host.program, "/proc/self/exe");
    return host.program;
}

bool plugins_is_python(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && strcasecmp(ending, ".py") == 0;
}

int plugins_count_python(tb_texts paths) {
    int count = 0;
    TB_EACH (path, paths)
        count += plugins_is_python(path);
    return count;
}

void plugins_note_command(char **argv) {
    host.argv = argv;
}

// The module is beside a build or an installation, or else pip has put it on Python's own path.
static const char starter[] =
    "import sys\n"
    "sys.path[:] = sys.argv[1:3] + [folder for folder in sys.path if folder]\n"
    "try:\n"
    "    if sys.version_info < (3, 10):\n"
    "        raise ImportError('it is older than Python 3.10')\n"
    "    from twinbench._host import main\n"
    "except ImportError as error:\n"
    "    print('twinbench: %s cannot run a plug-in: %s' % (sys.executable, error),\n"
    "          file=sys.stderr)\n"
    "    sys.exit(3)\n"
    "sys.exit(main(sys.argv[3:]))\n";

// Libraries read these as they load. The last is JAX's.
static void export_threads(int threads) {
    static const char *const names[] = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                        "MKL_NUM_THREADS", "NUMBA_NUM_THREADS", "PJRT_NPROC"};
    for (int i = 0; i < TB_COUNT(names) && threads > 0; i++)
        setenv(names[i], tb_show("%d", threads).text, 1);
}

// pip puts the program beside the Python that gets its module, whose environment need not be
// active.
static const char *interpreter_for(const char *folder, tb_texts module_folders) {
    TB_EACH (module_folder, module_folders)
        if (access(tb_sprintf("%s/twinbench", module_folder), F_OK) == 0)
            return "python3";
    const char *neighbour = tb_sprintf("%s/python3", folder);
    return access(neighbour, X_OK) == 0 ? neighbour : "python3";
}

tb_status plugins_start_python(tb_texts paths, int threads) {
    if (host.loader || plugins_count_python(paths) == 0)
        return TB_OK;
    const char *folder = dirname(tb_sprintf("%s", plugins_own_program()));
    const tb_texts module_folders = TB_TEXTS_OF(tb_sprintf("%s/python", folder),
                                                tb_sprintf("%s/../lib/twinbench/python", folder));
    tb_texts words =
        TB_TEXTS_OF(interpreter_for(folder, module_folders), "-X", "utf8", "-c", starter);
    TB_EXTEND(&words, module_folders);
    TB_PUSH(&words, plugins_own_program());
    TB_EXTEND(&words, tb_texts_until_null((const char *const *)host.argv + 1));
    export_threads(threads);
    execvp(words.items[0], tb_null_terminated(words));
    return TB_FAIL(TB_SYSTEM_ERROR,
                   "a plug-in in Python needs python3, which cannot be started: %s",
                   strerror(errno));
}
