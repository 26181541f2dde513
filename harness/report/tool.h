// Other programs that help to draw.
#pragma once

#include "core/base/files.h"

// Runs a program from the PATH in a folder, and gives what it printed. TB_UNSUPPORTED says that it
// is not installed, and TB_NO_ANSWER that it failed.
tb_status report_run_tool(const char *folder, const char *const *arguments, tb_pool *pool,
                          tb_bytes *output);
