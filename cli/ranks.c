#include "ranks.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

typedef bk_transport *Connect(void);

static void find_library(char *path, size_t size) {
    char tool[PATH_MAX] = "";
    char *name = readlink("/proc/self/exe", tool, sizeof tool - 1) > 0 ? strrchr(tool, '/') : NULL;
    static const char *const folders[] = {".", LIBRARIES};
    for (size_t i = 0; name && i < sizeof folders / sizeof *folders; i++) {
        snprintf(path, size, "%.*s/%s/%s", (int)(name - tool), tool, folders[i], MPI_LIBRARY);
        if (access(path, F_OK) == 0)
            return;
    }
    snprintf(path, size, "%s", MPI_LIBRARY);
}

static bk_transport *connect_ranks(void) {
    char path[2 * PATH_MAX];
    find_library(path, sizeof path);
    /* MPI's plug-ins look for its symbols. */
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    void *symbol = library ? dlsym(library, "bk_mpi_world") : NULL;
    if (!symbol) {
        complain("--mpi needs MPI, and a Beck that was built with it: %s", dlerror());
        return NULL;
    }
    Connect *connect;
    memcpy((void *)&connect, (const void *)&symbol, sizeof symbol);
    bk_transport *transport = connect();
    if (!transport)
        complain("MPI could not be started");
    return transport;
}

ExitStatus run_on_ranks(const Invocation *invocation,
                        ExitStatus (*run)(bk_context cx, const Invocation *invocation)) {
    bk_transport *transport = connect_ranks();
    if (!transport)
        return EXIT_USAGE;
    bool is_first = transport->rank == 0;
    if (!is_first)
        fall_silent();
    bk_context cx = bk_open_sharded(transport, invocation->device);
    ExitStatus status = check_opened(cx, invocation->device) ? run(cx, invocation) : EXIT_USAGE;
    /* At another rank's failing status, mpirun would end rank 0 before it had spoken. */
    return is_first ? status : EXIT_DONE;
}
