// From the user's options to a problem.
#pragma once

#include "core/base/source.h"
#include "core/markov/problem.h"
#include "datasets/markov/scope.h"

// The models that are built into the program, from datasets/samples.
#define MARKOV_MODELS "factory,network,repair,walk"

typedef struct {
    const char *chain;     // A file, or one of MARKOV_MODELS.
    const char *constants; // "N=16,p=0.5", or NULL.
    // Its text, a file with just one, FILE#NAME or FILE#NUMBER. NULL asks nothing.
    const char *property;
    const char *type; // "dtmc", "ctmc", or NULL for what the file says or shows.
} markov_recipe;

// A zeroed one is ready. Release its pool after use.
typedef struct {
    tb_pool pool;
    markov_problem problem;
    const char *format, *property; // The kind of file, and the property's own text.
    const markov_scope *scope;
    tb_words warning;
} markov_parts;

// With `types_only` it is quick, finds every mistake that needs no state to show, and leaves only
// the problem's query with a meaning.
tb_status markov_follow_recipe(const markov_recipe *recipe, bool types_only, markov_parts *parts);

// Whether a text has the keywords of a model, or the name and the start of a list of transitions.
bool markov_looks_like_chain(const tb_source *source);

// The path of the file that a recipe's property names, or NULL. The caller frees it.
char *markov_property_file(const char *property);

// Each calls `add` with every recipe's text that a user's stands for: the properties in a file,
// and the values of constants with ranges, as in "N=3:7,T=0:10:100".
tb_status markov_split_properties(const char *text, tb_status (*add)(void *, const char *),
                                  void *list);
tb_status markov_split_constants(const char *text, tb_status (*add)(void *, const char *),
                                 void *list);
