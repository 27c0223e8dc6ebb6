#include "tune/search.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "os/clock.h"
#include "os/host.h"
#include "tune/space.h"

enum {
    FINALISTS = 4, /* with the default */
    LEAST_FINAL_ROUNDS = 3,
    HOPELESS_FACTOR = 2,
    MOST_FAULTS_WITHOUT_SUCCESS = 8
};

/* A choice must beat the default by more than the noise in their times. */
static const double least_gain = 1.02;

_Static_assert(BK_TUNING_TEXT_SIZE >= VARIANT_TEXT_SIZE && BK_TUNING_TEXT_SIZE >= WORK_TEXT_SIZE,
               "results hold these texts");

typedef struct {
    Tuner *tuner;
    const DeviceSettings *settings;
    bk_tuning_result *result;
    bk_error *error;
    double deadline;
    Arena arena;
    SearchSpace space;

    int64_t best_nanoseconds; /* of this search's trials, or 0 */
    uint64_t digest;          /* of the first candidate to pass, which the others must match */
    bool is_final;
} Search;

static bool record(Search *search, EntryKind kind, const Candidate *candidate, const char *note) {
    JournalEntry entry = {.kind = kind, .class = search->space.class, .work = search->space.work};
    if (candidate)
        entry.variant = candidate->variant;
    if (candidate && (kind == ENTRY_TIMED || kind == ENTRY_CHOSEN))
        entry.nanoseconds = candidate->nanoseconds;
    return journal_append(&search->tuner->journal, &entry, note, search->error);
}

/* Other processes may be searching too, so this comes before each batch. */
static bool read_journal(Search *search) {
    Arena arena = {0};
    JournalEntries entries;
    bool is_read = journal_read(&search->tuner->journal, &arena, ~0U, &entries, search->error);
    if (is_read)
        space_learn(&search->space, &entries);
    arena_free(&arena);
    return is_read;
}

static void report(Search *search, const Candidate *candidate, const Reply *reply) {
    Tuner *tuner = search->tuner;
    char variant[VARIANT_TEXT_SIZE];
    bk_tuning_trial trial = {.shape = search->result->shape,
                             .variant = variant_text(&candidate->variant, variant),
                             .fault = candidate->is_rejected ? reply->error.message : NULL,
                             .seconds =
                                 candidate->is_rejected ? 0 : 1e-9 * (double)reply->nanoseconds,
                             .best_seconds = 1e-9 * (double)search->best_nanoseconds,
                             .is_final = search->is_final};
    if (tuner->options.on_trial && !tuner->options.on_trial(&trial, tuner->options.user))
        tuner->is_stopped = true;
}

static bool passes(Search *search, const Candidate *candidate, Reply *reply) {
    Proxy *proxy = &search->tuner->proxy;
    Request request = {.kind = REQUEST_TRIAL,
                       .variant_count = 1,
                       .variants = {candidate->variant},
                       .checks = !candidate->is_checked,
                       .samples = search->is_final ? 1 : search->settings->search_trials,
                       .hopeless_nanoseconds = HOPELESS_FACTOR * search->best_nanoseconds};
    if (!proxy_ask(proxy, &request, reply))
        return false;
    if (!search->best_nanoseconds)
        search->digest = reply->digest;
    if (!request.checks || proxy->greeting.settings.fast_math || reply->digest == search->digest)
        return true;
    proxy_close(proxy);
    return FAIL(&reply->error, BK_ERROR_NUMERICAL, "it differs from the others at full size");
}

static bool reject(Search *search, Candidate *candidate, const bk_error *fault) {
    candidate->is_rejected = true;
    if (!record(search, ENTRY_REJECTED, candidate, fault->message))
        return false;
    return ++search->result->rejected < MOST_FAULTS_WITHOUT_SUCCESS || search->best_nanoseconds ||
           FAIL(search->error, BK_ERROR_DEVICE, "none of %d candidates works; of the last: %.800s",
                search->result->rejected, fault->message);
}

static void note_time(int64_t *least, int64_t nanoseconds) {
    *least = *least ? min_i64(*least, nanoseconds) : nanoseconds;
}

/* Fails only for what is not the candidate's fault. */
static bool try_candidate(Search *search, Candidate *candidate) {
    bool is_first_trial = !candidate->is_checked;
    if (!proxy_prepare(&search->tuner->proxy, &search->space.work, search->error) ||
        (is_first_trial && !record(search, ENTRY_STARTED, candidate, "")))
        return false;
    Reply reply = {0};
    bool goes_on;
    if (passes(search, candidate, &reply)) {
        candidate->is_checked = true;
        note_time(&candidate->nanoseconds, reply.nanoseconds);
        note_time(&search->best_nanoseconds, reply.nanoseconds);
        goes_on = !is_first_trial || record(search, ENTRY_TIMED, candidate, "");
    } else if (reply.error.status == BK_ERROR_MEMORY && candidate->variant.family == NO_FAMILY) {
        *search->error = reply.error; /* the shape is too large for any */
        return false;
    } else {
        goes_on = reject(search, candidate, &reply.error);
    }
    report(search, candidate, &reply);
    return goes_on;
}

/* The outcome is of no account: if it failed, the trials that follow show who was to blame. */
static bool compile_ahead(Search *search, int count, Candidate *const *batch) {
    Request request = {.kind = REQUEST_COMPILE, .variant_count = count};
    for (int i = 0; i < count; i++)
        request.variants[i] = batch[i]->variant;
    if (!proxy_prepare(&search->tuner->proxy, &search->space.work, search->error) ||
        !record(search, ENTRY_COMPILING, NULL, ""))
        return false;
    proxy_ask(&search->tuner->proxy, &request, &(Reply){0});
    return true;
}

/* The final gets the time that it needs, up to half of what is left. */
static double end_of_search(const Search *search) {
    double trial_seconds = 2 * fmax(1e-9 * (double)search->best_nanoseconds, 1e-3);
    double final_seconds = FINALISTS * search->settings->timing_trials * trial_seconds;
    return search->deadline - fmin(final_seconds, (search->deadline - clock_seconds()) / 2);
}

static int batch_size(const Search *search) {
    int most = search->tuner->options.most_candidates;
    int64_t size = min_i64(host_processors(), MAX_BATCH);
    return (int)(most ? min_i64(size, most - search->result->tried) : size);
}

/* If an earlier search ended in the middle of a batch's compiling, that batch goes one by one. */
static bool explore(Search *search, bool is_wary) {
    const Tuner *tuner = search->tuner;
    double end = end_of_search(search);
    for (; !tuner->is_stopped && clock_seconds() < end; is_wary = false) {
        if (!read_journal(search))
            return false;
        Candidate *batch[MAX_BATCH];
        int count = space_promising(&search->space, batch_size(search), batch);
        if (count == 0)
            break;
        if (count > 1 && !is_wary && !compile_ahead(search, count, batch))
            return false;
        /* Most of a batch's cost is paid by now, so its trials may take the final's time. */
        for (int i = 0; i < count && !tuner->is_stopped; i++) {
            if (i > 0 && clock_seconds() > search->deadline)
                break;
            search->result->tried++;
            if (!try_candidate(search, batch[i]))
                return false;
        }
    }
    return true;
}

static bool has_time_for_round(const Search *search, int round) {
    return round < search->settings->timing_trials &&
           (round < LEAST_FINAL_ROUNDS || clock_seconds() < search->deadline);
}

/* The finalists take turns, so that a change in the machine's load falls on all alike. */
static bool hold_final(Search *search, Candidate **winner) {
    Candidate *finalists[FINALISTS] = {&search->space.candidates.items[0]};
    int count = 1 + space_fastest(&search->space, FINALISTS - 1, finalists + 1);
    search->is_final = true;
    for (int i = 0; i < count; i++)
        finalists[i]->nanoseconds = 0;
    for (int round = 0; has_time_for_round(search, round); round++)
        for (int i = 0; i < count; i++)
            if (search->tuner->is_stopped ||
                (!finalists[i]->is_rejected && !try_candidate(search, finalists[i])))
                return search->tuner->is_stopped;

    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        double time = (double)finalists[i]->nanoseconds * (i == 0 ? 1 : least_gain);
        if (!finalists[i]->is_rejected && time < least) {
            least = time;
            *winner = finalists[i];
        }
    }
    return *winner || FAIL(search->error, BK_ERROR_DEVICE,
                           "no candidate that was tried works: %s says why, and a restart tries "
                           "them again",
                           search->tuner->journal.path);
}

static int count_untried(const SearchSpace *space) {
    int count = 0;
    for (int i = 1; i < space->candidates.count; i++)
        count += candidate_is_untried(&space->candidates.items[i]);
    return count;
}

static void sum_up(const Search *search, const Candidate *winner) {
    const SearchSpace *space = &search->space;
    const Candidate *usual = &space->candidates.items[0];
    bk_tuning_result *result = search->result;
    result->untried = count_untried(space);
    result->before_seconds = usual->is_rejected ? 0 : 1e-9 * (double)usual->nanoseconds;
    if (!winner)
        return;
    variant_text(winner == usual ? &space->default_variant : &winner->variant, result->after);
    result->after_seconds = 1e-9 * (double)winner->nanoseconds;
}

/* The default is timed afresh even if a search has ended in it: programs would run it anyway. */
static bool run(Search *search) {
    SearchSpace *space = &search->space;
    if ((search->tuner->options.restart && !record(search, ENTRY_RESET, NULL, "")) ||
        !read_journal(search))
        return false;
    search->result->resumed = space->candidates.count - 1 - count_untried(space);
    bool is_wary = space->ended_compiling;
    Candidate *usual = &space->candidates.items[0], *winner = NULL;
    usual->nanoseconds = 0;
    if ((!usual->is_rejected && !try_candidate(search, usual)) || !explore(search, is_wary) ||
        (!search->tuner->is_stopped && !hold_final(search, &winner)))
        return false;
    sum_up(search, winner);
    return !winner || record(search, ENTRY_CHOSEN, winner, "");
}

static bool fill_field(void *state, bk_error *error) {
    (void)error;
    Search *search = state;
    space_fill(&search->arena, &search->space, &search->tuner->journal.target);
    return true;
}

bool search_shape(Tuner *tuner, const Work *work, double seconds, bk_tuning_result *result,
                  bk_error *error) {
    Search search = {.tuner = tuner,
                     .settings = &tuner->proxy.greeting.device_settings,
                     .result = result,
                     .error = error,
                     .deadline = clock_seconds() + seconds};
    if (!proxy_prepare(&tuner->proxy, work, error))
        return false;
    const Reply *prepared = &tuner->proxy.prepared;
    if (prepared->class.kind == WORK_NONE)
        return true;
    search.space = (SearchSpace){
        .work = *work, .class = prepared->class, .default_variant = prepared->default_variant};
    work_text(&prepared->class, result->shape_class);
    variant_text(&prepared->default_variant, result->before);
    bool is_done = arena_run(&search.arena, fill_field, &search, error) && run(&search);
    arena_free(&search.arena);
    return is_done;
}
