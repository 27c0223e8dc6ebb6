/* Ways in which a job can be started wrongly. A process starts MPI once: start_cases PATTERN */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "beck/mpi.h"
#include "support/checks.h"

/* The profiling interface lets it stand in for an MPI that was built without threads. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    (void)required;
    return PMPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, provided);
}

/* It has these words in its error, or with NULL, it computes. */
static void assert_opening(bk_context cx, const char *words) {
    bk_on_error(cx, NULL, NULL);
    if (words)
        assert_error(cx, BK_ERROR_ARGUMENT, words);
    else
        assert_int_equal(bk_integer(bk_sum(bk_iota(cx, BK_I32, 10))), 45);
    assert_int_equal(bk_close(cx), BK_OK);
}

static void world_needs_threads(void **state) {
    (void)state;
    assert_opening(bk_open_sharded(bk_mpi_world(), "ref"), "MPI_THREAD_FUNNELED");
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    assert_true(has_ended);
}

static void set_variables(const char *const *settings, bool is_on) {
    for (; *settings; settings += 2)
        assert_int_equal(is_on ? setenv(settings[0], settings[1], 1) : unsetenv(settings[0]), 0);
}

static void program_under_launchers(void **state) {
    (void)state;
    static const struct {
        const char *settings[7], *words;
    } cases[] = {
        {{"OMPI_COMM_WORLD_SIZE", "4"}, "OMPI_COMM_WORLD_SIZE=4"},
        {{"PMI_SIZE", "2"}, "PMI_SIZE=2"},
        {{"MV2_COMM_WORLD_SIZE", "2"}, "MV2_COMM_WORLD_SIZE=2"},
        {{"SLURM_STEP_NUM_TASKS", "8"}, "SLURM_STEP_NUM_TASKS=8"},
        {{"PMIX_RANK", "3"}, "PMIX_RANK=3"},
        {{"PMI_SIZE", "2", "SLURM_PTY_PORT", "5"}, "PMI_SIZE=2"},
        {{"SLURM_STEP_NUM_TASKS", "8", "SLURM_PTY_PORT", "5", "SLURM_PROCID", "1"}, "TASKS=8"},
        {{"PMI_SIZE", "1"}, NULL},
        {{"SLURM_NTASKS", "8"}, NULL},
        {{"SLURM_NTASKS", "8", "SLURM_STEP_NUM_TASKS", "1"}, NULL},
        {{"SLURM_STEP_NUM_TASKS", "8", "SLURM_PTY_PORT", "5"}, NULL},
        {{"SLURM_STEP_NUM_TASKS", "8", "OMPI_COMM_WORLD_SIZE", "1"}, NULL},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        set_variables(cases[i].settings, false);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        set_variables(cases[i].settings, true);
        assert_opening(bk_mpi_open(MPI_COMM_WORLD, "ref"), cases[i].words);
        assert_opening(bk_mpi_open(MPI_COMM_SELF, "ref"), NULL);
        set_variables(cases[i].settings, false);
    }
}

static void *open_context(void *cx) {
    *(bk_context *)cx = bk_mpi_open(MPI_COMM_WORLD, "ref");
    return NULL;
}

static void program_on_another_thread(void **state) {
    (void)state;
    bk_context cx;
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, open_context, &cx), 0);
    pthread_join(other, NULL);
    assert_opening(cx, "only the thread that started MPI");
}

static void program_that_closes_too_late(void **state) {
    (void)state;
    bk_context cx = bk_mpi_open(MPI_COMM_WORLD, "ref");
    bk_on_error(cx, NULL, NULL);
    MPI_Finalize();
    assert_int_equal(bk_close(cx), BK_ERROR_DEVICE);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(world_needs_threads),
                                       cmocka_unit_test(program_under_launchers),
                                       cmocka_unit_test(program_on_another_thread),
                                       cmocka_unit_test(program_that_closes_too_late)};
    if (argc != 2)
        return 2;
    cmocka_set_test_filter(argv[1]);
    if (strcmp(argv[1], "program_*") == 0)
        MPI_Init(NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
