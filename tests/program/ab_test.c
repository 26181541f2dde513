// ab, between scripts that act as builds with times that are made up, and between real ones.
#include "core/base/text.h"
#include "tests/support/program.h"

// `cases` are values of n. `milliseconds` is the shell's arithmetic on n and round.
static void write_build(const char *name, const char *cases, const char *milliseconds) {
    char *script = tb_format(
        "#!/bin/sh\n"
        "if [ $1 = bench ]; then\n"
        "  echo \"$@\" >asked; echo '{\"record\": \"run\", \"format\": 1}'\n"
        "  for n in %s; do\n"
        "    echo '{\"record\": \"case\", \"benchmark\": \"toy/x\", \"impl\": \"cpu\", \"round\": "
        "1, \"axes\": {\"n\": '$n'}}'\n"
        "  done; exit\n"
        "fi\n"
        "set -- $(sed 's/.*\"round\":\\([0-9]*\\).*\"n\":\\([0-9]*\\).*/\\1 \\2/'); round=$1 n=$2\n"
        "echo $n %s >>order\n"
        "echo '{\"loaded\": true}' >&3\n"
        "echo '{\"outcome\": {\"status\": \"pass\", \"seconds\": {\"median\": '$((%s))'e-3}}}' "
        ">&3\n",
        cases, name, milliseconds);
    tb_pool_own(scratch_pool(), script);
    scratch_write(name, script, strlen(script));
    assert_exit(program_run("chmod +x %s", name), 0);
}

TestSuite(ab, .init = scratch_enter, .fini = scratch_leave);

static const json_t *case_at(const json_t *comparison, size_t i) {
    return json_array_get(json_object_get(comparison, "cases"), i);
}

Test(ab, drift_cancels_and_only_open_cases_get_more_rounds) {
    write_build("old", "1 2", "1000 * round");
    write_build("new", "1 2", "round * (n == 1 ? 1001 : 1080 + round % 3 * 60)");
    const program_result result = program_run("twinbench ab ./old ./new toy --n 1,2 --preset full "
                                              "--threshold 4 --budget 1e6 --out r --json");
    assert_exit(result, 1);
    cr_assert_str_eq(scratch_read("asked", NULL),
                     "bench --dry-run --json toy --n=1,2 --preset=full\n");
    const json_t *comparison = program_json(result);
    cr_assert(tb_json_is(case_at(comparison, 0), "verdict", "same"));
    cr_assert(tb_json_is(case_at(comparison, 1), "verdict", "slower"));
    cr_assert_eq(tb_json_number_at(case_at(comparison, 0), "rounds"), 5.0);
    cr_assert_gt(tb_json_number_at(case_at(comparison, 1), "rounds"), 5.0);
    const json_t *later =
        program_json(program_run("twinbench compare r/old r/new --threshold 4 --json"));
    cr_assert(json_equal(json_object_get(later, "cases"), json_object_get(comparison, "cases")));
    assert_contains(program_run("twinbench ab ./old ./new --out r").err, "never overwritten");
}

Test(ab, each_build_goes_first_as_often_in_an_order_that_changes) {
    write_build("old", "1", "1000");
    write_build("new", "1", "1000");
    assert_exit(
        program_run("twinbench ab ./old ./new --rounds 60 --budget 1e6 && mv order earlier && "
                    "twinbench ab ./old ./new --rounds 60 --budget 1e6"),
        0);
    cr_assert_str_eq(program_run("sed -n 1~2p order | grep -c old").out, "30\n");
    assert_exit(program_run("cmp order earlier"), 1);
}

Test(ab, exit_statuses_suit_git_bisect) {
    write_build("old", "1 2", "1000");
    write_build("slow", "1 2", "1300");
    write_build("fewer", "1", "1000");
    write_build("crashing", "1 2", "1000 / (n - 2) * -1");
    static const struct {
        const char *arguments;
        int plain, bisecting;
    } cases[] = {
        {"./old --budget 1e6", 0, 0},
        {"./slow --budget 1e6", 1, 1},
        {"./slow --budget 0", 3, 125},
        {"./slow --budget 0 --strict", 3, 125},
        {"./fewer --budget 0", 1, 1},
        {"./crashing --budget 0", 1, 1},
        {"./absent", 2, 125},
        {"true", 2, 125},
        {"false", 3, 125},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const program_result plain = program_run("twinbench ab ./old %s", cases[i].arguments),
                             bisecting =
                                 program_run("twinbench ab ./old %s --bisect", cases[i].arguments);
        assert_exit(plain, cases[i].plain);
        assert_exit(bisecting, cases[i].bisecting);
    }
}

Test(ab, an_interrupted_run_does_not_pass) {
    write_build("old", "1 2", "1000");
    write_build("early", "1 2", "1000$(kill $PPID; sleep 1000)"); // No answer races the signal.
    write_build("late", "1 2", "1000$([ $round = 4 ] && kill $PPID)");
    const program_result early = program_run("twinbench ab ./old ./early"),
                         late = program_run("twinbench ab ./old ./late --budget 1e6");
    assert_contains(early.err, "interrupted in the first round");
    assert_contains(late.out, "NOT PASSED");
    assert_contains(late.err, "it was interrupted");
}

Test(ab, real_builds_check_and_time_their_own_cases) {
    const program_result result = program_run("twinbench ab fixture fixture toy --impl cpu,wrong "
                                              "--length 8 --budget 0 --label pr=12 --out r --json");
    assert_exit(result, 3); // One round gets no verdict.
    const json_t *comparison = program_json(result);
    cr_assert(tb_json_is(case_at(comparison, 0), "verdict", "failing"));
    cr_assert_gt(tb_json_number_at(case_at(comparison, 1), "new_seconds"), 0.0);
    assert_contains(scratch_read("r/new/results.jsonl", NULL), "\"pr\": \"12\"");
    assert_exit(program_run("twinbench report r/old r/new"), 0);
    assert_exit(program_run("twinbench ab fixture fixture toy --impl wrong --budget 0"), 3);
    const program_result misspelt = program_run("twinbench ab fixture fixture toy --lenght 8");
    assert_exit(misspelt, 2);
    assert_contains(misspelt.err, "did you mean 'length'");
    assert_contains(program_run("twinbench ab fixture fixture toy --impl cpu --dry-run").out,
                    "both     toy/double cpu length=16");
}

Test(ab, the_slowed_build_gives_the_same_answers) {
    const program_result result = program_run(
        "SLOWED_CASE='lattice/dslash cpu' SLOWED_PERCENT=15 twinbench ab twinbench slowed "
        "lattice/dslash "
        "--impl cpu --volume 4 --precision single --recon 12 --threads 1 --budget 0 --json");
    assert_exit(result, 3); // One round gets no verdict.
    cr_assert_gt(tb_json_number_at(case_at(program_json(result), 0), "ratio"), 0.0);
}
