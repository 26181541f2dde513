#include "harness/results/file.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/json.h"
#include "harness/results/codec.h"
#include "harness/results/groups.h"
#include "harness/results/pool.h"

enum { MAX_AXES = 256 };

typedef struct {
    results_file *file;
    bool first_only, is_plan;
    tb_texts axes; // All that some case has.
} reader;

// A newer format may give any key another meaning, so its number is looked at first.
static tb_status add_run(const reader *r, tb_value record) {
    const tb_value format = tb_get(record.named, "format");
    results_run run = results_new_run();
    if (!tb_is_number(format))
        return TB_FAIL(TB_BAD_INPUT, "the run record's format is missing, or not a number");
    if (tb_number(format) != RESULTS_FORMAT)
        return TB_FAIL(TB_BAD_INPUT,
                       "the results have format %g, and this twinbench reads format %d%s",
                       tb_number(format), RESULTS_FORMAT,
                       tb_number(format) > RESULTS_FORMAT ? "; use a newer one" : "");
    TB_TRY(results_decode_run(&run, record));
    TB_PUSH(&r->file->runs, run);
    return TB_OK;
}

static tb_status add_case(reader *r, tb_value record) {
    results_case *c = results_new_case();
    TB_TRY(results_decode_case(c, record));
    if (!*c->benchmark || !*c->impl || !c->axes)
        return TB_FAIL(TB_BAD_INPUT, "a case without its benchmark, impl or axes");
    if (c->status == RESULTS_PLANNED && !r->is_plan)
        return TB_FAIL(TB_BAD_INPUT, "a case without a status");
    if (tb_is_present(tb_get(record.named, "seconds")) &&
        !(c->seconds.median > 0 && isfinite(c->seconds.median)))
        return TB_FAIL(TB_BAD_INPUT, "a case whose seconds have no positive median");
    TB_EACH (axis, c->axes->members)
        if (tb_add_text(&r->axes, axis.name) && r->axes.count > MAX_AXES)
            return TB_FAIL(TB_BAD_INPUT, "the cases have over %d different axes, the limit",
                           MAX_AXES);
    TB_PUSH(&r->file->rows, c);
    return TB_OK;
}

static tb_status add_line(reader *r, const char *line, size_t length, bool is_last) {
    tb_value record;
    const tb_status status = tb_parse_json(line, length, &record);
    r->file->is_torn = status == TB_NO_ANSWER && is_last && *line == '{' && r->file->runs.count > 0;
    if (r->file->is_torn)
        return TB_OK;
    if (status != TB_OK || record.kind != TB_VALUE_NAMED)
        return TB_FAIL(TB_BAD_INPUT, "not a results record: %s",
                       status != TB_OK ? tb_reason() : "it is no object");
    const char *kind = tb_string_of(tb_get(record.named, "record"));
    if (strcmp(kind, "run") == 0)
        return add_run(r, record);
    if (r->file->runs.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "not a results file: it does not start with a run record");
    if (strcmp(kind, "case") == 0)
        return add_case(r, record);
    TB_PUSH(&r->file->others, record);
    return TB_OK;
}

// A crash of the machine can leave zeros at the end of a file.
static size_t trimmed_length(const char *text, size_t length) {
    while (length > 0 && (isspace((unsigned char)text[length - 1]) || !text[length - 1]))
        length--;
    return length;
}

static tb_status add_lines(reader *r, const char *name, const char *line, size_t size) {
    const char *end = line + trimmed_length(line, size);
    if (size >= 3 && memcmp(line, "\xef\xbb\xbf", 3) == 0)
        line += 3;
    for (int number = 1; line < end && !(r->first_only && r->file->runs.count > 0); number++) {
        const char *newline = memchr(line, '\n', (size_t)(end - line)),
                   *next = newline ? newline + 1 : end;
        const size_t length = trimmed_length(line, (size_t)(next - line));
        if ((length > 0 || !*line) && add_line(r, line, length, next == end) != TB_OK)
            return TB_FAIL(TB_BAD_INPUT, "%s, line %d: %s", name, number, tb_reason());
        line = next;
    }
    return TB_OK;
}

static tb_status read_path(const char *path, results_file *file, bool first_only) {
    *file = (results_file){.name = path, .gap = ""};
    if (tb_is_folder(path))
        path = tb_sprintf("%s/" RESULTS_FILE_NAME, path);
    tb_pool pool = {0};
    tb_bytes bytes;
    tb_status status = tb_map_file(path, &pool, &bytes);
    if (status == TB_OK)
        status = add_lines(&(reader){.file = file, .first_only = first_only}, path,
                           (const char *)bytes.data, bytes.size);
    tb_pool_release(&pool);
    return status;
}

tb_status results_read(const char *path, results_file *file) {
    TB_TRY(read_path(path, file, false));
    return results_sum_up(file);
}

tb_status results_read_cases(const char *path, results_file *file) {
    TB_TRY(results_read(path, file));
    return file->cases.count > 0 ? TB_OK : TB_FAIL(TB_BAD_INPUT, "%s holds no cases", path);
}

tb_status results_read_start(const char *path, results_file *file) {
    return read_path(path, file, true);
}

tb_status results_read_plan(const char *text, size_t size, results_file *file) {
    TB_TRY(add_lines(&(reader){.file = file, .is_plan = true}, file->name, text, size));
    return results_sum_up(file);
}

// Rounds are interleaved, so a run that broke off has one more of its first cases than of its last.
static void find_gap(results_file *file, const results_run *run) {
    const int planned = run->options.rounds;
    int first = 0, last = 0;
    bool falls = true;
    TB_EACH (c, file->cases) {
        if (!results_has_answer(c))
            continue;
        const int count = results_keep(c->rounds, results_is_final).count;
        falls &= first == 0 || count <= last;
        last = count;
        first = first ? first : last;
    }
    file->breaks_off = file->is_torn || (falls && first == last + 1 && first <= planned);
    if (file->is_torn)
        file->gap = "its last line breaks off";
    else if (file->breaks_off)
        file->gap = tb_sprintf("it breaks off in round %d of %d", first, planned);
    else if (file->cases.count == 0 && run->cases > 0)
        file->gap = "it has none of its cases";
    else if (file->cases.count < run->cases)
        file->gap = tb_sprintf("it has %d of its %d cases", file->cases.count, run->cases);
    else if (first > 0 && last < planned)
        file->gap = tb_sprintf("it has %d of its %d rounds", last, planned);
}

tb_status results_sum_up(results_file *file) {
    file->gap = "";
    if (results_pool_all(file->rows, &file->cases) != TB_OK)
        return TB_FAIL(TB_BAD_INPUT, "%s: %s", file->name, tb_reason());
    TB_EACH (c, file->cases) {
        c->run = file->runs.items;
        c->run_name = file->name;
    }
    if (file->runs.count > 0)
        find_gap(file, file->runs.items);
    return TB_OK;
}

const char *results_tell_gap(const results_file *file) {
    return *file->gap ? tb_sprintf("%s is cut short: %s", file->name, file->gap) : "";
}

tb_status results_print(FILE *out, const void *subject) {
    const results_file *file = subject;
    TB_EACH_AT (run, file->runs)
        fprintf(out, "%s\n", tb_json(results_encode_run(run), TB_JSON_LINE));
    TB_EACH (row, file->rows)
        fprintf(out, "%s\n", tb_json(results_encode_case(row), TB_JSON_LINE));
    TB_EACH (record, file->others)
        fprintf(out, "%s\n", tb_json(record, TB_JSON_LINE));
    return TB_OK;
}
