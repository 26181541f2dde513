// results.jsonl: one JSON record a line. docs/results.md describes the records.
#pragma once

#include "core/base/json.h"
#include "core/base/status.h"

enum { RESULTS_FORMAT = 1 };

#define RESULTS_FILE_NAME "results.jsonl"

// Reads the records of a results file, or of the one in a folder, into a new array. A last line
// that was cut short is left out, and `torn`, unless NULL, tells of it.
// Refuses a newer format, and records without the keys that all have.
tb_status results_read(const char *path, json_t **records, bool *torn);

// The same for the first record alone.
tb_status results_read_start(const char *path, json_t **records);

// A member of a run record's object `part`, or of the record itself if `part` is NULL.
static inline const json_t *results_run_fact(const json_t *run, const char *part, const char *key) {
    return json_object_get(part ? json_object_get(run, part) : run, key);
}

typedef tb_status results_visitor(void *context, json_t *record);

// Shows the visitor each record in turn. `torn` tells of a last line that was left out.
tb_status results_scan(const char *path, results_visitor *visit, void *context, bool *torn);

typedef struct {
    char *path; // NULL if records are kept in memory only.
    int descriptor;
    bool echo;       // Whether each line goes to stdout too.
    json_t *records; // All so far, those of a resumed file first.
} results_writer;

// `folder` may be NULL. A file that holds anything is refused unless it is to be resumed. Close the
// writer whatever this returns.
tb_status results_open(results_writer *writer, const char *folder, bool resume, bool echo);

// The line is in the file when this returns. If it cannot be, the file is left as it was.
tb_status results_append(results_writer *writer, json_t *record);

void results_close(results_writer *writer);
