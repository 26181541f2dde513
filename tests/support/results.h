// Results files with times that are made up.
#pragma once

#include "tests/support/program.h"

// Writes FOLDER/results.jsonl, for day `day` of a month and commit "c<day>": three rounds, within
// 0.2% of each other, of "toy/x cpu" with n = 1, 2 and 3. Each takes n seconds, but the second
// `factor` times that.
void test_write_results(const char *folder, int day, double factor);

// Fails the test unless the text is well-formed XML.
void assert_xml(const char *text);
