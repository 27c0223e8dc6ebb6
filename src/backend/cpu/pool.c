/*
 * A launch deals each thread a contiguous share of the groups, the same one every time, so that
 * its data is still in that core's cache. Threads claim pieces: the owner from the front, others
 * from the back once they have run out. The launch ends when every piece has been run, whoever ran
 * it, so a thread that holds no piece is never waited for, and may be any number of launches late.
 */
#include "backend/cpu/pool.h"

#include <stdlib.h>
#include <string.h>

#include "base/fp_mode.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/threads.h"

enum {
    LINE_PAIR = 128,      /* processors fetch cache lines in pairs */
    PIECES_PER_SHARE = 4, /* a claim takes this fraction of what is left */
    TURNS_PER_LOOK = 32,  /* of a spinning thread, between looks at the clock */
    WAKE_FANOUT = 4
};

/* Spinning bridges the gaps between a loop's launches, where waking would cost more than a small
 * kernel. After the first period a worker lets other threads have its core. */
static const double KEEP_CORE_SECONDS = 50e-6;
static const double STAY_AWAKE_SECONDS = 300e-6;

typedef struct {
    GroupFunction function;
    const Word *arguments;
    int64_t groups;
} Job;

typedef struct {
    /* All that a launch tells a thread is in one cache line. */
    _Alignas(LINE_PAIR) _Atomic uint64_t unclaimed; /* first group, and above it the end */
    atomic_uint unfinished;
    atomic_uint launch; /* the number of the last one that this thread was asked to join */
    atomic_int team;    /* the count of threads in that launch */
    Job job;            /* may be read only while holding a piece */

    _Alignas(LINE_PAIR) atomic_uint asleep;
    ThreadPool *pool;
    pthread_t thread;
} Share;

struct ThreadPool {
    /* The fork generation of the launching thread, so that a child finds it free. */
    _Alignas(LINE_PAIR) atomic_uint holder;
    unsigned generation; /* in which the workers were started */
    unsigned launches;
    int threads; /* counting the caller */

    _Alignas(LINE_PAIR) atomic_uint running; /* the number of the launch, or 0 between them */

    _Alignas(LINE_PAIR) atomic_uint caller_asleep;
    atomic_bool closing;
    int processors;

    Share shares[MAX_THREADS]; /* the first is the caller's */
};

typedef struct {
    uint32_t first, end;
} Piece;

typedef enum { FROM_FRONT, FROM_BACK } Side;

static uint64_t pack(Piece piece) {
    return (uint64_t)piece.end << 32 | piece.first;
}

static bool claim(Share *share, Side side, Piece *piece) {
    uint64_t seen = atomic_load_explicit(&share->unclaimed, memory_order_relaxed);
    for (;;) {
        Piece left = {(uint32_t)seen, (uint32_t)(seen >> 32)};
        if (left.first == left.end)
            return false;
        uint32_t count = (left.end - left.first + PIECES_PER_SHARE - 1) / PIECES_PER_SHARE;
        *piece = left;
        if (side == FROM_FRONT)
            piece->end = left.first = left.first + count;
        else
            piece->first = left.end = left.end - count;
        if (atomic_compare_exchange_weak(&share->unclaimed, &seen, pack(left)))
            return true;
    }
}

static void wake(atomic_uint *asleep) {
    if (atomic_exchange(asleep, 0))
        thread_wake(asleep);
}

static bool is_in_launch(const Share *share, unsigned launch) {
    return atomic_load_explicit(&share->launch, memory_order_acquire) == launch;
}

static void work_on(ThreadPool *pool, Share *share, Side side, unsigned launch) {
    for (Piece piece; is_in_launch(share, launch) && claim(share, side, &piece);) {
        Job job = share->job;
        for (int64_t group = piece.first; group < piece.end; group++)
            job.function(job.arguments, group, job.groups);
        unsigned count = piece.end - piece.first;
        if (atomic_fetch_sub(&share->unfinished, count) == count &&
            atomic_load(&pool->caller_asleep))
            wake(&pool->caller_asleep);
    }
}

static void help_others(ThreadPool *pool, int self, int team, unsigned launch) {
    for (int step = 1; step < team; step++) {
        int other = self + step < team ? self + step : self + step - team;
        work_on(pool, &pool->shares[other], FROM_BACK, launch);
    }
}

/* Threads wake each other along a tree, which spreads the system calls. */
static void wake_followers(ThreadPool *pool, int self, int team) {
    for (int i = self * WAKE_FANOUT + 1; i <= (self + 1) * WAKE_FANOUT && i < team; i++)
        wake(&pool->shares[i].asleep);
}

/* A short spin. True as soon as `word` differs from `value`. */
static bool changes_soon(const atomic_uint *word, unsigned value) {
    for (int turn = 0; turn < TURNS_PER_LOOK; turn++) {
        if (atomic_load_explicit(word, memory_order_acquire) != value)
            return true;
        thread_relax();
    }
    return false;
}

static void await_launch(Share *share, unsigned last, bool crowded) {
    double since = clock_seconds();
    while (!changes_soon(&share->launch, last)) {
        double waited = clock_seconds() - since;
        if (waited > STAY_AWAKE_SECONDS) {
            atomic_exchange(&share->asleep, 1);
            if (is_in_launch(share, last))
                thread_sleep_on(&share->asleep, 1);
            atomic_store(&share->asleep, 0);
            since = clock_seconds();
        } else if (crowded || waited > KEEP_CORE_SECONDS) {
            thread_yield();
        }
    }
}

static void *worker_main(void *argument) {
    Share *share = argument;
    ThreadPool *pool = share->pool;
    int self = (int)(share - pool->shares), team = 0;
    fp_mode_enter();
    for (unsigned launch = 0;;) {
        await_launch(share, launch, team > pool->processors);
        launch = atomic_load_explicit(&share->launch, memory_order_acquire);
        if (atomic_load(&pool->closing))
            return NULL;
        team = atomic_load_explicit(&share->team, memory_order_acquire);
        wake_followers(pool, self, team);
        work_on(pool, share, FROM_FRONT, launch);
        /* An even launch ends about now, and looking at every share would only delay it. */
        if (!changes_soon(&share->launch, launch) &&
            atomic_load_explicit(&pool->running, memory_order_relaxed) == launch)
            help_others(pool, self, team, launch);
    }
}

static void await_share(ThreadPool *pool, Share *share) {
    double since = 0;
    for (unsigned left; (left = atomic_load(&share->unfinished));) {
        if (changes_soon(&share->unfinished, left))
            continue;
        double now = clock_seconds();
        since = since > 0 ? since : now;
        if (now - since < KEEP_CORE_SECONDS)
            continue;
        /* Whoever holds the piece may be waiting for this very core. */
        atomic_store(&pool->caller_asleep, 1);
        if (atomic_load(&share->unfinished))
            thread_sleep_on(&pool->caller_asleep, 1);
        atomic_store(&pool->caller_asleep, 0);
    }
}

static Share *reset_share(ThreadPool *pool, int index) {
    Share *share = &pool->shares[index];
    memset(share, 0, sizeof *share);
    share->pool = pool;
    return share;
}

/* Returns how many of the wanted threads there are. */
static int grow(ThreadPool *pool, int wanted, unsigned generation) {
    if (pool->generation != generation) {
        pool->generation = generation;
        pool->threads = 1;
        reset_share(pool, 0);
    }
    for (; pool->threads < wanted; pool->threads++) {
        Share *share = reset_share(pool, pool->threads);
        if (!thread_start(&share->thread, worker_main, share))
            return pool->threads;
    }
    return wanted;
}

static unsigned next_launch(ThreadPool *pool) {
    if (++pool->launches == 0)
        pool->launches = 1;
    return pool->launches;
}

static void run_as_team(ThreadPool *pool, Job job, int64_t first, int team) {
    unsigned launch = next_launch(pool);
    atomic_store_explicit(&pool->running, launch, memory_order_relaxed);
    uint32_t count = (uint32_t)(job.groups - first), end = (uint32_t)job.groups;
    uint32_t each = count / (uint32_t)team, longer = count % (uint32_t)team;
    /* Backwards, so that a thread's followers have their shares by the time it wakes them. */
    for (int i = team - 1; i >= 0; i--) {
        Share *share = &pool->shares[i];
        uint32_t size = each + ((uint32_t)i < longer);
        share->job = job;
        atomic_store_explicit(&share->team, team, memory_order_release);
        atomic_store_explicit(&share->unfinished, size, memory_order_relaxed);
        atomic_store_explicit(&share->unclaimed, pack((Piece){end - size, end}),
                              memory_order_release);
        atomic_store_explicit(&share->launch, launch, memory_order_release);
        end -= size;
    }
    wake_followers(pool, 0, team);
    work_on(pool, &pool->shares[0], FROM_FRONT, launch);
    help_others(pool, 0, team, launch);
    atomic_store_explicit(&pool->running, 0, memory_order_relaxed);
    for (int i = 0; i < team; i++)
        await_share(pool, &pool->shares[i]);
}

static bool try_hold(ThreadPool *pool, unsigned generation) {
    unsigned holder = atomic_load_explicit(&pool->holder, memory_order_relaxed);
    return holder != generation &&
           atomic_compare_exchange_strong(&pool->holder, &holder, generation);
}

void thread_pool_run(ThreadPool *pool, GroupFunction function, const Word *arguments,
                     int64_t groups, int threads) {
    for (int64_t group = 0; group < groups; group++) {
        /* While another launch has the workers, this one goes on alone and keeps asking. */
        int wanted = (int)min_i64(min_i64(threads, MAX_THREADS), groups - group);
        if (wanted > 1 && try_hold(pool, fork_generation())) {
            int team = grow(pool, wanted, fork_generation());
            run_as_team(pool, (Job){function, arguments, groups}, group, team);
            atomic_store_explicit(&pool->holder, 0, memory_order_release);
            return;
        }
        function(arguments, group, groups);
    }
}

ThreadPool *thread_pool_new(void) {
    ThreadPool *pool = aligned_alloc(LINE_PAIR, sizeof *pool);
    if (!pool)
        return NULL;
    memset(pool, 0, offsetof(ThreadPool, shares));
    pool->processors = host_processors();
    return pool;
}

void thread_pool_free(ThreadPool *pool) {
    int threads = pool->generation == fork_generation() ? pool->threads : 0;
    atomic_store(&pool->closing, true);
    unsigned launch = next_launch(pool);
    for (int i = 1; i < threads; i++) {
        atomic_store(&pool->shares[i].launch, launch);
        wake(&pool->shares[i].asleep);
    }
    for (int i = 1; i < threads; i++)
        pthread_join(pool->shares[i].thread, NULL);
    free(pool);
}
