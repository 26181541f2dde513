// results.jsonl: one record a line. Every command reads it through here, and so refuses the same.
#pragma once

#include <stdio.h>

#include "harness/results/record.h"

#define RESULTS_FILE_NAME "results.jsonl"

typedef struct {
    const char *name;
    results_runs runs;    // The first line, and one more for each --resume.
    results_cases rows;   // A round each.
    tb_value_list others; // Records of kinds that this release does not know.
    bool is_torn;         // Whether its last line breaks off. That line is left out.

    // These come from results_sum_up.
    results_cases cases; // Pooled.
    const char *gap;     // What it lacks of its own plan, or "".
    bool breaks_off;     // Whether that is a part of a round.
} results_file;

// Reads a results file, or the one in a folder, and sums it up. It refuses a newer format, and
// damage anywhere but in a torn last line. An empty file has no runs.
tb_status results_read(const char *path, results_file *file);

// The same, and refuses a file without cases.
tb_status results_read_cases(const char *path, results_file *file);

// Reads the first line alone.
tb_status results_read_start(const char *path, results_file *file);

// Reads lines that are in memory, in which cases may be still to run.
tb_status results_read_plan(const char *text, size_t size, results_file *file);

// Pools the rows, and finds the gap.
tb_status results_sum_up(results_file *file);

// "NAME is cut short: ...", or "".
const char *results_tell_gap(const results_file *file);

// Prints all the records of a results_file. It suits tb_write_file.
tb_status results_print(FILE *out, const void *subject);
