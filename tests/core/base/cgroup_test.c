#include <math.h>

#include "core/base/cgroup.h"
#include "tests/support/program.h"

TestSuite(cgroup, .init = scratch_enter, .fini = scratch_leave);

static void lay_out(const char *groups, const char *script) {
    assert_exit(program_run("mkdir -p proc/self sys/fs/cgroup && printf '%s' >proc/self/cgroup && "
                            "cd sys/fs/cgroup && %s",
                            groups, script),
                0);
}

Test(cgroup, under_v2_the_tightest_group_above_counts) {
    lay_out("0::/slurm/job_7/step_0\\n",
            "mkdir -p slurm/job_7/step_0 && cd slurm/job_7 && echo 8000 >memory.max && "
            "printf 'anon_thp 9\\nanon 1000\\nfile 5000\\n' >memory.stat && echo '250000 100000' "
            ">cpu.max && "
            "echo max >step_0/memory.max && echo 'max 100000' >step_0/cpu.max && echo 9000 "
            ">../memory.max");
    cr_assert_eq(tb_cgroup_free_bytes("."), 7000);
    cr_assert_eq(tb_cgroup_processors("."), 2.5);
}

Test(cgroup, under_v1_each_controller_has_its_own_path) {
    lay_out("5:cpu,cpuacct:/docker/gone\\n4:memory:/job\\n0::/\\n",
            "mkdir -p cpu memory/job && echo 300000 >cpu/cpu.cfs_quota_us && "
            "echo 100000 >cpu/cpu.cfs_period_us && echo 4096 >memory/job/memory.limit_in_bytes && "
            "printf 'rss 1\\ntotal_rss 96\\n' >memory/job/memory.stat");
    cr_assert_eq(tb_cgroup_free_bytes("."), 4000);
    cr_assert_eq(tb_cgroup_processors("."), 3);
}

Test(cgroup, without_limits_there_are_none) {
    cr_assert(isinf(tb_cgroup_free_bytes(".")));
    lay_out("1:cpu:/\\n",
            "mkdir cpu && echo -1 >cpu/cpu.cfs_quota_us && echo 100000 >cpu/cpu.cfs_period_us");
    cr_assert(isinf(tb_cgroup_processors(".")));
}
