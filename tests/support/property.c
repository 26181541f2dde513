#include "tests/support/property.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "core/base/random.h"
#include "core/base/text.h"

static tb_random stream;

void property_enter(void) {
    const char *given = getenv("TWINBENCH_TEST_SEED");
    int64_t seed = 1;
    scratch_enter();
    cr_assert(!given || tb_parse_integer(given, &seed), "TWINBENCH_TEST_SEED is no whole number");
    fprintf(stderr, "%s/%s: TWINBENCH_TEST_SEED=%" PRId64 "\n", criterion_current_suite->name,
            criterion_current_test->name, seed);
    stream = tb_random_stream((uint64_t)seed, 0, 0);
}

int draw_integer(int least, int most) {
    return least + (int)(tb_random_bits(&stream) % (uint64_t)(most - least + 1));
}

bool draw_coin(void) {
    return draw_integer(0, 1);
}

double draw_uniform(void) {
    return tb_random_uniform(&stream);
}

double draw_real(void) {
    static const double edges[] = {0, -0.0, 1, 0.1, 1e15, 0x1p53, 0x1p63, DBL_MAX, DBL_TRUE_MIN};
    if (draw_integer(0, 3) == 0)
        return edges[draw_integer(0, TB_COUNT(edges) - 1)];
    const double fraction = 2 * draw_uniform() - 1;
    return ldexp(fraction, draw_integer(-1000, 1000));
}

const char *draw_text(void) {
    static const char *const pieces[] = {"a", "Z", "7",  " ",  "\"", "'",    "\\", ",",  "/",
                                         "=", "{", "%s", "\n", "\t", "\x1b", "é",  "中", "😀"};
    tb_texts drawn = {0};
    for (int count = draw_integer(1, 12); count > 0; count--)
        TB_PUSH(&drawn, pieces[draw_integer(0, TB_COUNT(pieces) - 1)]);
    return tb_join(drawn, "");
}

tb_value draw_value(int depth) { // NOLINT(misc-no-recursion)
    const int kind = draw_integer(TB_VALUE_BOOLEAN, depth > 0 ? TB_VALUE_NAMED : TB_VALUE_TEXT);
    if (kind == TB_VALUE_BOOLEAN)
        return tb_boolean_value(draw_coin());
    if (kind == TB_VALUE_INTEGER)
        return tb_integer_value((int64_t)tb_random_bits(&stream));
    if (kind == TB_VALUE_REAL)
        return tb_real_value(draw_real());
    if (kind == TB_VALUE_TEXT)
        return tb_text_value(draw_text());
    tb_value_list items = {0};
    tb_values *named = tb_new_values();
    for (int count = draw_integer(0, 4); count > 0; count--)
        TB_PUSH(&items, draw_value(depth - 1));
    TB_EACH (item, items)
        tb_put(named, draw_text(), item);
    return kind == TB_VALUE_LIST ? tb_list_value(items) : tb_named_value(named);
}

void draw_shuffle(void *items, int count, size_t size) {
    for (int i = count - 1; i > 0; i--) {
        char *last = (char *)items + (size_t)i * size,
             *other = (char *)items + (size_t)draw_integer(0, i) * size;
        const void *kept = tb_clone(last, size);
        memmove(last, other, size);
        memcpy(other, kept, size);
    }
}
