// Runs the program, or the fixture program, in the test's scratch folder.
#pragma once

#include "tests/support/json.h"
#include "tests/support/scratch.h"

typedef struct {
    int status; // The exit status, or 128 plus the signal.
    const char *out, *err;
} program_result;

// A shell command line, in which `twinbench` and `fixture` are the programs.
program_result program_run(const char *format, ...) TB_PRINTF(1);

// The records of one kind ("run" or "case") among JSON lines.
// They last as long as the scratch pool.
json_t *program_records(const char *lines, const char *kind);

// The first of them whose "impl" is that.
json_t *program_row(const json_t *rows, const char *impl);

// What was printed, as one JSON document. It lasts as long as the scratch pool.
json_t *program_json(program_result result);

#define assert_exit(result, expected)                                                              \
    cr_assert_eq((result).status, (expected), "exit %d\n%s\n%s", (result).status, (result).out,    \
                 (result).err)
