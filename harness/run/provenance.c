#include "harness/run/provenance.h"

#include <cblas.h>
#include <omp.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "core/base/processor.h"
#include "harness/build_facts.h"
#include "harness/commit.h"
#include "harness/plugins/load.h"
#include "harness/results/codec.h"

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

static tb_values *describe_cpu(void) {
    tb_values *cpu = tb_new_values();
    tb_set_text(cpu, "name", tb_processor_name().text);
    tb_set_integer(cpu, "processors", omp_get_num_procs());
    tb_set_text(cpu, "simd", tb_simd_name(tb_simd_allowed()));
    tb_set_real(cpu, "cache_bytes", tb_cache_bytes());
    tb_set_real(cpu, "memory_bytes",
                (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
    return cpu;
}

static const char *cuda_version(int number) {
    return tb_sprintf("%d.%d", number / 1000, number % 1000 / 10);
}

static tb_values *describe_gpu(const gpu_description *card) {
    tb_values *gpu = tb_new_values();
    tb_set_text(gpu, "name", card->name);
    tb_set_integer(gpu, "compute_capability", card->compute_capability);
    tb_set_integer(gpu, "multiprocessors", card->multiprocessors);
    tb_set_real(gpu, "memory_bytes", card->memory_bytes);
    tb_set_real(gpu, "cache_bytes", card->cache_bytes);
    tb_set_real(gpu, "clock_hertz", card->clock_hertz);
    tb_set_text(gpu, "driver", cuda_version(card->driver_version));
    tb_set_text(gpu, "runtime", cuda_version(card->runtime_version));
    return gpu;
}

static tb_values *describe_environment(void) {
    static const char *const prefixes[] = {"OMP_",
                                           "GOMP_",
                                           "OPENBLAS_",
                                           "CUDA_VISIBLE_DEVICES=",
                                           "CUDA_LAUNCH_BLOCKING=",
                                           "CUBLAS_EMULAT",
                                           "CUBLAS_WORKSPACE_CONFIG=",
                                           "NVIDIA_TF32_OVERRIDE=",
                                           "TWINBENCH_SIMD="};
    tb_values *environment = tb_new_values();
    for (int i = 0; i < TB_COUNT(prefixes); i++)
        for (char **entry = environ; *entry; entry++) {
            const char *equals = strchr(*entry, '=');
            if (equals && strncmp(*entry, prefixes[i], strlen(prefixes[i])) == 0)
                tb_set_text(environment, tb_before(*entry, "="), equals + 1);
        }
    return environment;
}

static results_benchmark describe_benchmark(const tb_benchmark *b) {
    tb_texts problem_axes = {0};
    for (int i = 0; tb_axis_at(b, i); i++)
        if (tb_axis_at(b, i)->role == TB_PROBLEM_AXIS)
            TB_PUSH(&problem_axes, tb_axis_at(b, i)->name);
    return (results_benchmark){b->name,       b->one_run,   tb_join(problem_axes, ","),
                               b->headline,   b->size_unit, b->size_axes,
                               b->throughput, NULL};
}

static const char *utc_now(void) {
    char date[32];
    const time_t now = time(NULL);
    return tb_substring(date, strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now)));
}

results_run run_describe(const tb_catalogue *catalogue, const run_gpu *gpu, results_cases plan) {
    const results_groups groups = results_by_benchmark(plan);
    results_run run = results_new_run();
    struct utsname system;
    uname(&system);
    run.version = TB_VERSION;
    run.commit = TB_COMMIT;
    run.date = utc_now();
    run.system = tb_sprintf("%s %s %s", system.sysname, system.release, system.machine);
    run.build =
        TB_OBJECT({"compiler", tb_text_value(TB_COMPILER)},
                  {"flags", tb_text_value(TB_COMPILER_FLAGS)}, {"nvcc", tb_text_value(TB_NVCC)},
                  {"nvcc_flags", tb_text_value(TB_NVCC_FLAGS)})
            .named;
    run.cpu = describe_cpu();
    run.blas = TB_OBJECT({"config", tb_text_value(openblas_get_config())},
                         {"kernel", tb_text_value(run_blas_kernel())})
                   .named;
    run.gpu = gpu->present ? describe_gpu(&gpu->description) : NULL;
    run.environment = describe_environment();
    run.plugins = plugins_loaded();
    run.cases = plan.count;
    TB_EACH (group, groups)
        TB_PUSH(&run.benchmarks,
                describe_benchmark(tb_benchmark_named(catalogue, group.items[0]->benchmark)));
    return run;
}
