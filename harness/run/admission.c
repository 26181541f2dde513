#include "harness/run/admission.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "harness/run/hash.h"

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

bool run_plan_wants_gpu(const json_t *plan) {
    for (size_t i = 0; i < json_array_size(plan); i++)
        if (tb_json_is(json_array_get(plan, i), "device", "gpu"))
            return true;
    return false;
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

static char *input_file(const tb_axis *axis, const char *text) {
    if (text && axis->input_file)
        return axis->input_file(text);
    return text && axis->kind == TB_FILES && !(axis->choices && tb_listed(axis->choices, text))
               ? tb_copy(text)
               : NULL;
}

// `hashes` remembers files from case to case.
static tb_status record_input(const char *axis, const char *path, json_t *hashes, json_t *record) {
    if (!json_object_get(hashes, path)) {
        tb_words hash;
        TB_TRY(run_sha256_of_file(path, &hash));
        json_object_set_new(hashes, path, json_string(hash.text));
    }
    json_object_set_new(
        tb_json_member(record, "inputs", json_object), axis,
        json_pack("{ss sO}", "path", path, "sha256", json_object_get(hashes, path)));
    return TB_OK;
}

static tb_status record_companions(const tb_axis *axis, const char *path, json_t *hashes,
                                   json_t *record) {
    for (const char *at = axis->companions; at && *at; at += strcspn(at, ","), at += *at == ',') {
        const tb_words kind = tb_show("%.*s", (int)strcspn(at, ","), at);
        char *beside = axis->companion(path, kind.text);
        const tb_status status = beside ? record_input(tb_show("%s.%s", axis->name, kind.text).text,
                                                       beside, hashes, record)
                                        : TB_OK;
        free(beside);
        TB_TRY(status);
    }
    return TB_OK;
}

static tb_status record_inputs(const run_case *subject, json_t *hashes, json_t *record) {
    for (const tb_axis *const *each = subject->benchmark->axes; *each; each++) {
        char *path = input_file(*each, tb_text(subject->axes, (*each)->name));
        tb_status status = path ? record_input((*each)->name, path, hashes, record) : TB_OK;
        if (status != TB_OK && (*each)->choices)
            status = TB_FAIL(status, "%s; --%s also takes %s", tb_reason(), (*each)->name,
                             (*each)->choices);
        if (path && status == TB_OK)
            status = record_companions(*each, path, hashes, record);
        free(path);
        TB_TRY(status);
    }
    return TB_OK;
}

// Whether these files, with these values of the axes that bear on them, have not come before.
static bool is_new(const run_case *subject, const json_t *record, json_t *validated) {
    const char *bearing = subject->benchmark->validation_axes, *name = NULL;
    json_t *what = json_object(), *value = NULL;
    json_object_update(what, json_object_get(record, "inputs"));
    json_object_foreach (subject->axes, name, value) {
        if (bearing && tb_listed(bearing, name))
            json_object_set(what, tb_show("--%s", name).text, value);
    }
    char *key = tb_json_key(what);
    const bool fresh = json_object_size(what) > 0 && !json_object_get(validated, key);
    json_object_set_new(validated, key, what);
    free(key);
    return fresh;
}

static tb_status validate_inputs(const run_case *subject, json_t *validated, json_t *record) {
    if (!subject->benchmark->validate || !is_new(subject, record, validated))
        return TB_OK;
    json_t *remarks = json_object();
    const tb_status status = subject->benchmark->validate(subject->axes, remarks);
    if (status == TB_OK && tb_has(remarks, "warning"))
        json_object_set(record, "warning", json_object_get(remarks, "warning"));
    json_decref(remarks);
    return status;
}

tb_status run_admit(const tb_catalogue *catalogue, const run_gpu *gpu, json_t *plan) {
    const double available_bytes = tb_available_bytes();
    json_t *hashes = json_object(), *validated = json_object();
    tb_status status = TB_OK;
    for (size_t i = 0; i < json_array_size(plan) && status == TB_OK; i++) {
        json_t *record = json_array_get(plan, i);
        if (!run_is_admitted(record))
            continue;
        const run_case subject = run_case_of_record(catalogue, record);
        const tb_status verdict = check_case(&subject, gpu, available_bytes);
        json_t *outcome = verdict == TB_OK ? json_object() : run_outcome_of(verdict, tb_reason());
        if (verdict != TB_NO_MEMORY)
            status = record_inputs(&subject, hashes, record);
        if (status == TB_OK && verdict == TB_OK)
            status = validate_inputs(&subject, validated, record);
        json_object_update_new(record, outcome);
    }
    json_decref(validated);
    json_decref(hashes);
    return status;
}
