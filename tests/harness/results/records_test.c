// What holds for any records.
#include <math.h>

#include "core/base/json.h"
#include "harness/results/codec.h"
#include "harness/results/identity.h"
#include "harness/results/set.h"
#include "harness/results/shards.h"
#include "tests/support/program.h"
#include "tests/support/property.h"

enum { TRIALS = 40 };

TestSuite(records, .init = property_enter, .fini = scratch_leave);

static tb_values *unknown_key(void) {
    return TB_OBJECT({"of_a_later_release", draw_value(2)}).named;
}

static double draw_error(void) {
    static const double errors[] = {0, INFINITY, NAN};
    return draw_coin() ? draw_uniform() : errors[draw_integer(0, TB_COUNT(errors) - 1)];
}

// Every metric that is stored gets a value of its type, or none.
static void draw_metrics(results_case *c) {
    const results_field *field = NULL;
    for (int i = 0; (field = results_metric_field(i)); i++) {
        tb_value value = tb_integer_value(draw_integer(0, 1000));
        if (field->type == FIELD_REAL)
            value = tb_real_value(draw_real());
        if (field->type == FIELD_TEXT)
            value = tb_text_value(draw_text());
        if (field->type == FIELD_TRUTH)
            value = tb_boolean_value(draw_coin());
        if (field->key && draw_coin())
            assert_ok(results_set_field(field, c, value));
    }
}

static results_case *draw_round(const results_case *planned, int round) {
    results_case *c = TB_CLONE(planned);
    c->round = round;
    c->status = draw_coin() ? RESULTS_PASSED : draw_integer(RESULTS_SKIPPED, RESULTS_FAILED);
    c->reason = draw_text();
    c->bad_input = draw_coin();
    c->answer = TB_OBJECT({"value", draw_value(1)}).named;
    c->other = unknown_key();
    draw_metrics(c);
    for (int count = draw_integer(0, 3); count > 0; count--)
        TB_PUSH(&c->checks, {draw_text(), draw_error(), draw_uniform(), .other = unknown_key()});
    for (int count = draw_integer(1, 9); count > 0; count--)
        TB_PUSH(&c->seconds.samples, draw_uniform());
    const results_interval time =
        results_median(c->seconds.samples.items, (size_t)c->seconds.samples.count);
    c->seconds = (results_timing){time.median, time.low, time.high, 1, c->seconds.samples, NULL};
    return c;
}

// The rounds of a few cases, in any order. The axis "n" keeps the cases apart.
static results_cases draw_rows(void) {
    results_cases rows = {0};
    for (int n = draw_integer(1, 8); n > 0; n--) {
        results_case *c = results_new_case();
        c->benchmark = draw_coin() ? "toy/x" : draw_text();
        c->impl = draw_coin() ? "cpu" : draw_text();
        c->axes = TB_OBJECT({"n", tb_integer_value(n)}, {"mode", draw_value(0)}).named;
        if (draw_coin())
            TB_PUSH(&c->inputs, {"mode", tb_sprintf("file-%d", n), draw_text(), unknown_key()});
        for (int round = draw_integer(1, 5); round > 0; round--)
            TB_PUSH(&rows, draw_round(c, round));
    }
    DRAW_SHUFFLE(rows);
    return rows;
}

static results_file draw_file(void) {
    results_file file = {.name = "drawn", .rows = draw_rows()};
    results_run run = results_new_run();
    run.commit = draw_text();
    run.labels = TB_OBJECT({draw_text(), tb_text_value(draw_text())}).named;
    run.options.tolerance = INFINITY;
    run.other = unknown_key();
    TB_PUSH(&file.runs, run);
    TB_PUSH(&file.others, TB_OBJECT({"record", tb_text_value("later")}, {"x", draw_value(2)}));
    return file;
}

static results_file stored_and_read(const results_file *file, const char *path) {
    results_file read;
    assert_ok(tb_write_file(path, results_print, file));
    assert_ok(results_read(path, &read));
    return read;
}

#define assert_same(a, b) cr_assert_str_eq(tb_json(a, TB_JSON_SORTED), tb_json(b, TB_JSON_SORTED))

// Both have the same pooled cases, in any order.
static void assert_same_cases(results_cases got, results_cases expected) {
    cr_assert_eq(got.count, expected.count);
    TB_EXTEND(&got, expected);
    const results_groups twins = results_by_identity(got);
    TB_EACH (pair, twins) {
        cr_assert_eq(pair.count, 2);
        cr_assert_eq(pair.items[0]->rounds.count, pair.items[1]->rounds.count);
        assert_same(results_encode_case(pair.items[0]), results_encode_case(pair.items[1]));
    }
}

static bool same_real(double a, double b) {
    return a == b || (isnan(a) && isnan(b) && tb_is_no_number(a) == tb_is_no_number(b));
}

// It goes by the members, so that one which the codec drops both ways shows.
static void assert_same_members(const results_case *a, const results_case *b) {
    cr_assert(a->round == b->round && a->status == b->status && a->bad_input == b->bad_input);
    cr_assert(same_real(a->error, b->error) && same_real(a->joules, b->joules));
    cr_assert(a->bit_for_bit == b->bit_for_bit && a->checked_runs == b->checked_runs);
    cr_assert_str_eq(a->reason, b->reason);
    cr_assert_eq(results_identity(a), results_identity(b));
    cr_assert_eq(a->seconds.samples.count, b->seconds.samples.count);
    cr_assert_arr_eq(a->seconds.samples.items, b->seconds.samples.items,
                     (size_t)a->seconds.samples.count * sizeof(double));
    cr_assert_eq(a->checks.count, b->checks.count);
    for (int i = 0; i < a->checks.count; i++)
        cr_assert(same_real(a->checks.items[i].error, b->checks.items[i].error));
    assert_same(tb_named_value(a->answer), tb_named_value(b->answer));
    assert_same(tb_get(a->other, "of_a_later_release"), tb_get(b->other, "of_a_later_release"));
}

Test(records, survive_writing_and_reading) {
    for (int trial = 0; trial < TRIALS; trial++) {
        const results_file file = draw_file(), read = stored_and_read(&file, "first");
        cr_assert_eq(read.rows.count, file.rows.count);
        for (int i = 0; i < file.rows.count; i++)
            assert_same_members(read.rows.items[i], file.rows.items[i]);
        cr_assert_str_eq(read.runs.items->commit, file.runs.items->commit);
        stored_and_read(&read, "second");
        cr_assert_str_eq(scratch_read("second", NULL), scratch_read("first", NULL));
    }
}

Test(records, pooling_ignores_the_order_of_rows_and_of_axes) {
    for (int trial = 0; trial < TRIALS; trial++) {
        results_file file = draw_file(), shuffled = file;
        shuffled.rows = results_copy(file.rows);
        DRAW_SHUFFLE(shuffled.rows);
        TB_EACH (row, shuffled.rows)
            DRAW_SHUFFLE(row->axes->members);
        assert_ok(results_sum_up(&file));
        assert_ok(results_sum_up(&shuffled));
        assert_same_cases(shuffled.cases, file.cases);
    }
}

// Each case goes to a shard at random, and each shard through a file.
static results_files draw_shards(const results_file *whole, int count) {
    results_cases *rows = tb_alloc(count, sizeof *rows);
    results_files parts = {0};
    TB_EACH (c, whole->cases) {
        results_cases *own = &rows[draw_integer(0, count - 1)];
        TB_EXTEND(own, c->rounds);
    }
    for (int i = 0; i < count; i++) {
        results_run run = whole->runs.items[0];
        run.shard = (results_shard){i + 1, count, whole->cases.count, "plan", NULL};
        const results_file part = {.runs = {&run, 1, 0}, .rows = rows[i], .others = whole->others};
        TB_PUSH(&parts, stored_and_read(&part, tb_sprintf("shard-%d", i)));
    }
    DRAW_SHUFFLE(parts);
    return parts;
}

Test(records, shards_merge_to_the_whole_with_their_unknown_keys) {
    for (int trial = 0; trial < TRIALS; trial++) {
        const int count = draw_integer(1, 6);
        results_file whole = draw_file(), joined = {.name = "joined"};
        tb_texts lacks = {0};
        assert_ok(results_sum_up(&whole));
        assert_ok(results_join(draw_shards(&whole, count), &joined, &lacks));
        cr_assert_eq(lacks.count, 0);
        const results_file read = stored_and_read(&joined, "joined");
        assert_same_cases(read.cases, whole.cases);
        cr_assert_eq(read.others.count, count);
        assert_same(read.others.items[0], whole.others.items[0]);
        assert_same(tb_get(read.runs.items->other, "of_a_later_release"),
                    tb_get(whole.runs.items->other, "of_a_later_release"));
    }
}

static results_cases plan_of(const char *axes, const char *shard) {
    const char *lines = program_run("fixture verify toy %s %s --dry-run --json", axes, shard).out;
    results_file plan = {.name = "plan"};
    assert_ok(results_read_plan(lines, strlen(lines), &plan));
    return plan.cases;
}

Test(records, the_shards_of_a_plan_have_each_case_once) {
    for (int trial = 0; trial < 4; trial++) {
        const int count = draw_integer(2, 5), largest = draw_integer(100, 9000000);
        const char *axes =
            tb_sprintf("--impl cpu,noisy --length 8:%d,%d", draw_integer(8, 20), largest);
        results_cases all = {0};
        for (int index = 1; index <= count; index++)
            TB_EXTEND(&all, plan_of(axes, tb_sprintf("--shard %d/%d", index, count)));
        cr_assert_geq(all.count, 4);
        assert_same_cases(all, plan_of(axes, ""));
    }
}

static results_case *timed_case(const char *impl, tb_value axes, double seconds) {
    results_case *c = results_new_case();
    c->benchmark = "toy/x";
    c->impl = impl;
    c->axes = axes.named;
    c->status = RESULTS_PASSED;
    c->seconds.median = seconds;
    return c;
}

Test(records, a_row_that_lacks_an_axis_is_held_against_the_fastest_baseline) {
    const tb_member small = {"n", tb_integer_value(1)}, large = {"n", tb_integer_value(2)};
    results_case *rows[] = {timed_case("gpu", TB_OBJECT(large), 2),
                            timed_case("cpu", TB_OBJECT(small, {"tile", tb_integer_value(8)}), 1),
                            timed_case("cpu", TB_OBJECT(large, {"tile", tb_integer_value(8)}), 10),
                            timed_case("cpu", TB_OBJECT(large, {"tile", tb_integer_value(16)}), 6)};
    results_file file = {.name = "file", .rows = {rows, TB_COUNT(rows), 0}};
    results_set set = {.baseline = "cpu"};
    assert_ok(results_sum_up(&file));
    results_set_add(&set, &file);
    cr_assert_eq(tb_number(results_column(set.cases.items[0], "speedup")), 3);
}

Test(records, the_docs_list_every_metric) {
    const char *commands = scratch_read(TB_SOURCE_ROOT "/docs/commands.md", NULL),
               *results = scratch_read(TB_SOURCE_ROOT "/docs/results.md", NULL);
    const results_metric *metric = NULL;
    for (int i = 0; (metric = results_metric_at(i)); i++) {
        const char *name = tb_sprintf("`%s`", metric->name);
        cr_expect(strstr(commands, name), "commands.md lacks %s", name);
        cr_expect(!metric->field.key || strstr(results, name), "results.md lacks %s", name);
    }
}
