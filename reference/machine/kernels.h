// The instances of kernels_tmpl.c. Each runs any task but a matrix product.
#pragma once

#include "core/machine/tiles.h"

typedef void machine_cpu_kernels(const machine_task *task);

machine_cpu_kernels machine_run_plain_64, machine_run_plain_32, machine_run_avx2_64,
    machine_run_avx2_32, machine_run_avx512_64, machine_run_avx512_32;
