// CUDA's libraries are loaded when a case needs them. Linking them would slow every start, and
// keep the program from starting where they are absent.
#pragma once

#include "core/base/status.h"

TB_BEGIN_C

// Finds a function in a library such as "libcublas.so.13". `pointer` is the address of a function
// pointer. Fails with TB_UNSUPPORTED where the library is not installed.
tb_status gpu_library_function(const char *library, const char *name, void *pointer);

TB_END_C

#define GPU_QUOTED(text) GPU_QUOTED_AS_IS(text)
#define GPU_QUOTED_AS_IS(text) #text
