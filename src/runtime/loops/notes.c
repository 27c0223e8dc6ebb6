#include "runtime/loops/notes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "graph/names.h"
#include "os/log.h"

enum { SENTENCE_BYTES = 1024 };

static const char *const strategies[] = {
    [STRATEGY_REPLAYED] = "runs trip by trip",
    [STRATEGY_FUSED] = "is one kernel, in which each point makes all its trips",
    [STRATEGY_RESIDENT] = "is one kernel, in which all points finish a trip before the next",
    [STRATEGY_SWEPT] = "makes several trips in each pass over memory",
    [STRATEGY_INTERPRETED] = "is interpreted"};

static const struct {
    bool follows_culprit;
    const char *words;
} obstacles[] = {
    [OBSTACLE_OPERATION] = {true, "cannot be computed point by point"},
    [OBSTACLE_NEIGHBOURS] = {true, "reads the state at other points than its own"},
    [OBSTACLE_UNCHECKED] = {true, "must check indices whose elements no point uses"},
    [OBSTACLE_SHAPES] = {false, "its arrays have different shapes"},
    [OBSTACLE_SIZE] = {false, "a trip has too much code or too many arrays for one kernel"},
    [OBSTACLE_READ] = {true, "is read by the program between trips"},
    [OBSTACLE_NEW_ARRAY] = {false, "each trip uses another array from outside it"},
    [OBSTACLE_HELD] = {false, "the program holds on to arrays of its trips"}};

LoopNote loop_note(uint64_t key, const char *site, LoopStrategy strategy, Obstacle obstacle) {
    LoopNote note = {.key = key,
                     .site = site,
                     .strategy = strategy,
                     .obstacle = obstacle.kind,
                     .culprit = "array"};
    if (obstacle.culprit) {
        snprintf(note.culprit, sizeof note.culprit, "%s", node_name(obstacle.culprit));
        note.culprit_site = obstacle.culprit->site;
    }
    return note;
}

static const char *sentence_of(const LoopNote *note, char sentence[SENTENCE_BYTES]) {
    const char *words = obstacles[note->obstacle].words;
    char cause[SENTENCE_BYTES / 2] = "";
    if (note->strategy == STRATEGY_SWEPT)
        snprintf(cause, sizeof cause, ", up to %" PRId64, note->trips);
    else if (obstacles[note->obstacle].follows_culprit)
        snprintf(cause, sizeof cause, ", since the %s%s%.300s %s", note->culprit,
                 note->culprit_site ? " at " : "", note->culprit_site ? note->culprit_site : "",
                 words);
    else if (words)
        snprintf(cause, sizeof cause, ", since %s", words);
    else if (note->strategy == STRATEGY_FUSED && note->trips > 0)
        snprintf(cause, sizeof cause, ", up to %" PRId64 " in a launch", note->trips);
    snprintf(sentence, SENTENCE_BYTES, "%s%.300s %s%s.", note->site ? "The loop at " : "A loop",
             note->site ? note->site : "",
             note->is_split ? "is split in two" : strategies[note->strategy], cause);
    return sentence;
}

static LoopNote *set_for(LoopNotes *notes, uint64_t key) {
    return &notes->notes[(key >> 32) % NOTE_SETS * NOTE_WAYS];
}

LoopNote *find_loop_note(LoopNotes *notes, uint64_t key) {
    LoopNote *set = set_for(notes, key);
    for (LoopNote *note = set; key != 0 && note < set + NOTE_WAYS; note++) {
        if (note->key == key) {
            note->last_use = ++notes->uses;
            return note;
        }
    }
    return NULL;
}

static LoopNote *least_recent(LoopNote *set) {
    LoopNote *least = set;
    for (LoopNote *note = set; note < set + NOTE_WAYS; note++)
        least = note->last_use < least->last_use ? note : least;
    return least;
}

void note_loop(LoopNotes *notes, const LoopNote *note) {
    LoopNote *place = find_loop_note(notes, note->key);
    LoopNote before = place ? *place : (LoopNote){0};
    char sentence[SENTENCE_BYTES];
    if ((!place || place->strategy != note->strategy) && log_enabled(LOG_PLANS))
        log_line(LOG_PLANS, "%s", sentence_of(note, sentence));
    if (!place)
        place = least_recent(set_for(notes, note->key));
    *place = *note;
    place->last_use = ++notes->uses;
    place->trips = max_i64(note->trips, before.trips);
}

/* Sets `latest` to the notes that were used last, newest first, and returns how many. */
static int find_latest(const LoopNotes *notes, const LoopNote *latest[EXPLAINED_LOOPS]) {
    uint64_t before = UINT64_MAX;
    for (int count = 0; count < EXPLAINED_LOOPS; count++) {
        const LoopNote *newest = NULL;
        for (const LoopNote *note = notes->notes; note < notes->notes + COUNT_OF(notes->notes);
             note++)
            if (note->key != 0 && note->last_use < before &&
                (!newest || note->last_use > newest->last_use))
                newest = note;
        if (!newest)
            return count;
        latest[count] = newest;
        before = newest->last_use;
    }
    return EXPLAINED_LOOPS;
}

/* What breaks a plain loop up says more than that its fragments are kernels. */
static bool is_fragment(const LoopNote *note, int count, const LoopNote *const *others) {
    for (int i = 0; note->site && i < count; i++)
        if (others[i]->site == note->site && obstacle_may_pass(others[i]->obstacle))
            return note->obstacle == OBSTACLE_NONE;
    return false;
}

void describe_loops(Text *text, const LoopNotes *notes) {
    const LoopNote *latest[EXPLAINED_LOOPS];
    int count = find_latest(notes, latest);
    for (int i = count - 1; i >= 0; i--) {
        char sentence[SENTENCE_BYTES];
        if (!is_fragment(latest[i], count, latest) &&
            !strstr(text->data, sentence_of(latest[i], sentence)))
            text_format(text, "%s\n", sentence);
    }
}
