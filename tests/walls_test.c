// The walls of docs/architecture.md: which file may include which.
#include <ftw.h>

#include "core/base/list.h"
#include "core/base/text.h"
#include "tests/support/scratch.h"

// Beside these, a file may include its own folder and core/base.
static const struct {
    const char *folder, *allowed;
} walls[] = {
    {"core/lattice/multigrid/", "core/lattice/"},
    {"core/", ""},
    {"datasets/", "core/"},
    {"reference/", "core/,reference/vector.h,reference/blas.h"},
    {"gpu/lattice/multigrid/", "core/,gpu/runtime/,gpu/lattice/"},
    {"gpu/", "core/,gpu/runtime/"},
    {"harness/api/", ""},
    {"harness/suites/", "core/,datasets/,reference/,gpu/,harness/api/,harness/suites/"},
    {"harness/results/", ""},
    {"harness/plugins/", "harness/api/,harness/results/record.h"},
    {"harness/python/", "harness/api/,harness/plugins/,harness/cli/command.h,harness/suites/"
                        "suites.h,gpu/runtime/device.h"},
    {"harness/run/guards/",
     "harness/api/,harness/results/,harness/plugins/,harness/run/,gpu/runtime/"},
    {"harness/run/", "harness/api/,harness/results/,harness/plugins/,gpu/runtime/,"
                     "harness/build_facts.h,harness/commit.h"},
    {"harness/compare/", "harness/results/"},
    {"harness/ab/", "harness/results/,harness/run/,harness/compare/"},
    {"harness/report/", "harness/results/,harness/compare/"},
    {"harness/figures/", "harness/results/,harness/report/"},
    {"harness/mpi/", "harness/run/,harness/suites/suites.h"},
    {"harness/cli/", "harness/,datasets/"},
};

static bool starts_with_any(const char *text, const char *prefixes) {
    for (const char *at = prefixes; *at; at += strcspn(at, ","), at += *at == ',')
        if (strncmp(text, at, strcspn(at, ",")) == 0)
            return true;
    return false;
}

static bool may_include(const char *file, const char *header) {
    const tb_words own = tb_show("core/base/,%.*s", (int)(strrchr(file, '/') + 1 - file), file);
    if (strstr(file, "/oracle")) // It shares no arithmetic or layout with what it judges.
        return strstr(header, "/oracle") ||
               starts_with_any(header, "core/base/memory.h,core/machine/tiles.h");
    for (int i = 0; i < TB_COUNT(walls); i++)
        if (starts_with_any(file, walls[i].folder))
            return !strstr(header, "..") &&
                   (starts_with_any(header, own.text) || starts_with_any(header, walls[i].allowed));
    return false;
}

typedef struct {
    const char *file, *header;
    bool is_library;
} include;

static TB_LIST(include) includes;

static int add_includes(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    const char *file = tb_sprintf("%s", path + strlen(TB_SOURCE_ROOT "/")),
               *directive = "#include ";
    for (const char *at = kind == FTW_F ? scratch_read(path, NULL) : "";
         (at = strstr(at, directive));) {
        at += strlen(directive) + 1;
        if (strchr("\"<", at[-1]))
            TB_PUSH(&includes,
                    {file, tb_sprintf("%.*s", (int)strcspn(at, "\">"), at), at[-1] == '<'});
    }
    return 0;
}

static void find_includes(void) {
    static const char *const floors[] = {TB_SOURCE_ROOT "/core", TB_SOURCE_ROOT "/datasets",
                                         TB_SOURCE_ROOT "/reference", TB_SOURCE_ROOT "/gpu",
                                         TB_SOURCE_ROOT "/harness"};
    scratch_enter();
    for (int i = 0; i < TB_COUNT(floors); i++)
        cr_assert_eq(nftw(floors[i], add_includes, 8, FTW_PHYS), 0);
    cr_assert_gt(includes.count, 100);
}

TestSuite(walls, .init = find_includes, .fini = scratch_leave);

Test(walls, no_include_crosses_one) {
    TB_EACH (i, includes)
        cr_expect(i.is_library || may_include(i.file, i.header), "%s includes %s", i.file,
                  i.header);
}

Test(walls, one_file_knows_the_json_libraries) {
    TB_EACH (i, includes)
        if (starts_with_any(i.header, "jansson,yajl"))
            cr_expect_str_eq(i.file, "core/base/json.c");
}

// A module is a header and the source of the same name.
static bool same_module(const char *a, const char *b) {
    return strncmp(a, b, strcspn(a, ".") + 1) == 0;
}

// A formula is a name that stands for an expression, so these two sources call each other. Their
// headers form no cycle.
static bool is_excused(include i) {
    return strcmp(i.file, "datasets/markov/scope.c") == 0 &&
           strcmp(i.header, "datasets/markov/evaluate.h") == 0;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool leads_to(const char *from, const char *to, tb_texts *seen) {
    if (!tb_add_text(seen, tb_before(from, ".")))
        return false;
    TB_EACH (i, includes)
        if (same_module(i.file, from) && !is_excused(i) &&
            (same_module(i.header, to) || leads_to(i.header, to, seen)))
            return true;
    return false;
}

Test(walls, no_modules_include_each_other) {
    TB_EACH (i, includes)
        if (!same_module(i.file, i.header) && !is_excused(i))
            cr_expect_not(leads_to(i.header, i.file, &(tb_texts){0}),
                          "%s includes %s, which leads back", i.file, i.header);
}

Test(walls, a_crossing_would_be_seen) {
    cr_assert(may_include("gpu/lattice/dslash.cu", "core/lattice/backend.h"));
    cr_assert_not(may_include("gpu/lattice/dslash.cu", "reference/lattice/oracle.h"));
    cr_assert_not(may_include("core/base/text.c", "core/lattice/su3.h"));
    cr_assert_not(may_include("harness/report/table.c", "harness/run/case.h"));
    cr_assert_not(may_include("reference/lattice/oracle.c", "core/lattice/geometry.h"));
}
