#include "child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLLS_PER_SECOND = 50 };

#define SET_FAILURE(child, ...) snprintf((child)->failure, sizeof(child)->failure, __VA_ARGS__)

void *shared_memory(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void child_start(Child *child, void (*work)(void *state), void *state) {
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); /* if that is ignored, its status is thrown away */
    pid_t process = fork();
    if (process < 0) {
        SET_FAILURE(child, "cannot start a process: %s", strerror(errno));
    } else if (process > 0) {
        child->process = process;
    } else {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(STDERR_FILENO, STDOUT_FILENO); /* what a driver prints would spoil the JSON */
        work(state);
        child->has_finished = true;
        exit(0);
    }
}

static void judge_end(Child *child, int status) {
    const char *when = child->has_finished ? " as it ended" : "";
    if (WIFSIGNALED(status))
        SET_FAILURE(child, "the process crashed%s: %s", when, strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0 || !child->has_finished)
        SET_FAILURE(child, "the process exited with status %d%s", WEXITSTATUS(status), when);
}

bool child_await(Child *child, Pulse (*take_pulse)(void *state), void *state) {
    Pulse last = {0};
    for (int64_t idle_polls = 0; !child->failure[0]; idle_polls++) {
        int status = 0;
        if (waitpid(child->process, &status, WNOHANG) != 0) {
            judge_end(child, status);
            break;
        }
        Pulse pulse = take_pulse(state);
        idle_polls = pulse.steps == last.steps ? idle_polls : 0;
        last = pulse;
        if (idle_polls / POLLS_PER_SECOND >= pulse.patience_seconds) {
            kill(child->process, SIGKILL); /* no wait follows: one stuck in a driver may not die */
            SET_FAILURE(child, "the process hung, and was stopped after %d s",
                        pulse.patience_seconds);
        }
        usleep(1000000 / POLLS_PER_SECOND);
    }
    return !child->failure[0];
}
