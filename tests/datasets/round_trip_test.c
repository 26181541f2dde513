// Each reader reads back what its writer wrote, whatever that is.
#include <math.h>

#include "core/base/json.h"
#include "core/base/npy.h"
#include "datasets/lattice/gauge_file.h"
#include "datasets/lattice/generate.h"
#include "tests/support/circuit.h"
#include "tests/support/lattice.h"
#include "tests/support/phylo.h"
#include "tests/support/property.h"

enum { TRIALS = 12 };

TestSuite(round_trip, .init = property_enter, .fini = scratch_leave);

static uint64_t draw_seed(void) {
    return (uint64_t)draw_integer(0, 1000000);
}

static void assert_equal(tb_value a, tb_value b) { // NOLINT(misc-no-recursion)
    cr_assert(a.kind == b.kind && a.count == b.count);
    if (a.kind == TB_VALUE_BOOLEAN)
        cr_assert_eq(a.boolean, b.boolean);
    if (tb_is_number(a)) // Reals too are held to their bits.
        cr_assert_eq(a.integer, b.integer);
    cr_assert_str_eq(tb_string_of(a), tb_string_of(b));
    for (int i = 0; i < a.count; i++)
        assert_equal(a.items[i], b.items[i]);
    if (a.kind == TB_VALUE_NAMED) {
        cr_assert_eq(a.named->members.count, b.named->members.count);
        TB_EACH (member, a.named->members)
            assert_equal(member.value, tb_get(b.named, member.name));
    }
}

Test(round_trip, json) {
    for (int trial = 0; trial < 50 * TRIALS; trial++) {
        const tb_value value = draw_value(3);
        const char *text = tb_json(value, draw_integer(TB_JSON_LINE, TB_JSON_INDENTED));
        tb_value read;
        assert_ok(tb_parse_json(text, strlen(text), &read));
        assert_equal(read, value);
    }
}

Test(round_trip, npy) {
    for (int trial = 0; trial < TRIALS; trial++) {
        tb_arrays *written = scratch_arrays(), *read = scratch_arrays();
        tb_array array = {"drawn", .type = draw_integer(TB_FLOAT64, TB_UINT8)};
        unsigned char *bytes = NULL;
        for (int rank = draw_integer(0, TB_MAX_RANK); rank > 0; rank--)
            array.shape[rank - 1] = draw_integer(1, 3);
        assert_ok(tb_arrays_add(written, array, &bytes));
        for (size_t i = 0; i < tb_array_bytes(&array); i++)
            bytes[i] = (unsigned char)draw_integer(0, 255);
        assert_ok(tb_arrays_save(written, tb_sprintf("%d", trial)));
        assert_ok(tb_arrays_map(read, tb_sprintf("%d", trial)));
        cr_assert(read->count == 1 && tb_same_shape(read->items, written->items) &&
                  tb_same_data(read->items, written->items));
    }
}

Test(round_trip, nersc_and_ildg) {
    for (int trial = 0; trial < TRIALS; trial++) {
        tb_texts extents = {0};
        for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++)
            TB_PUSH(&extents, tb_sprintf("%d", 2 * draw_integer(1, 3)));
        const char *volume = tb_join(extents, "x"), *path = tb_sprintf("%d", trial);
        const lattice_gauge written = test_gauge("unit", volume), read = test_gauge("unit", volume);
        lattice_file file;
        assert_ok(lattice_generate_gauge("random", 0, draw_seed(), &written));
        assert_ok(lattice_file_write(path, trial % 2 ? "nersc" : "ildg", &written));
        assert_ok(lattice_file_open(path, NULL, &file));
        cr_assert_arr_eq(file.geometry.extent, read.geometry.extent, sizeof read.geometry.extent);
        assert_ok(lattice_file_read(&file, &read));
        lattice_file_close(&file);
        cr_assert_arr_eq(read.links, written.links,
                         (size_t)read.geometry.sites * LATTICE_DIMENSIONS * sizeof(su3));
    }
}

Test(round_trip, fasta_and_newick) {
    static const char *const models[] = {"JC", "HKY+G4", "WAG", "GY"};
    static const char *const arrays[] = {"parents", "lengths", "tips", "counts", "taxon_names"};
    for (int trial = 0; trial < TRIALS; trial++) {
        phylo_recipe recipe = {.model = models[trial % TB_COUNT(models)], .length_scale = 1};
        recipe.taxa = draw_integer(5, 30);
        recipe.patterns = draw_integer(1, 40);
        recipe.seed = draw_seed();
        tb_arrays *written = scratch_arrays();
        phylo_parts parts = {0};
        assert_ok(phylo_make_problem(&recipe, &parts, written));
        assert_ok(tb_write_file("a.fasta", phylo_fasta_write, &parts));
        assert_ok(tb_write_file("a.nwk", phylo_newick_write, &parts.tree));
        tb_pool_release(&parts.pool);
        const tb_arrays *read =
            test_recipe((phylo_recipe){"a.fasta", "a.nwk", .model = recipe.model});
        for (int i = 0; i < TB_COUNT(arrays); i++) {
            const tb_array *a = tb_arrays_find(read, arrays[i]),
                           *b = tb_arrays_find(written, arrays[i]);
            cr_assert(tb_same_shape(a, b) && tb_same_data(a, b), "%s under %s", arrays[i],
                      recipe.model);
        }
    }
}

// The file has single nodes and logarithms, so what must survive is the distribution.
Test(round_trip, jpc) {
    static const char *const structures[] = {"hmm", "hclt-heap", "hclt-comb"};
    enum { ROWS = 5 };
    for (int trial = 0; trial < TRIALS; trial++) {
        circuit_recipe recipe = {structures[trial % TB_COUNT(structures)], .rows = ROWS,
                                 .missing = 0.2};
        recipe.latents = draw_integer(1, 6);
        const int side = draw_integer(2, 3);
        recipe.variables = (int64_t)side * side;
        recipe.categories = draw_integer(2, 5);
        recipe.seed = draw_seed();
        const test_circuit written = test_make_circuit(recipe);
        assert_ok(tb_write_file("a.jpc", circuit_jpc_write, &written.graph));
        test_circuit read = test_make_circuit((circuit_recipe){"a.jpc", .rows = 1});
        read.data = written.data;
        cr_assert_eq(read.graph.parameter_count, written.graph.parameter_count);
        // Each row meets the updates of those before it, which tell whether the ties have held.
        const circuit_settings training = {CIRCUIT_EM, .batch = 1, .step = 0.5, .pseudocount = 1};
        const double *got = test_evaluate("oracle", &read, training).log_likelihoods,
                     *expected = test_evaluate("oracle", &written, training).log_likelihoods;
        for (int row = 0; row < ROWS; row++)
            cr_assert_float_eq(got[row], expected[row], 1e-13);
    }
}
