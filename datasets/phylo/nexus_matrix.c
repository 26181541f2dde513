// The first DATA or CHARACTERS block of a NEXUS file.
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "datasets/phylo/alignment.h"
#include "datasets/phylo/nexus.h"

typedef struct {
    phylo_alignment *alignment;
    phylo_nexus nexus;
    int64_t taxa; // 0 unless stated.
    bool interleaved;
    uint8_t meaning[PHYLO_FIRST_SET]; // Of the file's own symbols, in ours.
} reader;

#define FAIL(r, ...) TB_FAIL_AT(&(r)->alignment->source, (r)->nexus.scanner.at, __VA_ARGS__)

static tb_status take_dimension(reader *r, const char *name, const char *value) {
    int64_t *count = strcmp(name, "ntax") == 0 ? &r->taxa : &r->alignment->sites;
    if (tb_listed("ntax,nchar", name) && (!tb_parse_integer(value, count) || *count < 1))
        return FAIL(r, "%s=%.40s is not a positive number", name, value);
    return TB_OK;
}

static tb_status take_data_type(reader *r, const char *value) {
    static const struct {
        const char *name;
        phylo_data_type type;
    } types[] = {{"dna", PHYLO_DNA},           {"rna", PHYLO_DNA},
                 {"nucleotide", PHYLO_DNA},    {"protein", PHYLO_PROTEIN},
                 {"aminoacid", PHYLO_PROTEIN}, {"standard", PHYLO_MULTISTATE},
                 {"binary", PHYLO_MULTISTATE}, {"restriction", PHYLO_MULTISTATE}};
    for (int i = 0; i < TB_COUNT(types); i++)
        if (strcasecmp(value, types[i].name) == 0) {
            r->alignment->declared = types[i].type;
            return TB_OK;
        }
    return FAIL(r, "datatype=%.40s is not supported", value);
}

// Returns whether they all differ.
static bool take_symbols(reader *r, const char *symbols) {
    bool seen[PHYLO_FIRST_SET] = {0}, distinct = true;
    for (const char *ours = PHYLO_MULTISTATE_SYMBOLS; *symbols && *ours; symbols++)
        if (*symbols != ' ') {
            distinct = distinct && !seen[phylo_cell_of(*symbols)];
            seen[phylo_cell_of(*symbols)] = true;
            r->meaning[phylo_cell_of(*symbols)] = (uint8_t)*ours++;
        }
    return distinct;
}

static tb_status take_format(reader *r, const char *name, const char *value) {
    const bool denied = strcasecmp(value, "no") == 0;
    if (strcmp(name, "datatype") == 0)
        return take_data_type(r, value);
    if (tb_listed("transpose,nolabels,tokens,equate", name) && !denied)
        return FAIL(r, "the format option %s is not supported", name);
    if (tb_listed("interleave,interleaved", name))
        r->interleaved = !denied;
    if (tb_listed("missing,gap,matchchar", name) && *value)
        r->meaning[phylo_cell_of(*value)] = strcmp(name, "matchchar") == 0 ? '.' : '?';
    const bool standard = r->alignment->declared == PHYLO_MULTISTATE ||
                          (r->alignment->declared == PHYLO_UNKNOWN_DATA && !strpbrk(value, "Tt"));
    if (strcmp(name, "symbols") == 0 && standard && !take_symbols(r, value))
        return FAIL(r, "symbols repeats a letter; upper and lower case count as the same");
    return TB_OK;
}

static tb_status take_options(reader *r, tb_status (*take)(reader *, const char *, const char *)) {
    for (char *name = NULL, *value = NULL;;) {
        TB_TRY(phylo_nexus_option(&r->nexus, &name, &value));
        if (!name)
            return TB_OK;
        TB_TRY(take(r, name, value));
    }
}

// {CT} or (C,T). Its members are kept in order, so equal sets share a cell.
static tb_status take_set(reader *r, uint8_t *cell) {
    phylo_scanner *scanner = &r->nexus.scanner;
    phylo_alignment *alignment = r->alignment;
    const char *end = scanner->at + strcspn(scanner->at, "})\n");
    bool member[PHYLO_FIRST_SET] = {0};
    for (const char *c = scanner->at + 1; c < end; c++)
        member[r->meaning[phylo_cell_of(*c)]] |= !strchr(" \t,/", *c);
    char set[sizeof alignment->sets[0]] = "";
    for (size_t c = 1, length = 0; c < PHYLO_FIRST_SET && length + 1 < sizeof set; c++)
        if (member[c])
            set[length++] = (char)c;
    if (!*set || (*end != '}' && *end != ')'))
        return FAIL(r, "a set of states is empty, or is not closed on its line");
    int index = 0;
    while (index < alignment->set_count && strcmp(alignment->sets[index], set) != 0)
        index++;
    if (index == PHYLO_MAX_SETS)
        return FAIL(r, "the limit is %d different sets of states", PHYLO_MAX_SETS);
    memcpy(alignment->sets[index], set, sizeof set);
    alignment->set_count += index == alignment->set_count;
    *cell = (uint8_t)(PHYLO_FIRST_SET + index);
    scanner->at = end;
    return TB_OK;
}

static tb_status take_line(reader *r, phylo_row *row) {
    phylo_scanner *scanner = &r->nexus.scanner;
    for (const int64_t before = row->count;; scanner->at++) {
        if (*scanner->at < 'A' || *scanner->at == '[')
            TB_TRY(phylo_skip(scanner, " \t"));
        if (*scanner->at == '\n' || *scanner->at == ';' || !*scanner->at)
            return TB_OK;
        uint8_t cell = r->meaning[phylo_cell_of(*scanner->at)];
        if (cell == '{' || cell == '(')
            TB_TRY(take_set(r, &cell));
        phylo_add_cell(row, cell, scanner->at, row->count == before);
    }
}

static tb_status refuse_length(const reader *r, const phylo_row *row, int64_t count) {
    return TB_FAIL_AT(&r->alignment->source, phylo_cell_place(row, count - 1),
                      "the rows are ragged: '%.200s' has length %" PRId64 ", but nchar is %" PRId64
                      "%s",
                      row->name, count, r->alignment->sites,
                      r->interleaved || row != r->alignment->rows
                          ? ""
                          : "; if the matrix is in blocks, its FORMAT needs INTERLEAVE");
}

// A short row takes in the next one's line, and then is too long.
static tb_status take_whole_row(reader *r, phylo_row *row) {
    phylo_scanner *scanner = &r->nexus.scanner;
    int64_t before = 0;
    while (row->count < r->alignment->sites && *scanner->at && *scanner->at != ';') {
        before = row->count;
        TB_TRY(take_line(r, row));
        TB_TRY(phylo_skip_space(scanner));
    }
    const int64_t excess = row->count - r->alignment->sites;
    const bool was_short = before > 0 && r->alignment->sites - before < excess;
    return excess == 0 ? TB_OK : refuse_length(r, row, was_short ? before : row->count);
}

static tb_status find_row(reader *r, int64_t line, phylo_row **row) {
    const char *at = r->nexus.scanner.at;
    char *name = NULL;
    TB_TRY(phylo_take_word(&r->nexus.scanner, " \t\n;[", &name));
    return phylo_row_of_line(r->alignment, line, r->interleaved, name, at, row);
}

static tb_status take_matrix(reader *r) {
    phylo_alignment *alignment = r->alignment;
    phylo_scanner *scanner = &r->nexus.scanner;
    if (alignment->sites == 0)
        return FAIL(r, "the matrix needs DIMENSIONS NCHAR before it");
    TB_TRY(phylo_skip_space(scanner));
    for (int64_t line = 0; *scanner->at && *scanner->at != ';'; line++) {
        phylo_row *row = NULL;
        TB_TRY(find_row(r, line, &row));
        TB_TRY(r->interleaved ? take_line(r, row) : take_whole_row(r, row));
        TB_TRY(phylo_skip_space(scanner));
    }
    for (int t = 0; t < alignment->taxa; t++)
        if (alignment->rows[t].count != alignment->sites)
            return refuse_length(r, &alignment->rows[t], alignment->rows[t].count);
    if (alignment->taxa == 0 || (r->taxa && alignment->taxa != r->taxa))
        return FAIL(r, "the matrix has %d taxa, but ntax is %" PRId64, alignment->taxa, r->taxa);
    alignment->format = r->interleaved ? "NEXUS, interleaved" : "NEXUS";
    phylo_resolve_matches(alignment);
    return phylo_parse_nexus_exclusions(alignment);
}

tb_status phylo_parse_nexus_matrix(phylo_alignment *alignment) {
    reader r = {alignment, .nexus = phylo_nexus_open(&alignment->source, alignment->pool)};
    for (int c = 0; c < PHYLO_FIRST_SET; c++)
        r.meaning[c] = (uint8_t)c;
    do {
        TB_TRY(phylo_nexus_next(&r.nexus));
        if (phylo_nexus_is_at(&r.nexus, "taxa,data,characters", "dimensions"))
            TB_TRY(take_options(&r, take_dimension));
        if (phylo_nexus_is_at(&r.nexus, "data,characters", "format"))
            TB_TRY(take_options(&r, take_format));
        if (phylo_nexus_is_at(&r.nexus, "data,characters", "matrix"))
            return take_matrix(&r);
    } while (*r.nexus.command);
    return TB_FAIL(TB_BAD_INPUT, "%s: this NEXUS file has no matrix of characters",
                   alignment->source.path);
}
