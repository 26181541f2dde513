// The runtime of a build without CUDA: there is no device, and every call says so.
#include "gpu/runtime/device.h"
#include "gpu/runtime/energy.h"
#include "gpu/runtime/sparse.h"

static tb_status absent(void) {
    return TB_FAIL(TB_UNSUPPORTED, "no GPU: this build has no CUDA");
}

tb_status gpu_describe(int index, gpu_description *description) {
    return absent();
}
tb_status gpu_open(int index) {
    return absent();
}
const gpu_description *gpu_opened(void) {
    return NULL;
}
const tb_memory *gpu_memory(void) {
    return NULL;
}
void *gpu_stream(void) {
    return NULL;
}
tb_status gpu_wait(void) {
    return absent();
}
tb_status gpu_stamp(int slot) {
    return absent();
}
tb_status gpu_seconds_between(int from, int to, double *seconds) {
    return absent();
}
tb_status gpu_evict_cache(void) {
    return absent();
}
tb_status gpu_hold(double seconds) {
    return absent();
}
tb_status gpu_clock_share(double *share) {
    return absent();
}
tb_status gpu_read_joules(double *joules) {
    return absent();
}
tb_status gpu_sparse_prepare(const tb_context *context, const gpu_sparse_product *product,
                             gpu_sparse_plan **plan) {
    return absent();
}
tb_status gpu_sparse_multiply(const gpu_sparse_plan *plan) {
    return absent();
}
