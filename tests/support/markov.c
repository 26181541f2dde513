#include "tests/support/markov.h"

#include <stdio.h>

#include "gpu/markov/backend.h"
#include "gpu/runtime/device.h"
#include "reference/markov/backend.h"

static void release_parts(void *parts, size_t bytes) {
    tb_pool_release(&((markov_parts *)parts)->pool);
}

tb_status test_follow(const char *chain, const char *constants, const char *property,
                      markov_problem *problem) {
    const bool is_text = strchr(chain, ' ');
    const markov_recipe recipe = {is_text ? "m" : chain, constants, .property = property};
    markov_parts *parts = scratch_take(1, sizeof *parts);
    tb_pool_adopt(scratch_pool(), parts, 0, release_parts);
    if (is_text)
        scratch_write("m", chain, strlen(chain));
    TB_TRY(markov_follow_recipe(&recipe, true, parts));
    tb_pool_release(&parts->pool);
    TB_TRY(markov_follow_recipe(&recipe, false, parts));
    *problem = parts->problem;
    return TB_OK;
}

markov_problem test_problem(const char *chain, const char *constants, const char *property) {
    markov_problem problem;
    assert_ok(test_follow(chain, constants, property, &problem));
    return problem;
}

double test_entry(const dd_forest *forest, dd f, uint64_t row, uint64_t column) {
    for (int bit = 0, shift = forest->bits - 1; bit < forest->bits; bit++, shift--)
        f = dd_quarter(forest, f, bit, (int)(row >> shift & 1), (int)(column >> shift & 1));
    return dd_value(forest, f);
}

void test_write_transitions(const char *path, bool continuous, int states,
                            const test_transition *list, int count) {
    FILE *file = fopen(path, "w");
    cr_assert_not_null(file);
    fprintf(file, "# Transitions (%s)\n%d %d\n", continuous ? "CTMC" : "DTMC", states, count);
    for (int i = 0; i < count; i++)
        fprintf(file, "%d %d %.17g\n", list[i].from, list[i].to, list[i].weight);
    cr_assert_eq(fclose(file), 0);
}

const markov_backend *test_markov_backend(const test_device *device) {
    return device->is_gpu ? GPU_ONLY(markov_gpu_backend) : &markov_cpu_backend;
}

markov_settings test_markov_settings(const test_device *device, double epsilon) {
    return (markov_settings){
        {test_markov_backend(device), TB_DOUBLE, MARKOV_AUTO_LEVEL, .omega = 0.9},
        MARKOV_BY_INTERVAL,
        epsilon,
        .max_iterations = 1000000};
}
