// One node a line, children before parents, and weights as logarithms.
#include "datasets/circuit/circuit_file.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/map.h"
#include "core/circuit/builder.h"
#include "core/circuit/vectorise.h"

typedef struct {
    const tb_source *source;
    const char *at;
    circuit_graph *graph;
    int first_variable;
    tb_map ids;         // To vectors.
    tb_map ties;        // From an id to that of the node whose parameters it has.
    int64_t tied_nodes; // So far.
    const char **lines; // [vector]
    int64_t *domains;   // What a .spn file declares.
    int64_t variables;
    int64_t *pending; // The children of the current sum.
    int64_t *underflows, underflow_count;
} reader;

// A binomial's line is short, and its table can be long.
enum { SPARE_PARAMETERS = 1 << 22, MAX_PARAMETERS_PER_BYTE = 32 };

enum { LEAST_NODE_BYTES = 6 };

#define FAIL(r, ...) TB_FAIL_AT((r)->source, (r)->at, __VA_ARGS__)

static bool line_ends(reader *r) {
    r->at += strspn(r->at, " \t");
    return *r->at == '\n' || !*r->at;
}

static tb_status refuse_word(const reader *r, const char *expected) {
    const size_t length = strcspn(r->at, " \t\n");
    return length ? FAIL(r, "expected %s, and found '%.*s'", expected,
                         length < 40 ? (int)length : 40, r->at)
                  : FAIL(r, "expected %s, and found the end of the line", expected);
}

static tb_status take_integer(reader *r, const char *what, int64_t least, int64_t most,
                              int64_t *number) {
    char *end = NULL;
    if (line_ends(r) || (*number = strtoll(r->at, &end, 10), end == r->at) ||
        !strchr(" \t\n)", *end))
        return refuse_word(r, what);
    if (*number < least || *number > most)
        return FAIL(r, "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, what, least,
                    most, *number);
    r->at = end;
    return TB_OK;
}

static tb_status take_logarithm(reader *r, double *logarithm) {
    char *end = NULL;
    if (line_ends(r) || (*logarithm = strtod(r->at, &end), end == r->at) ||
        !strchr(" \t\n", *end) || !(*logarithm < 30))
        return refuse_word(r, "the logarithm of a probability");
    r->at = end;
    return TB_OK;
}

// Parameters are counted as their block is added, which is after all of them have been read.
static void put_parameter(reader *r, int64_t index, double value) {
    const int64_t at = r->graph->parameter_count + index;
    r->graph->parameters = tb_grow(r->graph->parameters, at, sizeof value);
    r->graph->parameters[at] = value;
}

// Programs that cannot write -inf write a huge number in its place.
static void put_logarithm(reader *r, int64_t index, double logarithm) {
    const double value = exp(logarithm), stands_for_zero = -1e9;
    put_parameter(r, index, value < DBL_MIN ? 0 : value);
    if (value < DBL_MIN && logarithm > stands_for_zero) {
        r->underflows = tb_grow(r->underflows, r->underflow_count, sizeof *r->underflows);
        r->underflows[r->underflow_count++] = r->graph->parameter_count + index;
    }
}

static tb_status take_weight(reader *r, int64_t index) {
    double logarithm = 0;
    TB_TRY(take_logarithm(r, &logarithm));
    put_logarithm(r, index, logarithm);
    return TB_OK;
}

static tb_status take_child(reader *r, int64_t *child) {
    int64_t id = 0;
    TB_TRY(take_integer(r, "a child's id", 0, INT64_MAX - 1, &id));
    *child = tb_map_get(&r->ids, (uint64_t)id);
    return *child >= 0
               ? TB_OK
               : FAIL(r, "the child %" PRId64 " is not defined yet; children must come first", id);
}

static void note_line(reader *r, int64_t vector) {
    r->lines = tb_grow(r->lines, vector, sizeof *r->lines);
    r->lines[vector] = r->at;
}

// Its table has `count` new parameters, for the categories from `first` on.
static void add_input(reader *r, int64_t variable, int64_t first, int64_t count,
                      int64_t categories) {
    const int64_t table = circuit_add_matrix(r->graph, categories, 1, true);
    circuit_add_block(r->graph, (circuit_block){first, count, 0, 1, -1});
    note_line(r, circuit_add_input(r->graph, variable - r->first_variable, table));
    if (!r->domains && variable > r->variables)
        r->variables = variable;
}

static tb_status take_variable(reader *r, int64_t *variable) {
    return take_integer(r, "a variable", r->first_variable,
                        r->domains ? r->variables - 1 : CIRCUIT_MAX_VARIABLES, variable);
}

static tb_status take_literal(reader *r) {
    int64_t literal = 0;
    TB_TRY(take_integer(r, "a literal", -CIRCUIT_MAX_VARIABLES, CIRCUIT_MAX_VARIABLES, &literal));
    if (literal == 0)
        return FAIL(r, "a literal cannot be 0; variables start at 1");
    put_parameter(r, 0, 1);
    add_input(r, llabs(literal), literal > 0, 1, 2);
    return TB_OK;
}

static tb_status take_indicator(reader *r) {
    int64_t variable = 0, value = 0;
    TB_TRY(take_variable(r, &variable));
    const int64_t limit = r->domains ? r->domains[variable] : CIRCUIT_MAX_CATEGORIES;
    TB_TRY(take_integer(r, "a category", 0, limit - 1, &value));
    put_parameter(r, 0, 1);
    add_input(r, variable, value, 1, r->domains ? limit : value < 2 ? 2 : value + 1);
    return TB_OK;
}

// Of so many trials, with the logarithm of each one's chance.
static tb_status take_trials(reader *r, bool counted) {
    int64_t variable = 0, trials = 1;
    double log_yes = 0;
    TB_TRY(take_variable(r, &variable));
    if (counted)
        TB_TRY(take_integer(r, "the number of trials", 1, 1 << 16, &trials));
    TB_TRY(take_logarithm(r, &log_yes));
    if (log_yes > 0)
        return FAIL(r, "the chance exp(%g) is over 1", log_yes);
    if (r->graph->parameter_count + trials >
        SPARE_PARAMETERS + MAX_PARAMETERS_PER_BYTE * (r->at - r->source->text))
        return FAIL(
            r,
            "the binomials' tables would hold over %d numbers for each byte of the file, the limit",
            MAX_PARAMETERS_PER_BYTE);
    const double n = (double)trials, log_no = log(-expm1(log_yes)), orders = lgamma(n + 1);
    for (int64_t k = 0; k <= trials; k++) {
        const double yes = (double)k, ways = orders - lgamma(yes + 1) - lgamma(n - yes + 1);
        put_logarithm(r, k,
                      ways + (k > 0 ? yes * log_yes : 0) + (k < trials ? (n - yes) * log_no : 0));
    }
    add_input(r, variable, 0, trials + 1, trials + 1);
    return TB_OK;
}

static tb_status take_table(reader *r) {
    int64_t variable = 0, count = 0;
    TB_TRY(take_variable(r, &variable));
    do
        TB_TRY(take_weight(r, count++));
    while (!line_ends(r) && count < CIRCUIT_MAX_CATEGORIES);
    add_input(r, variable, 0, count, count);
    return TB_OK;
}

// A .spn line has no count, and -1 stands for that.
static tb_status take_count(reader *r, int64_t *count) {
    *count = -1;
    return r->domains ? TB_OK : take_integer(r, "the number of children", 1, INT32_MAX, count);
}

static bool has_another(reader *r, int64_t read, int64_t count) {
    return count < 0 ? read == 0 || !line_ends(r) : read < count;
}

static tb_status take_factors(reader *r, int64_t count) {
    for (int64_t i = 0, child = 0; has_another(r, i, count); i++) {
        TB_TRY(take_child(r, &child));
        circuit_add_child(r->graph, child);
    }
    note_line(r, circuit_add_product(r->graph));
    return TB_OK;
}

static tb_status take_product(reader *r) {
    int64_t count = 0;
    TB_TRY(take_count(r, &count));
    return take_factors(r, count);
}

// Each child of a PSDD's decision is the product of a prime and a sub.
static tb_status take_sum(reader *r, bool of_pairs) {
    int64_t count = 0, read = 0;
    TB_TRY(take_count(r, &count));
    for (; has_another(r, read, count); read++) {
        r->pending = tb_grow(r->pending, read, sizeof *r->pending);
        r->pending[read] = r->graph->vector_count;
        TB_TRY(of_pairs ? take_factors(r, 2) : take_child(r, &r->pending[read]));
        TB_TRY(take_weight(r, read));
    }
    for (int64_t i = 0; i < read; i++)
        circuit_add_child(r->graph, r->pending[i]);
    note_line(r, circuit_add_sum(r->graph, circuit_add_dense(r->graph, 1, read, false)));
    return TB_OK;
}

static tb_status take_fields(reader *r, char kind) {
    switch (kind) {
    case 'L':
        return take_literal(r);
    case 'I':
    case 'v':
        return take_indicator(r);
    case 'T':
    case 'B':
        return take_trials(r, kind == 'B');
    case 'C':
        return take_table(r);
    case 'P':
    case '*':
        return take_product(r);
    default:
        return take_sum(r, kind == 'D');
    }
}

static bool have_same_parameters(const circuit_graph *graph, const circuit_vector *a,
                                 const circuit_vector *b) {
    if (a->kind != b->kind || a->kind == CIRCUIT_PRODUCT)
        return false;
    const circuit_block *own = &graph->blocks[graph->matrices[a->matrix].first_block],
                        *theirs = &graph->blocks[graph->matrices[b->matrix].first_block];
    bool same =
        own->row == theirs->row && own->rows == theirs->rows && own->columns == theirs->columns;
    for (int64_t i = 0; same && i < own->rows * own->columns; i++)
        same = graph->parameters[own->offset + i] == graph->parameters[theirs->offset + i];
    return same;
}

// The latest node gives up its matrix for that of the node with this id.
static tb_status tie_to(reader *r, int64_t id) {
    circuit_graph *graph = r->graph;
    circuit_vector *own = &graph->vectors[graph->vector_count - 1];
    const int64_t owner = tb_map_get(&r->ids, (uint64_t)id);
    if (owner < 0)
        return FAIL(r, "this node is tied to the node %" PRId64 ", which is not defined yet", id);
    if (!have_same_parameters(graph, own, &graph->vectors[owner]))
        return FAIL(r,
                    "this node is tied to the node %" PRId64 ", but their parameters differ; "
                    "to untie it, delete its '" CIRCUIT_TIE "' line",
                    id);
    own->matrix = graph->vectors[owner].matrix;
    r->tied_nodes++;
    graph->matrix_count--;
    graph->parameter_count = graph->blocks[--graph->block_count].offset;
    while (r->underflow_count > 0 &&
           r->underflows[r->underflow_count - 1] >= graph->parameter_count)
        r->underflow_count--;
    return TB_OK;
}

static tb_status take_node(reader *r, const char *kinds) {
    const char kind = *r->at;
    int64_t id = r->ids.count, vtree = 0;
    if (!strchr(kinds, kind) || !strchr(" \t", r->at[1]))
        return refuse_word(r, tb_show("a line that starts with one of %s", kinds).text);
    r->at++;
    if (!r->domains) {
        TB_TRY(take_integer(r, "the node's id", 0, INT64_MAX - 1, &id));
        TB_TRY(take_integer(r, "a vtree's id", -1, INT64_MAX - 1, &vtree));
    }
    TB_TRY(take_fields(r, kind));
    if (!line_ends(r))
        return refuse_word(r, "the end of the line");
    const int64_t vector = r->graph->vector_count - 1, owner = tb_map_get(&r->ties, (uint64_t)id);
    if (owner >= 0)
        TB_TRY(tie_to(r, owner));
    return tb_map_intern(&r->ids, (uint64_t)id, vector) == vector
               ? TB_OK
               : FAIL(r, "the id %" PRId64 " is defined twice", id);
}

// Lines that start with 'c' or '#' are comments.
static const char *next_line(const char *at) {
    while (*(at += strspn(at, " \t\n")) == 'c' || *at == '#')
        at += strcspn(at, "\n");
    return at;
}

static bool starts_with(const char *at, const char *word) {
    return strncasecmp(at, word, strlen(word)) == 0 && !isalpha((unsigned char)at[strlen(word)]);
}

static const char *format_of(const tb_source *source) {
    const char *at = next_line(source->text);
    const bool domains = *at == '(' && at[1 + strspn(at + 1, "0123456789 \t")] == ')';
    return starts_with(at, "psdd")  ? "psdd"
           : starts_with(at, "jpc") ? "jpc"
           : domains                ? "spn"
                                    : NULL;
}

bool circuit_looks_like_file(const tb_source *source) {
    return format_of(source);
}

static tb_status take_domains(reader *r) {
    r->at++;
    do {
        r->domains = tb_grow(r->domains, r->variables, sizeof *r->domains);
        TB_TRY(take_integer(r, "a domain's size", 1, CIRCUIT_MAX_CATEGORIES,
                            &r->domains[r->variables++]));
    } while (!line_ends(r) && *r->at != ')' && r->variables < CIRCUIT_MAX_VARIABLES);
    return *r->at == ')' ? TB_OK : FAIL(r, "the limit is %d variables", CIRCUIT_MAX_VARIABLES);
}

static tb_status take_tie(reader *r) {
    const int64_t max_id = INT64_MAX / 2;
    int64_t first = 0, owner = 0, count = 0;
    TB_TRY(take_integer(r, "the id of a tied node", 0, max_id, &first));
    TB_TRY(take_integer(r, "the id of the node that it is tied to", 0, max_id, &owner));
    TB_TRY(take_integer(r, "the number of tied nodes", 1, INT32_MAX, &count));
    if (r->ties.count + count > (int64_t)r->source->size / LEAST_NODE_BYTES)
        return FAIL(r, "more nodes are tied than the file can hold; is it cut short?");
    for (int64_t i = 0; i < count; i++)
        if (tb_map_intern(&r->ties, (uint64_t)(first + i), owner + i) != owner + i)
            return FAIL(r, "the node %" PRId64 " is tied twice", first + i);
    return line_ends(r) ? TB_OK : refuse_word(r, "the end of the line");
}

// Moves past the word, if the line is a comment that starts with it.
static bool starts_tie(reader *r) {
    if (*r->at != 'c' && *r->at != '#')
        return false;
    const char *word = r->at + 1 + strspn(r->at + 1, " \t");
    const bool is_tie = starts_with(word, CIRCUIT_TIE);
    r->at = is_tie ? word + strlen(CIRCUIT_TIE) : r->at;
    return is_tie;
}

// They may stand wherever a comment may.
static tb_status take_ties(reader *r) {
    for (r->at = r->source->text; *(r->at += strspn(r->at, " \t\n")); r->at += strcspn(r->at, "\n"))
        TB_TRY(starts_tie(r) ? take_tie(r) : TB_OK);
    return TB_OK;
}

// A table's last row stands for a missing value, so it can have only one size.
static tb_status check_tied_tables(reader *r) {
    const circuit_graph *graph = r->graph;
    for (int64_t v = 0; v < graph->vector_count; v++) {
        const circuit_vector *input = &graph->vectors[v];
        if (input->kind == CIRCUIT_INPUT &&
            graph->matrices[input->matrix].rows != graph->categories[input->variable])
            return TB_FAIL_AT(r->source, r->lines[v],
                              "this input is tied to one of a variable with another number of "
                              "categories");
    }
    return TB_OK;
}

// A header's count of nodes is often wrong, and is not used.
static tb_status take_lines(reader *r, const char *format) {
    const bool spn = strcmp(format, "spn") == 0;
    TB_TRY(take_ties(r));
    r->at = next_line(r->source->text);
    r->first_variable = !spn;
    if (spn)
        TB_TRY(take_domains(r));
    r->at += strcspn(r->at, "\n");
    while (*(r->at = next_line(r->at)) && !starts_with(r->at, "EOF"))
        TB_TRY(take_node(r, spn ? "v*+" : strcmp(format, "psdd") == 0 ? "LTD" : "LICBPS"));
    if (spn && !*r->at)
        return FAIL(r, "the file ends without EOF; is it cut short?");
    if (r->graph->vector_count == 0)
        return FAIL(r, "the file has no nodes");
    if (r->tied_nodes < r->ties.count)
        return FAIL(r, "the '" CIRCUIT_TIE "' lines name %" PRId64 " nodes that the file lacks",
                    r->ties.count - r->tied_nodes);
    circuit_finish_building(r->graph, r->variables);
    return check_tied_tables(r);
}

static void release_graph(void *graph, size_t bytes) {
    free(((circuit_graph *)graph)->parameters);
    circuit_release_built(graph);
}

tb_status circuit_file_parse(const tb_source *source, tb_pool *pool, circuit_file *file) {
    *file = (circuit_file){.format = format_of(source)};
    if (!file->format)
        return TB_FAIL_AT(source, next_line(source->text),
                          "not a circuit: after any comments, expected 'psdd N', 'jpc N' or the "
                          "'(2 2 ...)' of .spn");
    reader r = {.source = source};
    TB_TRY(tb_pool_take(pool, 1, sizeof *r.graph, &r.graph));
    tb_pool_adopt(pool, r.graph, 0, release_graph);
    tb_status status = take_lines(&r, file->format);
    if (status == TB_OK)
        status = circuit_check_parsed(&(circuit_parsed){r.graph, source, r.lines, r.first_variable},
                                      file->warning);
    file->graph = *r.graph;
    file->underflows = r.underflows;
    file->underflow_count = r.underflow_count;
    tb_pool_own(pool, r.underflows);
    tb_map_release(&r.ids);
    tb_map_release(&r.ties);
    free(r.lines);
    free(r.domains);
    free(r.pending);
    return status;
}

tb_status circuit_source_read(const char *path, tb_pool *pool, tb_source *source) {
    const tb_status status = tb_source_read(path, pool, source);
    if (source->text && (unsigned char)*source->text == 0x80)
        return TB_FAIL(TB_BAD_INPUT,
                       "%s:1: this is a Python pickle, as PyJuice writes under the name .jpc; only "
                       "Juice's text format can be read",
                       path);
    return status;
}

tb_status circuit_file_count_vectors(const circuit_file *file, tb_pool *pool, int64_t *count) {
    circuit_graph wide;
    TB_TRY(circuit_vectorise(&file->graph, pool, &wide));
    *count = wide.vector_count;
    return TB_OK;
}
