#include "gpu/markov/slice_terms.h"

#include <stdlib.h>

#include "core/base/map.h"

enum {
    ROWS = MARKOV_TILE_ROWS,
    MAX_VALUES = 32,   // For which terms of one value each are tried.
    LONG_ROWS = 8,     // Up to so many rows may spill,
    SPILL_MARGIN = 16, // if they have this many more entries than all others.
};

// The entries that are in no term yet, row by row and sorted by column.
typedef struct {
    int rows, value_bits;
    markov_placement *entries;
    int32_t starts[ROWS], lengths[ROWS];
    markov_slice_terms result;
} splitter;

// Entries for the tile's places. A node of -1 is none.
typedef struct {
    markov_placement at[ROWS];
} slot;

static unsigned char *add_term(markov_slice_terms *r, markov_term_kind kind, int32_t column,
                               int32_t value) {
    const int32_t first = r->units;
    r->terms = tb_grow(r->terms, r->count, sizeof *r->terms);
    r->terms[r->count++] = (markov_gpu_term){column, (uint32_t)first, (uint32_t)value, kind};
    for (; r->units < first + markov_units_of(kind); r->units++)
        r->words = tb_grow(r->words, r->units, MARKOV_UNIT_BYTES);
    return kind == MARKOV_RUN ? NULL : r->words + (size_t)first * MARKOV_UNIT_BYTES;
}

static void write_words(const splitter *s, const slot *entries, markov_term_kind kind,
                        int32_t least, unsigned char *words) {
    for (int r = 0; r < ROWS; r++) {
        const markov_placement e = entries->at[r];
        const int place = r % 32 * MARKOV_LANE_ROWS + r / 32;
        uint32_t word = (uint32_t)(e.column - least);
        word = kind == MARKOV_PACKED ? word << s->value_bits | (uint32_t)e.node : word;
        word = e.node < 0 ? UINT32_MAX : word;
        if (kind == MARKOV_NARROW)
            ((uint16_t *)words)[place] = (uint16_t)word;
        else
            ((uint32_t *)words)[place] = word;
        if (kind >= MARKOV_WIDE)
            ((uint32_t *)words)[ROWS + place] = e.node < 0 ? 0 : (uint32_t)e.node;
    }
}

// Takes the smallest kind that holds the entries, of which there is at least one. `spilled` is the
// row that they all belong to, or -1.
static void add_slot(splitter *s, const slot *entries, int spilled) {
    int32_t least = INT32_MAX, most = 0, value = -1;
    bool one_value = true;
    for (const markov_placement *e = entries->at; e < entries->at + ROWS; e++) {
        if (e->node < 0)
            continue;
        least = e->column < least ? e->column : least;
        most = e->column > most ? e->column : most;
        one_value &= value < 0 || value == e->node;
        value = e->node;
    }
    const uint32_t span = (uint32_t)(most - least);
    const markov_term_kind kind = spilled >= 0                         ? MARKOV_SPILL
                                  : one_value && span < UINT16_MAX     ? MARKOV_NARROW
                                  : span < UINT32_MAX >> s->value_bits ? MARKOV_PACKED
                                                                       : MARKOV_WIDE;
    write_words(s, entries, kind, least,
                add_term(&s->result, kind, least, spilled < 0 ? value : spilled));
}

static slot empty_slot(void) {
    slot empty;
    memset(&empty, 0xff, sizeof empty);
    return empty;
}

// Each row is searched from where the search for the last candidate ended. Marks what it takes.
static void take_runs(splitter *s) {
    int32_t cursors[ROWS] = {0};
    for (int32_t k = 0; k < s->lengths[0]; k++) {
        const markov_placement head = s->entries[k];
        int r = 0;
        for (; r < s->rows; r++) {
            const markov_placement *row = s->entries + s->starts[r];
            while (cursors[r] < s->lengths[r] && row[cursors[r]].column < head.column + r)
                cursors[r]++;
            if (cursors[r] == s->lengths[r] || row[cursors[r]].column != head.column + r ||
                row[cursors[r]].node != head.node)
                break;
        }
        if (r < s->rows)
            continue;
        add_term(&s->result, MARKOV_RUN, head.column, head.node);
        for (r = 0; r < s->rows; r++)
            s->entries[s->starts[r] + cursors[r]].node = -1;
    }
}

static void drop_taken(splitter *s) {
    for (int r = 0; r < s->rows; r++) {
        markov_placement *row = s->entries + s->starts[r];
        int32_t kept = 0;
        for (int32_t k = 0; k < s->lengths[r]; k++)
            if (row[k].node >= 0)
                row[kept++] = row[k];
        s->lengths[r] = kept;
    }
}

static int descending(const void *a, const void *b) {
    return *(const int32_t *)b - *(const int32_t *)a;
}

// Returns the length of the longest row that is left.
static int32_t spill_long_rows(splitter *s) {
    int32_t sorted[ROWS], longest = 0;
    for (int r = 0; r < ROWS; r++)
        longest = s->lengths[r] > longest ? s->lengths[r] : longest;
    if (longest <= SPILL_MARGIN)
        return longest;
    memcpy(sorted, s->lengths, sizeof sorted);
    qsort(sorted, ROWS, sizeof *sorted, descending);
    int first = 0;
    while (sorted[first] > sorted[LONG_ROWS] + SPILL_MARGIN)
        first++;
    const int32_t width = sorted[first];
    for (int r = 0; r < s->rows; r++)
        while (s->lengths[r] > width) {
            slot spill = empty_slot();
            const int32_t count = s->lengths[r] < ROWS ? s->lengths[r] : ROWS;
            s->lengths[r] -= count;
            memcpy(spill.at, s->entries + s->starts[r] + s->lengths[r],
                   (size_t)count * sizeof *spill.at);
            add_slot(s, &spill, r);
        }
    return width;
}

// Deals each row's entries of a value, or of any for -1, to one slot after another.
static void deal(splitter *s, int32_t value) {
    int32_t cursors[ROWS] = {0};
    for (bool any = true; any;) {
        slot next = empty_slot();
        any = false;
        for (int r = 0; r < s->rows; r++) {
            const markov_placement *row = s->entries + s->starts[r];
            while (cursors[r] < s->lengths[r] && value >= 0 && row[cursors[r]].node != value)
                cursors[r]++;
            if (cursors[r] < s->lengths[r]) {
                next.at[r] = row[cursors[r]++];
                any = true;
            }
        }
        if (any)
            add_slot(s, &next, -1);
    }
}

// Lists the values, and returns the slots that dealing them apart would take.
static int32_t width_by_values(const splitter *s, int32_t *values, int *count) {
    int32_t widths[MAX_VALUES] = {0}, total = 0;
    for (int r = 0; r < s->rows; r++) {
        int32_t own[MAX_VALUES] = {0};
        for (int32_t k = 0; k < s->lengths[r]; k++) {
            const int32_t value = s->entries[s->starts[r] + k].node;
            int i = 0;
            while (i < *count && values[i] != value)
                i++;
            if (i == MAX_VALUES)
                return INT32_MAX;
            *count += i == *count;
            values[i] = value;
            total += ++own[i] > widths[i];
            widths[i] += own[i] > widths[i];
        }
    }
    return total;
}

// Terms of one value are cheaper, and tend to be one transition of the model, whose columns lie
// close together. They are worth some padding.
markov_slice_terms markov_split_slice(const markov_entry_slice *slice, int value_bits) {
    splitter s = {.rows = slice->rows, .value_bits = value_bits};
    s.entries = tb_resize(NULL, (size_t)slice->count, sizeof *s.entries);
    memcpy(s.entries, slice->entries, (size_t)slice->count * sizeof *s.entries);
    for (int32_t i = 0; i < slice->count; i++)
        s.lengths[s.entries[i].row % ROWS]++;
    for (int r = 1; r < ROWS; r++)
        s.starts[r] = s.starts[r - 1] + s.lengths[r - 1];
    take_runs(&s);
    drop_taken(&s);
    const int32_t width = spill_long_rows(&s);
    int32_t values[MAX_VALUES];
    int count = 0;
    const bool apart = width_by_values(&s, values, &count) <= width + (width + 1) / 2;
    for (int i = 0; i < (apart ? count : 1); i++)
        deal(&s, apart ? values[i] : -1);
    free(s.entries);
    return s.result;
}
