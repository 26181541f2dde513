// What a worker and its supervisor say to each other.
//
// A job, {"options": ..., "cases": [records]}, comes on stdin as one line. Messages leave on a
// descriptor of their own, a line each, so that whatever an implementation prints does no harm:
//
//     {"loaded": true}     the next case's problem is ready
//     {"outcome": {...}}   the next case has ended; these are the members that its record gains
//     {"unbuilt": {...}}   the next case's problem cannot be built: the outcome of all its cases
//
// The cases of a job need the same plug-ins. A worker ends after an error, which may have left its
// GPU context unusable.
//
// `ab` drives other releases' workers, so keys may be added here, but none changed or required.
#pragma once

#include <stdio.h>

#include "harness/results/record.h"

enum { RUN_MESSAGE_DESCRIPTOR = 3 };

#define RUN_WORKER_COMMAND "worker"

typedef struct {
    results_options options;
    results_cases cases;
} run_job;

const char *run_encode_job(const run_job *job);

// The first line of a stream, or "".
const char *run_read_job(FILE *in);

// Returns whether it is a job with cases.
bool run_decode_job(const char *line, run_job *job);

typedef enum { RUN_LOADED, RUN_OUTCOME, RUN_UNBUILT } run_message_kind;

typedef struct {
    run_message_kind kind;
    tb_value outcome; // For results_decode_case.
} run_message;

// These return whether it could be sent, and whether the line is a message.
bool run_send(int descriptor, run_message message);
bool run_decode_message(const char *line, size_t length, run_message *message);
