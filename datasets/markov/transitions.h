// Lists of transitions: PRISM's .tra, and Matrix Market's coordinate form.
#pragma once

#include "datasets/markov/syntax.h"

typedef struct {
    int32_t from, to;
    double weight;
} markov_transition;

typedef enum { MARKOV_ANY_TYPE, MARKOV_DTMC, MARKOV_CTMC } markov_chain_type;

typedef struct {
    const char *format;
    bool continuous;
    int64_t states, count;
    markov_transition *transitions; // A pair of states may come twice; the weights then add up.
} markov_transitions;

// Whether the text starts as either format does, and not as a model.
bool markov_looks_explicit(const tb_source *source);

// Where neither `type` nor the file says, the chain is a DTMC if each row that has weights adds up
// to 1, and is refused if they all nearly do. A generator's negative diagonal is dropped.
tb_status markov_read_transitions(const tb_source *source, markov_chain_type type, tb_pool *pool,
                                  markov_transitions *list);
