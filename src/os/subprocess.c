#include "os/subprocess.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/process.h"
#include "os/shared_library.h"
#include "os/threads.h"

#define ROLE_VARIABLE "BECK_SUBPROCESS"

/* The descriptors that a subprocess starts with. */
enum { CHANNEL = 3, LIBRARY = 4, DESCRIPTOR_COUNT };
_Static_assert(DESCRIPTOR_COUNT <= (int)MAX_HANDED_DOWN, "none is in the way of another");

enum {
    DYING_SECONDS = 5,
    POLL_MILLISECONDS = 100,
    BRIEF_POLL_MILLISECONDS = 2,
    MAX_TRANSCRIPT_BYTES = 1 << 20
};

/* Its first message. The library's file may have been upgraded since the program loaded it. */
static const char hello[32] = "Beck " BECK_VERSION;

static void close_if_open(int descriptor) {
    if (descriptor >= 0)
        close(descriptor);
}

typedef struct {
    char library[PATH_SIZE]; /* empty if the library is part of the program */
    const char *arguments[5];
} Start;

/* In a subprocess, one of these is the program, for which the loader keeps no name. */
static const char *system_library(const char *name) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        return NULL;
    const char *path = shared_library_path(library);
    dlclose(library);
    return path[0] ? path : program_invocation_name;
}

/*
 * Code that is linked into the program is reached by starting the program again. A shared library
 * may have been loaded by hand, so it is preloaded instead, and the loader is given as a program a
 * file that is sure to be there and has nothing to run. It must define no indirect function, as
 * libm does, which immediate binding refuses in a program.
 */
static bool find_start(Start *start) {
    Dl_info info;
    struct link_map *own = NULL;
    if (!dladdr1(hello, &info, (void **)&own, RTLD_DL_LINKMAP) || !own->l_name[0]) {
        *start = (Start){.arguments = {"/proc/self/exe"}};
        return true;
    }
    char folder[PATH_SIZE];
    if (dlinfo(own, RTLD_DI_ORIGIN, folder) != 0 ||
        !path_format(start->library, "%s/%s", folder, basename(own->l_name)))
        return false;
    /* The loader splits its list at these characters. */
    const char *library = strpbrk(start->library, " :") ? "/proc/self/fd/4" : start->library;
    const char *arguments[] = {system_library(LD_SO), "--preload", library,
                               system_library(LIBDL_SO), NULL};
    memcpy((void *)start->arguments, (const void *)arguments, sizeof arguments);
    return arguments[0] && arguments[3];
}

/* Returns an errno, or 0. What a driver prints must not get into the program's output. */
static int spawn(Subprocess *subprocess, const Start *start, const char *role, StderrUse use,
                 int channel) {
    char assignment[64];
    snprintf(assignment, sizeof assignment, ROLE_VARIABLE "=%s", role);
    int library =
        start->library[0] ? descriptor_set_aside(open(start->library, O_RDONLY | O_CLOEXEC)) : -1;
    int messages = use == STDERR_SHARED ? STDERR_FILENO : subprocess->transcript;
    const int descriptors[DESCRIPTOR_COUNT] = {-1, -1, messages, channel, library};
    int failure = process_spawn(start->arguments, (const char *[]){assignment, NULL}, descriptors,
                                DESCRIPTOR_COUNT, &subprocess->process);
    close_if_open(library);
    return failure;
}

static bool await_hello(Subprocess *subprocess, bk_error *error) {
    char heard[sizeof hello];
    ChannelState state = channel_receive(subprocess, heard, sizeof heard, STARTING_SECONDS);
    if (state == CHANNEL_DONE && memcmp(heard, hello, sizeof hello) == 0)
        return true;
    subprocess_stop(subprocess, error);
    if (state == CHANNEL_DONE)
        return FAIL(error, BK_ERROR_DEVICE, "the library's file is of another version");
    error_prefix(error, "as it started, it ");
    return false;
}

bool subprocess_start(Subprocess *subprocess, const char *role, StderrUse use, bk_error *error) {
    /* Its subprocess would ignore the role, and run the program a second time. */
    if (getauxval(AT_SECURE))
        return FAIL(error, BK_ERROR_DEVICE, "a program with raised privileges cannot start one");
    Start start;
    if (!find_start(&start))
        return FAIL(error, BK_ERROR_DEVICE, "the library's own file cannot be found");
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, BK_ERROR_DEVICE, "%s", strerror(errno));
    *subprocess = (Subprocess){.channel = descriptor_set_aside(ends[0]), .transcript = -1};
    int theirs = descriptor_set_aside(ends[1]);
    if (use == STDERR_TRANSCRIBED)
        subprocess->transcript = descriptor_set_aside(memfd_create("beck-transcript", MFD_CLOEXEC));
    int failure = subprocess->channel < 0 || theirs < 0
                      ? EMFILE
                      : spawn(subprocess, &start, role, use, theirs);
    close_if_open(theirs);
    if (!failure)
        return await_hello(subprocess, error);
    subprocess_forget(subprocess);
    return FAIL(error, failure == ENOMEM ? BK_ERROR_MEMORY : BK_ERROR_DEVICE, "%s: %s",
                start.arguments[0], strerror(failure));
}

void subprocess_forget(Subprocess *subprocess) {
    close_if_open(subprocess->channel);
    close_if_open(subprocess->transcript);
    *subprocess = (Subprocess){0};
}

/* The program may ignore SIGCHLD or take the status, and then there is no such child. */
bool subprocess_has_ended(const Subprocess *subprocess) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)subprocess->process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

/* One that is stuck in a driver may never die, so the wait has an end. */
void subprocess_stop(Subprocess *subprocess, bk_error *fate) {
    error_set(fate, BK_ERROR_DEVICE, "ended");
    if (!subprocess->process)
        return;
    /* Until it is reaped, its number can be no other's. */
    if (waitid(P_PID, (id_t)subprocess->process, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
        kill(-subprocess->process, SIGKILL);
    int status = 0;
    pid_t ended;
    for (double end = clock_seconds() + DYING_SECONDS;
         (ended = waitpid(subprocess->process, &status, WNOHANG)) == 0 && clock_seconds() < end;)
        thread_nap(1e-3);
    if (ended > 0 && WIFSIGNALED(status))
        error_set(fate, BK_ERROR_DEVICE, "was killed by signal %d (%s)", WTERMSIG(status),
                  strsignal(WTERMSIG(status)));
    else if (ended > 0)
        error_set(fate, BK_ERROR_DEVICE, "exited with status %d", WEXITSTATUS(status));
    subprocess_forget(subprocess);
}

char *subprocess_take_transcript(const Subprocess *subprocess) {
    lseek(subprocess->transcript, 0, SEEK_SET);
    char *text = file_read_open(subprocess->transcript, MAX_TRANSCRIPT_BYTES, &(size_t){0});
    if (ftruncate(subprocess->transcript, 0) == 0)
        lseek(subprocess->transcript, 0, SEEK_SET);
    return text;
}

/* PR_SET_PDEATHSIG would strike when the parent's thread ends. The channel alone is not enough,
 * since a fork of the program may hold its other end. */
static void *follow_parent(void *parent) {
    while (getppid() == *(const pid_t *)parent &&
           poll(&(struct pollfd){CHANNEL, POLLRDHUP, 0}, 1, POLL_MILLISECONDS) <= 0)
        continue;
    kill(-getpid(), SIGKILL);
    subprocess_exit();
}

/* A driver may call exit, which would go on to the program's destructors. */
static void leave_at_once(int status, void *unused) {
    (void)unused;
    _exit(status);
}

bool subprocess_awake(const char *role, Subprocess *parent) {
    const char *given = secure_getenv(ROLE_VARIABLE);
    if (!given || strcmp(given, role) != 0)
        return false;
    prctl(PR_SET_NAME, role);
    unsetenv(ROLE_VARIABLE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* its crash is an error like any other */
    on_exit(leave_at_once, NULL);
    fcntl(CHANNEL, F_SETFD, FD_CLOEXEC);
    *parent = (Subprocess){.channel = CHANNEL, .transcript = -1};
    static pid_t program;
    program = getppid();
    pthread_t follower;
    if (!thread_start(&follower, follow_parent, &program) ||
        channel_send(parent, hello, sizeof hello, INFINITY) != CHANNEL_DONE)
        subprocess_exit();
    return true;
}

void subprocess_exit(void) {
    _exit(EXIT_FAILURE);
}

/* Patience is counted in short waits, so that time spent suspended is not held against the peer. */
static ChannelState transfer(const Subprocess *peer, short direction, char *data, size_t bytes,
                             double patience_seconds) {
    while (bytes > 0) {
        bool has_ended = peer->process && subprocess_has_ended(peer);
        ssize_t moved = direction == POLLIN
                            ? recv(peer->channel, data, bytes, MSG_DONTWAIT)
                            : send(peer->channel, data, bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved > 0) {
            data += moved;
            bytes -= (size_t)moved;
            continue;
        }
        if (moved == 0 || errno != EAGAIN || has_ended)
            return CHANNEL_CLOSED;
        if (patience_seconds <= 0 || thread_is_cancelled())
            return CHANNEL_SILENT;
        double start = clock_seconds();
        poll(&(struct pollfd){peer->channel, direction, 0}, 1,
             thread_may_be_cancelled() ? BRIEF_POLL_MILLISECONDS : POLL_MILLISECONDS);
        patience_seconds -= fmin(clock_seconds() - start, POLL_MILLISECONDS / 1000.0);
    }
    return CHANNEL_DONE;
}

ChannelState channel_send(const Subprocess *peer, const void *message, size_t bytes,
                          double patience_seconds) {
    return transfer(peer, POLLOUT, (char *)message, bytes, patience_seconds);
}

ChannelState channel_receive(const Subprocess *peer, void *message, size_t bytes,
                             double patience_seconds) {
    return transfer(peer, POLLIN, message, bytes, patience_seconds);
}
