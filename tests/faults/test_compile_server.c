/* The life of a compile server, and what the program sees of it, on the stand-in for NVRTC. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/cuda/server.h"
#include "backend/fixture.h"
#include "base/numbers.h"
#include "os/threads.h"
#include "support/support.h"

enum { PATIENCE_SECONDS = 60, THREADS = 12 };

static _Thread_local bk_error error;
static _Thread_local char binary_text[1024];

/* The number of the process that compiled, or 0 after an error. */
static pid_t compile_for(int capability, const char *source, int watchdog_seconds) {
    Nvrtc nvrtc = {FAULTY_NVRTC_PATH, capability, .lock = PTHREAD_MUTEX_INITIALIZER};
    CompileJob job = {source, "entry", .watchdog_seconds = watchdog_seconds};
    Binary binary;
    if (!nvrtc_compile_on_server(&nvrtc, 0, &job, &binary, &error))
        return 0;
    snprintf(binary_text, sizeof binary_text, "%s", (char *)binary.data);
    free(binary.data);
    return (pid_t)strtol(binary_text, NULL, 10);
}

static pid_t compile(const char *source) {
    return compile_for(90, source, PATIENCE_SECONDS);
}

static bool has_run_main;

/* A server is this program too, but must not run its code. */
__attribute__((destructor)) static void end_program(void) {
    if (!has_run_main)
        abort();
}

static bool has_no_children(void) {
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) < 0 && errno == ECHILD;
}

static bool reports_each_fault(const void *unused) {
    (void)unused;
    static const char *const faults[][2] = {
        {"abort", "CUDA's compiler was killed by signal 6 (Aborted):\nthe compiler was told to"},
        {"crash", "CUDA's compiler was killed by signal 11"},
        {"exit", "CUDA's compiler exited with status 0"},
        {"hang", "CUDA's compiler was stopped by the watchdog after 1 s"}};
    for (int i = 0; i < COUNT_OF(faults); i++) {
        assert_succeeds(compile(""), &error);
        int seconds = faults[i][0][0] == 'h' ? 1 : PATIENCE_SECONDS;
        assert_fails(compile_for(90, faults[i][0], seconds), &error, BK_ERROR_COMPILE,
                     faults[i][1]);
        assert_true(has_no_children());
    }
    return true;
}

static void *compile_on_thread(void *process) {
    *(pid_t *)process = compile("");
    return NULL;
}

static bool outlives_its_thread_and_is_replaced_if_killed(const void *unused) {
    (void)unused;
    pid_t first = 0;
    threads_run(1, compile_on_thread, &first);
    assert_true(first > 0 && first != getpid());
    assert_int_equal(compile(""), first);
    kill(first, SIGKILL);
    assert_int_equal(waitid(P_PID, (id_t)first, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);
    pid_t second = compile("");
    return second > 0 && second != first && kill(first, 0) < 0;
}

static void *compile_by_turns(void *right) {
    for (int i = 0; i < 4; i++)
        *(atomic_int *)right += (compile(i % 2 ? "crash" : "") == 0) == i % 2;
    return NULL;
}

static bool keeps_a_crash_from_other_threads(const void *unused) {
    (void)unused;
    atomic_int right = 0;
    threads_run(THREADS, compile_by_turns, &right);
    return right == 4 * THREADS;
}

static bool needs_no_streams_and_no_sigchld(const void *unused) {
    (void)unused;
    signal(SIGCHLD, SIG_IGN);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        close(stream);
    pid_t server = compile("");
    return server > 0 && server != getpid() && fcntl(STDOUT_FILENO, F_GETFD) < 0 &&
           !compile("abort") && strstr(error.message, "told to abort") && compile("");
}

static bool inherits_no_descriptor_and_no_interrupt(const void *unused) {
    (void)unused;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    int high = fcntl(ends[1], F_DUPFD, 50);
    pid_t server = compile("");
    close(ends[1]);
    close(high);
    return getpgid(server) == server && poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 0) == 1;
}

static bool is_not_this_process(const void *server) {
    pid_t own = compile("");
    return own > 0 && own != *(const pid_t *)server;
}

static bool stays_the_parents_after_a_fork(const void *unused) {
    (void)unused;
    pid_t server = compile("");
    assert_in_child(is_not_this_process, &server);
    return compile("") == server;
}

/* The orphan comes to this process, which can then see it end. */
static bool dies_with_the_program_even_if_hung(const void *unused) {
    (void)unused;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    pid_t server = 0, program = fork();
    if (program == 0) {
        server = compile("");
        _exit(write(ends[1], &server, sizeof server) < 0 || compile("hang"));
    }
    assert_int_equal(read(ends[0], &server, sizeof server), sizeof server);
    thread_nap(0.2);
    kill(program, SIGKILL);
    return waitpid(program, NULL, 0) == program && waitpid(server, NULL, 0) == server;
}

static bool is_reaped_when_idle(const void *unused) {
    (void)unused;
    assert_true(compile("") && !has_no_children());
    while (!has_no_children())
        thread_nap(0.1);
    return compile("");
}

/* There is room for NVRTC's file, but not for a channel. */
static bool is_done_without_if_it_cannot_start(const void *unused) {
    (void)unused;
    int lowest = dup(STDIN_FILENO);
    close(lowest);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest + 1, (rlim_t)lowest + 1});
    return compile("") == getpid();
}

static bool gives_each_nvrtc_what_it_knows(const void *unused) {
    (void)unused;
    static const char *const versions[][2] = {{"1102", "=compute_86 --std=c++17"},
                                              {"1108", "=sm_90 --std=c++17"},
                                              {"1204", "--minimal"},
                                              {"1209", "--no-cache"}};
    for (int i = 0; i < COUNT_OF(versions); i++) {
        setenv("FAULT_NVRTC", versions[i][0], 1);
        assert_succeeds(compile(""), &error);
        assert_non_null(strstr(binary_text, versions[i][1]));
    }
    assert_fails(compile_for(70, "", PATIENCE_SECONDS), &error, BK_ERROR_COMPILE, "too new");
    return true;
}

typedef struct {
    bool (*check)(const void *unused);
} Case;

/* Each case starts with no server. */
static void run_case(void **state) {
    if (access(FAULTY_NVRTC_PATH, R_OK) != 0)
        skip_because("the stand-in for NVRTC is not where it was built");
    assert_in_child(((Case *)*state)->check, NULL);
}

#define CASE(check)                                  \
    {                                                \
#check, run_case, .initial_state = &(Case) { \
            check                                    \
        }                                            \
    }

int main(void) {
    has_run_main = true;
    const struct CMUnitTest tests[] = {
        CASE(reports_each_fault),
        CASE(outlives_its_thread_and_is_replaced_if_killed),
        CASE(keeps_a_crash_from_other_threads),
        CASE(needs_no_streams_and_no_sigchld),
        CASE(inherits_no_descriptor_and_no_interrupt),
        CASE(stays_the_parents_after_a_fork),
        CASE(dies_with_the_program_even_if_hung),
        CASE(is_reaped_when_idle),
        CASE(is_done_without_if_it_cannot_start),
        CASE(gives_each_nvrtc_what_it_knows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
