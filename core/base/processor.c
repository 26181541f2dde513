#include "core/base/processor.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

tb_simd tb_simd_present(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return TB_SIMD_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return TB_SIMD_AVX2;
#endif
    return TB_SIMD_PLAIN;
}

const char *tb_simd_name(tb_simd level) {
    static const char *const names[TB_SIMD_LEVELS] = {"plain", "avx2", "avx512"};
    return names[level];
}

tb_simd tb_simd_allowed(void) {
    const char *limit = getenv("TWINBENCH_SIMD");
    const tb_simd present = tb_simd_present();
    for (tb_simd level = TB_SIMD_PLAIN; limit && level < present; level++)
        if (strcmp(limit, tb_simd_name(level)) == 0)
            return level;
    return present;
}

// The first line of a kernel file that starts with `key`, or "".
static tb_words kernel_line(const char *path, const char *key) {
    tb_words found = {""};
    FILE *file = fopen(path, "r");
    if (!file)
        return found;
    for (char line[256]; !*found.text && fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0)
            found = tb_show("%s", tb_trim(line));
    fclose(file);
    return found;
}

tb_words tb_processor_name(void) {
    tb_words line = kernel_line("/proc/cpuinfo", "model name");
    char *colon = strchr(line.text, ':');
    return tb_show("%s", colon ? tb_trim(colon + 1) : "unknown processor");
}

// The number that a cache's attribute starts with, or -1.
static long cache_attribute(long cpu, int index, const char *name) {
    const tb_words path =
        tb_show("/sys/devices/system/cpu/cpu%ld/cache/index%d/%s", cpu, index, name);
    const tb_words line = kernel_line(path.text, "");
    return *line.text ? strtol(line.text, NULL, 10) : -1;
}

cpu_set_t tb_own_processors(void) {
    cpu_set_t own;
    CPU_ZERO(&own);
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int *numbers = tb_resize(NULL, (size_t)count, sizeof *numbers);
        omp_get_place_proc_ids(place, numbers);
        for (int i = 0; i < count; i++)
            CPU_SET(numbers[i], &own);
        free(numbers);
    }
    if (CPU_COUNT(&own) == 0)
        sched_getaffinity(0, sizeof own, &own);
    return own;
}

// A cache is known by the first processor that shares it.
static double add_last_caches(void) {
    const cpu_set_t own = tb_own_processors();
    cpu_set_t counted;
    CPU_ZERO(&counted);
    double bytes = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &own))
            continue;
        int last = 0;
        while (cache_attribute(cpu, last + 1, "size") > 0)
            last++;
        const long first = cache_attribute(cpu, last, "shared_cpu_list");
        if (first < 0 || CPU_ISSET(first, &counted))
            continue;
        CPU_SET(first, &counted);
        bytes += 1024.0 * (double)cache_attribute(cpu, last, "size");
    }
    return bytes;
}

double tb_cache_bytes(void) {
    const double where_unknown = 32 << 20, bytes = add_last_caches();
    return bytes > 0 ? bytes : where_unknown;
}
