// A folder under $TMPDIR in which a run's workers leave things for later rounds.
#pragma once

typedef struct {
    const char *path; // NULL if none could be made, which only costs time.
    int lock;         // Held for as long as the run lives.
} run_scratch;

// Also removes the folders that killed runs have left on this host.
run_scratch run_scratch_create(void);

// A zeroed one may be removed too.
void run_scratch_remove(run_scratch *scratch);
