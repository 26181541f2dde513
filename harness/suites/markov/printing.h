// The filters `print` and `printall`, which list states with their values.
#pragma once

#include "datasets/markov/recipe.h"
#include "harness/api/benchmark.h"

// If the problem prints, adds what it takes to name its states.
tb_status markov_store_printing(const markov_parts *parts, tb_arrays *problem);

// Of the states that pass such a filter, or 0 without one.
int64_t markov_printed_count(const tb_arrays *problem);

// Turns the output's intervals into the answer's "printed" and "printed_states".
tb_status markov_describe_printed(const tb_trial *trial);
