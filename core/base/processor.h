// What the host's processor offers.
#pragma once

#include "core/base/text.h"

typedef enum { TB_SIMD_PLAIN, TB_SIMD_AVX2, TB_SIMD_AVX512, TB_SIMD_LEVELS } tb_simd;

#define TB_SIMD_NAMES "plain,avx2,avx512"

// The widest vectors that the processor has.
tb_simd tb_simd_present(void);

// The widest that the CPU code may use: TWINBENCH_SIMD in the environment can lower it.
tb_simd tb_simd_allowed(void);

const char *tb_simd_name(tb_simd level);

tb_words tb_processor_name(void);

// The last-level caches of the whole machine, added up.
double tb_cache_bytes(void);
