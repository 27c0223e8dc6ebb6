/* Limits on processors and memory, from made-up trees of control groups. */
#include <sched.h>
#include <string.h>

#include "base/numbers.h"
#include "fixture.h"
#include "os/host.h"
#include "os/private_folder.h"
#include "support/folders.h"

#define VERSION_2 "30 25 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define OTHER_MOUNTS "22 1 8:1 / / rw - ext4 /dev/sda1 rw\ncut short\n"

/* The files are paths and texts by turns, up to a NULL. */
static CgroupLimits read_tree(const char *mounts, const char *groups, const char *const *files) {
    TestPath root = temporary_folder();
    const char *const own[] = {"proc/self/mountinfo", mounts, "proc/self/cgroup", groups, NULL};
    for (int list = 0; list < 2; list++) {
        for (const char *const *file = list ? files : own; *file; file += 2) {
            TestPath folder = path_in(&root, file[0]);
            *strrchr(folder.text, '/') = '\0';
            PrivateFolder made;
            assert_int_equal(private_folder_open(&made, folder.text, true, &(bk_error){0}),
                             FOLDER_OPEN);
            private_folder_close(made);
            write_test_file(&root, file[0], file[1], strlen(file[1]));
        }
    }
    CgroupLimits limits = cgroup_limits_under(root.text);
    remove_folder(&root);
    return limits;
}

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void assert_limits(CgroupLimits limits, int64_t own, int64_t above, uint64_t bytes) {
    assert_int_equal(limits.quotas[0].processors, own);
    assert_int_equal(limits.quotas[1].processors, above);
    assert_int_equal(limits.quotas[2].processors, 0);
    assert_int_equal(limits.memory_bytes, bytes);
}

static void version_2_counts_every_group_up_to_the_root(void **state) {
    (void)state;
    const char *const *files =
        FILES("cg/job/cpu.max", "250000 100000\n", "cg/job/memory.max", "4096\n",
              "cg/job/step/cpu.max", "max 100000\n", "cg/job/step/memory.max", "max\n",
              "cg/job/step/a:b/cpu.max", "400000 50000\n", "cg/job/step/a:b/memory.max", "8192\n",
              "cg/other/memory.max", "1\n", "cpu.max", "1 1\n");
    assert_limits(read_tree(OTHER_MOUNTS VERSION_2, "0::/job/step/a:b\n", files), 8, 3, 4096);
    assert_limits(read_tree(VERSION_2, "0::/\n", files), 0, 0, UINT64_MAX);
    assert_limits(read_tree(VERSION_2, "0::/../job\n", files), 0, 0, UINT64_MAX);
    assert_limits(read_tree(OTHER_MOUNTS, "0::/job\n", files), 0, 0, UINT64_MAX);
}

static void version_1_has_a_tree_for_each_controller(void **state) {
    (void)state;
    const char *mounts = "35 27 0:31 / /set rw - cgroup cgroup rw,cpuset\n"
                         "36 27 0:32 / /my\\040cpu rw - cgroup cgroup rw,cpuacct,cpu\n"
                         "37 27 0:33 / /memory rw - cgroup cgroup rw,memory\n" VERSION_2;
    const char *groups = "5:cpuset:/c\n4:memory:/m/n\n3:cpuacct,cpu:/a/b\n0::/\n";
    const char *const *files =
        FILES("my cpu/a/cpu.cfs_quota_us", "150000\n", "my cpu/a/cpu.cfs_period_us", "100000\n",
              "my cpu/a/b/cpu.cfs_quota_us", "-1\n", "my cpu/a/b/cpu.cfs_period_us", "100000\n",
              "memory/m/memory.limit_in_bytes", "65536\n", "memory/m/n/memory.limit_in_bytes",
              "9223372036854771712\n");
    assert_limits(read_tree(mounts, groups, files), 2, 0, 65536);
}

static void a_container_sees_its_own_group_as_the_root(void **state) {
    (void)state;
    assert_limits(read_tree(VERSION_2 VERSION_2, "0::/\n",
                            FILES("cg/cpu.max", "50000 100000\n", "cg/memory.max", "512\n")),
                  1, 0, 512);
    const char *mount = "37 27 0:33 /pod/box /memory ro - cgroup cgroup rw,memory\n";
    const char *const *files = FILES("memory/memory.limit_in_bytes", "900\n", "memory/memory.stat",
                                     "rss 5\nhierarchical_memory_limit 700\n");
    assert_limits(read_tree(mount, "4:memory:/pod/box\n", files), 0, 0, 700);
    assert_limits(read_tree(mount, "4:memory:/pod/boxer\n", files), 0, 0, UINT64_MAX);
}

static Allowance bound(uint64_t machine, size_t first, size_t count) {
    Allowance allowance = {.machine = machine};
    for (size_t cpu = first; cpu < first + count; cpu++)
        CPU_SET_S(cpu, sizeof allowance.affinity, allowance.affinity);
    return allowance;
}

#define assert_shares(all, ...)                                         \
    for (int rank = 0; rank < COUNT_OF(all); rank++)                    \
    assert_int_equal(allowance_share(&(all)[rank], COUNT_OF(all), all), \
                     ((int[]){__VA_ARGS__})[rank])

static void ranks_share_the_processors_that_they_may_use(void **state) {
    (void)state;
    const Allowance unbound[] = {bound(1, 40, 9), bound(1, 40, 9), bound(1, 40, 9),
                                 bound(2, 40, 9)};
    assert_shares(unbound, 3, 3, 3, 9);
    const Allowance sockets[] = {bound(1, 0, 8), bound(1, 0, 8), bound(1, 2000, 1500)};
    assert_shares(sockets, 4, 4, 1500);
    const Allowance overlapping[] = {bound(1, 0, 8), bound(1, 4, 4)};
    assert_shares(overlapping, 6, 2);
    const Allowance crowded[] = {bound(1, 3, 1), bound(1, 3, 1)};
    assert_shares(crowded, 1, 1);
}

static void ranks_share_the_quotas_that_they_are_under(void **state) {
    (void)state;
    Allowance all[] = {bound(1, 0, 64), bound(1, 0, 64), bound(1, 0, 64), bound(2, 0, 64)};
    all[0].quotas[0] = (Quota){11, 2};
    all[0].quotas[1] = all[1].quotas[0] = all[3].quotas[0] = (Quota){10, 12};
    assert_shares(all, 2, 6, 21, 12);
}

static bool counts_one_processor(const void *unused) {
    (void)unused;
    Allowance own = bound(0, (size_t)sched_getcpu(), 1);
    return sched_setaffinity(0, sizeof own.affinity, own.affinity) == 0 && host_processors() == 1;
}

static void the_affinity_counts(void **state) {
    (void)state;
    assert_in_child(counts_one_processor, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_counts_every_group_up_to_the_root),
        cmocka_unit_test(version_1_has_a_tree_for_each_controller),
        cmocka_unit_test(a_container_sees_its_own_group_as_the_root),
        cmocka_unit_test(ranks_share_the_processors_that_they_may_use),
        cmocka_unit_test(ranks_share_the_quotas_that_they_are_under),
        cmocka_unit_test(the_affinity_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
