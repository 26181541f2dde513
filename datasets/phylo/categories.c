#include "datasets/phylo/categories.h"

#include <string.h>

#include "datasets/phylo/gamma.h"
#include "datasets/phylo/processes.h"

static void count_frequencies(const phylo_alphabet *alphabet, const phylo_patterns *patterns,
                              phylo_process *process) {
    double seen[PHYLO_MAX_SYMBOLS] = {0}, bases[12] = {0};
    for (int64_t c = 0; c < patterns->count; c++)
        for (int t = 0; t < patterns->taxa; t++)
            seen[patterns->tips[c * patterns->taxa + t]] += patterns->counts[c];
    memcpy(process->frequencies, seen, (size_t)alphabet->states * sizeof *seen);
    if (process->rule == PHYLO_COUNTED)
        return;
    const int stride = process->rule == PHYLO_COUNTED_3X4 ? 4 : 0;
    for (int s = 0; s < alphabet->states; s++)
        for (int i = 0; i < 3; i++)
            bases[i * stride + (alphabet->codon[s] >> (4 - 2 * i) & 3)] += seen[s];
    phylo_fill_codon_frequencies(alphabet, bases, stride, process);
}

static double normalise(double *values, int count) {
    long double total = 0;
    for (int i = 0; i < count; i++)
        total += values[i];
    for (int i = 0; i < count; i++)
        values[i] = (double)(values[i] / total);
    return (double)total;
}

// Returns false if nothing can ever change.
static bool find_rate_matrix(int states, const phylo_process *process, double *frequencies,
                             double *q) {
    memcpy(frequencies, process->frequencies, (size_t)states * sizeof *frequencies);
    normalise(frequencies, states);
    long double changes = 0;
    for (int i = 0; i < states * states; i++)
        changes +=
            frequencies[i / states] * process->exchangeabilities[i] * frequencies[i % states];
    for (int s = 0; s < states; s++) {
        long double leaving = 0;
        for (int t = 0; t < states; t++) {
            q[s * states + t] =
                (double)(process->exchangeabilities[s * states + t] * frequencies[t] / changes);
            leaving += q[s * states + t];
        }
        q[s * states + s] = (double)-leaving;
    }
    return changes > 1e-100;
}

// Adds those of one process that move, or those that do not. The weights are not yet normalised.
static bool add_categories(const phylo_model *model, const phylo_process *process, bool moving,
                           phylo_categories *categories) {
    const int states = categories->states, count = model->rate_count;
    for (int k = 0; k <= count; k++) {
        const double rate = k < count ? process->rate * model->rates[k] : 0;
        const double weight =
            process->weight *
            (k < count ? model->weights[k] * (1 - model->invariant) : model->invariant);
        if (!(weight > 0) || (rate > 0) != moving)
            continue;
        const int r = categories->count++;
        categories->rates[r] = rate;
        categories->weights[r] = weight;
        if (!find_rate_matrix(states, process, categories->frequencies + r * states,
                              categories->rate_matrices + r * states * states))
            return false;
    }
    return true;
}

static tb_status take_room(int states, int64_t most, tb_pool *pool, phylo_categories *categories) {
    const size_t row = (size_t)states * sizeof(double);
    *categories = (phylo_categories){.states = states};
    TB_TRY(tb_pool_take(pool, most * categories->states, row, &categories->rate_matrices));
    TB_TRY(tb_pool_take(pool, most, row, &categories->frequencies));
    TB_TRY(tb_pool_take(pool, most, sizeof(double), &categories->rates));
    return tb_pool_take(pool, most, sizeof(double), &categories->weights);
}

tb_status phylo_categories_make(const phylo_model *model, const phylo_patterns *patterns,
                                tb_pool *pool, phylo_categories *categories) {
    TB_TRY(take_room(model->alphabet.states, model->process_count * (model->rate_count + 1), pool,
                     categories));
    phylo_model settled = *model;
    for (int k = 0; k < model->rate_count && model->shape > 0; k++)
        settled.weights[k] = 1;
    if (model->shape > 0)
        (model->takes_medians ? phylo_gamma_medians
                              : phylo_gamma_means)(model->shape, model->rate_count, settled.rates);
    normalise(settled.weights, model->rate_count);
    bool changes = true;
    for (int i = 0; i < 2 * model->process_count && changes; i++) {
        phylo_process process = model->processes[i % model->process_count];
        if (patterns && process.rule >= PHYLO_COUNTED)
            count_frequencies(&model->alphabet, patterns, &process);
        changes = add_categories(&settled, &process, i < model->process_count, categories);
    }
    normalise(categories->weights, categories->count);
    long double mean = 0;
    for (int r = 0; r < categories->count; r++)
        mean += categories->weights[r] * categories->rates[r];
    if (!changes || !(mean > 1e-100))
        return TB_FAIL(
            TB_BAD_INPUT,
            "the model %.300s: with these rates and frequencies, no state can ever change",
            model->text);
    for (int r = 0; r < categories->count; r++)
        categories->rates[r] = (double)(categories->rates[r] / mean) * model->speed;
    return TB_OK;
}

tb_status phylo_categories_join(const phylo_categories *each, int count, tb_pool *pool,
                                phylo_categories *all) {
    const int64_t states = each->states;
    int64_t total = 0;
    for (int k = 0; k < count; k++)
        total += each[k].count;
    TB_TRY(take_room(each->states, total, pool, all));
    for (const phylo_categories *own = each; own < each + count; all->count += own++->count) {
        const size_t bytes = (size_t)own->count * sizeof(double);
        memcpy(all->rate_matrices + all->count * states * states, own->rate_matrices,
               bytes * states * states);
        memcpy(all->frequencies + all->count * states, own->frequencies, bytes * states);
        memcpy(all->rates + all->count, own->rates, bytes);
        memcpy(all->weights + all->count, own->weights, bytes);
    }
    return TB_OK;
}
