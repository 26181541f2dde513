#include "harness/report/colours.h"

#include "core/base/json.h"
#include "harness/report/names.h"

// Those of the palette that every reader can tell apart.
enum { BEST_COLOURS = 7 };

// The usual values have their colours in all results. Others have 0.
static int fixed_colour(const char *axis, tb_value value) {
    static const char *const orders[][2] = {
        {"precision", "double,single,half,tf32,bf16"},
        {"impl", "cpu,gpu,gpu-paper,cusparse,cpu-hybrid,gpu-naive"},
        {"device", "cpu,gpu"},
        {"recon", "18,12,8"},
        {"solver", "bicgstab,cg,multigrid"},
        {"mixing", "reliable,defect"},
        {"stop", "interval,relative,absolute"},
        {"benchmark", "lattice/dslash,phylo/gradient,circuit/flows,markov/jacobi"},
    };
    for (int i = 0; i < TB_COUNT(orders); i++)
        if (strcmp(orders[i][0], axis) == 0)
            return 1 + tb_find_text(tb_split(orders[i][1], ","), tb_show_value(value));
    return 0;
}

static int by_text_with_absent_last(const void *first, const void *second) {
    const tb_value *a = first, *b = second;
    if (!tb_is_present(*a) || !tb_is_present(*b))
        return tb_is_present(*b) - tb_is_present(*a);
    return strverscmp(tb_show_value(*a), tb_show_value(*b));
}

typedef struct {
    tb_map colours; // By the hash of each value.
    tb_map taken;
    int next; // No colour from BEST_COLOURS up to this one is free.
} palette;

// A value prefers the colour of its hash, so that it mostly keeps it in other results too.
static void give_colour(palette *p, tb_value value) {
    const uint64_t hash = tb_hash_value(0, value);
    int colour = 0;
    if (tb_map_get(&p->colours, hash) >= 0)
        return;
    for (int i = 0; i < BEST_COLOURS && colour == 0; i++) {
        const int wanted = 1 + (int)((tb_scramble(hash) % BEST_COLOURS + i) % BEST_COLOURS);
        colour = tb_map_add(&p->taken, (uint64_t)wanted) ? wanted : 0;
    }
    tb_map_intern(&p->colours, hash, colour > 0 ? colour : p->next++);
}

const int *report_colours_of(const char *axis, tb_value_list values, results_cases known) {
    palette p = {.colours.in_arena = true, .taken.in_arena = true, .next = BEST_COLOURS + 1};
    tb_value_list all = report_levels_of(known, axis).values;
    int *colours = tb_alloc(values.count, sizeof *colours);
    TB_SORT(&all, by_text_with_absent_last);
    TB_EXTEND(&all, values);
    TB_EACH (value, all)
        if (fixed_colour(axis, value) > 0) {
            tb_map_intern(&p.colours, tb_hash_value(0, value), fixed_colour(axis, value));
            tb_map_add(&p.taken, (uint64_t)fixed_colour(axis, value));
        }
    TB_EACH (value, all)
        give_colour(&p, value);
    for (int i = 0; i < values.count; i++)
        colours[i] = (int)tb_map_get(&p.colours, tb_hash_value(0, values.items[i]));
    return colours;
}
