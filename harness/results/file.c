#include "harness/results/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"

enum { MOST_AXES = 256 };

static tb_status check_record(const json_t *record, bool first) {
    if (first && !tb_json_is(record, "record", "run"))
        return TB_FAIL(TB_BAD_INPUT, "not a results file: it does not start with a run record");
    const double format = tb_json_number_at(record, "format");
    if (tb_json_is(record, "record", "run") && !json_is_number(json_object_get(record, "format")))
        return TB_FAIL(TB_BAD_INPUT, "the run record's format is missing, or not a number");
    if (tb_json_is(record, "record", "run") && format != RESULTS_FORMAT)
        return TB_FAIL(TB_BAD_INPUT,
                       "the results have format %g, and this twinbench reads format %d%s", format,
                       RESULTS_FORMAT, format > RESULTS_FORMAT ? "; use a newer one" : "");
    if (!tb_json_is(record, "record", "case"))
        return TB_OK;
    if (!*tb_json_text_at(record, "benchmark") || !*tb_json_text_at(record, "impl") ||
        !json_is_object(json_object_get(record, "axes")))
        return TB_FAIL(TB_BAD_INPUT, "a case without its benchmark, impl or axes");
    if (!tb_listed("pass,unconfirmed,fail,skipped,error", tb_json_text_at(record, "status")))
        return TB_FAIL(TB_BAD_INPUT, "a case with the unknown status '%s'",
                       tb_json_text_at(record, "status"));
    const json_t *seconds = json_object_get(record, "seconds");
    if (seconds && !(tb_json_number_at(seconds, "median") > 0))
        return TB_FAIL(TB_BAD_INPUT, "a case whose seconds have no positive median");
    return TB_OK;
}

static size_t trimmed_length(const char *text, size_t length) {
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return length;
}

typedef struct {
    results_visitor *visit;
    void *context;

    json_t *axes; // A member for each that some case has.
    bool first_only;
    bool started; // Whether a record has been read.
    bool torn;    // Whether the last line was cut short.
} reader;

static tb_status take_record(reader *r, json_t *record) {
    tb_status status = check_record(record, !r->started);
    json_object_update_missing(r->axes, json_object_get(record, "axes"));
    if (status == TB_OK && json_object_size(r->axes) > MOST_AXES)
        status =
            TB_FAIL(TB_BAD_INPUT, "the cases have over %d different axes, the limit", MOST_AXES);
    if (status == TB_OK)
        status = r->visit(r->context, record);
    r->started = true;
    json_decref(record);
    return status;
}

static tb_status parse_line(reader *r, const char *line, size_t length, bool is_last) {
    if (length == 0)
        return TB_OK;
    json_error_t error;
    json_t *record = json_loadb(line, length, 0, &error);
    if (record)
        return take_record(r, record);
    const bool cut_short =
        line[0] == '{' && json_error_code(&error) != json_error_end_of_input_expected &&
        (size_t)error.position + 4 >= length &&
        (line[length - 1] != '}' || json_error_code(&error) == json_error_premature_end_of_input);
    r->torn = is_last && cut_short && r->started;
    return r->torn ? TB_OK : TB_FAIL(TB_BAD_INPUT, "not a results record: %s", error.text);
}

static tb_status parse_lines(reader *r, const char *name, tb_bytes bytes) {
    const char *line = (const char *)bytes.data, *end = line + trimmed_length(line, bytes.size);
    if (bytes.size >= 3 && memcmp(line, "\xef\xbb\xbf", 3) == 0)
        line += 3;
    for (int number = 1; line < end && !(r->first_only && r->started); number++) {
        const char *newline = memchr(line, '\n', (size_t)(end - line)),
                   *next = newline ? newline + 1 : end;
        if (parse_line(r, line, trimmed_length(line, (size_t)(next - line)), next == end) != TB_OK)
            return TB_FAIL(TB_BAD_INPUT, "%s, line %d: %s", name, number, tb_reason());
        line = next;
    }
    return TB_OK;
}

static tb_status read_file(reader *r, const char *path) {
    struct stat about;
    const bool is_folder = stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    char *file = tb_format("%s%s", path, is_folder ? "/" RESULTS_FILE_NAME : "");
    tb_pool pool = {0};
    tb_bytes bytes;
    tb_status status = tb_map_file(file, &pool, &bytes);
    r->axes = json_object();
    if (status == TB_OK)
        status = parse_lines(r, file, bytes);
    json_decref(r->axes);
    tb_pool_release(&pool);
    free(file);
    return status;
}

static tb_status keep(void *records, json_t *record) {
    json_array_append(records, record);
    return TB_OK;
}

tb_status results_read(const char *path, json_t **records, bool *torn) {
    *records = json_array();
    reader r = {.visit = keep, .context = *records};
    const tb_status status = read_file(&r, path);
    if (torn)
        *torn = r.torn;
    return status;
}

tb_status results_read_start(const char *path, json_t **records) {
    *records = json_array();
    return read_file(&(reader){.visit = keep, .context = *records, .first_only = true}, path);
}

tb_status results_scan(const char *path, results_visitor *visit, void *context, bool *torn) {
    reader r = {.visit = visit, .context = context};
    const tb_status status = read_file(&r, path);

    *torn = r.torn;
    return status;
}

// Makes the file end with its last whole record and a line end, which is where readers stop too.
static tb_status mend_end(const results_writer *writer) {
    tb_pool pool = {0};
    tb_bytes bytes;
    TB_TRY(tb_map_file(writer->path, &pool, &bytes));
    const size_t end = trimmed_length((const char *)bytes.data, bytes.size);
    const unsigned char *newline = memrchr(bytes.data, '\n', end);
    const size_t start = newline ? (size_t)(newline - bytes.data) + 1 : 0;
    json_t *last = json_loadb((const char *)bytes.data + start, end - start, 0, NULL);
    const bool whole = last != NULL;
    json_decref(last);
    tb_pool_release(&pool);
    if (ftruncate(writer->descriptor, (off_t)(whole ? end : start)) != 0 ||
        (whole && write(writer->descriptor, "\n", 1) != 1))
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot write %s: %s", writer->path, strerror(errno));
    return TB_OK;
}

tb_status results_open(results_writer *writer, const char *folder, bool resume, bool echo) {
    *writer = (results_writer){.descriptor = -1, .echo = echo, .records = json_array()};
    if (!folder)
        return TB_OK;
    TB_TRY(tb_make_folder(folder));
    writer->path = tb_format("%s/" RESULTS_FILE_NAME, folder);
    writer->descriptor = open(writer->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (writer->descriptor < 0)
        return TB_FAIL(TB_BAD_INPUT, "cannot write %s: %s", writer->path, strerror(errno));
    if (flock(writer->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return TB_FAIL(TB_BAD_INPUT, "another twinbench is writing %s", writer->path);
    if (lseek(writer->descriptor, 0, SEEK_END) <= 0)
        return TB_OK;
    if (!resume)
        return TB_FAIL(
            TB_BAD_INPUT,
            "%s exists, and results are never overwritten; choose another --out, or add --resume",
            writer->path);
    json_decref(writer->records);
    TB_TRY(results_read(writer->path, &writer->records, NULL));
    return mend_end(writer);
}

static tb_status append_line(const results_writer *writer, const char *line) {
    const off_t size = lseek(writer->descriptor, 0, SEEK_END);
    for (const char *rest = line; *rest;) {
        const ssize_t written = write(writer->descriptor, rest, strlen(rest));
        if (written >= 0) {
            rest += written;
        } else if (errno != EINTR) {
            const int error = errno;
            const bool clean = ftruncate(writer->descriptor, size) == 0;
            return TB_FAIL(TB_SYSTEM_ERROR, "cannot write %s: %s%s", writer->path, strerror(error),
                           clean ? "" : "; its last line is cut short");
        }
    }
    return TB_OK;
}

tb_status results_append(results_writer *writer, json_t *record) {
    json_array_append(writer->records, record);
    char *text = json_dumps(record, 0), *line = tb_format("%s\n", text);
    const tb_status status = writer->path ? append_line(writer, line) : TB_OK;
    if (writer->echo) {
        fputs(line, stdout);
        fflush(stdout);
    }
    free(line);
    free(text);
    return status;
}

void results_close(results_writer *writer) {
    if (writer->path && writer->descriptor >= 0)
        close(writer->descriptor);
    free(writer->path);
    json_decref(writer->records);
    *writer = (results_writer){0};
}
