#include "harness/results/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/json.h"
#include "harness/results/codec.h"

// Makes the file end with its last whole record and a line end, which is where readers stop too.
static tb_status mend_end(const results_writer *writer) {
    tb_pool pool = {0};
    tb_bytes bytes;
    TB_TRY(tb_map_file(writer->path, &pool, &bytes));
    size_t end = bytes.size;
    while (end > 0 && bytes.data[end - 1] <= ' ')
        end--;
    const unsigned char *newline = memrchr(bytes.data, '\n', end);
    if (writer->file.is_torn && newline)
        end = (size_t)(newline - bytes.data);
    tb_pool_release(&pool);
    if (ftruncate(writer->descriptor, (off_t)end) != 0 ||
        (end > 0 && write(writer->descriptor, "\n", 1) != 1))
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot write %s: %s", writer->path, strerror(errno));
    return TB_OK;
}

tb_status results_open(results_writer *writer, const char *folder, bool resume, bool echo) {
    *writer = (results_writer){.descriptor = -1, .echo = echo};
    if (!folder)
        return TB_OK;
    TB_TRY(tb_make_folder(folder));
    writer->path = tb_sprintf("%s/" RESULTS_FILE_NAME, folder);
    writer->descriptor = open(writer->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (writer->descriptor < 0)
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot write %s: %s", writer->path, strerror(errno));
    if (flock(writer->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return TB_FAIL(TB_BAD_INPUT, "another twinbench is writing %s", writer->path);
    if (lseek(writer->descriptor, 0, SEEK_END) <= 0)
        return TB_OK;
    if (!resume)
        return TB_FAIL(
            TB_BAD_INPUT,
            "%s exists, and results are never overwritten; choose another --out, or add --resume",
            writer->path);
    TB_TRY(results_read(writer->path, &writer->file));
    TB_TRY(mend_end(writer));
    writer->file.is_torn = false;
    return TB_OK;
}

static tb_status write_line(const results_writer *writer, const char *line) {
    const off_t size = lseek(writer->descriptor, 0, SEEK_END);
    if (dprintf(writer->descriptor, "%s\n", line) >= 0)
        return TB_OK;
    const int error = errno;
    const bool clean = ftruncate(writer->descriptor, size) == 0;
    return TB_FAIL(TB_SYSTEM_ERROR, "cannot write %s: %s%s", writer->path, strerror(error),
                   clean ? "" : "; its last line is cut short");
}

static tb_status append(const results_writer *writer, tb_value record) {
    const char *line = tb_json(record, TB_JSON_LINE);
    const tb_status status = writer->path ? write_line(writer, line) : TB_OK;
    if (writer->echo) {
        puts(line);
        fflush(stdout);
    }
    return status;
}

tb_status results_append_run(results_writer *writer, const results_run *run) {
    TB_PUSH(&writer->file.runs, *run);
    return append(writer, results_encode_run(run));
}

tb_status results_append_row(results_writer *writer, results_case *row) {
    if (results_has_answer(row) && row->round > 1)
        row->series = (results_series_list){0};
    TB_PUSH(&writer->file.rows, row);
    return append(writer, results_encode_case(row));
}

void results_close(results_writer *writer) {
    if (writer->path && writer->descriptor >= 0)
        close(writer->descriptor);
    writer->descriptor = -1;
}
