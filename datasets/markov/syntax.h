// The syntax trees of the PRISM language. All of them live in the parser's pool.
#pragma once

#include "core/base/source.h"
#include "core/markov/problem.h"

typedef struct {
    const tb_source *source;
    const char *at;
} markov_place;

// Fails with TB_BAD_INPUT, and a reason that starts "path:line:column: ".
#define MARKOV_FAIL(place, ...) (markov_set_reason(place, __VA_ARGS__), TB_BAD_INPUT)

void markov_set_reason(markov_place place, const char *format, ...) TB_PRINTF(2);

typedef enum { MARKOV_BOOL, MARKOV_INT, MARKOV_DOUBLE } markov_type;

typedef enum {
    MARKOV_LITERAL,
    MARKOV_NAME,
    MARKOV_LABEL,
    MARKOV_OPERATION, // `name` is the operator's symbol or the function's name.
    MARKOV_OPERATOR,  // P, S or R, on the sets `hold` and `target`.
    MARKOV_FILTER,    // `name` is its kind, and the operands are a property and a set.
} markov_form;

typedef struct markov_expression {
    markov_form form;
    markov_place place;
    const char *name;
    markov_type type; // Of a literal,
    double value;     // and its value.
    int count, depth;
    const struct markov_expression *operands[3];
    const struct markov_asking *asking; // Of an operator.
} markov_expression;

// The numbers of its query are not filled in.
typedef struct markov_asking {
    markov_query query;
    const markov_expression *threshold, *from, *to;
    bool is_strict; // The time bound is <t or >t.
    const char *rewards_name;
    const markov_expression *rewards_number;
} markov_asking;

// Evaluation recurses, so expressions and formulas may nest only this deep.
enum { MARKOV_MAX_DEPTH = 4000 };

typedef enum { MARKOV_CONSTANT, MARKOV_FORMULA, MARKOV_VARIABLE, MARKOV_NAMED_LABEL } markov_role;

// Every list below is linked, in the order of the text.
typedef struct markov_declaration {
    struct markov_declaration *next;
    markov_role role;
    markov_place place;
    const char *name;
    markov_type type;
    const markov_expression *value;      // Optional for a constant; a variable's `init`.
    const markov_expression *low, *high; // Of an integer variable.
} markov_declaration;

typedef struct markov_assignment {
    struct markov_assignment *next;
    markov_place place;
    const char *name;
    const markov_expression *value;
} markov_assignment;

typedef struct markov_update {
    struct markov_update *next;
    const markov_expression *weight;
    markov_assignment *assignments;
} markov_update;

typedef struct markov_command {
    struct markov_command *next;
    markov_place place;
    const char *action; // "" if it has none.
    const markov_expression *guard;
    markov_update *updates;
} markov_command;

typedef struct markov_renaming {
    struct markov_renaming *next;
    markov_place place;
    const char *from, *to;
} markov_renaming;

typedef struct markov_module {
    struct markov_module *next;
    markov_place place;
    const char *name;
    markov_declaration *variables;
    markov_command *commands;
    const char *original; // Of a renamed copy.
    markov_renaming *renamings;
} markov_module;

typedef struct markov_reward_item {
    struct markov_reward_item *next;
    markov_place place;
    const char *action; // NULL for a state reward.
    const markov_expression *guard, *value;
} markov_reward_item;

typedef struct markov_rewards {
    struct markov_rewards *next;
    const char *name;
    markov_reward_item *items;
} markov_rewards;

typedef struct {
    bool continuous;
    markov_declaration *declarations; // Constants, formulas, labels and global variables.
    markov_module *modules;
    markov_rewards *rewards;
    const markov_expression *initial;
} markov_model;

typedef struct markov_property {
    struct markov_property *next;
    markov_place place;
    const char *name, *text;
    const markov_expression *expression;
} markov_property;

typedef struct {
    markov_declaration *declarations;
    markov_property *properties;
} markov_properties;

tb_status markov_parse_model(const tb_source *source, tb_pool *pool, markov_model *model);
tb_status markov_parse_properties(const tb_source *source, tb_pool *pool, markov_properties *list);

// "N=16,p=0.5", as declarations without a type.
tb_status markov_parse_constants(const tb_source *source, tb_pool *pool, markov_declaration **list);
