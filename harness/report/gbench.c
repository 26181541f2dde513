// Google Benchmark's JSON, for its compare.py and for Bencher.
#include "harness/report/formats.h"
#include "harness/report/grid.h"
#include "harness/report/notes.h"
#include "harness/results/pool.h"

// A row for each round. The middle one comes last, since Bencher keeps only the last of a name.
static void add_repetitions(tb_value_list *rows, tb_value name, tb_reals seconds) {
    const int count = seconds.count;
    results_sort(seconds.items, (size_t)count);
    for (int i = 0; i < count; i++) {
        const tb_value nanoseconds =
            tb_real_value(1e9 * seconds.items[(i + 1 + (count - 1) / 2) % count]);
        TB_PUSH(rows, TB_OBJECT({"name", name}, {"run_name", name},
                                {"run_type", tb_text_value("iteration")},
                                {"repetitions", tb_integer_value(count)},
                                {"repetition_index", tb_integer_value(i)},
                                {"iterations", tb_integer_value(1)}, {"real_time", nanoseconds},
                                {"cpu_time", nanoseconds}, {"time_unit", tb_text_value("ns")}));
    }
}

tb_status report_gbench(FILE *out, const results_set *set, const report_request *request) {
    const results_run *run = set->files.items->runs.items;
    const tb_value context = TB_OBJECT(
        {"date", tb_text_value(run->date)}, {"host_name", tb_text_value(report_machine(run))},
        {"executable", tb_text_value("twinbench")}, {"num_cpus", tb_get(run->cpu, "processors")},
        {"caches", tb_list_value((tb_value_list){0})}, {"commit", tb_text_value(run->commit)});
    tb_value_list rows = {0};
    TB_EACH (c, set->cases)
        if (results_is_timed(c))
            add_repetitions(&rows, tb_text_value(report_name_of_time(set, c)),
                            results_round_seconds(c));
    report_print_json(out, TB_OBJECT({"context", context}, {"benchmarks", tb_list_value(rows)}));
    return TB_OK;
}
