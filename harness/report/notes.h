// The sentences around a table: the machine, and what became of the cases that did not pass.
#pragma once

#include "harness/results/set.h"

// Such as "AMD EPYC (2 processors, avx2) and NVIDIA H100".
const char *report_machine(const results_run *run);

// The machines of all the set's runs, as one text.
const char *report_machines(const results_set *set);

typedef struct {
    results_cases cases; // They share an implementation, a status and a reason.
    const char *text;
    const char *worst;   // The worst entry, or NULL.
    const char *command; // What repeats the first, or NULL if they were skipped.
} report_note;

typedef TB_LIST(report_note) report_notes;

// Each failure has a note to itself.
report_notes report_notes_on(results_cases cases);

// "12 passed, 0 failed, 3 skipped", and the others if there are any.
const char *report_tally(results_cases cases);

// Such as "1 case" and "2 cases".
const char *report_plural(int count, const char *one, const char *several);
