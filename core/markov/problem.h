// A Markov chain and a question about it, as decision diagrams and as named arrays.
#pragma once

#include "core/base/arrays.h"
#include "core/markov/operations.h"

typedef enum {
    MARKOV_LONG_RUN,     // The long-run average of `reward`, which for S is a set.
    MARKOV_UNTIL,        // The probability of `hold` U[from, to] `target`.
    MARKOV_NEXT,         // The probability that the next state is in `target`.
    MARKOV_REWARD_UNTIL, // The reward earned before `target`.
    MARKOV_CUMULATIVE,   // The reward earned up to time `to`.
    MARKOV_INSTANT,      // The reward at time `to`.
} markov_question;

// What is asked of the values in the states of the focus. An operator within a formula is asked for
// each of them.
typedef enum { MARKOV_RANGE, MARKOV_LEAST, MARKOV_GREATEST, MARKOV_EACH } markov_filter;

// How each of them must compare with the threshold, if the property is a bounded one.
typedef enum {
    MARKOV_UNBOUNDED,
    MARKOV_BELOW,
    MARKOV_AT_MOST,
    MARKOV_AT_LEAST,
    MARKOV_ABOVE
} markov_relation;

typedef struct {
    markov_question question;
    markov_filter filter;
    markov_relation relation;
    bool is_probability;
    double threshold, from, to;
    bool is_negated; // It asks for the probability that the until fails, as G, W and R do.
} markov_query;

// Whether a certificate has a slot for it: whether it solves equations with no end in time.
bool markov_is_unbounded(const markov_query *query);

// PRISM's filters, by their names: those that give several values, and those that give one.
#define MARKOV_OUTER_FILTERS "range,print,printall"
#define MARKOV_REDUCTIONS "min,max,count,sum,avg,first,state,forall,exists,argmin,argmax"

typedef enum {
    MARKOV_MIN,
    MARKOV_MAX,
    MARKOV_COUNT,
    MARKOV_SUM,
    MARKOV_AVG,
    MARKOV_FIRST,
    MARKOV_STATE,
    MARKOV_FORALL,
    MARKOV_EXISTS,
    MARKOV_ARGMIN,
    MARKOV_ARGMAX,
} markov_reduction;

// Why a filter has no value if so many states certainly pass it, and so many may. NULL if it has.
const char *markov_filter_fault(markov_reduction reduction, double sure, double possible);

typedef enum {
    MARKOV_PART_VALUES,    // The diagram.
    MARKOV_PART_OPERATOR,  // The query on `hold` and `target`, its operands. The diagram is its
                           // reward.
    MARKOV_PART_OPERATION, // On two operands.
    MARKOV_PART_CHOICE,    // operands[0] ? operands[1] : operands[2]
    MARKOV_PART_FILTER,    // The reduction of operands[0] over the states where operands[1] holds.
} markov_part_kind;

// It has a value in each state, which for a truth is 0 or 1.
typedef struct {
    markov_part_kind kind;
    int operands[3];
    dd diagram;
    dd_operator operation;
    markov_reduction reduction;
    markov_query query;
} markov_part;

enum { MARKOV_MAX_PARTS = 256 };

// A tree. Operands come before the parts that use them, and the root is last.
typedef struct {
    int count;
    markov_part parts[MARKOV_MAX_PARTS];
} markov_formula;

// The slots of a certificate that the parts before this one take.
int markov_slots_before(const markov_formula *formula, int part);

typedef struct {
    dd_forest *forest;
    bool continuous;
    dd matrix; // Rates or probabilities, self-loops included. Rows outside `states` are empty.
    dd states, initial, deadlocks;
    bool all_reached; // From the initial states. A list of transitions does not promise that.
} markov_chain;

// Exact up to 2^53.
typedef struct {
    double states, transitions, initial, deadlocks;
} markov_counts;

markov_counts markov_count_chain(const markov_chain *chain);

// All sets and the reward are 0 outside the chain's states.
typedef struct {
    markov_chain chain;
    markov_query query;
    dd focus, hold, target, reward;
    // For one Jacobi iteration on an until or a reward: the states with an unknown value, and
    // those whose value is 1.
    dd unknown, certain;
    // Empty for a property that is one operator. Otherwise it gives the values in the focus, and
    // only the query's filter and bound count. A truth has the bound >= 1.
    markov_formula formula;
    // The states whose own values are wanted too, which takes a formula. The filter `printall`
    // shows them all, and `print` those that are not 0.
    dd printed;
    bool prints_zeros;
} markov_problem;

// Of its certificate.
int markov_slot_count(const markov_problem *problem);

// Adds these arrays:
//   nodes   int32 [node][variable, low, high]. Children come before their parents, and node 0 is
//           the leaf 0. A leaf's variable is -1, and its `low` indexes the values. The matrix's
//           nodes come next and then the rewards', and neither shares any but node 0.
//   values  float64
//   roots   int32: the nodes of the chain's four diagrams and the problem's seven, in their order
//   query   float64: the bits of a state, `continuous`, the query's members, `prints_zeros` and
//           `all_reached`
//   counts  int64: states, transitions, initial states, deadlocks
//   formula float64 [part][the part's members in their order], unless it is empty
tb_status markov_problem_store(const markov_problem *problem, tb_arrays *arrays);

// All but the forest. The diagrams are numbers of stored nodes.
markov_problem markov_problem_peek(const tb_arrays *arrays, int *bits);

// The problem in a new forest, which the pool owns.
tb_status markov_problem_load(const tb_arrays *arrays, tb_pool *pool, markov_problem *problem);

// Adds "values", "query" and any "formula" for a problem that has another answer and takes about
// the same work: weights and rewards move by a few hundredths. A DTMC's weights then count as
// rates, unless a question counts its steps; for a probability, their number grows instead.
tb_status markov_problem_perturb(const tb_arrays *arrays, uint64_t seed, tb_arrays *varied);

typedef enum { MARKOV_FALSE, MARKOV_TRUE, MARKOV_UNDECIDED } markov_truth;

// Whether a value in [lower, upper] meets the query's bound.
markov_truth markov_compare(const markov_query *query, double lower, double upper);
