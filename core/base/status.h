// How a function fails: it returns a status, and leaves a reason that names the cause.
#pragma once

#ifdef __cplusplus
#define TB_BEGIN_C extern "C" {
#define TB_END_C }
#else
#define TB_BEGIN_C
#define TB_END_C
#endif

// For a function in a header that both the host and a GPU run.
#ifdef __CUDACC__
#define TB_SHARED __host__ __device__ inline
#else
#define TB_SHARED static inline
#endif

#define TB_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

TB_BEGIN_C

// <public>
#define TB_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef enum {
    TB_OK,
    TB_BAD_INPUT,   // The user's file or option is at fault.
    TB_UNSUPPORTED, // A valid request that this implementation or machine cannot serve.
    TB_NO_ANSWER,   // The algorithm ran and did not reach its answer.
    TB_NO_MEMORY,
    TB_SYSTEM_ERROR, // The operating system or a device failed.
} tb_status;

// The reason for this thread's latest failure.
const char *tb_reason(void);

// Replaces the reason. The arguments may include tb_reason(), to add context to it.
void tb_set_reason(const char *format, ...) TB_PRINTF(1);

// Evaluates to `status`, having set the reason.
#define TB_FAIL(status, ...) (tb_set_reason(__VA_ARGS__), (status))

// Passes a failure on to the caller. Use it only where nothing is left to clean up.
#define TB_TRY(call)                                                                               \
    do {                                                                                           \
        const tb_status tried = (call);                                                            \
        if (tried != TB_OK)                                                                        \
            return tried;                                                                          \
    } while (0)
// </public>

TB_END_C
