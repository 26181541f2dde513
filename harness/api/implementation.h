// One way of computing a benchmark's output. It never prints, exits or reads a clock.
#pragma once

#include "core/base/arrays.h"
#include "core/base/context.h"
#include "harness/api/values.h"

// <public>
typedef enum { TB_CPU, TB_GPU } tb_device;

typedef struct {
    const char *name;
    const char *summary;
    tb_device device;
    bool on_request;    // Runs only when --impl names it.
    size_t state_bytes; // The calls below share this much memory, which starts zeroed.

    // Optional. TB_UNSUPPORTED, with the reason, for a case that it cannot run. Must be quick.
    tb_status (*supports)(const tb_values *axes);

    // All that stays outside the time. Axes and problem outlive the state.
    // May still say TB_UNSUPPORTED.
    tb_status (*setup)(const tb_context *context, void *state, const tb_values *axes,
                       const tb_arrays *problem);

    // Optional. Overwrites the output on the device, so that a run that leaves it alone is caught.
    tb_status (*poison)(const tb_context *context, void *state);

    // What is timed. It is called many times, and may return with work queued on the context's
    // stream, or in a plug-in on any stream.
    tb_status (*run)(const tb_context *context, void *state);

    // Writes the latest run's output into arrays that start as NaN, and may add to the answer.
    tb_status (*fetch)(const tb_context *context, void *state, const tb_arrays *output,
                       tb_values *answer);

    // Optional, for what the context's pools do not own. Called after a failed set-up too.
    void (*teardown)(void *state);

    // Optional. Takes another problem of the same shapes into a state that has run, so that the
    // next run solves that one. It stays outside the time, and the problem lasts until the next.
    tb_status (*load)(const tb_context *context, void *state, const tb_values *axes,
                      const tb_arrays *problem);

    // Optional, for a run that overwrites its input. Puts the input back before the next run,
    // outside the time. Right after the set-up it may say TB_UNSUPPORTED, if there is no need.
    tb_status (*restore)(const tb_context *context, void *state);
} tb_implementation;
// </public>
