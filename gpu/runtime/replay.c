#include "gpu/runtime/replay.h"

#include "gpu/runtime/check.h"

static void release(void *recording, size_t bytes) {
    cudaGraphExecDestroy(recording);
}

tb_status gpu_replay(const tb_context *context, void **recording,
                     tb_status (*work)(const tb_context *, const void *subject),
                     const void *subject) {
    if (!*recording) {
        const char *action = "to record a graph";
        cudaGraph_t graph = NULL;
        cudaGraphExec_t ready = NULL;
        TB_TRY(gpu_check(cudaStreamBeginCapture(context->stream, cudaStreamCaptureModeRelaxed),
                         action));
        tb_status status = work(context, subject);
        const cudaError_t ending = cudaStreamEndCapture(context->stream, &graph);
        status = status == TB_OK ? gpu_check(ending, action) : status;
        status =
            status == TB_OK ? gpu_check(cudaGraphInstantiate(&ready, graph, 0), action) : status;
        if (graph)
            cudaGraphDestroy(graph);
        TB_TRY(status);
        tb_pool_adopt(context->host, ready, 0, release);
        *recording = ready;
    }
    return gpu_check(cudaGraphLaunch(*recording, context->stream), "to launch a graph");
}
