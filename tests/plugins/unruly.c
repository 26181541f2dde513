// Implementations of lattice/dslash that misbehave, each in its own way. Macros spoil it further.
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twinbench.h>
#include <unistd.h>

#ifndef VERSION
#define VERSION TB_API_VERSION
#endif
#ifndef BENCHMARK
#define BENCHMARK "lattice/dslash"
#endif

__attribute__((constructor)) static void greet(void) {
    puts("chatter");
    setlocale(LC_ALL, "");
#ifdef QUITS
    exit(0);
#endif
}

static tb_status setup(const tb_context *context, void *state, const tb_values *axes,
                       const tb_arrays *problem) {
    return TB_OK;
}

static tb_status vandalise(const tb_context *context, void *state, const tb_values *axes,
                           const tb_arrays *problem) {
    memset(tb_arrays_data(problem, "links"), 0, 4096);
    return TB_OK;
}

static tb_status idle(const tb_context *context, void *state) {
    return TB_OK;
}

static tb_status crash(const tb_context *context, void *state) {
    return raise(SIGUSR1) ? TB_SYSTEM_ERROR : TB_OK;
}

static tb_status hang(const tb_context *context, void *state) {
    return pause() ? TB_SYSTEM_ERROR : TB_OK;
}

static tb_status babble(const tb_context *context, void *state) {
    return (tb_status)99;
}

static tb_status crash_early(const tb_values *axes) {
    return crash(NULL, NULL);
}

static tb_status chatter(const tb_values *axes) {
    return puts("chatter") < 0 ? TB_SYSTEM_ERROR : TB_OK;
}

static tb_status fetch(const tb_context *context, void *state, const tb_arrays *output,
                       tb_values *answer) {
    return TB_OK;
}

#define UNRULY(label, ...)                                                                         \
    {                                                                                              \
        BENCHMARK, &(const tb_implementation) {                                                    \
            label, "", .fetch = fetch, __VA_ARGS__                                                 \
        }                                                                                          \
    }

static const tb_addition additions[] = {
    UNRULY("vandal", .setup = vandalise, .run = idle),
    UNRULY("idle", .setup = setup, .run = idle, .supports = chatter),
    UNRULY("crash", .setup = setup, .run = crash),
    UNRULY("hang", .setup = setup, .run = hang, .on_request = true),
    UNRULY("babble", .setup = setup, .run = babble),
    UNRULY("early", .setup = setup, .run = idle, .supports = crash_early),
#ifdef LAME
    UNRULY("lame", .setup = setup),
#endif
    {0},
};

const tb_plugin twinbench_plugin = {VERSION, additions, NULL};
