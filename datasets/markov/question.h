// The numbers and the reward that an operator P, S or R asks about.
#pragma once

#include "datasets/markov/build.h"

tb_status markov_find_query(const markov_built *built, const markov_asking *asking,
                            markov_query *query);

tb_status markov_find_reward(const markov_built *built, const markov_expression *asked, dd *reward);
