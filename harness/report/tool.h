// Other programs that help to draw.
#pragma once

#include "core/base/status.h"

// Runs a program from the PATH in a folder, and waits for it. What it prints goes to the file
// `output` in that folder, or to stderr if that is NULL. TB_UNSUPPORTED says that it is not
// installed.
tb_status report_run_tool(const char *folder, const char *const *arguments, const char *output);
