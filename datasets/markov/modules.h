// A model's modules with their copies resolved, its variables and its actions.
#pragma once

#include "datasets/markov/scope.h"

typedef struct {
    const markov_module *own;  // With its name and place,
    const markov_module *text; // and the one whose variables and commands it has.
    const markov_view *view;
} markov_instance;

typedef struct {
    const markov_model *model;
    int module_count, action_count;
    markov_instance *modules;
    const char **actions; // The first is "", for the commands that have none.
} markov_modules;

// Adds the variables to the scope: the global ones, and then each module's.
tb_status markov_resolve_modules(const markov_model *model, markov_scope *scope,
                                 markov_modules *modules);

// Its number, or -1.
int markov_find_action(const markov_modules *modules, const char *name);
