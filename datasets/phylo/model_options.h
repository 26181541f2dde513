// What follows a '+' in a model's string.
#pragma once

#include "datasets/phylo/model.h"
#include "datasets/phylo/model_scanner.h"

// All the options of a model that has its processes.
tb_status phylo_take_options(phylo_model_scanner *scanner, phylo_model *model);

// The +F option of a mixture's latest part, after its '+'.
tb_status phylo_take_part_option(phylo_model_scanner *scanner, phylo_model *model);
