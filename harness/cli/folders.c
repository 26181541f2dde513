#include "harness/cli/folders.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "core/base/files.h"
#include "harness/results/file.h"

#define ROOT "results"

tb_status cli_new_results_folder(char **folder) {
    TB_TRY(tb_make_folder(ROOT));
    char stamp[32];
    const time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&now));
    for (int attempt = 1;; attempt++) {
        const tb_words path =
            attempt == 1 ? tb_show(ROOT "/%s", stamp) : tb_show(ROOT "/%s_%03d", stamp, attempt);
        if (mkdir(path.text, 0777) == 0) {
            *folder = tb_copy(path.text);
            return TB_OK;
        }
        if (errno != EEXIST)
            return TB_FAIL(TB_BAD_INPUT, "cannot create the folder %s: %s", path.text,
                           strerror(errno));
    }
}

static tb_status find_newest(char **folder) {
    glob_t found = {0};
    if (glob(ROOT "/[0-9]*/" RESULTS_FILE_NAME, 0, NULL, &found) == 0) {
        const char *last = found.gl_pathv[found.gl_pathc - 1];
        *folder = tb_format("%.*s", (int)(strrchr(last, '/') - last), last);
    }
    globfree(&found);
    return *folder ? TB_OK
                   : TB_FAIL(TB_BAD_INPUT,
                             "nothing to resume under " ROOT "/; name the folder with --out");
}

static bool says_what_to_run(const cli_arguments *arguments) {
    return json_array_size(arguments->operands) || json_object_size(arguments->axes) ||
           cli_has(arguments, "preset");
}

// Appends the arguments of the folder's latest run.
static tb_status add_stored_words(const char *folder, json_t *words) {
    json_t *records = NULL, *record = NULL;
    const json_t *command = NULL;
    const tb_status status = results_read(folder, &records, NULL);
    size_t i = 0;
    json_array_foreach (records, i, record)
        command =
            tb_json_is(record, "record", "run") ? json_object_get(record, "command") : command;
    for (i = 2; i < json_array_size(command); i++)
        if (json_is_string(json_array_get(command, i)))
            json_array_append(words, json_array_get(command, i));
    json_decref(records);
    return status == TB_OK && !command
               ? TB_FAIL(TB_BAD_INPUT, "%s holds no run to resume; give the whole command again",
                         folder)
               : status;
}

tb_status cli_recall(const cli_arguments *arguments, char **folder, json_t **words) {
    *words = json_array();

    if (!*folder)
        TB_TRY(find_newest(folder));
    if (!says_what_to_run(arguments))
        TB_TRY(add_stored_words(*folder, *words));
    json_array_extend(*words, arguments->words);
    return TB_OK;
}
