// Sets of arrays on disk: a folder with one NumPy .npy file (version 1.0) an array.
#pragma once

#include "core/base/arrays.h"

tb_status tb_arrays_save(const tb_arrays *arrays, const char *folder);

// Maps, read-only, the arrays that tb_arrays_save wrote.
tb_status tb_arrays_map(tb_arrays *arrays, const char *folder);
