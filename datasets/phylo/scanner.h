// The words of Newick and NEXUS: quotes, and comments in nested brackets.
#pragma once

#include "core/base/source.h"

typedef struct {
    const tb_source *source;
    const char *at;
    tb_pool *pool; // For the words that are kept.
} phylo_scanner;

// Passes over comments and these characters.
tb_status phylo_skip(phylo_scanner *scanner, const char *blanks);

// The same for all white space.
tb_status phylo_skip_space(phylo_scanner *scanner);

// Skips white space, and then the character `mark` if that is next.
tb_status phylo_take_mark(phylo_scanner *scanner, char mark, bool *taken);

// Skips white space and reads a quoted word, or else all up to one of `ends`, which may be nothing.
// If `word` is NULL, it is only passed over.
tb_status phylo_take_word(phylo_scanner *scanner, const char *ends, char **word);

// A copy in the pool, without blanks at its ends.
tb_status phylo_keep_text(tb_pool *pool, const char *from, const char *end, char **text);
