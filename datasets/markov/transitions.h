// Lists of transitions: PRISM's .tra, and Matrix Market's coordinate form.
#pragma once

#include "datasets/markov/syntax.h"

typedef struct {
    int32_t from, to;
    double weight;
} markov_transition;

typedef struct {
    const char *format;
    bool continuous;
    int64_t states, count;
    markov_transition *transitions; // A pair of states may come twice; the weights then add up.
} markov_transitions;

// Whether the text starts as either format does, and not as a model.
bool markov_looks_explicit(const tb_source *source);

// Where the file does not say, the chain is a DTMC if each row that has weights adds up to 1.
// A generator's negative diagonal is dropped.
tb_status markov_read_transitions(const tb_source *source, tb_pool *pool, markov_transitions *list);
