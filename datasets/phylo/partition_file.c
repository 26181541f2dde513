// NEXUS:  charset NAME = LIST;  charpartition NAME = MODEL: LIST [{RATE}], ...;
//         or as in MrBayes, partition NAME = COUNT: LIST, ...;  set partition = NAME;
// RAxML:  [MODEL,] NAME = LIST    on each line.
#include "datasets/phylo/partition_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "datasets/phylo/model_parser.h"
#include "datasets/phylo/model_scanner.h"
#include "datasets/phylo/nexus.h"

#define FAIL(file, at, ...) TB_FAIL_AT(&(file)->source, at, __VA_ARGS__)

tb_status phylo_blame_partition(const phylo_partition_file *file, int partition, tb_status status) {
    if (status != TB_BAD_INPUT)
        return status;
    const phylo_column_set *set = &file->entries.items[partition].columns;
    return FAIL(file, set->list, "partition '%.200s': %s", set->name, tb_reason());
}

static tb_status add_entry(phylo_partition_file *file, phylo_partition_entry entry) {
    if (file->entries.count == PHYLO_MAX_PARTITIONS)
        return FAIL(file, entry.columns.list, "the limit is %d partitions", PHYLO_MAX_PARTITIONS);
    TB_PUSH(&file->entries, entry);
    return TB_OK;
}

// The first of `ends` that is not within braces, or the text's end.
static const char *find_outside_braces(const char *at, const char *ends) {
    for (int64_t depth = 0; *at && !(strchr(ends, *at) && (depth <= 0 || strchr("\n;", *at))); at++)
        depth += (*at == '{') - (*at == '}');
    return at;
}

// Moves to the first of `ends` that is in no comment or quote.
static tb_status take_list(phylo_scanner *scanner, const char *ends, phylo_column_set *set) {
    const tb_words word_ends = tb_show("%s[ \t\n", ends);
    TB_TRY(phylo_skip_space(scanner));
    set->list = set->end = scanner->at;
    while (!strchr(ends, *scanner->at)) {
        TB_TRY(phylo_take_word(scanner, word_ends.text, NULL));
        set->end = scanner->at;
        TB_TRY(phylo_skip_space(scanner));
    }
    return TB_OK;
}

// [*] NAME [(QUALIFIERS)] =
static tb_status take_heading(phylo_nexus *nexus, bool *is_default, char **name) {
    phylo_scanner *scanner = &nexus->scanner;
    bool found = false;
    TB_TRY(phylo_take_mark(scanner, '*', is_default));
    TB_TRY(phylo_take_word(scanner, " \t\n;=[(", name));
    TB_TRY(phylo_take_mark(scanner, '(', &found));
    if (found) {
        scanner->at += strcspn(scanner->at, ");");
        scanner->at += *scanner->at == ')';
    }
    TB_TRY(phylo_take_mark(scanner, '=', &found));
    return found ? TB_OK
                 : TB_FAIL_AT(scanner->source, scanner->at, "expected '=' after '%s %.200s'",
                              nexus->command, *name);
}

// IQ-TREE may put the type of data before the list, as in "DNA, 1-99".
static tb_status take_charset(phylo_partition_file *file, phylo_nexus *nexus) {
    phylo_scanner *scanner = &nexus->scanner;
    char *name = NULL;
    TB_TRY(take_heading(nexus, &(bool){false}, &name));
    TB_TRY(phylo_skip_space(scanner));
    scanner->at += strncmp(scanner->at, "*:", 2) == 0 ? 2 : 0; // IQ-TREE's name for the alignment.
    TB_TRY(phylo_skip_space(scanner));
    const char *start = scanner->at, *end = start + strcspn(start, ",:;[\n");
    if (*end == ':')
        return FAIL(file, start,
                    "charset '%.200s' names a file of its own; join the alignments into one", name);
    static const char *const types[] = {"DNA", "AA", "BIN", "MORPH", "CODON"};
    const size_t length = strcspn(start, "0123456789, ");
    for (int i = 0; i < TB_COUNT(types) && *end == ','; i++)
        if (length == strlen(types[i]) && strncasecmp(start, types[i], length) == 0)
            scanner->at = end + 1;
    phylo_column_set set = {.name = name};
    TB_TRY(take_list(scanner, ";", &set));
    TB_PUSH(&file->charsets, set);
    return TB_OK;
}

static tb_status take_rate(const phylo_partition_file *file, phylo_scanner *scanner, double *rate) {
    char *end = NULL;
    *rate = strtod(scanner->at + 1, &end);
    end += strspn(end, " ");
    if (*end != '}' || !(*rate >= PHYLO_MIN_SPEED && *rate <= PHYLO_MAX_SPEED))
        return FAIL(file, scanner->at, "a partition's rate is a number from %g to %g in braces",
                    PHYLO_MIN_SPEED, PHYLO_MAX_SPEED);
    scanner->at = end + 1;
    return phylo_skip_space(scanner);
}

static tb_status take_label(const phylo_partition_file *file, phylo_scanner *scanner,
                            char **label) {
    TB_TRY(phylo_skip_space(scanner));
    const char *start = scanner->at;
    if (*start == '\'' || *start == '"') {
        TB_TRY(phylo_take_word(scanner, "", label));
    } else {
        scanner->at = find_outside_braces(start, ":;,[");
        TB_TRY(phylo_keep_text(scanner->pool, start, scanner->at, label));
    }
    bool found = false;
    TB_TRY(phylo_take_mark(scanner, ':', &found));
    return found ? TB_OK
                 : FAIL(file, start, "expected MODEL: CHARSET in the charpartition, at '%.40s'",
                        *label);
}

// Until the labels are known to be models, each is an entry's model and its list the name.
static tb_status take_scheme(phylo_partition_file *file, phylo_scanner *scanner, bool has_labels) {
    file->entries.count = 0;
    for (bool more = true; more;) {
        phylo_partition_entry entry = {0};
        char *label = NULL, *name = NULL;
        if (has_labels)
            TB_TRY(take_label(file, scanner, &label));
        TB_TRY(take_list(scanner, ",;{", &entry.columns));
        TB_TRY(phylo_keep_text(scanner->pool, entry.columns.list, entry.columns.end, &name));
        if (*scanner->at == '{')
            TB_TRY(take_rate(file, scanner, &entry.rate));
        entry.model = label;
        entry.columns.name = name;
        TB_TRY(add_entry(file, entry));
        TB_TRY(phylo_take_mark(scanner, ',', &more));
        TB_TRY(phylo_skip_space(scanner));
        more &= *scanner->at != ';';
    }
    return strchr(";", *scanner->at)
               ? TB_OK
               : FAIL(file, scanner->at, "expected ',' or ';' in the charpartition");
}

// Of several schemes, the first of the highest rank counts.
typedef enum { NO_SCHEME, ANY_SCHEME, CHOSEN_SCHEME, SCHEME_OF_MODELS, DEFAULT_SCHEME } scheme_rank;

typedef struct {
    scheme_rank rank; // Of the one that was read,
    const char *name; // and its name.
    int count;
    const char *chosen; // By MrBayes's "set partition", or "".
    bool has_chosen;
} schemes;

// Notes a scheme, and says whether it outranks those before it.
static bool outranks(schemes *seen, scheme_rank rank, const char *name) {
    seen->count++;
    if (rank <= seen->rank)
        return false;
    seen->rank = rank;
    seen->name = name;
    return true;
}

// Those that are refused are models too, and must not pass for the names of genes.
static bool is_model(const char *label) {
    return phylo_looks_like_model(label) ||
           tb_listed("UNREST,STRSYM,F84,T92,MK,ORDERED,MG,MGK,ECM,ECMK07,LG4M,LG4X,C10,C20,C30,C40,"
                     "C50,C60,STMTREV,DEN",
                     phylo_take_model_name(&label).text);
}

static tb_status take_charpartition(phylo_partition_file *file, phylo_nexus *nexus, schemes *seen) {
    bool is_default = false;
    char *name = NULL, *label = NULL;
    TB_TRY(take_heading(nexus, &is_default, &name));
    phylo_scanner ahead = nexus->scanner;
    const bool has_models = take_label(file, &ahead, &label) == TB_OK && is_model(label);
    const scheme_rank rank = has_models ? SCHEME_OF_MODELS : ANY_SCHEME;
    return outranks(seen, is_default ? DEFAULT_SCHEME : rank, name)
               ? take_scheme(file, &nexus->scanner, true)
               : TB_OK;
}

// MrBayes's last "set partition=NAME", or "".
static tb_status find_chosen_partition(const tb_source *source, tb_pool *pool,
                                       const char **chosen) {
    phylo_nexus nexus = phylo_nexus_open(source, pool);
    *chosen = "";
    do {
        TB_TRY(phylo_nexus_next(&nexus));
        for (char *name = nexus.command, *value = NULL;
             name && strcmp(nexus.command, "set") == 0;) {
            TB_TRY(phylo_nexus_option(&nexus, &name, &value));
            *chosen = name && strcmp(name, "partition") == 0 ? value : *chosen;
        }
    } while (*nexus.command);
    return TB_OK;
}

// The count of its parts is not needed.
static tb_status take_partition(phylo_partition_file *file, phylo_nexus *nexus, schemes *seen) {
    char *name = NULL, *count = NULL;
    TB_TRY(take_heading(nexus, &(bool){false}, &name));
    TB_TRY(take_label(file, &nexus->scanner, &count));
    const bool is_chosen = strcasecmp(name, seen->chosen) == 0;
    seen->has_chosen |= is_chosen;
    return outranks(seen, is_chosen ? CHOSEN_SCHEME : ANY_SCHEME, name)
               ? take_scheme(file, &nexus->scanner, false)
               : TB_OK;
}

// A misspelt command would lose its sets or its models.
static tb_status take_command(phylo_partition_file *file, phylo_nexus *nexus, schemes *seen) {
    if (strcmp(nexus->command, "charset") == 0)
        return take_charset(file, nexus);
    if (strcmp(nexus->command, "charpartition") == 0)
        return take_charpartition(file, nexus, seen);
    if (strcmp(nexus->command, "partition") == 0)
        return take_partition(file, nexus, seen);
    if (!*nexus->command || strcmp(nexus->block, "sets") != 0 ||
        tb_listed("begin,end,endblock,title,link,set,exset,stateset,changeset,taxset,treeset,"
                  "taxpartition,treepartition",
                  nexus->command))
        return TB_OK;
    return FAIL(file, nexus->scanner.at,
                "a block of sets has no command '%s'; is it a charset or a charpartition?",
                nexus->command);
}

// Other programs than IQ-TREE label the parts with names.
static void take_labels_as_names(phylo_partition_file *file) {
    TB_EACH (entry, file->entries)
        if (!entry.model || is_model(entry.model))
            return;
    TB_PUSH(&file->warnings, tb_sprintf("its labels, such as '%.40s', are taken for names and "
                                        "not for models",
                                        file->entries.items->model));
    TB_EACH_AT (entry, file->entries) {
        entry->columns.name = entry->model;
        entry->model = NULL;
    }
}

static tb_status parse_nexus(phylo_partition_file *file, tb_pool *pool) {
    phylo_nexus nexus = phylo_nexus_open(&file->source, pool);
    schemes seen = {0};
    TB_TRY(find_chosen_partition(&file->source, pool, &seen.chosen));
    do {
        TB_TRY(phylo_nexus_next(&nexus));
        TB_TRY(take_command(file, &nexus, &seen));
    } while (*nexus.command);
    if (isalpha((unsigned char)*seen.chosen) && strcasecmp(seen.chosen, "default") != 0 &&
        !seen.has_chosen)
        return TB_FAIL(TB_BAD_INPUT, "%s: 'set partition' names '%.200s', which it does not define",
                       file->source.path, seen.chosen);
    if (seen.count > 1)
        TB_PUSH(&file->warnings,
                tb_sprintf("of its %d schemes, '%.100s' is used", seen.count, seen.name));
    if (seen.count > 0) {
        take_labels_as_names(file);
        return TB_OK;
    }
    TB_EACH (set, file->charsets)
        TB_TRY(add_entry(file, (phylo_partition_entry){.columns = set}));
    return TB_OK;
}

// RAxML 8 may name only the type of data, and ends a matrix's name in F or X for +F.
static const char *model_of_raxml(const char *word, const char *fallback) {
    const char *rest = word;
    const tb_words name = phylo_take_model_name(&rest);
    if (!*rest && tb_listed("DNA,DNAF,DNAX", name.text))
        return fallback ? NULL : "GTR+F+G4";
    if (!*rest && tb_listed("AA,PROT,AUTO,MULTI,MORPH,CODON", name.text))
        return NULL;
    if (*rest || !*word || phylo_looks_like_model(word) || !strchr("FfXx", rest[-1]))
        return word;
    const char *matrix = tb_substring(word, strlen(word) - 1);
    return phylo_looks_like_model(matrix) ? tb_sprintf("%s+F", matrix) : word;
}

static tb_status take_line(phylo_partition_file *file, const char *line, const char *fallback,
                           tb_pool *pool) {
    const char *first_mark = find_outside_braces(line, ",=\n");
    const char *equals = first_mark + strcspn(first_mark, "=\n");
    char *model = NULL, *name = NULL;
    TB_TRY(phylo_keep_text(pool, line, first_mark, &model));
    if (*equals != '=' || (first_mark == equals && strpbrk(model, " \t")))
        return FAIL(file, line,
                    "expected MODEL, NAME = RANGES, as in 'HKY+G4, gene = 1-500, 900-1200/3', or "
                    "else NEXUS, as in 'charset gene = 1-500;'");
    TB_TRY(phylo_keep_text(pool, first_mark == equals ? line : first_mark + 1, equals, &name));
    const phylo_column_set columns = {name, equals + 1, equals + strcspn(equals, "#\n")};
    return add_entry(
        file, (phylo_partition_entry){
                  columns, .model = first_mark == equals ? NULL : model_of_raxml(model, fallback)});
}

static tb_status parse_raxml(phylo_partition_file *file, const char *fallback, tb_pool *pool) {
    for (const char *at = file->source.text; *(at += strspn(at, " \t\n")); at += strcspn(at, "\n"))
        if (*at != '#')
            TB_TRY(take_line(file, at, fallback, pool));
    return TB_OK;
}

// A block of sets is often saved without its "#NEXUS", or even its "begin".
static bool has_nexus_commands(const tb_source *source) {
    phylo_nexus nexus = phylo_nexus_open(source, NULL);
    return phylo_is_nexus(source) ||
           (phylo_nexus_next(&nexus) == TB_OK && tb_listed("begin,charset", nexus.command));
}

tb_status phylo_partition_file_read(const char *path, const char *fallback, tb_pool *pool,
                                    phylo_partition_file *file) {
    *file = (phylo_partition_file){0};
    TB_TRY(tb_source_read(path, pool, &file->source));
    TB_TRY(has_nexus_commands(&file->source) ? parse_nexus(file, pool)
                                             : parse_raxml(file, fallback, pool));
    if (file->entries.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "%s: it has no partitions or charsets", path);
    TB_EACH_AT (entry, file->entries) {
        file->takes_fallback |= !entry->model;
        entry->model = entry->model ? entry->model : fallback;
        if (!entry->model)
            return FAIL(file, entry->columns.list,
                        "partition '%.200s' has no model; give one there, or with --model",
                        entry->columns.name);
    }
    return TB_OK;
}
