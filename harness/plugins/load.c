#include "harness/plugins/load.h"

#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <unistd.h>

#include "core/base/hash.h"
#include "harness/api/plugin.h"
#include "harness/plugins/probe.h"
#include "harness/plugins/python.h"
#include "harness/plugins/validate.h"

static struct {
    tb_catalogue catalogue; // Of copies, which may be changed.
    results_sources files, imports;
    tb_values owners; // From "BENCHMARK" and from "BENCHMARK IMPL" to the path of its plug-in.
} loaded;

// Replaces a list of pointers that ends in NULL by a copy with one more.
static void append(void *list, const void *item) {
    const void *const *old = NULL;
    int count = 0;
    memcpy(&old, list, sizeof old);
    while (old && old[count])
        count++;
    const void **longer = tb_alloc(count + 2, sizeof(void *));
    for (int i = 0; i <= count; i++)
        longer[i] = i < count ? old[i] : item;
    memcpy(list, &longer, sizeof longer);
}

// A plug-in, or a library of its own, may call setlocale at any time. That leaves a thread with a
// locale of its own alone, so this one goes on reading and writing numbers and letters as before.
static void keep_c_locale(void) {
    uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void start(const tb_catalogue *base) {
    if (loaded.catalogue.benchmarks)
        return;
    keep_c_locale();
    loaded.catalogue = (tb_catalogue){NULL, base->bandwidth, base->flops};
    for (const tb_benchmark *const *each = base->benchmarks; *each; each++)
        append(&loaded.catalogue.benchmarks, TB_CLONE(*each));
}

static tb_status add_benchmark(const char *path, const tb_benchmark *offered) {
    tb_benchmark whole = *offered;
    TB_TRY(plugins_complete_benchmark(&whole));
    if (tb_benchmark_named(&loaded.catalogue, whole.name))
        return TB_FAIL(TB_BAD_INPUT, "there is a benchmark '%s' already", whole.name);
    tb_set_text(&loaded.owners, whole.name, path);
    append(&loaded.catalogue.benchmarks, TB_CLONE(&whole));
    return TB_OK;
}

static const char *owner_key(const tb_benchmark *benchmark,
                             const tb_implementation *implementation) {
    return tb_sprintf("%s %s", benchmark->name, implementation->name);
}

static tb_status add_implementation(const char *path, const tb_addition *addition) {
    tb_benchmark *benchmark =
        (tb_benchmark *)tb_benchmark_named(&loaded.catalogue, addition->benchmark);
    if (!benchmark)
        return TB_FAIL(TB_BAD_INPUT, "it adds to the benchmark '%s', and there is none",
                       addition->benchmark);
    TB_TRY(plugins_check_implementation(addition->implementation));
    if (tb_implementation_named(benchmark, addition->implementation->name))
        return TB_FAIL(TB_BAD_INPUT, "%s has an implementation '%s' already", benchmark->name,
                       addition->implementation->name);
    tb_set_text(&loaded.owners, owner_key(benchmark, addition->implementation), path);
    append(&benchmark->implementations, addition->implementation);
    return TB_OK;
}

int plugins_divert_output(void) {
    fflush(stdout);
    const int output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return output;
}

void plugins_restore_output(int output) {
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
}

// Python keeps the harness's symbols to itself, so that those of its BLAS meet no other library's.
static void share_symbols(void) {
    Dl_info harness;
    if (plugins_python() && dladdr(&loaded, &harness))
        dlopen(harness.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

// Another version may want functions that this program lacks, so its number is read without them.
static tb_status find_offer(const char *path, const tb_plugin **offer) {
    share_symbols();
    void *whole = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!whole)
        tb_set_reason("it cannot be loaded: %s", dlerror());
    void *library = whole ? whole : dlopen(path, RTLD_LAZY | RTLD_LOCAL);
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
    const int output = plugins_divert_output();
    const bool is_python = plugins_python() && plugins_is_python(path);
    const tb_status status = (is_python ? plugins_python() : find_offer)(path, &offer);
    plugins_restore_output(output);
    if (status != TB_OK || !offer)
        return status;
    const int before = loaded.owners.members.count;
    for (const tb_benchmark *const *each = offer->benchmarks; each && *each; each++)
        TB_TRY(add_benchmark(path, *each));
    for (const tb_addition *each = offer->additions; each && each->benchmark; each++)
        TB_TRY(add_implementation(path, each));
    return loaded.owners.members.count > before ? TB_OK : TB_FAIL(TB_BAD_INPUT, "it adds nothing");
}

static void try_to_load(const void *path) {
    load(path);
}

static tb_status load_once(const char *path, bool probed) {
    tb_words hash = {""};
    TB_EACH (file, loaded.files)
        if (strcmp(file.path, path) == 0)
            return TB_OK;
    if (probed) {
        TB_TRY(tb_sha256_of_file(path, &hash));
        if (!plugins_is_python(path) && plugins_probe(try_to_load, path) != TB_OK)
            return TB_FAIL(TB_BAD_INPUT, "while it was loaded, it %s", tb_reason());
    }
    TB_PUSH(&loaded.files, {.path = tb_sprintf("%s", path), .sha256 = tb_sprintf("%s", hash.text)});
    return load(path);
}

// What is known of plug-ins lasts as long as they do, and so is in the thread's own arena.
tb_status plugins_load(const tb_catalogue **catalogue, tb_texts paths, bool probed) {
    TB_EACH (given, paths) {
        char *path = realpath(given, NULL);
        tb_arena *outer = tb_use_arena(NULL);
        start(*catalogue);
        const tb_status status =
            path ? load_once(path, probed) : TB_FAIL(TB_BAD_INPUT, "%s", strerror(errno));
        tb_use_arena(outer);
        free(path);
        if (status != TB_OK)
            return TB_FAIL(status, "the plug-in %s: %s", given, tb_reason());
        *catalogue = &loaded.catalogue;
    }
    return TB_OK;
}

tb_status plugins_add_own(const tb_catalogue *catalogue, const tb_benchmark *offered,
                          const tb_benchmark **added) {
    tb_arena *outer = tb_use_arena(NULL);
    start(catalogue);
    const tb_status status = add_benchmark("", offered);
    tb_use_arena(outer);
    *added = tb_benchmark_named(&loaded.catalogue, offered->name);
    return status;
}

tb_status plugins_note_import(const char *path) {
    tb_words hash;
    TB_TRY(tb_sha256_of_file(path, &hash));
    TB_PUSH(&loaded.imports,
            {.path = tb_sprintf("%s", path), .sha256 = tb_sprintf("%s", hash.text)});
    return TB_OK;
}

results_sources plugins_loaded(void) {
    results_sources all = loaded.files;
    TB_EXTEND(&all, loaded.imports);
    return all;
}

tb_texts plugins_needed_by(const tb_benchmark *benchmark, const tb_implementation *implementation) {
    tb_texts paths = TB_TEXTS_OF(tb_text(&loaded.owners, benchmark->name));
    if (loaded.files.count > 0)
        tb_add_texts(&paths,
                     TB_TEXTS_OF(tb_text(&loaded.owners, owner_key(benchmark, implementation))));
    return paths;
}

bool plugins_have_benchmark(const tb_benchmark *benchmark) {
    return tb_has(&loaded.owners, benchmark->name);
}

// One function may serve several benchmarks of a suite, and so ask for the axes of any.
void plugins_watch_axes(const tb_benchmark *benchmark, const tb_values *axes) {
    tb_texts names = TB_TEXTS_OF("impl", "threads", "seed", "ranks", "precision");
    for (const tb_benchmark *const *each = loaded.catalogue.benchmarks; *each; each++)
        if (strncmp((*each)->name, benchmark->name, strcspn(benchmark->name, "/") + 1) == 0)
            for (const tb_axis *const *axis = (*each)->axes; *axis; axis++)
                tb_add_text(&names, (*axis)->name);
    tb_begin_watch(axes, tb_join(names, ","));
}
