// The matrices of a model's actions, over all states, whether they can be reached or not.
#pragma once

#include "datasets/markov/modules.h"

// A mistake that counts only in a reachable state in which its action is enabled.
typedef struct {
    markov_place place;
    int action;
    dd where, value;
    tb_words before, after; // What a message says around the value.
    bool is_undefined;      // The value is then a term's `undefined`, which has its own message.
} markov_latent_error;

// The diagrams are kept. The scope's pool owns the arrays.
typedef struct {
    dd *matrices, *enabled; // For each action.
    markov_latent_error *errors;
    int64_t error_count;
} markov_actions;

// In a scope for types only, this just checks the commands.
tb_status markov_translate_actions(markov_scope *scope, const markov_modules *modules,
                                   markov_actions *actions);
