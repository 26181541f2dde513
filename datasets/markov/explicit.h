// A chain from a list of transitions, and the .sta and .lab files beside it.
#pragma once

#include "datasets/markov/build.h"
#include "datasets/markov/transitions.h"

// Without a .sta file the one variable is x, the state's number from 0. Without initial states in
// a .lab file, the first is. States that cannot be reached stay.
tb_status markov_build_explicit(const tb_source *source, markov_chain_type type,
                                markov_built *built, const char **format);

// Without such a file, `*source` stays as it is.
tb_status markov_read_companion(const markov_listing *listing, const char *extension,
                                tb_source **source);

// The weights of a list, which it reorders, as a matrix or as a vector over the states `from`.
dd markov_diagram_of(const markov_listing *listing, markov_transition *list, int64_t count,
                     bool is_matrix);

// For chain.tra or chain.mtx, gzipped or not, and "sta": the path of chain.sta or chain.sta.gz,
// with its endings in any letter case, or NULL if there is neither. The caller frees it.
char *markov_companion(const char *path, const char *extension);
