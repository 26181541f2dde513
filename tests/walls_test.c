// The walls of docs/architecture.md: which folder may include which.
#include <ftw.h>

#include "core/base/text.h"
#include "tests/support/scratch.h"

// Beside these, a file may include its own folder and core/base.
static const struct {
    const char *folder, *allowed;
} walls[] = {
    {"core/", ""},
    {"datasets/", "core/"},
    {"reference/", "core/,reference/vector.h,reference/blas.h"},
    {"gpu/", "core/,gpu/runtime/"},
    {"harness/api/", ""},
    {"harness/suites/", "core/,datasets/,reference/,gpu/,harness/api/,harness/suites/"},
    {"harness/run/",
     "harness/api/,harness/results/,gpu/runtime/,harness/build_facts.h,harness/commit.h"},
    {"harness/results/", ""},
    {"harness/compare/", "harness/results/"},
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

static int includes_seen;

static int check_file(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    const char *file = path + strlen(TB_SOURCE_ROOT "/"), *directive = "#include \"";
    for (const char *at = kind == FTW_F ? scratch_read(path, NULL) : "";
         (at = strstr(at, directive));) {
        at += strlen(directive);
        const tb_words header = tb_show("%.*s", (int)strcspn(at, "\""), at);
        cr_expect(may_include(file, header.text), "%s includes %s", file, header.text);
        includes_seen++;
    }
    return 0;
}

TestSuite(walls, .init = scratch_enter, .fini = scratch_leave);

Test(walls, no_include_crosses_one) {
    static const char *const floors[] = {TB_SOURCE_ROOT "/core", TB_SOURCE_ROOT "/datasets",
                                         TB_SOURCE_ROOT "/reference", TB_SOURCE_ROOT "/gpu",
                                         TB_SOURCE_ROOT "/harness"};
    for (int i = 0; i < TB_COUNT(floors); i++)
        cr_assert_eq(nftw(floors[i], check_file, 8, FTW_PHYS), 0);
    cr_assert_gt(includes_seen, 100);
}

Test(walls, a_crossing_would_be_seen) {
    cr_assert(may_include("gpu/lattice/dslash.cu", "core/lattice/backend.h"));
    cr_assert_not(may_include("gpu/lattice/dslash.cu", "reference/lattice/oracle.h"));
    cr_assert_not(may_include("core/base/text.c", "core/lattice/su3.h"));
    cr_assert_not(may_include("harness/report/table.c", "harness/run/case.h"));
    cr_assert_not(may_include("reference/lattice/oracle.c", "core/lattice/geometry.h"));
}
