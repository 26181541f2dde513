#include "core/markov/operations.h"

#include <math.h>

#include "core/base/map.h"

// NOLINTBEGIN(misc-no-recursion): every operation descends by variables, of which there are few.

// The third operand under which a result is cached, where that is no diagram.
enum { AS_COLUMNS = DD_BIT + 1, ROW_SUMS, IMAGE, CLOSURE = IMAGE + 2 };
static const uint32_t first_tag = UINT32_C(1) << 31;

static uint32_t earlier(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static double modulo(double a, double b) {
    const bool is_exact = a == floor(a) && b == floor(b) && fmax(fabs(a), fabs(b)) <= 0x1p53;
    const double rest = is_exact ? fmod(a, b) : NAN;
    return rest < 0 ? rest + fabs(b) : rest;
}

// Exact at whole powers, where floor(log(8, 2)) would otherwise depend on rounding.
static double logarithm(double a, double base) {
    const double quotient = base > 0 && base != 1 ? log(a) / log(base) : NAN;
    return pow(base, round(quotient)) == a && isfinite(quotient) ? round(quotient) : quotient;
}

double dd_compute(dd_operator op, double a, double b) {
    switch (op) {
    case DD_AND:
    case DD_TIMES:
        return a * b;
    case DD_OR:
        return a != 0 || b != 0;
    case DD_UNLESS:
        return b == 0 ? a : 0;
    case DD_PLUS:
        return a + b;
    case DD_MINUS:
        return a - b;
    case DD_DIVIDE:
        return a / b;
    case DD_POWER:
        return pow(a, b);
    case DD_LOGARITHM:
        return logarithm(a, b);
    case DD_MODULO:
        return modulo(a, b);
    case DD_MINIMUM:
        return isnan(a) || a < b ? a : b;
    case DD_MAXIMUM:
        return isnan(a) || a > b ? a : b;
    case DD_EQUAL:
        return a == b;
    case DD_UNEQUAL:
        return a != b;
    case DD_LESS:
        return a < b;
    case DD_AT_MOST:
        return a <= b;
    case DD_FLOOR:
        return floor(a + b);
    case DD_CEILING:
        return ceil(a);
    default:
        return a >= 0 && a < 0x1p32 && ((uint32_t)a >> (int)b & 1);
    }
}

// The result where one operand settles it, or DD_NONE.
static inline dd shortcut(const dd_forest *forest, dd_operator op, dd a, dd b) {
    if (op == DD_AND && (a == DD_ZERO || b == DD_ZERO))
        return DD_ZERO;
    if (op == DD_OR && (a == DD_ONE || b == DD_ONE || a == b))
        return a == b ? a : DD_ONE;
    if (op == DD_UNLESS && (a == DD_ZERO || a == b || dd_is_leaf(forest, b)))
        return b == DD_ZERO ? a : DD_ZERO;
    if (op == DD_DIVIDE && b == DD_ONE)
        return a;
    if (op != DD_AND && op != DD_TIMES && op != DD_OR && op != DD_PLUS)
        return DD_NONE;
    const dd neutral = op == DD_AND || op == DD_TIMES ? DD_ONE : DD_ZERO;
    if (a == neutral)
        return b;
    return b == neutral ? a : DD_NONE;
}

// A mask often leaves an operand as it was, which saves the search for its node.
static dd branch_like(dd_forest *forest, uint32_t variable, const dd halves[2], dd a, dd b) {
    const dd_node wanted = {variable, .children = {halves[0], halves[1]}};
    if (memcmp(&forest->nodes[a], &wanted, offsetof(dd_node, next)) == 0)
        return a;
    if (memcmp(&forest->nodes[b], &wanted, offsetof(dd_node, next)) == 0)
        return b;
    return dd_branch(forest, variable, halves[0], halves[1]);
}

// Where there is no shortcut. Most halves of a sparse matrix have one, and so cost no call.
static dd apply(dd_forest *forest, dd_operator op, dd a, dd b) {
    const uint32_t top = earlier(dd_top(forest, a), dd_top(forest, b));
    if (top == DD_LEAF)
        return dd_constant(forest, dd_compute(op, dd_value(forest, a), dd_value(forest, b)));
    const dd known = dd_recall(forest, a, b, first_tag + op);
    if (known != DD_NONE)
        return known;
    dd halves[2];
    for (int i = 0; i < 2; i++) {
        const dd left = dd_given(forest, a, top, i), right = dd_given(forest, b, top, i);
        halves[i] = shortcut(forest, op, left, right);
        if (halves[i] == DD_NONE)
            halves[i] = apply(forest, op, left, right);
    }
    return dd_remember(forest, a, b, first_tag + op, branch_like(forest, top, halves, a, b));
}

// Graph analysis masks a matrix in the same few ways again and again. The result is DD_NONE if it
// is not known.
static dd *mask_memo(dd_forest *forest, uint32_t tag, dd a, dd b) {
    dd_memo *memo = &forest->masks[dd_hash(a, b, tag) % DD_MASK_MEMOS];
    if (memo->operands[0] != a || memo->operands[1] != b || memo->operands[2] != tag)
        *memo = (dd_memo){{a, b, tag}, DD_NONE};
    return &memo->result;
}

dd dd_apply(dd_forest *forest, dd_operator op, dd a, dd b) {
    const dd result = shortcut(forest, op, a, b);
    if (result != DD_NONE)
        return result;
    if (op != DD_AND && op != DD_UNLESS)
        return apply(forest, op, a, b);
    dd *known = mask_memo(forest, op, a, b);
    if (*known == DD_NONE)
        *known = apply(forest, op, a, b);
    return *known;
}

dd dd_support(dd_forest *forest, dd f) {
    dd *known = mask_memo(forest, DD_UNEQUAL, f, DD_ZERO);
    if (*known == DD_NONE)
        *known = dd_choose(forest, f, DD_ONE, DD_ZERO);
    return *known;
}

dd dd_choose(dd_forest *forest, dd condition, dd yes, dd no) {
    if (yes == no || dd_is_leaf(forest, condition))
        return condition == DD_ZERO ? no : yes;
    const dd known = dd_recall(forest, condition, yes, no);
    if (known != DD_NONE)
        return known;
    const uint32_t top =
        earlier(dd_top(forest, condition), earlier(dd_top(forest, yes), dd_top(forest, no)));
    dd halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = dd_choose(forest, dd_given(forest, condition, top, i),
                              dd_given(forest, yes, top, i), dd_given(forest, no, top, i));
    return dd_remember(forest, condition, yes, no,
                       branch_like(forest, top, halves, condition, yes));
}

dd dd_identity(dd_forest *forest, int first, int count) {
    dd rest = DD_ONE;
    for (int bit = first + count - 1; bit >= first; bit--) {
        const uint32_t row = 2 * (uint32_t)bit;
        const dd low = dd_branch(forest, row + 1, rest, DD_ZERO);
        rest = dd_branch(forest, row, low, dd_branch(forest, row + 1, DD_ZERO, rest));
    }
    return rest;
}

dd dd_as_columns(dd_forest *forest, dd vector) {
    if (dd_is_leaf(forest, vector))
        return vector;
    const dd known = dd_recall(forest, vector, 0, first_tag + AS_COLUMNS);
    if (known != DD_NONE)
        return known;
    const dd_node node = forest->nodes[vector];
    const dd low = dd_as_columns(forest, node.children[0]);
    const dd high = dd_as_columns(forest, node.children[1]);
    return dd_remember(forest, vector, 0, first_tag + AS_COLUMNS,
                       dd_branch(forest, node.variable + 1, low, high));
}

// Over the column bits from `bit` on.
static dd row_sums(dd_forest *forest, dd matrix, int bit) {
    if (matrix == DD_ZERO)
        return DD_ZERO;
    if (dd_is_leaf(forest, matrix))
        return dd_constant(forest, ldexp(dd_value(forest, matrix), forest->bits - bit));
    const dd known = dd_recall(forest, matrix, (uint32_t)bit, first_tag + ROW_SUMS);
    if (known != DD_NONE)
        return known;
    dd halves[2];
    for (int row = 0; row < 2; row++) {
        const dd left = row_sums(forest, dd_quarter(forest, matrix, bit, row, 0), bit + 1);
        const dd right = row_sums(forest, dd_quarter(forest, matrix, bit, row, 1), bit + 1);
        halves[row] = dd_apply(forest, DD_PLUS, left, right);
    }
    return dd_remember(forest, matrix, (uint32_t)bit, first_tag + ROW_SUMS,
                       dd_branch(forest, 2 * (uint32_t)bit, halves[0], halves[1]));
}

dd dd_row_sums(dd_forest *forest, dd matrix) {
    return row_sums(forest, matrix, 0);
}

dd dd_multiply(dd_forest *forest, dd matrix, dd vector) {
    return dd_row_sums(forest, dd_and(forest, matrix, dd_as_columns(forest, vector)));
}

// A set and a matrix, split at the first bit that either tests.
typedef struct {
    uint32_t variable;
    dd sets[2], steps[2][2]; // steps[i][j] leads from half i to half j.
} halving;

static halving halve(const dd_forest *forest, dd set, dd matrix, dd_direction direction) {
    halving h = {.variable = earlier(dd_top(forest, set), dd_top(forest, matrix)) & ~UINT32_C(1)};
    for (int i = 0; i < 2; i++) {
        h.sets[i] = dd_given(forest, set, h.variable, i);
        for (int j = 0; j < 2; j++)
            *(direction == DD_FORWARD ? &h.steps[i][j] : &h.steps[j][i]) =
                dd_quarter(forest, matrix, (int)(h.variable / 2), i, j);
    }
    return h;
}

dd dd_image(dd_forest *forest, dd set, dd matrix, dd_direction direction) {
    if (set == DD_ZERO || dd_is_leaf(forest, matrix))
        return set == DD_ZERO || matrix == DD_ZERO ? DD_ZERO : DD_ONE;
    const dd known = dd_recall(forest, set, matrix, first_tag + IMAGE + direction);
    if (known != DD_NONE)
        return known;
    const halving h = halve(forest, set, matrix, direction);
    dd halves[2] = {DD_ZERO, DD_ZERO};
    for (int from = 0; from < 2; from++)
        for (int to = 0; to < 2; to++) {
            if (h.sets[from] == DD_ZERO || h.steps[from][to] == DD_ZERO)
                continue;
            const dd reached = dd_image(forest, h.sets[from], h.steps[from][to], direction);
            halves[to] = halves[to] == DD_ZERO ? reached : dd_or(forest, halves[to], reached);
        }
    return dd_remember(forest, set, matrix, first_tag + IMAGE + direction,
                       branch_like(forest, h.variable, halves, set, set));
}

// Each half is closed under its own steps before it passes states to the other (Brand, Bäck and
// Laarman, 2023). Unlike a breadth-first search, this never builds a ragged frontier.
dd dd_closure(dd_forest *forest, dd set, dd matrix, dd_direction direction) {
    if (dd_is_leaf(forest, set) || dd_is_leaf(forest, matrix))
        return set == DD_ZERO || matrix == DD_ZERO ? set : DD_ONE;
    const dd known = dd_recall(forest, set, matrix, first_tag + CLOSURE + direction);
    if (known != DD_NONE)
        return known;
    halving h = halve(forest, set, matrix, direction);
    for (int turn = 0, grew = true; (grew || turn < 2) && !forest->exhausted; turn++) {
        const int own = turn % 2, other = 1 - own;
        const dd before = h.sets[other];
        h.sets[own] = dd_closure(forest, h.sets[own], h.steps[own][own], direction);
        h.sets[other] =
            dd_or(forest, before, dd_image(forest, h.sets[own], h.steps[own][other], direction));
        grew = h.sets[other] != before;
    }
    return dd_remember(forest, set, matrix, first_tag + CLOSURE + direction,
                       branch_like(forest, h.variable, h.sets, set, set));
}

// Over the variables from `first` on, of which every `stride`th counts.
static double count_from(const dd_forest *forest, dd f, int first, int stride, tb_map *counts) {
    if (dd_is_leaf(forest, f))
        return ldexp(f != DD_ZERO, (2 * forest->bits - first) / stride);
    const dd_node *node = &forest->nodes[f];
    union {
        int64_t bits;
        double number;
    } count = {tb_map_get(counts, f)};
    if (count.bits < 0) {
        const int next = (int)node->variable + stride;
        count.number = count_from(forest, node->children[0], next, stride, counts) +
                       count_from(forest, node->children[1], next, stride, counts);
        tb_map_intern(counts, f, count.bits);
    }
    return ldexp(count.number, ((int)node->variable - first) / stride);
}

static double count_all(const dd_forest *forest, dd f, int stride) {
    tb_map counts = {0};
    const double count = count_from(forest, f, 0, stride, &counts);
    tb_map_release(&counts);
    return count;
}

double dd_count_states(const dd_forest *forest, dd vector) {
    return count_all(forest, vector, 2);
}

double dd_count_entries(const dd_forest *forest, dd matrix) {
    return count_all(forest, matrix, 1);
}

static dd first_from(dd_forest *forest, dd set, int bit) {
    if (bit == forest->bits)
        return DD_ONE;
    const uint32_t variable = 2 * (uint32_t)bit;
    const bool high = dd_given(forest, set, variable, 0) == DD_ZERO;
    const dd rest = first_from(forest, dd_given(forest, set, variable, high), bit + 1);
    return dd_branch(forest, variable, high ? DD_ZERO : rest, high ? rest : DD_ZERO);
}

dd dd_first(dd_forest *forest, dd set) {
    return first_from(forest, set, 0);
}

static void widen_range(const dd_forest *forest, dd vector, dd set, tb_map *seen, double *range) {
    const int64_t count = seen->count;
    if (set == DD_ZERO || tb_map_intern(seen, (uint64_t)vector << 32 | set, count) != count)
        return;
    if (dd_is_leaf(forest, vector)) {
        range[0] = dd_compute(DD_MINIMUM, range[0], dd_value(forest, vector));
        range[1] = dd_compute(DD_MAXIMUM, range[1], dd_value(forest, vector));
        return;
    }
    const uint32_t top = earlier(dd_top(forest, vector), dd_top(forest, set));
    for (int i = 0; i < 2; i++)
        widen_range(forest, dd_given(forest, vector, top, i), dd_given(forest, set, top, i), seen,
                    range);
}

void dd_range(dd_forest *forest, dd vector, dd set, double range[2]) {
    tb_map seen = {0};
    range[0] = INFINITY;
    range[1] = -INFINITY;
    widen_range(forest, vector, set, &seen, range);
    tb_map_release(&seen);
}

// NOLINTEND(misc-no-recursion)
