// Clustal: a title, and then blocks with a line for each taxon.
#include <string.h>
#include <strings.h>

#include "datasets/phylo/alignment.h"

static const char *title_of(const tb_source *source) {
    return source->text + strspn(source->text, " \t\n");
}

// Other aligners write the same format under their own names.
bool phylo_is_clustal(const tb_source *source) {
    static const char *const programs[] = {"clustal", "muscle",   "probcons", "msaprobs",
                                           "kalign",  "t-coffee", "biopython"};
    for (int i = 0; i < TB_COUNT(programs); i++)
        if (strncasecmp(title_of(source), programs[i], strlen(programs[i])) == 0)
            return true;
    return false;
}

// A line may end in the number of its row's residues so far.
static const char *end_of_letters(const char *letters, const char *end) {
    while (end > letters && strchr(" \t", end[-1]))
        end--;
    const char *number = end;
    while (number > letters && strchr("0123456789", number[-1]))
        number--;
    return number > letters && strchr(" \t", number[-1]) ? number : end;
}

static tb_status take_line(phylo_alignment *alignment, int64_t line, const char *at,
                           const char *end) {
    const char *letters = at + strcspn(at, " \t\n");
    char *name = NULL;
    phylo_row *row = NULL;
    TB_TRY(phylo_keep_text(alignment->pool, at, letters, &name));
    TB_TRY(phylo_row_of_line(alignment, line, true, name, at, &row));
    letters += strspn(letters, " \t");
    end = end_of_letters(letters, end);
    for (const char *c = letters; c < end; c++)
        if (*c != ' ' && *c != '\t')
            phylo_add_cell(row, phylo_cell_of(*c), c, c == letters);
    return TB_OK;
}

tb_status phylo_parse_clustal(phylo_alignment *alignment) {
    const char *title = title_of(&alignment->source), *at = title + strcspn(title, "\n");
    alignment->format = "Clustal";
    for (int64_t line = 0; *(at += strspn(at, " \t\n"));) {
        const char *end = at + strcspn(at, "\n");
        const bool marks_conservation = at + strspn(at, " \t*:.") == end;
        if (!marks_conservation)
            TB_TRY(take_line(alignment, line++, at, end));
        at = end;
    }
    if (alignment->taxa == 0)
        return TB_FAIL_AT(&alignment->source, title, "no sequences follow this title");
    return phylo_check_lengths(alignment);
}
