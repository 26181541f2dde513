// Runs another program to its end, for what it prints.
#pragma once

#include "core/base/files.h"
#include "core/base/list.h"
#include "core/base/text.h"

// The program comes from the PATH, and starts in `folder` with no input. Its output goes to the
// current arena, and `ending` is as from waitpid. Returns 0, or the errno of why it did not start.
int tb_run_program(tb_texts words, const char *folder, char *const *environment, tb_bytes *output,
                   int *ending);

// Such as "exited with status 2", from the status that waitpid gave.
tb_words tb_describe_ending(int status);
