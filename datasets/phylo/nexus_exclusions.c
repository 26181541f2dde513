// The columns that a NEXUS file leaves out of its first matrix: those of ELIMINATE, of the EXCLUDE
// of PAUP and MrBayes, and of the last EXSET that a '*' makes the default. A list may name the
// CHARSETs and EXSETs before it.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/map.h"
#include "datasets/phylo/alignment.h"
#include "datasets/phylo/column_ranges.h"
#include "datasets/phylo/nexus.h"

// Only the lists that are excluded get read, so the others may hold anything.
typedef struct {
    const char *name; // NULL for ELIMINATE's and EXCLUDE's.
    const char *list; // Its place in the file.
    bool is_vector;   // It has a 0 or a 1 for every column.
    bool excluded;
} column_set;

typedef struct {
    phylo_alignment *alignment;
    phylo_nexus nexus;
    int matrices;
    char *title;     // Of the first matrix, by which sets tell it from others,
    bool is_foreign; // and whether the current block is linked to another.
    column_set *sets;
    int64_t count, default_set;
} reader;

#define FAIL(r, ...) TB_FAIL_AT(&(r)->alignment->source, (r)->nexus.scanner.at, __VA_ARGS__)

static tb_status take_name(reader *r, const char *ends, char **name) {
    TB_TRY(phylo_take_word(&r->nexus.scanner, ends, name));
    tb_replace(*name, ' ', '_');
    return TB_OK;
}

// One of STANDARD, VECTOR or CHARACTERS = TITLE.
static tb_status take_qualifier(reader *r, bool *is_vector, bool *is_foreign) {
    char *word = NULL, *value = NULL;
    bool has_value = false;
    TB_TRY(take_name(r, " \t\n;=[)", &word));
    TB_TRY(phylo_take_mark(&r->nexus.scanner, '=', &has_value));
    if (has_value)
        TB_TRY(take_name(r, " \t\n;[)", &value));
    if (has_value && strcasecmp(word, "characters") == 0)
        *is_foreign = r->title && strcasecmp(value, r->title) != 0;
    *is_vector |= strcasecmp(word, "vector") == 0;
    return TB_OK;
}

static tb_status take_qualifiers(reader *r, bool *is_vector, bool *is_foreign) {
    phylo_scanner *scanner = &r->nexus.scanner;
    for (bool closed = false; !closed && *scanner->at && *scanner->at != ';';) {
        TB_TRY(take_qualifier(r, is_vector, is_foreign));
        TB_TRY(phylo_take_mark(scanner, ')', &closed));
    }
    return TB_OK;
}

static void add_set(reader *r, column_set set) {
    set.list = r->nexus.scanner.at;
    r->sets = tb_grow(r->sets, r->count, sizeof *r->sets);
    r->sets[r->count++] = set;
}

// [*] NAME [(QUALIFIERS)] = LIST
static tb_status take_definition(reader *r) {
    phylo_scanner *scanner = &r->nexus.scanner;
    const bool is_exset = strcmp(r->nexus.command, "exset") == 0;
    bool is_default = false, is_vector = false, is_foreign = r->is_foreign, found = false;
    char *name = NULL;
    TB_TRY(phylo_take_mark(scanner, '*', &is_default));
    TB_TRY(take_name(r, " \t\n;=[(", &name));
    TB_TRY(phylo_take_mark(scanner, '(', &found));
    if (found)
        TB_TRY(take_qualifiers(r, &is_vector, &is_foreign));
    TB_TRY(phylo_take_mark(scanner, '=', &found));
    if (is_foreign)
        return TB_OK;
    if (is_exset && is_default && !found)
        return FAIL(r, "expected '=' after the name of the EXSET");
    if (is_exset && is_default)
        r->default_set = r->count;
    add_set(r, (column_set){name, .is_vector = is_vector});
    return TB_OK;
}

static bool excludes_any(const reader *r) {
    bool any = r->default_set >= 0;
    for (int64_t i = 0; i < r->count; i++)
        any |= r->sets[i].excluded;
    return any;
}

static tb_status take_command(reader *r) {
    const phylo_nexus *nexus = &r->nexus;
    if (strcmp(nexus->command, "begin") == 0)
        r->is_foreign = r->matrices > 1;
    r->matrices += phylo_nexus_is_at(nexus, "data,characters", "matrix");
    if (phylo_nexus_is_at(nexus, "data,characters", "title") && r->matrices == 0)
        return take_name(r, PHYLO_NEXUS_ENDS, &r->title);
    if (phylo_nexus_is_at(nexus, "data,characters", "eliminate") && r->matrices == 0)
        add_set(r, (column_set){.excluded = true});
    if (phylo_nexus_is_at(nexus, "paup,mrbayes", "exclude") && !r->is_foreign)
        add_set(r, (column_set){.excluded = true});
    if (phylo_nexus_is_at(nexus, "paup,mrbayes", "include") && excludes_any(r))
        return FAIL(r, "INCLUDE takes excluded columns back, so it is unclear which are meant; "
                       "remove it, or the exclusion");
    if (phylo_nexus_is_at(nexus, "assumptions,sets", "link"))
        return take_qualifiers(r, &(bool){false}, &r->is_foreign);
    return tb_listed("exset,charset", nexus->command) ? take_definition(r) : TB_OK;
}

static tb_status exclude_range(reader *r) {
    phylo_column_range range;
    TB_TRY(
        phylo_take_range(&r->nexus.scanner, r->alignment->sites, "the excluded columns", &range));
    for (int64_t column = range.first; column <= range.last; column += range.step)
        r->alignment->excluded[column - 1] = true;
    return TB_OK;
}

static tb_status exclude_named(reader *r, int64_t set) {
    char *name = NULL;
    TB_TRY(take_name(r, PHYLO_NEXUS_ENDS, &name));
    while (--set >= 0)
        if (r->sets[set].name && strcasecmp(r->sets[set].name, name) == 0) {
            r->sets[set].excluded = true;
            return TB_OK;
        }
    if (strcasecmp(name, "all") != 0)
        return FAIL(
            r, "among the excluded columns, '%.200s' is no number, range or earlier CHARSET", name);
    memset(r->alignment->excluded, true, (size_t)r->alignment->sites);
    return TB_OK;
}

static tb_status exclude_list(reader *r, int64_t set) {
    phylo_scanner *scanner = &r->nexus.scanner;
    for (;;) {
        TB_TRY(phylo_skip(scanner, " \t\n,"));
        if (*scanner->at == ';' || !*scanner->at)
            return TB_OK;
        TB_TRY(phylo_is_range(scanner->at) ? exclude_range(r) : exclude_named(r, set));
    }
}

static tb_status exclude_vector(reader *r) {
    phylo_scanner *scanner = &r->nexus.scanner;
    int64_t site = 0;
    TB_TRY(phylo_skip_space(scanner));
    for (; site < r->alignment->sites && (*scanner->at == '0' || *scanner->at == '1'); site++) {
        r->alignment->excluded[site] |= *scanner->at++ == '1';
        TB_TRY(phylo_skip_space(scanner));
    }
    if (site < r->alignment->sites || *scanner->at != ';')
        return FAIL(r, "a VECTOR needs a 0 or a 1 for each of the %" PRId64 " columns",
                    r->alignment->sites);
    return TB_OK;
}

// From last to first, so that each set is read once, after all that may name it.
static tb_status exclude_sets(reader *r) {
    phylo_alignment *alignment = r->alignment;
    for (int64_t set = r->count - 1; set >= 0; set--) {
        if (!r->sets[set].excluded && set != r->default_set)
            continue;
        if (!alignment->excluded)
            TB_TRY(tb_pool_take(alignment->pool, alignment->sites, sizeof(bool),
                                &alignment->excluded));
        r->nexus.scanner.at = r->sets[set].list;
        TB_TRY(r->sets[set].is_vector ? exclude_vector(r) : exclude_list(r, set));
        if (!memchr(alignment->excluded, false, (size_t)alignment->sites))
            return FAIL(r, "every column is excluded");
    }
    return TB_OK;
}

// A quote or a comment that is never closed matters only if it could hide an EXSET.
static tb_status find_sets(reader *r) {
    do {
        const char *rest = r->nexus.scanner.at;
        const tb_status status = phylo_nexus_next(&r->nexus);
        if (status != TB_OK)
            return strcasestr(rest, "exset") ? status : TB_OK;
        TB_TRY(take_command(r));
    } while (*r->nexus.command);
    return TB_OK;
}

tb_status phylo_parse_nexus_exclusions(phylo_alignment *alignment) {
    reader r = {alignment, phylo_nexus_open(&alignment->source, alignment->pool),
                .default_set = -1};
    tb_status status = find_sets(&r);
    alignment->has_others = r.matrices > 1;
    if (status == TB_OK)
        status = exclude_sets(&r);
    free(r.sets);
    return status;
}
