// The symbolic builder against one that goes state by state, on seeded models.
#include "core/base/random.h"
#include "tests/support/markov.h"

// Module m has the variable v<m> in [-1..1], whose code is a digit in base 4.
enum { MODULES = 3, COMMANDS = 4, UPDATES = 2, ACTIONS = 3, CODES = 1 << 2 * MODULES, SEEDS = 150 };

// [action] v<tested> != excluded -> weight : (v' = mod(v<source> + shift, 3) - 1) + ...
typedef struct {
    int action, tested, excluded, sources[UPDATES], shifts[UPDATES];
} command;

typedef struct {
    bool continuous;
    command commands[MODULES][COMMANDS];
} model;

TestSuite(builder, .init = scratch_enter, .fini = scratch_leave);

static model random_model(uint64_t seed) {
    tb_random random = tb_random_stream(seed, 0, 0);
    model m = {.continuous = seed % 2};
    for (int i = 0; i < MODULES * COMMANDS; i++) {
        int draws[7];
        for (int k = 0; k < TB_COUNT(draws); k++)
            draws[k] = (int)(tb_random_bits(&random) % 3);
        m.commands[i / COMMANDS][i % COMMANDS] = (command){draws[0],
                                                           seed % 3 ? draws[1] : 0,
                                                           seed % 3 ? draws[2] - 1 : 1,
                                                           {draws[3], draws[4]},
                                                           {draws[5], draws[6]}};
    }
    return m;
}

static const char *text_of(const model *m) {
    static const char *const actions[ACTIONS] = {"", "a", "b"};
    char *text = scratch_take(4096, 1), *at = text + sprintf(text, m->continuous ? "ctmc" : "dtmc");
    for (int i = 0; i < MODULES; i++) {
        at += sprintf(at, "\nmodule m%d v%d : [-1..1];\n", i, i);
        for (const command *c = m->commands[i]; c < m->commands[i] + COMMANDS; c++) {
            at += sprintf(at, "[%s] v%d != %d -> ", actions[c->action], c->tested, c->excluded);
            for (int u = 0; u < UPDATES; u++)
                at += sprintf(at, "%s(v%d + 1) / 4 : (v%d' = mod(v%d + %d, 3) - 1)%s",
                              u ? "1 - " : "", c->tested, i, c->sources[u], c->shifts[u],
                              u ? ";\n" : " + ");
        }
        at += sprintf(at, "endmodule");
    }
    return text;
}

static int value_of(int state, int module) {
    return (state >> 2 * (MODULES - 1 - module) & 3) - 1;
}

// Moves each state of `before` as a module does under an action. Returns whether it has that
// action.
static bool move(const model *m, int module, int action, int state, const double *before,
                 double *after) {
    const int shift = 2 * (MODULES - 1 - module);
    bool takes_part = false;
    for (const command *c = m->commands[module]; c < m->commands[module] + COMMANDS; c++) {
        takes_part |= c->action == action;
        if (c->action != action || value_of(state, c->tested) == c->excluded)
            continue;
        const double first = (value_of(state, c->tested) + 1) / 4.0;
        for (int u = 0; u < UPDATES; u++) {
            const int code = (value_of(state, c->sources[u]) + c->shifts[u] + 3) % 3;
            for (int to = 0; to < CODES; to++)
                after[(to & ~(3 << shift)) | code << shift] += before[to] * (u ? 1 - first : first);
        }
    }
    return takes_part;
}

static void add_action(const model *m, int action, int state, double *row) {
    double so_far[CODES] = {0};
    bool exists = false;
    so_far[state] = 1;
    for (int module = 0; module < MODULES; module++) {
        double next[CODES] = {0};
        if (move(m, module, action, state, so_far, action == 0 ? row : next) && action > 0) {
            memcpy(so_far, next, sizeof next);
            exists = true;
        }
    }
    for (int to = 0; to < CODES && exists; to++)
        row[to] += so_far[to];
}

static void fill_row(const model *m, int state, double *row) {
    double sum = 0;
    for (int action = 0; action < ACTIONS; action++)
        add_action(m, action, state, row);
    for (int to = 0; to < CODES; to++)
        sum += row[to];
    for (int to = 0; to < CODES; to++)
        row[to] = sum == 0 ? to == state : m->continuous ? row[to] : row[to] / sum;
}

// Returns how many states can be reached.
static int explore(const model *m, double matrix[CODES][CODES]) {
    int queue[CODES] = {0}, count = 1;
    bool seen[CODES] = {true};
    for (int i = 0; i < count; i++) {
        fill_row(m, queue[i], matrix[queue[i]]);
        for (int to = 0; to < CODES; to++)
            if (matrix[queue[i]][to] > 0 && !seen[to])
                seen[queue[count++] = to] = true;
    }
    return count;
}

Test(builder, gives_the_matrix_that_a_search_does) {
    double deadlocks = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const model m = random_model(seed);
        const markov_chain chain = test_problem(text_of(&m), NULL, NULL).chain;
        double matrix[CODES][CODES] = {0};
        cr_assert_eq(markov_count_chain(&chain).states, explore(&m, matrix), "%s", text_of(&m));
        for (uint64_t i = 0; i < (uint64_t)CODES * CODES; i++) {
            const double got = test_entry(chain.forest, chain.matrix, i / CODES, i % CODES);
            if (got != matrix[i / CODES][i % CODES])
                cr_assert_fail("entry %d is %g in %s", (int)i, got, text_of(&m));
        }
        deadlocks += markov_count_chain(&chain).deadlocks;
    }
    cr_assert_gt(deadlocks, 0);
}
