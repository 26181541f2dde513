// What the host's processor offers.
#pragma once

#include <sched.h>

#include "core/base/text.h"

typedef enum { TB_SIMD_PLAIN, TB_SIMD_AVX2, TB_SIMD_AVX512, TB_SIMD_LEVELS } tb_simd;

#define TB_SIMD_NAMES "plain,avx2,avx512"

// The widest vectors that the processor has.
tb_simd tb_simd_present(void);

// The widest that the CPU code may use: TWINBENCH_SIMD in the environment can lower it.
tb_simd tb_simd_allowed(void);

const char *tb_simd_name(tb_simd level);

tb_words tb_processor_name(void);

// Those that this process may use, even where OpenMP has bound the calling thread to one.
cpu_set_t tb_own_processors(void);

// The last-level caches of those processors, added up.
double tb_cache_bytes(void);
