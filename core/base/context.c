#include "core/base/context.h"

#include <string.h>

// Where the host can work on a device buffer: in place on a CPU, or else in a copy.
static tb_status host_view(const tb_context *context, const void *buffer, size_t bytes,
                           tb_pool *pool, void **view) {
    *view = (void *)buffer;
    return context->device == context->host ? TB_OK : tb_pool_take(pool, 1, bytes, view);
}

tb_status tb_upload(const tb_context *context, const char *phase, void *to, size_t bytes,
                    void (*produce)(void *packed, const void *subject), const void *subject) {
    tb_pool staging = {0};
    void *packed = NULL;
    TB_TRY(host_view(context, to, bytes, &staging, &packed));
    tb_mark(context, "pack");
    produce(packed, subject);
    tb_status status = TB_OK;
    if (packed != to) {
        tb_mark(context, phase);
        status = tb_device_memory(context)->copy(to, packed, bytes);
    }
    tb_mark(context, NULL);
    tb_pool_release(&staging);
    return status;
}

tb_status tb_device_copy(const tb_context *context, const void *data, int64_t count, size_t size,
                         void *pointer) {
    void *copy = NULL;
    TB_TRY(tb_pool_take(context->device, count, size, &copy));
    memcpy(pointer, &copy, sizeof copy);
    tb_mark(context, context->device == context->host ? NULL : "upload_data");
    const tb_status status =
        count ? tb_device_memory(context)->copy(copy, data, (size_t)count * size) : TB_OK;
    tb_mark(context, NULL);
    return status;
}

tb_status tb_download(const tb_context *context, const void *from, size_t bytes,
                      void (*consume)(const void *packed, const void *subject),
                      const void *subject) {
    tb_pool staging = {0};
    void *packed = NULL;
    TB_TRY(host_view(context, from, bytes, &staging, &packed));
    tb_status status = TB_OK;
    if (packed != from) {
        tb_mark(context, "download");
        status = tb_device_memory(context)->copy(packed, from, bytes);
    }
    tb_mark(context, "unpack");
    if (status == TB_OK)
        consume(packed, subject);
    tb_mark(context, NULL);
    tb_pool_release(&staging);
    return status;
}
