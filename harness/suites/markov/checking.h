// The problem's property, from its diagrams to an interval, on any back end.
#pragma once

#include "core/markov/checker.h"
#include "harness/api/values.h"

// The caller fills in the problem and the settings.
typedef struct {
    const tb_arrays *problem;
    markov_settings settings;
    markov_result result;
    tb_pool diagrams; // Of the last run, as the next two are.
    markov_chain chain;
    markov_certificate certificate;
    bool is_range;
    bool has_run;
} markov_checking;

// An implementation's calls, whose state is a markov_checking. The fetch also takes the problem's
// one iteration, for the output's "iterate" and "norm".
tb_status markov_checking_load(const tb_context *context, void *state, const tb_values *axes,
                               const tb_arrays *problem);
tb_status markov_checking_poison(const tb_context *context, void *state);
tb_status markov_checking_run(const tb_context *context, void *state);
tb_status markov_checking_fetch(const tb_context *context, void *state, const tb_arrays *output,
                                tb_values *answer);
void markov_checking_teardown(void *state);
