// The rewards of an explicit chain: .srew for states, and .trew for transitions.
#pragma once

#include "datasets/markov/explicit.h"

typedef struct {
    bool exists;      // Either file.
    const char *name; // From a comment such as `# Reward structure "time"`, or "".
    dd reward;        // What each state earns in a step or a unit of time.
} markov_listed_rewards;

tb_status markov_read_reward_files(const markov_built *built, bool with_transitions,
                                   markov_listed_rewards *rewards);
