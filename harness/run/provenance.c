#include "harness/run/provenance.h"

#include <cblas.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "core/base/processor.h"
#include "harness/build_facts.h"
#include "harness/commit.h"
#include "harness/results/file.h"
#include "harness/run/axes.h"
#include "harness/run/plugins.h"

const char *run_blas_kernel(void) {
    return openblas_get_corename();
}

// A processor that OpenBLAS does not know gets one of its kernels from before AVX2.
const char *run_better_blas_kernel(void) {
    const char *old = "Katmai,Coppermine,Northwood,Prescott,Banias,Atom,Core2,Penryn,Dunnington,"
                      "Nehalem,Athlon,Opteron,Barcelona,Nano,Sandybridge";
    const tb_simd present = tb_simd_present();
    if (present == TB_SIMD_PLAIN || !tb_listed(old, run_blas_kernel()))
        return NULL;
    return present == TB_SIMD_AVX512 ? "SkylakeX" : "Haswell";
}

tb_words run_version(void) {
    return tb_show("%s (commit %s)", TB_VERSION, TB_COMMIT);
}

static json_t *describe_cpu(void) {
    return json_pack("{so si ss sf sf}", "name", tb_json_string(tb_processor_name().text),
                     "processors", omp_get_num_procs(), "simd", tb_simd_name(tb_simd_allowed()),
                     "cache_bytes", tb_cache_bytes(), "memory_bytes",
                     (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
}

static tb_words cuda_version(int number) {
    return tb_show("%d.%d", number / 1000, number % 1000 / 10);
}

static json_t *describe_gpu(const run_gpu *gpu) {
    const gpu_description *card = &gpu->description;
    if (!gpu->present)
        return json_null();
    return json_pack("{so si si sf sf sf ss ss}", "name", tb_json_string(card->name),
                     "compute_capability", card->compute_capability, "multiprocessors",
                     card->multiprocessors, "memory_bytes", card->memory_bytes, "cache_bytes",
                     card->cache_bytes, "clock_hertz", card->clock_hertz, "driver",
                     cuda_version(card->driver_version).text, "runtime",
                     cuda_version(card->runtime_version).text);
}

static json_t *describe_environment(void) {
    static const char *const prefixes[] = {"OMP_",
                                           "GOMP_",
                                           "OPENBLAS_",
                                           "CUDA_VISIBLE_DEVICES=",
                                           "CUDA_LAUNCH_BLOCKING=",
                                           "CUBLAS_EMULAT",
                                           "CUBLAS_WORKSPACE_CONFIG=",
                                           "NVIDIA_TF32_OVERRIDE=",
                                           "TWINBENCH_SIMD="};
    json_t *environment = json_object();
    for (int i = 0; i < TB_COUNT(prefixes); i++)
        for (char **entry = environ; *entry; entry++) {
            const char *equals = strchr(*entry, '=');
            if (equals && strncmp(*entry, prefixes[i], strlen(prefixes[i])) == 0)
                json_object_setn_new(environment, *entry, (size_t)(equals - *entry),
                                     tb_json_string(equals + 1));
        }
    return environment;
}

// What a report must know of a benchmark, since it reads nothing but the results.
static json_t *describe_benchmark(const tb_benchmark *benchmark) {
    char *problem_axes = NULL;
    for (int i = 0; run_axis_at(benchmark, i); i++)
        if (run_axis_at(benchmark, i)->role == TB_PROBLEM_AXIS)
            tb_list_add(&problem_axes, run_axis_at(benchmark, i)->name);
    json_t *description =
        json_pack("{ss ss ss ss ss ss}", "one_run", benchmark->one_run, "problem_axes",
                  problem_axes, "headline", benchmark->headline, "size_unit", benchmark->size_unit,
                  "size_axes", benchmark->size_axes, "throughput", benchmark->throughput);
    free(problem_axes);
    return description;
}

json_t *run_describe(const tb_catalogue *catalogue, const run_gpu *gpu, const json_t *plan) {
    char date[32];
    const time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    struct utsname system;
    uname(&system);
    json_t *record = json_pack(
        "{ss si ss ss ss so s{ss ss ss ss} so s{ss ss} so so}", "record", "run", "format",
        RESULTS_FORMAT, "version", TB_VERSION, "commit", TB_COMMIT, "date", date, "system",
        tb_json_string(tb_show("%s %s %s", system.sysname, system.release, system.machine).text),
        "build", "compiler", TB_COMPILER, "flags", TB_COMPILER_FLAGS, "nvcc", TB_NVCC, "nvcc_flags",
        TB_NVCC_FLAGS, "cpu", describe_cpu(), "blas", "config", openblas_get_config(), "kernel",
        run_blas_kernel(), "gpu", describe_gpu(gpu), "environment", describe_environment());
    json_object_set(record, "plugins", run_loaded_plugins());
    json_t *benchmarks = tb_json_member(record, "benchmarks", json_object);
    for (size_t i = 0; i < json_array_size(plan); i++) {
        const char *name = tb_json_text_at(json_array_get(plan, i), "benchmark");
        if (!json_object_get(benchmarks, name))
            json_object_set_new(benchmarks, name,
                                describe_benchmark(run_benchmark_named(catalogue, name)));
    }
    return record;
}
