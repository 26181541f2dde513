#include "datasets/phylo/partition_columns.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "core/base/map.h"
#include "datasets/phylo/column_ranges.h"

// Owners that are no partition.
enum { NOBODY = -1, LEFT_OUT = -2, CONTESTED = -3 };

typedef struct {
    const phylo_partition_file *file;
    tb_pool *pool;
    int64_t columns;
    int32_t *owners; // [column]
    tb_map charsets; // By name.

    int32_t partition, rival; // The latter is the first that has some of the former's columns.
    int32_t *namers;          // [charset]: the latest partition that named it, from 1.
    int32_t *waiting;         // The charsets that it has named, and that are yet to be read.
    int waiting_count;
} assigner;

// Neither case nor the difference between a blank and an underscore counts.
static const char *key_of(char *name) {
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return tb_replace(name, ' ', '_');
}

static void claim(assigner *a, phylo_column_range range) {
    for (int64_t column = range.first; column <= range.last; column += range.step) {
        int32_t *owner = &a->owners[column - 1];
        if (*owner >= 0 && *owner != a->partition && a->rival == NOBODY)
            a->rival = *owner;
        if (*owner == NOBODY)
            *owner = a->partition;
        else if (*owner == a->rival)
            *owner = CONTESTED;
    }
}

static tb_status take_name(assigner *a, phylo_scanner *scanner, const char *what) {
    char *name = NULL;
    TB_TRY(phylo_take_word(scanner, " \t\n;,[{", &name));
    const int64_t set = tb_map_get_text(&a->charsets, key_of(tb_sprintf("%s", name)));
    if (set < 0 && strcasecmp(name, "all") != 0)
        return TB_FAIL_AT(scanner->source, scanner->at,
                          "among %s, '%.200s' is no number, range or charset", what, name);
    if (set < 0) {
        claim(a, (phylo_column_range){1, a->columns, 1});
    } else if (a->namers[set] != a->partition + 1) {
        a->namers[set] = a->partition + 1;
        a->waiting[a->waiting_count++] = (int32_t)set;
    }
    return TB_OK;
}

static tb_status claim_list(assigner *a, const phylo_column_set *set) {
    const tb_words what = tb_show("the columns of '%.70s'", set->name);
    phylo_scanner scanner = {&a->file->source, set->list, a->pool};
    for (bool is_empty = true;; is_empty = false) {
        TB_TRY(phylo_skip(&scanner, " \t\n,;"));
        if (scanner.at >= set->end)
            return is_empty ? TB_FAIL_AT(scanner.source, set->list, "%s are missing", what.text)
                            : TB_OK;
        phylo_column_range range = {.first = 1};
        TB_TRY(phylo_is_range(scanner.at)
                   ? phylo_take_range(&scanner, a->columns, what.text, &range)
                   : take_name(a, &scanner, what.text));
        claim(a, range);
    }
}

// A charset may have a number for a name. A partition that is only that word means the charset.
static bool is_charsets_name(const assigner *a, const phylo_column_set *own) {
    const size_t length = (size_t)(own->end - own->list);
    const int64_t set = tb_map_get_text(&a->charsets, tb_substring(own->list, length));
    return set >= 0 && phylo_is_range(own->list) && a->file->charsets.items[set].list != own->list;
}

static tb_status claim_partition(assigner *a) {
    const phylo_partition_entry *entries = a->file->entries.items;
    const phylo_column_set *own = &entries[a->partition].columns;
    TB_TRY(is_charsets_name(a, own)
               ? take_name(a, &(phylo_scanner){&a->file->source, own->list, a->pool}, own->name)
               : claim_list(a, own));
    while (a->waiting_count > 0)
        TB_TRY(claim_list(a, &a->file->charsets.items[a->waiting[--a->waiting_count]]));
    if (a->rival == NOBODY)
        return TB_OK;
    return TB_FAIL_AT(&a->file->source, own->list,
                      "the partitions '%.200s' and '%.200s' overlap: both have %s",
                      entries[a->rival].columns.name, own->name,
                      phylo_show_columns(a->owners, a->columns, CONTESTED).text);
}

static tb_status claim_all(assigner *a) {
    const phylo_partition_file *file = a->file;
    for (int i = 0; i < file->charsets.count; i++) {
        const phylo_column_set *set = &file->charsets.items[i];
        if (tb_map_intern_text(&a->charsets, key_of(tb_sprintf("%s", set->name)), i) != i)
            return TB_FAIL_AT(&file->source, set->list, "a second charset is named '%.200s'",
                              set->name);
    }
    for (; a->partition < file->entries.count; a->partition++)
        TB_TRY(claim_partition(a));
    for (int64_t column = 0; column < a->columns; column++)
        if (a->owners[column] == NOBODY)
            return TB_FAIL(TB_BAD_INPUT, "%s: no partition has %s, of the alignment's %" PRId64,
                           file->source.path,
                           phylo_show_columns(a->owners, a->columns, NOBODY).text, a->columns);
    return TB_OK;
}

static tb_status join_codons(const assigner *a) {
    for (int64_t codon = 0; codon < a->columns / 3; codon++) {
        const int32_t *own = a->owners + 3 * codon;
        const bool is_whole = own[0] >= 0 && own[1] >= 0 && own[2] >= 0;
        if (is_whole && (own[1] != own[0] || own[2] != own[0]))
            return TB_FAIL(TB_BAD_INPUT,
                           "%s: the partitions split the codon in columns %" PRId64 "-%" PRId64
                           "; a codon model needs whole codons",
                           a->file->source.path, 3 * codon + 1, 3 * codon + 3);
        a->owners[codon] = own[0];
    }
    return TB_OK;
}

tb_status phylo_assign_columns(const phylo_partition_file *file, const phylo_alignment *alignment,
                               int width, tb_pool *pool, int32_t **owners) {
    assigner a = {file, pool, alignment->sites, .rival = NOBODY};
    TB_TRY(tb_pool_take(pool, a.columns, sizeof *a.owners, &a.owners));
    TB_TRY(tb_pool_take(pool, file->charsets.count, sizeof *a.namers, &a.namers));
    TB_TRY(tb_pool_take(pool, file->charsets.count, sizeof *a.waiting, &a.waiting));
    for (int64_t column = 0; column < a.columns; column++) {
        const bool is_spare = column >= a.columns / width * width;
        const bool is_excluded = alignment->excluded && alignment->excluded[column];
        a.owners[column] = is_spare || is_excluded ? LEFT_OUT : NOBODY;
    }
    const tb_status status = claim_all(&a);
    tb_map_release(&a.charsets);
    *owners = a.owners;
    return status == TB_OK && width > 1 ? join_codons(&a) : status;
}
