// PHYLIP does not say which of its dialects a file is in, so each is tried until one fits the
// header's counts exactly.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "datasets/phylo/alignment.h"

typedef enum {
    FIRST_WORD, // Relaxed.
    TWO_SPACES, // PAML's: a name may hold single ones.
    TEN_COLUMNS,
    NAMINGS
} naming;

typedef struct {
    phylo_alignment *alignment;
    int64_t taxa, sites;
    const char *body;
    char stated_layout; // 'I', 'S' or 0.

    naming naming;
    const char *ignored; // Digits too, where lines are numbered.
    bool interleaved;
    const char *at; // The start of a line.
    int64_t fitted; // Twice the lines that have had the expected length.
} reader;

static const char *next_line(const char *at) {
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

// Also passes over lines that hold nothing but `ignored` characters.
static bool find_line(reader *r, const char *ignored) {
    while (r->at[strspn(r->at, ignored)] == '\n')
        r->at = next_line(r->at);
    return *r->at;
}

static const char *end_of_name(const reader *r) {
    const char *start = r->at + strspn(r->at, " \t"), *end = start;
    if (r->naming == TEN_COLUMNS)
        return r->at + (strcspn(r->at, "\n") < 10 ? strcspn(r->at, "\n") : 10);
    while (*(end += strcspn(end, " \t\n")) == ' ' && r->naming == TWO_SPACES && end[1] != ' ')
        end++;
    return end;
}

// Where lines are numbered, a digit among the letters is still a fault.
static void add_line(reader *r, phylo_row *row, const char *at) {
    bool stray = false;
    for (const char *c = at; *c && *c != '\n' && r->ignored[2]; c++)
        stray |= *c >= '0' && *c <= '9' && ((c > at && c[-1] >= 'A') || c[1] >= 'A');
    r->at = phylo_add_line(row, at, stray ? " \t" : r->ignored);
}

static tb_status start_row(reader *r) {
    phylo_alignment *alignment = r->alignment;
    if (!find_line(r, " \t"))
        return TB_FAIL_AT(&alignment->source, r->at,
                          "the file ends after %d taxa, but its header says %" PRId64,
                          alignment->taxa, r->taxa);
    const char *end = end_of_name(r);
    char *name = NULL;
    TB_TRY(phylo_keep_text(alignment->pool, r->at, end, &name));
    TB_TRY(phylo_add_row(alignment, name, r->at));
    add_line(r, &alignment->rows[alignment->taxa - 1], end);
    return TB_OK;
}

static tb_status refuse_length(const reader *r, const phylo_row *row, int64_t count) {
    return TB_FAIL_AT(&r->alignment->source, phylo_cell_place(row, count - 1),
                      "the rows are ragged: '%.200s' has length %" PRId64
                      ", but the header says %" PRId64,
                      row->name, count, r->sites);
}

static tb_status read_sequential(reader *r) {
    while (r->alignment->taxa < r->taxa) {
        TB_TRY(start_row(r));
        phylo_row *row = &r->alignment->rows[r->alignment->taxa - 1];
        int64_t before = 0;
        while (row->count < r->sites && find_line(r, " \t")) {
            before = row->count;
            add_line(r, row, r->at);
        }
        // A short row takes in the next one's line, and then is too long by about that line.
        const bool was_short = before > 0 && r->sites - before < row->count - r->sites;
        if (row->count != r->sites)
            return refuse_length(r, row, was_short ? before : row->count);
        r->fitted += 2 * row->stretch_count;
    }
    return TB_OK;
}

// Some programs repeat the names in every block.
static void continue_row(reader *r, phylo_row *row) {
    const size_t length = strlen(row->name);
    const bool named = strncmp(r->at, row->name, length) == 0 &&
                       (r->at[length] == ' ' || r->at[length] == '\t') &&
                       row->name[strspn(row->name, "ACGTUN-?")] && length != 10;
    add_line(r, row, r->at + (named ? length : 0));
}

// A line that nearly fits speaks for the dialect too.
static tb_status check_block(reader *r, const phylo_row *row) {
    const phylo_row *first = r->alignment->rows;
    if (row > first && first->count > 0 && row->count <= r->sites)
        r->fitted += (row->count == first->count) + (llabs(row->count - first->count) <= 2);
    if (row->count > r->sites || (first->count == r->sites && row->count != r->sites))
        return refuse_length(r, row, row->count);
    if (row->count == first->count)
        return TB_OK;
    return TB_FAIL_AT(&r->alignment->source, phylo_cell_place(row, row->count - 1),
                      "the rows are ragged: by this block '%.200s' has length %" PRId64
                      ", but '%.200s' has %" PRId64,
                      row->name, row->count, first->name, first->count);
}

static tb_status read_interleaved(reader *r) {
    phylo_alignment *alignment = r->alignment;
    while (alignment->taxa < r->taxa) {
        TB_TRY(start_row(r));
        TB_TRY(check_block(r, &alignment->rows[alignment->taxa - 1]));
    }
    for (int t = 0; alignment->rows[t].count < r->sites; t = (t + 1) % alignment->taxa) {
        if (!find_line(r, r->ignored))
            return refuse_length(r, &alignment->rows[t], alignment->rows[t].count);
        continue_row(r, &alignment->rows[t]);
        TB_TRY(check_block(r, &alignment->rows[t]));
    }
    return TB_OK;
}

// Notes may follow the matrix. A line of nothing but the first row's letters, or that ends in a
// whole row of them, is more of it.
static tb_status check_end(reader *r) {
    const phylo_row *first = r->alignment->rows;
    bool known[256] = {[' '] = true, ['\t'] = true};
    for (int64_t site = 0; site < first->count; site++)
        known[first->cells[site]] = true;
    if (!find_line(r, " \t0123456789"))
        return TB_OK;
    const char *c = strchr(r->at, '\n');
    int64_t letters = 0;
    for (; c > r->at && known[phylo_cell_of(c[-1])]; c--)
        letters += c[-1] > ' ';
    if (c > r->at && (letters < r->sites || r->sites < 8))
        return TB_OK;
    tb_set_reason_at(&r->alignment->source, r->at,
                     "the data goes on beyond the header's %" PRId64 " taxa and %" PRId64 " sites",
                     r->taxa, r->sites);
    r->fitted = INT64_MAX;
    return TB_BAD_INPUT;
}

static tb_status read_body(reader *r) {
    phylo_drop_rows(r->alignment);
    r->at = r->body;
    r->fitted = 0;
    TB_TRY(r->interleaved ? read_interleaved(r) : read_sequential(r));
    return check_end(r);
}

// PAML's option G has a line of genes' lengths, or else a mark for each site.
static void skip_genes(reader *r) {
    r->at = r->body;
    if (!find_line(r, " \t") || r->at[strspn(r->at, " \t")] != 'G')
        return;
    char *end = NULL;
    strtol(strchr(r->at, 'G') + 1, &end, 10);
    phylo_row marks = {0};
    r->body = next_line(r->at);
    while (end[strspn(end, " \t")] == '\n' && marks.count < r->sites && *r->body)
        r->body = phylo_add_line(&marks, r->body, " \t");
    free(marks.cells);
    free(marks.stretches);
}

static tb_status read_header(reader *r) {
    const tb_source *source = &r->alignment->source;
    const char *start = source->text + strspn(source->text, " \t\n");
    char *options = NULL;
    r->taxa = strtoll(start, &options, 10);
    r->sites = strtoll(options, &options, 10);
    r->body = next_line(start);
    if (r->taxa < 1 || r->sites < 1 || options >= r->body)
        return TB_FAIL_AT(source, start, "PHYLIP starts with the numbers of taxa and of sites");
    bool has[256] = {0};
    for (const char *c = options; c < r->body; c++)
        has[phylo_cell_of(*c)] = true;
    if (has['P'])
        return TB_FAIL_AT(
            source, start,
            "PAML's option P, patterns with counts, is not supported; write every column");
    if (has['I'] != has['S'])
        r->stated_layout = has['I'] ? 'I' : 'S';
    if (has['G'] && !has['C'])
        skip_genes(r);
    return TB_OK;
}

// The sequential reading has fitted. If rows span lines, the other must not fit too.
static tb_status check_ambiguity(reader *r) {
    if (r->interleaved || r->stated_layout || r->taxa == 1 ||
        r->alignment->rows[0].stretch_count < 2)
        return TB_OK;
    r->interleaved = true;
    if (read_body(r) == TB_OK)
        return TB_FAIL_AT(&r->alignment->source, r->body - 1,
                          "the file reads both as sequential and as interleaved; add S or I here");
    r->interleaved = false;
    return read_body(r);
}

// A wrong dialect can fit many lines by taking the start of each sequence for a part of its name.
static bool took_letters_for_name(const phylo_alignment *alignment) {
    const char *blank = alignment->taxa ? strchr(alignment->rows[0].name, ' ') : NULL;
    return blank && !strpbrk(blank, "abcdefghijklmnopqrstuvwxyz");
}

// If no dialect fits, the one that fitted the most lines says why.
static tb_status try_dialects(reader *r, char **reason) {
    int64_t best = -1;
    for (int dialect = 0; dialect < 4 * NAMINGS; dialect++) {
        r->interleaved = dialect % 2;
        r->naming = dialect / 2 % NAMINGS;
        r->ignored = dialect < 2 * NAMINGS ? " \t" : " \t0123456789";
        if (r->stated_layout == (r->interleaved ? 'S' : 'I'))
            continue;
        const tb_status status = read_body(r);
        if (status != TB_BAD_INPUT)
            return status == TB_OK ? check_ambiguity(r) : status;
        if (r->fitted > best &&
            (r->naming == FIRST_WORD || !took_letters_for_name(r->alignment) || !*reason)) {
            best = r->fitted;
            free(*reason);
            *reason = tb_copy(tb_reason());
        }
    }
    return TB_FAIL(TB_BAD_INPUT, "%s", *reason);
}

tb_status phylo_parse_phylip(phylo_alignment *alignment) {
    reader r = {.alignment = alignment};
    TB_TRY(read_header(&r));
    char *reason = NULL;
    const tb_status status = try_dialects(&r, &reason);
    free(reason);
    TB_TRY(status);
    alignment->format = r.interleaved ? "PHYLIP, interleaved" : "PHYLIP, sequential";
    alignment->sites = r.sites;
    phylo_resolve_matches(alignment);
    return TB_OK;
}
