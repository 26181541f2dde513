// Chains and diagrams for the Markov tests. They last as long as the scratch pool.
#pragma once

#include "core/markov/solver.h"
#include "datasets/markov/recipe.h"
#include "tests/support/device.h"
#include "tests/support/scratch.h"

// `chain` is a built-in model, a path, or with a blank in it the text of the file "m".
// The constants and the property may be NULL. Types are checked first, as the program does.
tb_status test_follow(const char *chain, const char *constants, const char *property,
                      markov_problem *problem);
markov_problem test_problem(const char *chain, const char *constants, const char *property);

// An entry of a matrix, or for any column of a vector, by the codes of its states.
double test_entry(const dd_forest *forest, dd f, uint64_t row, uint64_t column);

typedef struct {
    int from, to;
    double weight;
} test_transition;

void test_write_transitions(const char *path, bool continuous, int states,
                            const test_transition *list, int count);

// The device's `cpu` or `gpu`.
const markov_backend *test_markov_backend(const test_device *device);

// Jacobi on it in double, with the program's defaults.
markov_settings test_markov_settings(const test_device *device, double epsilon);
