// Alignments as text: FASTA, PHYLIP, Clustal and NEXUS. What the letters mean is the alphabet's
// business.
#pragma once

#include "datasets/phylo/alphabet.h"
#include "datasets/phylo/scanner.h"

// A cell is a character in upper case, or one of these.
enum {
    PHYLO_NOT_ASCII = 127,
    PHYLO_FIRST_SET = 128, // And on: a NEXUS set such as {CT}.
    PHYLO_MAX_SETS = 128,
};

typedef struct {
    char *name;
    const char *at; // Its place in the file.
    uint8_t *cells;
    int64_t count;
    struct phylo_stretch { // One for each line.
        int64_t first;
        const char *at;
    } * stretches;
    int64_t stretch_count;
} phylo_row;

typedef struct {
    tb_source source;
    tb_pool *pool;
    const char *format;
    phylo_data_type declared; // If the file says.
    int taxa;
    int64_t sites;
    phylo_row *rows;
    bool *excluded;  // [site], or NULL if the file excludes none.
    bool has_others; // The file goes on with more matrices.
    int set_count;
    char sets[PHYLO_MAX_SETS][40];
} phylo_alignment;

// Whether the text starts as an alignment does. A NEXUS file may still hold none.
bool phylo_looks_like_alignment(const tb_source *source);

// The pool owns all that this makes.
tb_status phylo_alignment_parse(const tb_source *source, tb_pool *pool,
                                phylo_alignment **alignment);

// Where in the file the line of a cell is.
const char *phylo_cell_place(const phylo_row *row, int64_t site);

// Judged by the file's own word, or else by its letters.
phylo_data_type phylo_alignment_type(const phylo_alignment *alignment);

// The rest is for the readers of the formats.

tb_status phylo_add_row(phylo_alignment *alignment, char *name, const char *at);

// Appends one cell, from the place `at`. A line's first cell must say that it is.
void phylo_add_cell(phylo_row *row, uint8_t cell, const char *at, bool starts_line);

// Appends what is on a line from `at` on, but for the `ignored` characters. Returns the next line.
const char *phylo_add_line(phylo_row *row, const char *at, const char *ignored);

uint8_t phylo_cell_of(char character);

// Replaces each '.' by the first row's cell.
void phylo_resolve_matches(phylo_alignment *alignment);

void phylo_drop_rows(phylo_alignment *alignment);

// Refuses rows of different lengths, and sets `sites`.
tb_status phylo_check_lengths(phylo_alignment *alignment);

// The row of a matrix's line, counted from 0, that starts with this name. In an interleaved matrix,
// the first name's return ends the first block.
tb_status phylo_row_of_line(phylo_alignment *alignment, int64_t line, bool interleaved, char *name,
                            const char *at, phylo_row **row);

bool phylo_is_clustal(const tb_source *source);
tb_status phylo_parse_clustal(phylo_alignment *alignment);
tb_status phylo_parse_phylip(phylo_alignment *alignment);
tb_status phylo_parse_nexus_matrix(phylo_alignment *alignment);

// Fills in `excluded`, once the matrix has been read.
tb_status phylo_parse_nexus_exclusions(phylo_alignment *alignment);
