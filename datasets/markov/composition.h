// From a property's expression to a problem.
#pragma once

#include "datasets/markov/build.h"

// The expression may refer to the other properties by their names. One operator on plain sets, with
// or without a filter that the query can hold, needs no formula.
tb_status markov_pose(const markov_built *built, const markov_properties *all,
                      const markov_property *property, markov_problem *problem);
