// Random input for property-based tests. Its memory is the thread's arena.
#pragma once

#include "core/base/value.h"
#include "tests/support/scratch.h"

// For a suite's .init, in place of scratch_enter. It takes the seed from TWINBENCH_TEST_SEED, or
// else 1, and prints it. The same seed gives a test the same draws.
void property_enter(void);

// Both ends are included.
int draw_integer(int least, int most);

bool draw_coin(void);

// In (0, 1).
double draw_uniform(void);

// Any finite double, and often one at an edge of the type.
double draw_real(void);

// Never empty. It has quotes, separators, control characters and letters beyond ASCII.
const char *draw_text(void);

// A value of any kind but absent, nested at most that deep.
tb_value draw_value(int depth);

void draw_shuffle(void *items, int count, size_t size);

// NOLINTNEXTLINE(bugprone-sizeof-expression): the items may be pointers.
#define DRAW_SHUFFLE(list) draw_shuffle((list).items, (list).count, sizeof *(list).items)
