// What an implementation is handed in place of a clock, a terminal and an allocator.
#pragma once

#include <stdbool.h>

#include "core/base/memory.h"

TB_BEGIN_C

// <public>
// Receives marks and series. The harness fills it in; either call may be NULL.
typedef struct tb_observer {
    void (*mark)(struct tb_observer *self, const char *phase);
    void (*record)(struct tb_observer *self, const char *series, double x, double y);
} tb_observer;

typedef struct {
    tb_pool *host;   // Host memory that lasts until the case ends.
    tb_pool *device; // The same on the case's device; on a CPU it is `host`. Its size is reported.
    void *stream;    // The cudaStream_t for all GPU work.
    tb_observer *observer;
} tb_context;

// Ends the current phase and starts `phase`, a string literal, or none if that is NULL.
// Phases of one name add up. Those whose names start with "upload" or "download" are transfers.
static inline void tb_mark(const tb_context *context, const char *phase) {
    if (context->observer && context->observer->mark)
        context->observer->mark(context->observer, phase);
}

// Appends a point to a named series, such as the residual at an iteration.
static inline void tb_record(const tb_context *context, const char *series, double x, double y) {
    if (context->observer && context->observer->record)
        context->observer->record(context->observer, series, x, y);
}

static inline const tb_memory *tb_device_memory(const tb_context *context) {
    return context->device->memory ? context->device->memory : &tb_host_memory;
}

// Takes a buffer on the case's device that holds a copy of `data`, marked as "upload_data".
tb_status tb_device_copy(const tb_context *context, const void *data, int64_t count, size_t size,
                         void *pointer);

// Sets every bit of a device buffer, which is a NaN in each floating-point format.
static inline tb_status tb_poison(const tb_context *context, void *data, size_t bytes) {
    return tb_device_memory(context)->fill(data, 0xff, bytes);
}
// </public>

// Has `produce` write `bytes` of host memory, and moves them to `to` on the case's device.
// The two steps are marked as the phases "pack" and `phase`.
tb_status tb_upload(const tb_context *context, const char *phase, void *to, size_t bytes,
                    void (*produce)(void *packed, const void *subject), const void *subject);

// The way back from tb_upload, marked as "download" and "unpack".
tb_status tb_download(const tb_context *context, const void *from, size_t bytes,
                      void (*consume)(const void *packed, const void *subject),
                      const void *subject);

TB_END_C
