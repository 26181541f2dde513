// CUDA graphs: work that is recorded once, and then launched whole.
#pragma once

#include "core/base/context.h"

TB_BEGIN_C

// The first call with a NULL `*recording` records what `work` queues on the context's stream, and
// every call queues it. The context's host pool owns the recording.
tb_status gpu_replay(const tb_context *context, void **recording,
                     tb_status (*work)(const tb_context *, const void *subject),
                     const void *subject);

TB_END_C
