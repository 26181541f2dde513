#include "harness/run/preflight.h"

#include <omp.h>

#include "core/base/hash.h"
#include "core/base/json.h"

run_gpu run_find_gpu(int device) {
    run_gpu gpu = {0};
    gpu.present = gpu_describe(device, &gpu.description) == TB_OK;
    if (!gpu.present)
        snprintf(gpu.absence, sizeof gpu.absence, "%s", tb_reason());
    return gpu;
}

int run_choose_gpu(int task) {
    int cards = 0;
    while (cards <= task && run_find_gpu(cards).present)
        cards++;
    return cards > 0 ? task % cards : 0;
}

bool run_plan_wants_gpu(results_cases plan) {
    return results_keep(plan, results_on_gpu).count > 0;
}

static tb_status check_case(const run_case *subject, const run_gpu *gpu, double available_bytes) {
    const tb_implementation *implementation = subject->implementation;
    if (implementation->device == TB_GPU && !gpu->present)
        return TB_FAIL(TB_UNSUPPORTED, "%s", gpu->absence);
    if (tb_integer(subject->axes, "threads") > omp_get_thread_limit())
        return TB_FAIL(TB_UNSUPPORTED, "OMP_THREAD_LIMIT is %d, which is less than --threads",
                       omp_get_thread_limit());
    tb_set_reason("the implementation does not take this case");
    if (implementation->supports)
        TB_TRY(implementation->supports(subject->axes));
    const tb_needs needs = subject->benchmark->needs(subject->axes, implementation->device);
    if (needs.rate_kernel && !tb_listed("fma,gemm", needs.rate_kernel))
        return TB_FAIL(TB_SYSTEM_ERROR, "its rate_kernel '%s' is neither fma nor gemm",
                       needs.rate_kernel);
    if (needs.host_bytes > available_bytes)
        return TB_FAIL(TB_NO_MEMORY, "needs %s of memory, and %s is available",
                       tb_show_bytes(needs.host_bytes).text, tb_show_bytes(available_bytes).text);
    if (implementation->device == TB_GPU && needs.device_bytes > gpu->description.memory_bytes)
        return TB_FAIL(TB_NO_MEMORY, "needs %s of GPU memory, and the card has %s",
                       tb_show_bytes(needs.device_bytes).text,
                       tb_show_bytes(gpu->description.memory_bytes).text);
    return TB_OK;
}

// Files are hashed and validated once, however many cases have them.
typedef struct {
    tb_map places; // From each path to its place among the hashes.
    tb_texts hashes;
    tb_map validated;
} known_files;

// It takes over the path, which may be NULL.
static tb_status record_input(known_files *m, const char *axis, char *own_path,
                              results_case *record) {
    if (!own_path)
        return TB_OK;
    const char *path = tb_sprintf("%s", own_path);
    free(own_path);
    const int64_t place = tb_map_intern_text(&m->places, path, m->hashes.count);
    if (place == m->hashes.count) {
        tb_words hash;
        TB_TRY(tb_sha256_of_file(path, &hash));
        TB_PUSH(&m->hashes, tb_sprintf("%s", hash.text));
    }
    TB_PUSH(&record->inputs, {axis, path, m->hashes.items[place], NULL});
    return TB_OK;
}

static char *input_file(const tb_axis *axis, const char *text) {
    if (text && axis->input_file)
        return axis->input_file(text);
    return text && axis->kind == TB_FILES && !tb_listed(axis->choices, text) ? tb_copy(text) : NULL;
}

static tb_status record_inputs(known_files *m, const tb_axis *axis, results_case *record) {
    const int place = record->inputs.count;
    const tb_status status =
        record_input(m, axis->name, input_file(axis, tb_text(record->axes, axis->name)), record);
    if (status != TB_OK && axis->choices)
        return TB_FAIL(status, "%s; --%s also takes %s", tb_reason(), axis->name, axis->choices);
    if (record->inputs.count == place || !axis->companions)
        return status;
    const tb_texts kinds = tb_split(axis->companions, ",");
    TB_EACH (kind, kinds)
        TB_TRY(record_input(m, tb_sprintf("%s.%s", axis->name, kind),
                            axis->companion(record->inputs.items[place].path, kind), record));
    return TB_OK;
}

// Whether these files, with these values of the axes that bear on them, have not come before.
static bool is_new(known_files *m, const tb_benchmark *benchmark, const results_case *record) {
    uint64_t hash = 0;
    TB_EACH (input, record->inputs)
        hash = tb_hash_value(hash + tb_hash_text(input.name), tb_text_value(input.path));
    TB_EACH (axis, record->axes->members)
        if (tb_listed(benchmark->validation_axes, axis.name))
            hash = tb_hash_value(hash + tb_hash_text(axis.name), axis.value);
    return hash != 0 && tb_map_add(&m->validated, hash);
}

static tb_status settle_case(known_files *m, const run_case *subject, tb_status verdict,
                             results_case *record) {
    const tb_benchmark *benchmark = subject->benchmark;
    tb_values remarks = {0};
    if (verdict != TB_OK)
        run_set_trouble(record, verdict, tb_reason());
    for (const tb_axis *const *axis = benchmark->axes; *axis && verdict != TB_NO_MEMORY; axis++)
        TB_TRY(record_inputs(m, *axis, record));
    if (verdict == TB_OK && benchmark->validate && is_new(m, benchmark, record))
        TB_TRY(benchmark->validate(subject->axes, &remarks));
    record->warning = tb_string_of(tb_get(&remarks, "warning"));
    return TB_OK;
}

tb_status run_preflight(const tb_catalogue *catalogue, const run_gpu *gpu, results_cases plan) {
    const double available_bytes = tb_available_bytes();
    const results_cases open = results_with_status(plan, RESULTS_PLANNED);
    known_files m = {.places.in_arena = true, .validated.in_arena = true};
    TB_EACH (c, open) {
        const run_case subject = run_case_of(catalogue, c);
        TB_TRY(settle_case(&m, &subject, check_case(&subject, gpu, available_bytes), c));
    }
    return TB_OK;
}
