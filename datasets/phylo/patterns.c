#include "datasets/phylo/patterns.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

tb_status phylo_patterns_open(int taxa, int states, int64_t most, tb_pool *pool,
                              phylo_patterns *patterns) {
    *patterns = (phylo_patterns){.taxa = taxa, .symbols = states, .slot_count = 2 * most + 1};
    TB_TRY(tb_pool_take(pool, most, (size_t)taxa, &patterns->tips));
    TB_TRY(tb_pool_take(pool, most, sizeof(double), &patterns->counts));
    TB_TRY(tb_pool_take(pool, most, sizeof(int64_t), &patterns->first_sites));
    return tb_pool_take(pool, patterns->slot_count, sizeof(int64_t), &patterns->slots);
}

int64_t phylo_patterns_add(phylo_patterns *patterns, const uint8_t *column) {
    const size_t taxa = (size_t)patterns->taxa;
    const uint64_t hash =
        crc32_z((uint32_t)patterns->closed, column, taxa) * UINT64_C(0x9e3779b97f4a7c15) >> 16;
    int64_t slot = (int64_t)(hash % (uint64_t)patterns->slot_count), pattern = 0;
    while (
        (pattern = patterns->slots[slot] - 1) >= 0 &&
        (pattern < patterns->closed || memcmp(patterns->tips + pattern * taxa, column, taxa) != 0))
        slot = (slot + 1) % patterns->slot_count;
    patterns->sites++;
    if (pattern < 0) {
        pattern = patterns->count++;
        patterns->slots[slot] = pattern + 1;
        patterns->first_sites[pattern] = patterns->sites;
        memcpy(patterns->tips + pattern * taxa, column, taxa);
    }
    patterns->counts[pattern]++;
    return pattern;
}

bool phylo_may_be_constant(const phylo_patterns *patterns, int states, const uint8_t *column) {
    uint32_t shared = UINT32_MAX;
    int state = -1;
    for (int t = 0; t < patterns->taxa; t++) {
        if (column[t] < states && state >= 0 && column[t] != state)
            return false;
        if (column[t] < states)
            state = column[t];
        else if (patterns->ambiguous[column[t]])
            shared &= patterns->ambiguous[column[t]];
    }
    return state < 0 || shared == UINT32_MAX ? shared != 0 : shared >> state & 1;
}

typedef struct {
    const phylo_alignment *alignment;
    const phylo_alphabet *alphabet;
    bool stops_are_missing;
    phylo_patterns *patterns;
    uint32_t states[256]; // Of each kind of cell.
    int symbols[256];     // The same, once it has been met; -1 before.
} encoder;

static void find_states(encoder *e) {
    for (int cell = 0; cell < 256; cell++) {
        e->states[cell] = cell < PHYLO_FIRST_SET ? phylo_letter_states(e->alphabet, cell) : 0;
        e->symbols[cell] = -1;
    }
    for (int i = 0; i < e->alignment->set_count; i++) {
        bool known = true;
        for (const char *member = e->alignment->sets[i]; *member; member++) {
            known = known && e->states[(int)*member];
            e->states[PHYLO_FIRST_SET + i] |= e->states[(int)*member];
        }
        e->states[PHYLO_FIRST_SET + i] *= known;
    }
}

static int single_state(uint32_t states) {
    return states & (states - 1) ? -1 : __builtin_ctz(states);
}

// There are fewer kinds of cell than symbols to spare.
static int ambiguous_symbol(const encoder *e, uint32_t states) {
    phylo_patterns *patterns = e->patterns;
    int symbol = e->alphabet->states;
    while (symbol < patterns->symbols && patterns->ambiguous[symbol] != states)
        symbol++;
    patterns->ambiguous[symbol] = states;
    patterns->symbols += symbol == patterns->symbols;
    return symbol;
}

static tb_status refuse_cell(const encoder *e, const phylo_row *row, int64_t site) {
    const int cell = row->cells[site];
    tb_words shown = tb_show_byte(cell);
    if (cell == PHYLO_NOT_ASCII)
        shown = tb_show("(a character that is not ASCII)");
    if (cell >= PHYLO_FIRST_SET)
        shown = tb_show("in {%s}", e->alignment->sets[cell - PHYLO_FIRST_SET]);
    return TB_FAIL_AT(&e->alignment->source, phylo_cell_place(row, site),
                      "taxon '%.200s', column %" PRId64 ": unknown symbol %s for %s data",
                      row->name, site + 1, shown.text, phylo_data_type_name(e->alphabet->type));
}

static tb_status encode_letter(encoder *e, const phylo_row *row, int64_t site, uint8_t *symbol) {
    const int cell = row->cells[site];
    if (!e->states[cell])
        return refuse_cell(e, row, site);
    if (e->symbols[cell] < 0)
        e->symbols[cell] = single_state(e->states[cell]);
    if (e->symbols[cell] < 0)
        e->symbols[cell] = ambiguous_symbol(e, e->states[cell]);
    *symbol = (uint8_t)e->symbols[cell];
    return TB_OK;
}

// A codon with any unclear position is missing.
static tb_status encode_codon(encoder *e, const phylo_row *row, int64_t site, uint8_t *symbol) {
    int codon = 0;
    for (int64_t i = 3 * site; i < 3 * site + 3; i++) {
        if (!e->states[row->cells[i]])
            return refuse_cell(e, row, i);
        const int base = single_state(e->states[row->cells[i]]);
        codon = codon < 0 || base < 0 ? -1 : 4 * codon + base;
    }
    const int state = codon < 0 ? -1 : e->alphabet->codon_state[codon];
    if (codon >= 0 && state < 0 && !e->stops_are_missing)
        return TB_FAIL_AT(&e->alignment->source, phylo_cell_place(row, 3 * site),
                          "taxon '%.200s', column %" PRId64 " (codon %" PRId64
                          "): %c%c%c is a stop codon in genetic code %d; check --genetic-code, or "
                          "give --stop-codons missing",
                          row->name, 3 * site + 1, site + 1, PHYLO_BASES[codon / 16],
                          PHYLO_BASES[codon / 4 % 4], PHYLO_BASES[codon % 4], e->alphabet->table);
    *symbol = (uint8_t)(state < 0 ? ambiguous_symbol(e, 0) : state);
    return TB_OK;
}

// A few letters cannot show that data is DNA: they are amino acids too.
static tb_status check_type(const phylo_alignment *alignment, const phylo_alphabet *alphabet) {
    const phylo_data_type found = phylo_alignment_type(alignment);
    const phylo_data_type wanted = alphabet->type == PHYLO_CODONS ? PHYLO_DNA : alphabet->type;
    const bool stated = alignment->declared != PHYLO_UNKNOWN_DATA;
    const bool sure = stated || (alignment->sites * alignment->taxa >= 20 &&
                                 (wanted != PHYLO_MULTISTATE || found == PHYLO_DNA));
    const char *start = alignment->rows[0].at;
    if (found != PHYLO_UNKNOWN_DATA && found != wanted && sure)
        return TB_FAIL_AT(&alignment->source, start,
                          "wrong type of data: it %s %s, but the model is for %s data",
                          stated ? "is declared as" : "looks like", phylo_data_type_name(found),
                          phylo_data_type_name(alphabet->type));
    if (alphabet->type == PHYLO_MULTISTATE && alphabet->states > 32)
        return TB_FAIL_AT(&alignment->source, start, "a file can spell only 32 states, not %d",
                          alphabet->states);
    if (alphabet->type == PHYLO_CODONS && alignment->sites < 3)
        return TB_FAIL_AT(&alignment->source, start, "the sequences are shorter than a codon");
    return TB_OK;
}

// Lists the sites that the file does not exclude. A site has `width` columns.
static tb_status find_included(const phylo_alignment *alignment, int width, int64_t *sites,
                               int64_t *count) {
    *count = 0;
    for (int64_t site = 0; site < alignment->sites / width; site++) {
        int excluded = 0;
        for (int i = 0; i < width && alignment->excluded; i++)
            excluded += alignment->excluded[site * width + i];
        if (excluded % width)
            return TB_FAIL(TB_BAD_INPUT,
                           "%s: the file excludes only a part of codon %" PRId64
                           "; a codon model needs whole codons",
                           alignment->source.path, site + 1);
        if (!excluded)
            sites[(*count)++] = site;
    }
    return *count ? TB_OK
                  : TB_FAIL(TB_BAD_INPUT, "%s: every codon is excluded", alignment->source.path);
}

static int owner_of(const phylo_reading *how, int64_t site) {
    return how->partitions ? how->owners[site] : 0;
}

// A counting sort, which keeps the order within each partition.
static tb_status sort_by_partition(const phylo_reading *how, int64_t count, tb_pool *pool,
                                   int64_t **sites) {
    int64_t *places = NULL, *sorted = NULL;
    TB_TRY(tb_pool_take(pool, how->partitions + 1, sizeof *places, &places));
    TB_TRY(tb_pool_take(pool, count, sizeof *sorted, &sorted));
    for (int64_t i = 0; i < count; i++)
        places[how->owners[(*sites)[i]] + 1]++;
    for (int k = 0; k < how->partitions; k++)
        places[k + 1] += places[k];
    for (int64_t i = 0; i < count; i++)
        sorted[places[how->owners[(*sites)[i]]]++] = (*sites)[i];
    *sites = sorted;
    return TB_OK;
}

// Goes on from the `current` partition to another.
static void start_partition(phylo_patterns *patterns, int *current, int partition) {
    while (*current < partition)
        patterns->starts[++*current] = patterns->closed = patterns->count;
}

static void add_file_site(phylo_patterns *patterns, const uint8_t *column, int64_t site) {
    const int64_t pattern = phylo_patterns_add(patterns, column);
    patterns->site_patterns[site] = pattern;
    if (patterns->counts[pattern] == 1)
        patterns->first_sites[pattern] = site + 1;
}

static tb_status add_sites(encoder *e, const phylo_reading *how, const int64_t *sites,
                           int64_t total, tb_pool *pool) {
    enum { BAND = 64 }; // So many columns are turned at once.
    const int64_t taxa = e->alignment->taxa;
    const bool codons = e->alphabet->type == PHYLO_CODONS;
    uint8_t *band = NULL;
    int partition = 0;
    TB_TRY(tb_pool_take(pool, BAND, (size_t)taxa, &band));
    for (int64_t first = 0; first < total; first += BAND) {
        const int64_t count = total - first < BAND ? total - first : BAND;
        for (int64_t t = 0; t < taxa; t++)
            for (int64_t c = 0; c < count; c++)
                TB_TRY((codons ? encode_codon : encode_letter)(
                    e, &e->alignment->rows[how->rows[t]], sites[first + c], &band[c * taxa + t]));
        for (int64_t c = 0; c < count; c++) {
            start_partition(e->patterns, &partition, owner_of(how, sites[first + c]));
            add_file_site(e->patterns, band + c * taxa, sites[first + c]);
        }
    }
    start_partition(e->patterns, &partition, how->partitions);
    return TB_OK;
}

tb_status phylo_patterns_read(const phylo_alignment *alignment, phylo_reading how, tb_pool *pool,
                              phylo_patterns *patterns) {
    const int width = phylo_site_width(how.alphabet);
    const int64_t file_sites = alignment->sites / width;
    encoder e = {alignment, how.alphabet, how.stops_are_missing, .patterns = patterns};
    int64_t *sites = NULL, included = 0;
    TB_TRY(check_type(alignment, how.alphabet));
    TB_TRY(tb_pool_take(pool, file_sites, sizeof *sites, &sites));
    TB_TRY(find_included(alignment, width, sites, &included));
    if (how.partitions)
        TB_TRY(sort_by_partition(&how, included, pool, &sites));
    TB_TRY(phylo_patterns_open(alignment->taxa, how.alphabet->states, included, pool, patterns));
    TB_TRY(tb_pool_take(pool, how.partitions + 1, sizeof(int64_t), &patterns->starts));
    TB_TRY(tb_pool_take(pool, file_sites, sizeof(int64_t), &patterns->site_patterns));
    memset(patterns->site_patterns, 0xff, (size_t)file_sites * sizeof(int64_t));
    patterns->file_sites = file_sites;
    find_states(&e);
    return add_sites(&e, &how, sites, included, pool);
}
