// A property as the oracle takes it. The codes are those of a problem's arrays.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    MARKOV_ORACLE_LONG_RUN,
    MARKOV_ORACLE_UNTIL,
    MARKOV_ORACLE_NEXT,
    MARKOV_ORACLE_REWARD_UNTIL,
    MARKOV_ORACLE_CUMULATIVE,
    MARKOV_ORACLE_INSTANT,
} markov_oracle_path;

typedef enum {
    MARKOV_ORACLE_UNBOUNDED,
    MARKOV_ORACLE_BELOW,
    MARKOV_ORACLE_AT_MOST,
    MARKOV_ORACLE_AT_LEAST,
    MARKOV_ORACLE_ABOVE,
} markov_oracle_relation;

typedef struct {
    markov_oracle_path question;
    markov_oracle_relation relation;
    bool is_probability, is_negated;
    double threshold, from, to;
} markov_oracle_query;

typedef enum {
    MARKOV_ORACLE_AND,
    MARKOV_ORACLE_OR,
    MARKOV_ORACLE_PLUS = 3,
    MARKOV_ORACLE_MINUS,
    MARKOV_ORACLE_TIMES,
    MARKOV_ORACLE_DIVIDE,
    MARKOV_ORACLE_POWER,
    MARKOV_ORACLE_LOGARITHM,
    MARKOV_ORACLE_MODULO,
    MARKOV_ORACLE_MINIMUM,
    MARKOV_ORACLE_MAXIMUM,
    MARKOV_ORACLE_EQUAL,
    MARKOV_ORACLE_UNEQUAL,
    MARKOV_ORACLE_LESS,
    MARKOV_ORACLE_NO_MORE,
    MARKOV_ORACLE_FLOOR, // Of the sum.
    MARKOV_ORACLE_CEILING,
} markov_oracle_operation;

typedef enum {
    MARKOV_ORACLE_MIN,
    MARKOV_ORACLE_MAX,
    MARKOV_ORACLE_COUNT,
    MARKOV_ORACLE_SUM,
    MARKOV_ORACLE_AVG,
    MARKOV_ORACLE_FIRST,
    MARKOV_ORACLE_STATE,
    MARKOV_ORACLE_FORALL,
    MARKOV_ORACLE_EXISTS,
    MARKOV_ORACLE_ARGMIN,
    MARKOV_ORACLE_ARGMAX,
} markov_oracle_reduction;

typedef enum {
    MARKOV_ORACLE_VALUES,
    MARKOV_ORACLE_OPERATOR,
    MARKOV_ORACLE_OPERATION,
    MARKOV_ORACLE_CHOICE,
    MARKOV_ORACLE_FILTER,
} markov_oracle_kind;

// A part of a formula. Its operands come before it, and the whole is last.
typedef struct {
    markov_oracle_kind kind;
    int operands[3];
    int32_t diagram; // The node of its values, or of an operator's reward.
    markov_oracle_operation operation;
    markov_oracle_reduction reduction;
    int slot; // In the certificate, or -1.
    markov_oracle_query query;
} markov_oracle_term;
