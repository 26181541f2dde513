#include "datasets/phylo/partitions.h"

#include <string.h>

#include "datasets/phylo/column_ranges.h"
#include "datasets/phylo/model_parser.h"

static int category_count(const phylo_model *model) {
    return model->process_count * model->rate_count;
}

// Only the alphabet and the counts of the model outlast this.
static tb_status outline_model(const char *text, const char *genetic_code, phylo_model *model) {
    tb_pool scratch = {0};
    const tb_status status = phylo_model_parse(text, genetic_code, &scratch, model);
    tb_pool_release(&scratch);
    return status;
}

static tb_status check_same_states(const phylo_alphabet *own, const phylo_alphabet *others) {
    if (own->type == others->type && own->states == others->states)
        return TB_OK;
    return TB_FAIL(TB_BAD_INPUT,
                   "its model has %d states (%s), and those before it %d (%s); all partitions must "
                   "have the same states",
                   own->states, phylo_data_type_name(own->type), others->states,
                   phylo_data_type_name(others->type));
}

tb_status phylo_check_partition_models(const phylo_partition_file *file, const char *genetic_code,
                                       tb_pool *pool, phylo_model *widest) {
    const char *text = NULL;
    for (int k = 0; k < file->entries.count; k++) {
        phylo_model model;
        tb_status status = outline_model(file->entries.items[k].model, genetic_code, &model);
        if (status == TB_OK && text)
            status = check_same_states(&model.alphabet, &widest->alphabet);
        TB_TRY(phylo_blame_partition(file, k, status));
        if (!text || category_count(&model) > category_count(widest)) {
            text = file->entries.items[k].model;
            *widest = model;
        }
    }
    return phylo_model_parse(text, genetic_code, pool, widest);
}

// `own` is the run of the patterns from `first` on.
static tb_status check_variable(const phylo_model *model, const phylo_patterns *own, int64_t first,
                                tb_pool *scratch) {
    int32_t *marks = NULL;
    bool *is_constant = NULL, any = false;
    TB_TRY(tb_pool_take(scratch, own->count, sizeof *is_constant, &is_constant));
    for (int64_t c = 0; c < own->count; c++)
        any |= is_constant[c] =
            phylo_may_be_constant(own, model->alphabet.states, own->tips + c * own->taxa);
    if (!any)
        return TB_OK;
    TB_TRY(tb_pool_take(scratch, own->file_sites, sizeof *marks, &marks));
    for (int64_t site = 0; site < own->file_sites; site++) {
        const int64_t c = own->site_patterns[site] - first;
        marks[site] = c >= 0 && c < own->count && is_constant[c];
    }
    return TB_FAIL(TB_BAD_INPUT,
                   "+ASC is for alignments without constant columns, but all taxa may have the "
                   "same state in %s%s; remove such columns, or +ASC",
                   phylo_show_columns(marks, own->file_sites, 1).text,
                   model->alphabet.type == PHYLO_CODONS ? " (counted in codons)" : "");
}

// Fills in all of the partition but its first category. Without patterns, nothing is counted.
static tb_status fit(const phylo_model *model, const phylo_patterns *patterns, tb_pool *pool,
                     phylo_partition *partition, phylo_categories *categories) {
    phylo_patterns own = *patterns;
    own.count = partition->patterns;
    if (own.count > 0) {
        own.tips += partition->first_pattern * own.taxa;
        own.counts += partition->first_pattern;
    }
    if (model->variable_only) {
        tb_pool scratch = {0};
        const tb_status status = check_variable(model, &own, partition->first_pattern, &scratch);
        tb_pool_release(&scratch);
        TB_TRY(status);
    }
    TB_TRY(phylo_categories_make(model, own.count ? &own : NULL, pool, categories));
    partition->categories = categories->count;
    partition->variable_only = model->variable_only;
    return TB_OK;
}

tb_status phylo_one_partition(const phylo_model *model, const phylo_patterns *patterns,
                              tb_pool *pool, phylo_partitioning *partitioning) {
    partitioning->count = 1;
    TB_TRY(tb_pool_take(pool, 1, sizeof(phylo_partition), &partitioning->partition));
    partitioning->partition->patterns = patterns->count;
    return fit(model, patterns, pool, partitioning->partition, &partitioning->categories);
}

// As in IQ-TREE, the rates beside the models are scaled to the mean 1 over the sites. Those that it
// writes are the lengths of the partitions' trees.
static double rate_of(const phylo_partition_entry *entry) {
    return entry->rate > 0 ? entry->rate : 1;
}

static double mean_rate(const phylo_partition_file *file, const phylo_patterns *patterns) {
    double total = 0;
    for (int k = 0; k < file->entries.count; k++)
        for (int64_t c = patterns->starts[k]; c < patterns->starts[k + 1]; c++)
            total += rate_of(&file->entries.items[k]) * patterns->counts[c];
    return total / (double)patterns->sites;
}

static tb_status fit_text(const char *text, const char *genetic_code, double rate,
                          const phylo_patterns *patterns, tb_pool *pool, phylo_partition *partition,
                          phylo_categories *categories) {
    if (partition->patterns == 0)
        return TB_FAIL(TB_BAD_INPUT, "the alignment excludes all of its columns");
    tb_pool scratch = {0};
    phylo_model model;
    tb_status status = phylo_model_parse(text, genetic_code, &scratch, &model);
    model.speed *= rate;
    if (status == TB_OK)
        status = fit(&model, patterns, pool, partition, categories);
    tb_pool_release(&scratch);
    return status;
}

tb_status phylo_file_partitions(const phylo_partition_file *file, const char *genetic_code,
                                const phylo_patterns *patterns, tb_pool *pool,
                                phylo_partitioning *partitioning) {
    const int count = partitioning->count = file->entries.count;
    const double mean = mean_rate(file, patterns);
    phylo_categories *each = NULL;
    TB_TRY(tb_pool_take(pool, count, sizeof *each, &each));
    TB_TRY(tb_pool_take(pool, count, sizeof(phylo_partition), &partitioning->partition));
    for (int k = 0, first_category = 0; k < count; first_category += each[k++].count) {
        const phylo_partition_entry *entry = &file->entries.items[k];
        phylo_partition *own = &partitioning->partition[k];
        *own = (phylo_partition){patterns->starts[k], patterns->starts[k + 1] - patterns->starts[k],
                                 .first_category = first_category};
        TB_TRY(phylo_blame_partition(file, k,
                                     fit_text(entry->model, genetic_code, rate_of(entry) / mean,
                                              patterns, pool, own, &each[k])));
    }
    return phylo_categories_join(each, count, pool, &partitioning->categories);
}
