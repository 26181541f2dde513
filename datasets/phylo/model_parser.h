// Reading a model from a string such as HKY{2}+F{0.3,0.2,0.2,0.3}+I{0.1}+G4{0.5}.
#pragma once

#include "datasets/phylo/model.h"

// `genetic_code` may be NULL, for the standard one.
tb_status phylo_model_parse(const char *text, const char *genetic_code, tb_pool *pool,
                            phylo_model *model);

// The path of the matrix file that the string starts with, which the caller frees, or NULL.
char *phylo_model_file(const char *text);

// Whether the text is meant for a model, even if it has faults.
bool phylo_looks_like_model(const char *text);
