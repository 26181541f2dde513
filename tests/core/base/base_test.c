#include <math.h>
#include <zlib.h>

#include "core/base/npy.h"
#include "core/base/random.h"
#include "core/base/source.h"
#include "core/base/text.h"
#include "tests/support/scratch.h"

TestSuite(base, .init = scratch_enter, .fini = scratch_leave);

Test(base, numbers_are_shown_with_three_digits_and_a_unit) {
    cr_assert_str_eq(tb_show_seconds(97.14e-6).text, "97.1 us");
    cr_assert_str_eq(tb_show_seconds(0.9996e-3).text, "1.00 ms");
    cr_assert_str_eq(tb_show_seconds(4000).text, "4000 s");
    cr_assert_str_eq(tb_show_bytes(1.5e9).text, "1.50 GB");
    cr_assert_str_eq(tb_show_exactly(0.155).text, "0.155");
    cr_assert_str_eq(tb_show_exactly(0.1 + 0.2).text, "0.30000000000000004");
}

Test(base, an_interval_is_rounded_outwards) {
    cr_assert_str_eq(tb_show_interval(0.12349, 0.12351, 3).text, "0.123, 0.124");
    cr_assert_str_eq(tb_show_interval(-0.12301, -0.12299, 3).text, "-0.124, -0.122");
    cr_assert_str_eq(tb_show_interval(0.5, INFINITY, 3).text, "0.5, inf");
}

Test(base, the_nearest_word_is_suggested_only_if_it_is_near) {
    cr_assert_str_eq(tb_suggest("double,single,half", "singel").text, "; did you mean 'single'?");
    cr_assert_str_eq(tb_suggest("machine,lattice/dslash", "dslash").text,
                     "; did you mean 'lattice/dslash'?");
    cr_assert_str_empty(tb_suggest("double,single,half", "quadruple").text);
}

Test(base, a_list_holds_whole_words) {
    cr_assert(tb_listed("gpu-paper,gpu", "gpu"));
    cr_assert_not(tb_listed("gpu-paper,cpu", "gpu"));
}

Test(base, an_impossible_allocation_is_refused) {
    void *data = NULL;
    cr_assert_eq(tb_pool_take(scratch_pool(), INT64_MAX / 2, 8, &data), TB_NO_MEMORY);
    cr_assert_eq(tb_pool_take(scratch_pool(), INT64_C(1) << 50, 1, &data), TB_NO_MEMORY);
    assert_contains(tb_reason(), "1.13 PB");
}

// The known answer for a zero key and counter, from Random123's own vectors.
Test(base, the_random_stream_is_philox) {
    tb_random random = tb_random_stream(0, 0, 0);
    cr_assert_eq(tb_random_bits(&random), 0x9b00dbd8bc57ac4c);
    cr_assert_eq(tb_random_bits(&random), 0xe169c58d6627e8d5);
}

Test(base, gaussians_have_the_normal_moments) {
    enum { COUNT = 200000 };
    double *values = scratch_take(COUNT, sizeof *values), moments[5] = {0};
    tb_random random = tb_random_stream(7, 1, 2);
    tb_random_gaussians(&random, values, COUNT);
    for (int i = 0; i < 5 * COUNT; i++)
        moments[i % 5] += pow(values[i / 5], i % 5) / COUNT;
    cr_assert_float_eq(moments[1], 0, 0.01);
    cr_assert_float_eq(moments[2], 1, 0.015);
    cr_assert_float_eq(moments[4], 3, 0.1);
}

Test(base, arrays_survive_a_trip_through_npy_files) {
    tb_arrays saved = {0}, mapped = {0};
    double *reals = NULL;
    int64_t *count = NULL;
    assert_ok(tb_arrays_add(&saved, (tb_array){.name = "reals", .shape = {2, 3}}, &reals));
    assert_ok(tb_arrays_add(&saved, (tb_array){.name = "a.count", .type = TB_INT64}, &count));
    reals[5] = -2.5;
    *count = 42;
    assert_ok(tb_arrays_save(&saved, "deep/folder"));
    assert_contains(scratch_read("deep/folder/reals.npy", NULL) + 10,
                    "{'descr': '<f8', 'fortran_order': False, 'shape': (2,3,)}");
    assert_ok(tb_arrays_map(&mapped, "deep/folder"));
    cr_assert_eq(tb_arrays_find(&mapped, "reals")->shape[1], 3);
    cr_assert_eq(((double *)tb_arrays_data(&mapped, "reals"))[5], -2.5);
    cr_assert_eq(*(int64_t *)tb_arrays_data(&mapped, "a.count"), 42);
    tb_arrays_release(&saved);
    tb_arrays_release(&mapped);
}

Test(base, an_npy_shape_that_overflows_is_refused) {
    char file[256] = "\x93NUMPY\1\1\1\1{'descr': '<f8', 'shape': (4294967296,4294967296,)}";
    scratch_write("a.npy", file, sizeof file);
    assert_refused(tb_arrays_map(scratch_arrays(), "."), "not an array");
}

Test(base, a_gzip_bomb_is_refused_before_it_is_unpacked) {
    enum { PIECE = 1 << 20, PIECES = 300 };
    gzFile packer = gzopen("piece.gz", "w");
    gzwrite(packer, memset(scratch_take(PIECE, 1), 'A', PIECE), PIECE);
    gzclose(packer);
    size_t size = 0;
    const char *piece = scratch_read("piece.gz", &size);
    char *bomb = scratch_take(PIECES, size);
    for (size_t i = 0; i < PIECES; i++)
        memcpy(bomb + i * size, piece, size);
    scratch_write("bomb.gz", bomb, PIECES * size);
    tb_source source;
    assert_ok(tb_source_read("piece.gz", scratch_pool(), &source));
    assert_refused(tb_source_read("bomb.gz", scratch_pool(), &source), "over 500 times its size");
}
