/* The tuner's end of the worker. It starts a subprocess when it has none, and drops a
 * failed one. */
#pragma once

#include "os/subprocess.h"
#include "tune/messages.h"

/* Starts zeroed, but for the first two. */
typedef struct {
    Greeting greeting;
    Hash journal_key; /* which the subprocess must arrive at too */
    Subprocess subprocess;
    Reply prepared; /* the subprocess's answer for `work` */
    Work work;
} Proxy;

/* Has a subprocess ready for this work. A failure is no candidate's fault. */
bool proxy_prepare(Proxy *proxy, const Work *work, bk_error *error);
/* After proxy_prepare. The reply's error also tells of a subprocess that has hung or died. */
bool proxy_ask(Proxy *proxy, const Request *request, Reply *reply);
void proxy_close(Proxy *proxy);
