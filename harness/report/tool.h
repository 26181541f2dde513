// Other programs that help to draw.
#pragma once

#include "core/base/files.h"
#include "core/base/list.h"

// Runs a program from the PATH in a folder, and gives what it printed, in the current arena.
// TB_UNSUPPORTED says that it is not installed, and TB_NO_ANSWER that it failed.
tb_status report_run_tool(const char *folder, tb_texts words, tb_bytes *output);
