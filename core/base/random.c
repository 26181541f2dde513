#include "core/base/random.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

tb_random tb_random_stream(uint64_t seed, uint32_t purpose, uint64_t index) {
    return (tb_random){.key = {(uint32_t)seed, (uint32_t)(seed >> 32)},
                       .counter = {0, purpose, (uint32_t)index, (uint32_t)(index >> 32)}};
}

static void refill(tb_random *random) {
    philox4x32_ctr_t counter;
    philox4x32_key_t key;
    memcpy(counter.v, random->counter, sizeof counter.v);
    memcpy(key.v, random->key, sizeof key.v);
    const philox4x32_ctr_t block = philox4x32(counter, key);
    memcpy(random->words, block.v, sizeof random->words);
    random->counter[0]++;
    random->unused_words = 4;
}

uint64_t tb_random_bits(tb_random *random) {
    if (random->unused_words == 0)
        refill(random);
    random->unused_words -= 2;
    const uint32_t *pair = random->words + random->unused_words;
    return (uint64_t)pair[1] << 32 | pair[0];
}

double tb_random_uniform(tb_random *random) {
    return ((double)(int64_t)(tb_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

// Marsaglia's polar method.
void tb_random_gaussians(tb_random *random, double *values, int count) {
    for (int i = 0; i < count;) {
        const double x = 2 * tb_random_uniform(random) - 1;
        const double y = 2 * tb_random_uniform(random) - 1;
        const double square = x * x + y * y;
        if (square < 1) {
            const double scale = sqrt(-2 * log(square) / square);
            values[i++] = x * scale;
            values[i++] = y * scale;
        }
    }
}
