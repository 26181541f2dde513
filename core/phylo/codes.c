#include "core/phylo/codes.h"

// So many columns of the problem's tips stay in the cache while they are turned.
enum { BAND = 128 };

static void copy_band(const phylo_problem *problem, int64_t first, int taxon, uint8_t *row,
                      int stride) {
    for (int64_t c = first; c < first + BAND && c < problem->patterns; c++)
        row[c * stride] = problem->tips[c * problem->taxa + taxon];
}

void phylo_tips_by_taxon(const phylo_problem *problem, int64_t columns, uint8_t *tips) {
#pragma omp parallel for
    for (int64_t first = 0; first < problem->patterns; first += BAND)
        for (int t = 0; t < problem->taxa; t++)
            copy_band(problem, first, t, tips + t * columns, 1);
}

void phylo_tips_by_step(const phylo_job *job, int64_t columns, uint8_t *codes) {
    const phylo_plan *plan = &job->plan;
#pragma omp parallel for
    for (int64_t first = 0; first < job->problem.patterns; first += BAND)
        for (int s = 0; s < plan->steps; s++) {
            if (plan->step[s].near < plan->taxa)
                copy_band(&job->problem, first, plan->step[s].near, codes + 2 * s * columns, 2);
            if (plan->step[s].far < plan->taxa)
                copy_band(&job->problem, first, plan->step[s].far, codes + 2 * s * columns + 1, 2);
        }
}

// Numbers the distinct pairs of one step's codes, into every other byte of `classes`.
static int number_pairs(const uint8_t *pairs, int64_t columns, uint8_t *classes) {
    uint8_t seen[PHYLO_MAX_CLASSES][PHYLO_MAX_CLASSES] = {{0}};
    int count = 0;
    for (int64_t c = 0; c < 2 * columns; c += 2) {
        uint8_t *number = &seen[pairs[c] % PHYLO_MAX_CLASSES][pairs[c + 1] % PHYLO_MAX_CLASSES];
        const bool first = *number == 0;
        if (first && count == PHYLO_MAX_CLASSES)
            return 0;
        if (first)
            *number = (uint8_t)++count;
        classes[c] = (uint8_t)(*number - 1 + (first ? PHYLO_FIRST_OF_CLASS : 0));
    }
    return count;
}

void phylo_add_classes(const phylo_job *job, int64_t columns, uint8_t *codes, int32_t *classes) {
    const phylo_plan *plan = &job->plan;
    for (int e = 0; e < plan->edges; e++)
        classes[e] = e < plan->taxa ? job->problem.symbols : 0;
    for (int s = 0; s < plan->steps; s++)
        for (int side = 0; side < 2; side++) {
            const int edge = side ? plan->step[s].far : plan->step[s].near;
            const int64_t child = edge - plan->taxa;
            if (child >= 0 && classes[plan->step[child].near] && classes[plan->step[child].far])
                classes[edge] = number_pairs(codes + 2 * child * columns, columns,
                                             codes + 2 * s * columns + side);
        }
}
