// From a model's text to its chain and its rewards, never state by state.
#pragma once

#include "datasets/markov/actions.h"

typedef struct markov_listing markov_listing;

typedef struct {
    markov_scope *scope;
    markov_chain chain;
    markov_modules modules; // Its model is NULL for an explicit chain.
    markov_actions actions;
    dd row_sums;                   // That a DTMC's weights were divided by.
    const markov_listing *listing; // Of an explicit chain.
} markov_built;

// In a scope for types only, this just checks the whole model.
tb_status markov_build_model(const markov_model *model, markov_built *built);

// Divides each row of a DTMC by its sum, which shares it among the enabled choices.
void markov_normalise(markov_built *built);

// Finishes a chain from its matrix, states and initial states: a state without transitions gets a
// self-loop, and the labels "init" and "deadlock" are added.
tb_status markov_complete_chain(markov_built *built, markov_place place);

// What each state earns in a step or a unit of time, with or without what its actions earn.
tb_status markov_build_reward(const markov_built *built, const markov_rewards *rewards,
                              bool with_actions, dd *reward);
