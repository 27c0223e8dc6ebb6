#include "backend/compile_server.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/common.h"
#include "base/fp_mode.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/process.h"
#include "os/threads.h"

/* The source and the entry's name follow, with their zeros. */
typedef struct {
    CompileJob job; /* whose pointers mean nothing to the server */
    size_t source_bytes, entry_bytes;
} Request;

/* It answers the setup, and each request. A binary follows. */
typedef struct {
    bk_error error;
    size_t binary_bytes;
} Reply;

/* The server's side */

static void *receive_or_exit(const Subprocess *parent, size_t bytes) {
    void *message = malloc(bytes);
    if (!message || channel_receive(parent, message, bytes, INFINITY) != CHANNEL_DONE)
        subprocess_exit();
    return message;
}

static void reply(const Subprocess *parent, const bk_error *failure, Binary binary) {
    Reply head = {failure ? *failure : (bk_error){0}, binary.bytes};
    channel_send(parent, &head, sizeof head, INFINITY);
    channel_send(parent, binary.data, binary.bytes, INFINITY);
}

static void answer(const Subprocess *parent, const DriverCompiler *compiler, void *state) {
    Request *request = receive_or_exit(parent, sizeof *request);
    char *text = receive_or_exit(parent, request->source_bytes + request->entry_bytes);
    request->job.source = text;
    request->job.entry = text + request->source_bytes;
    request->job.cache = NULL;
    Binary binary;
    bk_error error;
    FpMode mode = fp_mode_enter();
    if (compiler->compile(state, &request->job, &binary, &error)) {
        reply(parent, NULL, binary);
        free(binary.data);
    } else {
        reply(parent, &error, (Binary){0});
    }
    fp_mode_leave(mode);
    free(text);
    free(request);
}

void compile_server_main(const DriverCompiler *compiler) {
    Subprocess parent;
    if (!subprocess_awake(compiler->role, &parent))
        return;
    char *path = tool_path_assignment(); /* PoCL runs a linker */
    if (!path || putenv(path) != 0)
        subprocess_exit();
    bk_error error;
    void *setup = receive_or_exit(&parent, compiler->setup_bytes);
    void *state = compiler->open(setup, &error);
    free(setup);
    reply(&parent, state ? NULL : &error, (Binary){0});
    for (;;)
        answer(&parent, compiler, state);
}

/* The program's servers */

enum { MAX_SERVERS = 32 };

/* An idle server holds memory, perhaps a GPU's, and would hold up a wait for all children. */
static const double IDLE_SECONDS = 5, NAP_SECONDS = 2e-3;

typedef struct {
    const DriverCompiler *compiler; /* NULL if the slot is free */
    Hash key;
    double idle_since;
    Subprocess subprocess;
    int process;     /* a copy that the lock guards */
    bool is_busy;    /* one thread has it, and no other may touch the subprocess */
    bool is_useless; /* it cannot open the device, and is kept so that each job need not try */
} Server;

static Server servers[MAX_SERVERS];
static bool has_reaper;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

static void begin_child(void) {
    for (Server *server = servers; server < servers + MAX_SERVERS; server++) {
        if (server->compiler && !server->is_busy)
            subprocess_forget(&server->subprocess);
        *server = (Server){0};
    }
    has_reaper = false;
    drop_lock();
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(take_lock, drop_lock, begin_child);
}

/* Stops those that have been idle for so long, and returns whether any others remain. */
static bool stop_idle_servers(double seconds) {
    Subprocess idle[MAX_SERVERS];
    int count = 0;
    bool remain = false;
    take_lock();
    for (Server *server = servers; server < servers + MAX_SERVERS; server++) {
        if (server->compiler && !server->is_busy &&
            clock_seconds() - server->idle_since >= seconds) {
            idle[count++] = server->subprocess;
            *server = (Server){0};
        }
        remain |= server->compiler != NULL;
    }
    has_reaper &= remain;
    drop_lock();
    while (count > 0)
        subprocess_stop(&idle[--count], &(bk_error){0});
    return remain;
}

static void *reap(void *unused) {
    do
        thread_nap(IDLE_SECONDS / 10);
    while (stop_idle_servers(IDLE_SECONDS));
    return unused;
}

/* At exit they would end by themselves, but not every container reaps orphans. */
__attribute__((destructor)) void compile_servers_stop_idle(void) {
    stop_idle_servers(0);
}

/* Under the lock. An idle server with this key, a slot in which to start one, or NULL for now. */
static Server *choose(const DriverCompiler *compiler, Hash key, double waited_seconds) {
    Server *free_slot = NULL, *oldest = NULL;
    int count = 0, suitable = 0;
    for (Server *server = servers; server < servers + MAX_SERVERS; server++) {
        if (!server->compiler)
            free_slot = server;
        if (server->compiler != compiler)
            continue;
        bool suits = hash_equal(server->key, key);
        if (suits && !server->is_busy)
            return server;
        if (!server->is_busy && (!oldest || server->idle_since < oldest->idle_since))
            oldest = server;
        count++;
        suitable += suits;
    }
    if (waited_seconds < suitable * compiler->wait_seconds)
        return NULL;
    return count < compiler->most_servers && free_slot ? free_slot : oldest;
}

/* Its subprocess, if it has one, is alive and set up. NULL if the thread is cancelled. */
static Server *acquire(const DriverCompiler *compiler, Hash key) {
    Server *server;
    take_lock();
    for (double start = clock_seconds();
         !(server = choose(compiler, key, clock_seconds() - start));) {
        drop_lock();
        if (thread_is_cancelled())
            return NULL;
        thread_nap(NAP_SECONDS);
        take_lock();
    }
    bool suits = server->compiler && hash_equal(server->key, key);
    server->compiler = compiler;
    server->key = key;
    server->is_busy = true;
    drop_lock();
    if (!suits || subprocess_has_ended(&server->subprocess))
        subprocess_stop(&server->subprocess, &(bk_error){0});
    return server;
}

static void release(Server *server) {
    take_lock();
    server->is_busy = false;
    server->idle_since = clock_seconds();
    server->process = server->subprocess.process;
    pthread_t reaper;
    if (!server->process)
        *server = (Server){0};
    else if (!has_reaper && (has_reaper = thread_start(&reaper, reap, NULL)))
        pthread_detach(reaper);
    drop_lock();
}

void compile_servers_visit(void (*visit)(int process, void *user), void *user) {
    for (int i = 0; i < MAX_SERVERS; i++) {
        take_lock();
        int process = servers[i].process;
        drop_lock();
        if (process)
            visit(process, user);
    }
}

/* The program's side */

static Served report_end(Server *server, ChannelState state, double patience_seconds,
                         bk_error *error) {
    char *transcript = subprocess_take_transcript(&server->subprocess);
    bk_error summary;
    subprocess_stop(&server->subprocess, &summary);
    if (state == CHANNEL_SILENT)
        error_set(&summary, BK_ERROR_COMPILE, "was stopped by the watchdog after %.0f s",
                  patience_seconds);
    error_prefix(&summary, "%s ", server->compiler->name);
    report_compile_error(error, summary.message, transcript);
    free(transcript);
    return SERVED_ERROR;
}

static Served do_without(const DriverCompiler *compiler, const bk_error *reason) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&warned))
        log_line(LOG_WARNINGS, "%s runs inside the program, for want of a subprocess: %s",
                 compiler->name, reason->message);
    return SERVED_NOT;
}

/* SERVED_WELL if it is ready for jobs. */
static Served start_if_needed(Server *server, const void *setup, bk_error *error) {
    const DriverCompiler *compiler = server->compiler;
    Subprocess *subprocess = &server->subprocess;
    if (subprocess->process)
        return server->is_useless ? SERVED_NOT : SERVED_WELL;
    if (!subprocess_start(subprocess, compiler->role, STDERR_TRANSCRIBED, error))
        return error->status == BK_ERROR_MEMORY || thread_is_cancelled()
                   ? SERVED_ERROR
                   : do_without(compiler, error);
    log_line(LOG_PLANS, "started process %d for %s", subprocess->process, compiler->name);
    Reply head;
    ChannelState state = channel_send(subprocess, setup, compiler->setup_bytes, STARTING_SECONDS);
    if (state == CHANNEL_DONE)
        state = channel_receive(subprocess, &head, sizeof head, STARTING_SECONDS);
    if (state != CHANNEL_DONE)
        return report_end(server, state, STARTING_SECONDS, error);
    server->is_useless = head.error.status != BK_OK;
    return server->is_useless ? do_without(compiler, &head.error) : SERVED_WELL;
}

static ChannelState send_job(const Subprocess *subprocess, const CompileJob *job, double patience) {
    Request request = {*job, strlen(job->source) + 1, strlen(job->entry) + 1};
    ChannelState state = channel_send(subprocess, &request, sizeof request, patience);
    if (state == CHANNEL_DONE)
        state = channel_send(subprocess, job->source, request.source_bytes, patience);
    if (state == CHANNEL_DONE)
        state = channel_send(subprocess, job->entry, request.entry_bytes, patience);
    return state;
}

static Served ask(Server *server, const CompileJob *job, Binary *binary, bk_error *error) {
    Subprocess *subprocess = &server->subprocess;
    double patience = job->watchdog_seconds > 0 ? job->watchdog_seconds : HUGE_VAL;
    Reply head;
    ChannelState state = send_job(subprocess, job, patience);
    if (state == CHANNEL_DONE)
        state = channel_receive(subprocess, &head, sizeof head, patience);
    if (state != CHANNEL_DONE)
        return report_end(server, state, patience, error);

    char *transcript = subprocess_take_transcript(subprocess);
    if (transcript && *transcript)
        log_line(LOG_SOURCE, "%s printed:\n%s", server->compiler->name, transcript);
    free(transcript);
    if (head.error.status != BK_OK) {
        *error = head.error;
        return SERVED_ERROR;
    }
    void *data = malloc(head.binary_bytes);
    if (!data) {
        subprocess_stop(subprocess, error);
        (void)FAIL_NO_MEMORY(error);
        return SERVED_ERROR;
    }
    state = channel_receive(subprocess, data, head.binary_bytes, patience);
    if (state != CHANNEL_DONE) {
        free(data);
        return report_end(server, state, patience, error);
    }
    *binary = (Binary){data, head.binary_bytes};
    return SERVED_WELL;
}

Served compile_on_server(const DriverCompiler *compiler, const void *setup, const CompileJob *job,
                         Binary *binary, bk_error *error) {
    /* Compilers read the environment and the working folder, which a server has from its start. */
    struct stat folder = {0};
    (void)stat(".", &folder);
    const uint64_t place[] = {folder.st_dev, folder.st_ino};
    Hash key = hash_extend(hash_bytes(setup, compiler->setup_bytes), place, sizeof place);
    Server *server = acquire(compiler, hash_extend_strings(key, environment_variables()));
    if (!server) {
        error_set(error, BK_ERROR_COMPILE, "the compile was cancelled");
        return SERVED_ERROR;
    }
    Served served = start_if_needed(server, setup, error);
    if (served == SERVED_WELL)
        served = ask(server, job, binary, error);
    release(server);
    return served;
}
