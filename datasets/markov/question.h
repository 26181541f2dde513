// From a property's text to the sets, the reward and the numbers of a problem.
#pragma once

#include "datasets/markov/build.h"

tb_status markov_pose(const markov_built *built, const markov_property *property,
                      markov_problem *problem);
