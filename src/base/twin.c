#include "base/twin.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/process.h"
#include "base/shared_library.h"

#define MARK "BECK_IS_TWIN"

enum { CHANNEL = 3, LIBRARY = 4, DYING_SECONDS = 5 };

typedef struct {
    char library[PATH_SIZE]; /* empty if the library is part of the program */
    const char *arguments[5];
} Start;

/*
 * Code that is linked into the program is reached by starting the program again. A shared library
 * may have been loaded by hand, so it is preloaded instead, and the loader is given as a program a
 * file that is sure to be there and has nothing to run: the math library.
 */
static bool find_start(Start *start) {
    static const char marker = 0;
    Dl_info info;
    struct link_map *own = NULL;
    if (!dladdr1(&marker, &info, (void **)&own, RTLD_DL_LINKMAP) || !own->l_name[0]) {
        *start = (Start){.arguments = {"/proc/self/exe"}};
        return true;
    }
    char folder[PATH_SIZE];
    if (dlinfo(own, RTLD_DI_ORIGIN, folder) != 0 ||
        !path_format(start->library, "%s/%s", folder, basename(own->l_name)))
        return false;
    void *libm = dlopen(LIBM_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (!libm)
        return false;
    /* The loader splits its list at these characters. */
    const char *library = strpbrk(start->library, " :") ? "/proc/self/fd/4" : start->library;
    const char *arguments[] = {shared_library_holding((const void *)getauxval(AT_BASE)),
                               "--preload", library, shared_library_path(libm), NULL};
    memcpy((void *)start->arguments, (const void *)arguments, sizeof arguments);
    dlclose(libm);
    return arguments[0] != NULL;
}

/* Returns an errno, or 0. What a driver prints must not get into the program's output. */
static int spawn(const Start *start, int channel, int *process) {
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure = posix_spawn_file_actions_adddup2(&actions, channel, CHANNEL);
    if (!failure && start->library[0])
        failure = posix_spawn_file_actions_addopen(&actions, LIBRARY, start->library, O_RDONLY, 0);
    for (int stream = STDIN_FILENO; !failure && stream <= STDOUT_FILENO; stream++)
        failure = posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    if (!failure)
        failure = process_spawn(start->arguments, &actions, MARK "=1", process);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool twin_start(Twin *twin, bk_error *error) {
    /* Its twin would ignore the mark, and run the program a second time. */
    if (getauxval(AT_SECURE))
        return FAIL(error, BK_ERROR_DEVICE, "a program with raised privileges cannot start one");
    Start start;
    if (!find_start(&start))
        return FAIL(error, BK_ERROR_DEVICE, "the library's own file cannot be found");
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, BK_ERROR_DEVICE, "%s", strerror(errno));
    int process = 0, failure = spawn(&start, ends[1], &process);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return FAIL(error, BK_ERROR_DEVICE, "%s: %s", start.arguments[0], strerror(failure));
    }
    *twin = (Twin){process, ends[0]};
    return true;
}

/* One that is stuck in a driver may never die, so the wait has an end. */
void twin_stop(Twin *twin, bk_error *fate) {
    error_set(fate, BK_ERROR_DEVICE, "ended");
    if (!twin->process)
        return;
    int status = 0;
    pid_t ended = waitpid(twin->process, &status, WNOHANG);
    if (ended == 0)
        kill(twin->process, SIGKILL);
    for (double end = clock_seconds() + DYING_SECONDS; ended == 0 && clock_seconds() < end;) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        ended = waitpid(twin->process, &status, WNOHANG);
    }
    if (ended > 0 && WIFSIGNALED(status))
        error_set(fate, BK_ERROR_DEVICE, "was killed by signal %d", WTERMSIG(status));
    else if (ended > 0)
        error_set(fate, BK_ERROR_DEVICE, "exited with status %d", WEXITSTATUS(status));
    close(twin->channel);
    *twin = (Twin){0};
}

bool twin_awake(int *channel) {
    if (!secure_getenv(MARK))
        return false;
    unsetenv(MARK);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "beck-twin");
    fcntl(CHANNEL, F_SETFD, FD_CLOEXEC);
    *channel = CHANNEL;
    return true;
}

void twin_exit(void) {
    _exit(EXIT_FAILURE);
}

bool channel_send(int channel, const void *message, size_t bytes) {
    ssize_t sent;
    do
        sent = send(channel, message, bytes, MSG_NOSIGNAL);
    while (sent < 0 && errno == EINTR);
    return sent == (ssize_t)bytes;
}

/* Patience is counted in short waits, so that time spent suspended is not held against the twin. */
ChannelState channel_receive(int channel, void *message, size_t bytes, double patience_seconds) {
    const double step = 0.1;
    while (patience_seconds > 0) {
        double start = clock_seconds();
        if (poll(&(struct pollfd){channel, POLLIN, 0}, 1, (int)(1000 * step)) > 0)
            return recv(channel, message, bytes, MSG_TRUNC) == (ssize_t)bytes ? CHANNEL_RECEIVED
                                                                              : CHANNEL_CLOSED;
        double waited = clock_seconds() - start;
        patience_seconds -= waited < step ? waited : step;
    }
    return CHANNEL_SILENT;
}
