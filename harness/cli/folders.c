#include "harness/cli/folders.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "core/base/files.h"
#include "harness/results/file.h"

#define ROOT "results"

tb_status cli_new_results_folder(const char **folder) {
    TB_TRY(tb_make_folder(ROOT));
    char stamp[32];
    const time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&now));
    for (int attempt = 1;; attempt++) {
        *folder = attempt == 1 ? tb_sprintf(ROOT "/%s", stamp)
                               : tb_sprintf(ROOT "/%s_%03d", stamp, attempt);
        if (mkdir(*folder, 0777) == 0)
            return TB_OK;
        if (errno != EEXIST)
            return TB_FAIL(TB_SYSTEM_ERROR, "cannot create the folder %s: %s", *folder,
                           strerror(errno));
    }
}

static tb_status find_newest(const char **folder) {
    const tb_texts found = tb_glob(ROOT "/[0-9]*/" RESULTS_FILE_NAME);
    if (found.count == 0)
        return TB_FAIL(TB_BAD_INPUT,
                       "nothing to resume under " ROOT "/; name the folder with --out");
    *folder = dirname(tb_sprintf("%s", found.items[found.count - 1]));
    return TB_OK;
}

tb_status cli_recall(const cli_command *command, const char **folder, cli_arguments *arguments) {
    if (!*folder)
        TB_TRY(find_newest(folder));
    if (arguments->operands.count > 0 || arguments->axes.count > 0 || cli_has(arguments, "preset"))
        return TB_OK;
    results_file file;
    TB_TRY(results_read(*folder, &file));
    const tb_texts stored =
        file.runs.count > 0 ? file.runs.items[file.runs.count - 1].command : (tb_texts){0};
    if (stored.count < 2)
        return TB_FAIL(TB_BAD_INPUT, "%s holds no run to resume; give the whole command again",
                       *folder);
    tb_texts words = {stored.items + 2, stored.count - 2, 0};
    TB_EXTEND(&words, arguments->words);
    return cli_parse(command->options, true, words, arguments);
}
