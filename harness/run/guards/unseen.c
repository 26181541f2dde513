#include "harness/run/guards/unseen.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "core/base/communicator.h"

// It has 31 bits, since a plug-in may keep it in an int.
static tb_status draw_seed(int64_t *seed) {
    uint32_t bits = 0;
    if (getrandom(&bits, sizeof bits, 0) != sizeof bits)
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot draw a seed: %s", strerror(errno));
    uint32_t *of_ranks = tb_gather(tb_ranks(), &bits, sizeof bits);
    *seed = of_ranks[0] >> 1;
    free(of_ranks);
    return TB_OK;
}

// Gives the varied arrays their places among the original's.
static tb_status complete(tb_arrays *varied, const tb_arrays *original) {
    tb_arrays whole = *original;
    whole.pool = varied->pool;
    for (const tb_array *array = varied->items; array < varied->items + varied->count; array++) {
        const tb_array *old = tb_arrays_find(original, array->name);
        if (!old)
            return TB_FAIL(TB_SYSTEM_ERROR, "vary made an array '%s', which the problem lacks",
                           array->name);
        whole.items[old - original->items] = *array;
    }
    *varied = whole;
    return TB_OK;
}

static void compare_with(run_unseen *unseen, const tb_arrays *original) {
    const tb_arrays *drawn = &unseen->problem.arrays;
    unseen->same_shapes = drawn->count == original->count;
    for (int i = 0; i < drawn->count && unseen->same_shapes; i++)
        unseen->same_shapes = tb_same_shape(&drawn->items[i], &original->items[i]);
    bool differs = !unseen->same_shapes;
    for (int i = 0; i < drawn->count && !differs; i++)
        differs = !tb_same_data(&drawn->items[i], &original->items[i]);
    unseen->differs = tb_max_over(tb_ranks(), differs) > 0;
}

tb_status run_unseen_draw(run_unseen *unseen, const run_case *subject,
                          const run_problem *original) {
    const tb_benchmark *benchmark = subject->benchmark;
    tb_arrays *arrays = &unseen->problem.arrays;
    int64_t seed = 0;
    TB_TRY(draw_seed(&seed));
    unseen->subject = *subject;
    unseen->subject.axes = tb_copy_values(subject->axes);
    if (benchmark->vary) {
        TB_TRY(benchmark->vary(subject->axes, &original->arrays, (uint64_t)seed, arrays));
        TB_TRY(complete(arrays, &original->arrays));
    } else {
        tb_set_integer(unseen->subject.axes, "seed", seed);
        TB_TRY(benchmark->build(unseen->subject.axes, arrays));
    }
    compare_with(unseen, &original->arrays);
    return TB_OK;
}

tb_status run_unseen_find_truth(run_unseen *unseen, double oracle_seconds) {
    run_problem *problem = &unseen->problem;
    tb_arrays_release(&problem->truth);
    return unseen->subject.benchmark->truth(unseen->subject.axes, &problem->arrays, oracle_seconds,
                                            &problem->truth);
}

void run_unseen_release(run_unseen *unseen) {
    run_problem_release(&unseen->problem);

    *unseen = (run_unseen){0};
}
