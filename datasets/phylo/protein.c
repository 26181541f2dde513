#include "datasets/phylo/protein.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Each name is followed by its text, and the last by NULL.
extern const char *const embedded_protein_matrices[];

const char *phylo_protein_named(const char *name) {
    static const char *const aliases[][2] = {{"JTT-DCMut", "JTTDCMut"}, {"mtREV24", "mtREV"}};
    for (int i = 0; i < TB_COUNT(aliases); i++)
        name = strcasecmp(name, aliases[i][0]) == 0 ? aliases[i][1] : name;
    for (const char *const *entry = embedded_protein_matrices; *entry; entry += 2)
        if (strcasecmp(entry[0], name) == 0)
            return entry[1];
    return NULL;
}

void phylo_list_proteins(char **list) {
    for (const char *const *entry = embedded_protein_matrices; *entry; entry += 2)
        tb_list_add(list, *entry);
}

static const char *skip_blanks_and_comments(const char *at) {
    while (*(at += strspn(at, " \t\n")) == '#')
        at += strcspn(at, "\n");
    return at;
}

tb_status phylo_protein_parse(const tb_source *source, double numbers[PHYLO_PROTEIN_NUMBERS]) {
    const char *at = source->text;
    double total = 0;
    for (int i = 0; i < PHYLO_PROTEIN_NUMBERS; i++) {
        char *end = NULL;
        at = skip_blanks_and_comments(at);
        numbers[i] = strtod(at, &end);
        if (end == at || !strchr(" \t\n;", *end) || !(numbers[i] >= 0) || isinf(numbers[i]))
            return TB_FAIL_AT(
                source, at,
                "a PAML matrix is 190 exchangeabilities and 20 frequencies, none "
                "negative; after %d numbers, found %s",
                i, *at ? tb_show("'%.*s'", (int)strcspn(at, " \t\n") % 40, at).text : "the end");
        total += i >= PHYLO_PROTEIN_PAIRS ? numbers[i] : 0;
        at = end;
    }
    // This also catches a full matrix, or a triangle with its diagonal.
    if (fabs(total - 1) > 0.02)
        return TB_FAIL_AT(source, at,
                          "the 20 frequencies after the 190 exchangeabilities add up to %g, not 1",
                          total);
    return TB_OK;
}
