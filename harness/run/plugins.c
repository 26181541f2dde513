#include "harness/run/plugins.h"

#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/api/plugin.h"
#include "harness/run/adoption.h"
#include "harness/run/hash.h"
#include "harness/run/rehearsal.h"

static struct {
    tb_pool pool;
    tb_catalogue catalogue; // Of copies, which may be changed.
    json_t *files;
    json_t *owners; // From "BENCHMARK" and from "BENCHMARK IMPL" to the path of its plug-in.
} loaded;

// Replaces a list of pointers that ends in NULL by a copy with one more.
static tb_status append(void *list, const void *item) {
    const void *const *old = NULL, **longer = NULL;
    int64_t count = 0;
    memcpy(&old, list, sizeof old);
    while (old && old[count])
        count++;
    TB_TRY(tb_pool_take(&loaded.pool, count + 2, sizeof(void *), &longer));
    for (int64_t i = 0; i <= count; i++)
        longer[i] = i < count ? old[i] : item;
    memcpy(list, &longer, sizeof longer);
    return TB_OK;
}

static tb_status add_copy(const tb_benchmark *benchmark, tb_benchmark **copy) {
    TB_TRY(tb_pool_take(&loaded.pool, 1, sizeof **copy, copy));
    **copy = *benchmark;
    return append(&loaded.catalogue.benchmarks, *copy);
}

// A plug-in, or a library of its own, may call setlocale at any time. That leaves a thread with a
// locale of its own alone, so this one goes on reading and writing numbers and letters as before.
static void keep_c_locale(void) {
    uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static tb_status start(const tb_catalogue *base) {
    keep_c_locale();
    loaded.catalogue = (tb_catalogue){NULL, base->bandwidth, base->flops};
    loaded.files = json_array();
    loaded.owners = json_object();
    for (const tb_benchmark *const *each = base->benchmarks; *each; each++)
        TB_TRY(add_copy(*each, &(tb_benchmark *){NULL}));
    return TB_OK;
}

static tb_status add_benchmark(const char *path, const tb_benchmark *offered) {
    tb_benchmark whole = *offered;
    TB_TRY(run_complete_benchmark(&whole));
    if (run_benchmark_named(&loaded.catalogue, whole.name))
        return TB_FAIL(TB_BAD_INPUT, "there is a benchmark '%s' already", whole.name);
    tb_set_text(loaded.owners, whole.name, path);
    return add_copy(&whole, &(tb_benchmark *){NULL});
}

static char *owner_key(const tb_benchmark *benchmark, const tb_implementation *implementation) {
    return tb_format("%s %s", benchmark->name, implementation->name);
}

static tb_status add_implementation(const char *path, const tb_addition *addition) {
    tb_benchmark *benchmark =
        (tb_benchmark *)run_benchmark_named(&loaded.catalogue, addition->benchmark);
    if (!benchmark)
        return TB_FAIL(TB_BAD_INPUT, "it adds to the benchmark '%s', and there is none",
                       addition->benchmark);
    TB_TRY(run_check_implementation(addition->implementation));
    if (run_implementation_named(benchmark, addition->implementation->name))
        return TB_FAIL(TB_BAD_INPUT, "%s has an implementation '%s' already", benchmark->name,
                       addition->implementation->name);
    char *key = owner_key(benchmark, addition->implementation);
    tb_set_text(loaded.owners, key, path);
    free(key);
    return append(&benchmark->implementations, addition->implementation);
}

int run_divert_output(void) {
    fflush(stdout);
    const int output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return output;
}

void run_restore_output(int output) {
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
}

static void *open_library(const char *path, int mode) {
    const int output = run_divert_output();
    void *library = dlopen(path, mode | RTLD_LOCAL);
    run_restore_output(output);
    return library;
}

// Another version may want functions that this program lacks, so its number is read without them.
static tb_status find_offer(const char *path, const tb_plugin **offer) {
    void *whole = open_library(path, RTLD_NOW);
    if (!whole)
        tb_set_reason("it cannot be loaded: %s", dlerror());
    void *library = whole ? whole : open_library(path, RTLD_LAZY);
    *offer = library ? dlsym(library, "twinbench_plugin") : NULL;
    if (*offer && (*offer)->version != TB_API_VERSION)
        return TB_FAIL(TB_BAD_INPUT,
                       "it is for version %d of the interface, and this twinbench has version %d; "
                       "compile it again",
                       (*offer)->version, TB_API_VERSION);
    if (!whole)
        return TB_BAD_INPUT;
    return *offer ? TB_OK
                  : TB_FAIL(TB_BAD_INPUT,
                            "it is no plug-in, since it does not define twinbench_plugin");
}

static tb_status load(const char *path) {
    const tb_plugin *offer = NULL;
    TB_TRY(find_offer(path, &offer));
    const size_t before = json_object_size(loaded.owners);
    for (const tb_benchmark *const *each = offer->benchmarks; each && *each; each++)
        TB_TRY(add_benchmark(path, *each));
    for (const tb_addition *each = offer->additions; each && each->benchmark; each++)
        TB_TRY(add_implementation(path, each));
    return json_object_size(loaded.owners) > before ? TB_OK
                                                    : TB_FAIL(TB_BAD_INPUT, "it adds nothing");
}

static void try_to_load(const void *path) {
    load(path);
}

static tb_status load_once(const char *path, bool rehearsed) {
    tb_words hash = {""};
    for (size_t i = 0; i < json_array_size(loaded.files); i++)
        if (tb_json_is(json_array_get(loaded.files, i), "path", path))
            return TB_OK;
    if (rehearsed) {
        TB_TRY(run_sha256_of_file(path, &hash));
        if (run_rehearse(try_to_load, path) != TB_OK)
            return TB_FAIL(TB_BAD_INPUT, "while it was loaded, it %s", tb_reason());
    }
    json_array_append_new(loaded.files,
                          json_pack("{so ss}", "path", tb_json_string(path), "sha256", hash.text));
    return load(path);
}

tb_status run_load_plugins(const tb_catalogue **catalogue, const json_t *paths, bool rehearsed) {
    if (json_array_size(paths) > 0 && !loaded.files)
        TB_TRY(start(*catalogue));
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *given = json_string_value(json_array_get(paths, i));
        char *path = realpath(given, NULL);
        const tb_status status =
            path ? load_once(path, rehearsed) : TB_FAIL(TB_BAD_INPUT, "%s", strerror(errno));
        free(path);
        if (status != TB_OK)
            return TB_FAIL(status, "the plug-in %s: %s", given, tb_reason());
        *catalogue = &loaded.catalogue;
    }
    return TB_OK;
}

json_t *run_plugins_of(const run_case *subject) {
    if (!loaded.owners)
        return NULL;
    char *key = owner_key(subject->benchmark, subject->implementation);
    json_t *first = json_object_get(loaded.owners, subject->benchmark->name),
           *second = json_object_get(loaded.owners, key);
    free(key);
    return first || second ? json_pack("[O*O*]", first, json_equal(first, second) ? NULL : second)
                           : NULL;
}

bool run_is_from_plugin(const run_case *subject) {
    json_t *paths = run_plugins_of(subject);
    const bool found = paths != NULL;
    json_decref(paths);
    return found;
}

bool run_benchmark_is_from_plugin(const tb_benchmark *benchmark) {
    return json_object_get(loaded.owners, benchmark->name);
}

// One function may serve several benchmarks of a suite, and so ask for the axes of any.
void run_watch_axes(const run_case *subject) {
    if (!run_is_from_plugin(subject))
        return;
    char *names = tb_copy("impl,threads,seed,ranks,precision");
    const char *own = subject->benchmark->name;
    for (const tb_benchmark *const *each = loaded.catalogue.benchmarks; *each; each++)
        if (strncmp((*each)->name, own, strcspn(own, "/") + 1) == 0)
            for (const tb_axis *const *axis = (*each)->axes; *axis; axis++)
                tb_list_add(&names, (*axis)->name);
    tb_begin_watch(subject->axes, names);
}

tb_status run_add_as_plugin(const tb_catalogue *catalogue, const tb_benchmark *offered,
                            const tb_benchmark **added) {
    TB_TRY(loaded.files ? TB_OK : start(catalogue));
    TB_TRY(add_benchmark("", offered));
    *added = run_benchmark_named(&loaded.catalogue, offered->name);
    return TB_OK;
}

json_t *run_loaded_plugins(void) {
    return loaded.files;
}
