#include "datasets/phylo/alignment.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"
#include "core/phylo/problem.h"
#include "datasets/phylo/nexus.h"

tb_status phylo_add_row(phylo_alignment *alignment, char *name, const char *at) {
    if (!*name)
        return TB_FAIL_AT(&alignment->source, at, "a sequence has no name");
    if (alignment->taxa == PHYLO_MAX_TAXA)
        return TB_FAIL_AT(&alignment->source, at, "the limit is %d taxa", PHYLO_MAX_TAXA);
    alignment->rows = tb_grow(alignment->rows, alignment->taxa, sizeof *alignment->rows);
    alignment->rows[alignment->taxa++] = (phylo_row){.name = name, .at = at};
    return TB_OK;
}

tb_status phylo_row_of_line(phylo_alignment *alignment, int64_t line, bool interleaved, char *name,
                            const char *at, phylo_row **row) {
    if (line == alignment->taxa &&
        (line == 0 || !interleaved || strcmp(name, alignment->rows[0].name) != 0))
        TB_TRY(phylo_add_row(alignment, name, at));
    *row = &alignment->rows[line % alignment->taxa];
    return strcmp(name, (*row)->name) == 0
               ? TB_OK
               : TB_FAIL_AT(
                     &alignment->source, at,
                     "expected the row of '%.200s', as in the first block, and found '%.200s'",
                     (*row)->name, name);
}

uint8_t phylo_cell_of(char character) {
    const uint8_t byte = (uint8_t)character;
    return byte >= PHYLO_NOT_ASCII ? PHYLO_NOT_ASCII : (uint8_t)toupper(byte);
}

void phylo_add_cell(phylo_row *row, uint8_t cell, const char *at, bool starts_line) {
    if (starts_line) {
        row->stretches = tb_grow(row->stretches, row->stretch_count, sizeof *row->stretches);
        row->stretches[row->stretch_count++] = (struct phylo_stretch){row->count, at};
    }
    row->cells = tb_grow(row->cells, row->count, 1);
    row->cells[row->count++] = cell;
}

const char *phylo_add_line(phylo_row *row, const char *at, const char *ignored) {
    const int64_t before = row->count;
    while (*(at += strspn(at, ignored)) && *at != '\n')
        for (; *at && *at != '\n' && (*at >= 'A' || !strchr(ignored, *at)); at++)
            phylo_add_cell(row, phylo_cell_of(*at), at, row->count == before);
    return at + (*at == '\n');
}

const char *phylo_cell_place(const phylo_row *row, int64_t site) {
    int64_t i = row->stretch_count;
    while (i > 0 && row->stretches[i - 1].first > site)
        i--;
    return i > 0 ? row->stretches[i - 1].at : row->at;
}

void phylo_resolve_matches(phylo_alignment *alignment) {
    for (int t = 1; t < alignment->taxa; t++)
        for (int64_t site = 0; site < alignment->sites; site++)
            if (alignment->rows[t].cells[site] == '.')
                alignment->rows[t].cells[site] = alignment->rows[0].cells[site];
}

void phylo_drop_rows(phylo_alignment *alignment) {
    for (int t = 0; t < alignment->taxa; t++) {
        free(alignment->rows[t].cells);
        free(alignment->rows[t].stretches);
    }
    free(alignment->rows);
    alignment->rows = NULL;
    alignment->taxa = 0;
}

static void release(void *alignment, size_t bytes) {
    phylo_drop_rows(alignment);
}

// The length that most rows share, if there is one, so that the odd row gets the blame.
static const phylo_row *typical_row(const phylo_alignment *alignment) {
    const phylo_row *leader = alignment->rows;
    for (int t = 0, lead = 0; t < alignment->taxa; t++) {
        leader = lead == 0 ? &alignment->rows[t] : leader;
        lead += alignment->rows[t].count == leader->count ? 1 : -1;
    }
    return leader;
}

tb_status phylo_check_lengths(phylo_alignment *alignment) {
    const phylo_row *typical = typical_row(alignment);
    alignment->sites = typical->count;
    for (const phylo_row *row = alignment->rows; row < alignment->rows + alignment->taxa; row++)
        if (row->count != typical->count)
            return TB_FAIL_AT(&alignment->source, row->at,
                              "the rows are ragged: '%.200s' has length %" PRId64
                              ", but '%.200s' has %" PRId64 "; are the sequences aligned?",
                              row->name, row->count, typical->name, typical->count);
    return alignment->sites
               ? TB_OK
               : TB_FAIL_AT(&alignment->source, typical->at, "the sequences are empty");
}

// Lines that start with ';' or '#' are comments.
static const char *skip_comments(const char *at) {
    while (*(at += strspn(at, " \t\n")) == ';' || *at == '#')
        at += strcspn(at, "\n");
    return at;
}

static tb_status parse_fasta(phylo_alignment *alignment) {
    alignment->format = "FASTA";
    for (const char *at = alignment->source.text; *(at = skip_comments(at));) {
        if (*at != '>') {
            at = phylo_add_line(&alignment->rows[alignment->taxa - 1], at, " \t");
            continue;
        }
        const char *end = at + strcspn(at, "\n");
        char *name = NULL;
        TB_TRY(phylo_keep_text(alignment->pool, at + 1, end, &name));
        TB_TRY(phylo_add_row(alignment, name, at));
        at = end;
    }
    return phylo_check_lengths(alignment);
}

static tb_status check_names(const phylo_alignment *alignment) {
    tb_map seen = {0};
    tb_status status = TB_OK;
    for (int t = 0; t < alignment->taxa && status == TB_OK; t++) {
        const phylo_row *row = &alignment->rows[t];
        const int64_t twin = tb_map_intern_text(&seen, row->name, t);
        if (twin != t)
            status = TB_FAIL_AT(&alignment->source, row->at,
                                "duplicate name: '%.200s' is also on line %" PRId64, row->name,
                                tb_source_line(&alignment->source, alignment->rows[twin].at));
    }
    tb_map_release(&seen);
    return status;
}

static bool is_fasta(const tb_source *source) {
    return *skip_comments(source->text) == '>';
}

// PAML's files of trees and of matrices start with numbers too.
static bool is_phylip(const tb_source *source) {
    const char *at = source->text + strspn(source->text, " \t\n"), *rest = at + strcspn(at, "\n");
    const size_t digits = strspn(at, "0123456789");
    return digits > 0 && isdigit((unsigned char)at[digits + strspn(at + digits, " \t")]) &&
           rest[strspn(rest, " \t\n")] != '(';
}

bool phylo_looks_like_alignment(const tb_source *source) {
    return phylo_is_nexus(source) || is_fasta(source) || is_phylip(source) ||
           phylo_is_clustal(source);
}

static tb_status parse_rows(phylo_alignment *alignment) {
    if (phylo_is_nexus(&alignment->source))
        return phylo_parse_nexus_matrix(alignment);
    if (is_fasta(&alignment->source))
        return parse_fasta(alignment);
    return is_phylip(&alignment->source) ? phylo_parse_phylip(alignment)
                                         : phylo_parse_clustal(alignment);
}

tb_status phylo_alignment_parse(const tb_source *source, tb_pool *pool,
                                phylo_alignment **alignment) {
    if (!phylo_looks_like_alignment(source))
        return TB_FAIL_AT(source, source->text + strspn(source->text, " \t\n"),
                          "not an alignment: FASTA starts with '>', PHYLIP with two numbers, "
                          "Clustal with CLUSTAL, and NEXUS with #NEXUS");
    TB_TRY(tb_pool_take(pool, 1, sizeof **alignment, alignment));
    **alignment = (phylo_alignment){.source = *source, .pool = pool};
    tb_pool_adopt(pool, *alignment, 0, release);
    TB_TRY(parse_rows(*alignment));
    return check_names(*alignment);
}

phylo_data_type phylo_alignment_type(const phylo_alignment *alignment) {
    if (alignment->declared != PHYLO_UNKNOWN_DATA)
        return alignment->declared;
    int64_t seen[256] = {0}, bases = 0, digits = 0, letters = 0;
    for (int t = 0; t < alignment->taxa; t++)
        for (int64_t site = 0; site < alignment->sites; site++)
            seen[alignment->rows[t].cells[site]]++;
    int64_t only_protein = 0;
    for (int c = 1; c < PHYLO_NOT_ASCII; c++) {
        bases += strchr("ACGTUN", c) ? seen[c] : 0;
        only_protein += strchr("EFILPQ", c) ? seen[c] : 0;
        letters += isalpha(c) && c != 'X' ? seen[c] : 0;
        digits += isdigit(c) ? seen[c] : 0;
    }
    // Those six make a third of most proteins. A few in DNA are slips, to be named one by one.
    if (4 * digits > letters)
        return PHYLO_MULTISTATE;
    if (8 * only_protein > letters)
        return PHYLO_PROTEIN;
    const int tenths = only_protein ? 9 : 6;
    return 10 * bases > tenths * letters ? PHYLO_DNA : PHYLO_UNKNOWN_DATA;
}
