#include "reference/lattice/kernels.h"

#include "core/base/processor.h"

const lattice_cpu_kernels *lattice_cpu_kernels_for(tb_precision precision, int max_lanes) {
    static const lattice_cpu_kernels *const instances[TB_SIMD_LEVELS][3] = {
        {&lattice_kernels_plain_64, &lattice_kernels_plain_32, &lattice_kernels_plain_16},
#ifdef __x86_64__
        {&lattice_kernels_avx2_64, &lattice_kernels_avx2_32, &lattice_kernels_avx2_16},
        {&lattice_kernels_avx512_64, &lattice_kernels_avx512_32, &lattice_kernels_avx512_16},
#endif
    };
    tb_simd level = tb_simd_allowed();
    while (instances[level][precision]->lanes > max_lanes)
        level--;
    return instances[level][precision];
}
