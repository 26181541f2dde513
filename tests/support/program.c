#include "tests/support/program.h"

#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.h"

program_result program_run(const char *format, ...) {
    char command[4096], self[PATH_MAX] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    cr_assert_gt(readlink("/proc/self/exe", self, sizeof self - 1), 0);
    const char *folder = dirname(self);
    char *line =
        tb_format("PATH='%s':'%s/..':$PATH; (%s) >stdout 2>stderr", folder, folder, command);
    const int ending = system(line);
    free(line);
    return (program_result){WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending),
                            scratch_read("stdout", NULL), scratch_read("stderr", NULL)};
}

static void release_json(void *json, size_t bytes) {
    json_decref(json);
}

json_t *program_records(const char *lines, const char *kind) {
    json_t *records = json_array();
    tb_pool_adopt(scratch_pool(), records, 0, release_json);
    for (const char *end = NULL; (end = strchr(lines, '\n')); lines = end + 1) {
        json_t *record = json_loadb(lines, (size_t)(end - lines), 0, NULL);
        cr_assert_not_null(record, "not JSON: %s", lines);
        if (tb_json_is(record, "record", kind))
            json_array_append(records, record);
        json_decref(record);
    }
    return records;
}

json_t *program_row(const json_t *rows, const char *impl) {
    size_t i = 0;
    while (i < json_array_size(rows) && !tb_json_is(json_array_get(rows, i), "impl", impl))
        i++;
    cr_assert_lt(i, json_array_size(rows), "no row of %s", impl);
    return json_array_get(rows, i);
}

json_t *program_json(program_result result) {
    json_t *document = json_loads(result.out, 0, NULL);
    cr_assert_not_null(document, "not JSON: %s\n%s", result.out, result.err);
    tb_pool_adopt(scratch_pool(), document, 0, release_json);
    return document;
}
