// Keeps the folders of the user's machine out of what may be published.
#pragma once

#include "harness/results/set.h"

// A copy in which each input file and each run goes by the last part of its path, or by as many
// parts as it takes to tell it from the others.
results_set report_without_folders(const results_set *set);

// A sentence or a command, in which each word that is a path has lost its folders.
const char *report_without_paths(const char *text);
