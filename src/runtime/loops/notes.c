#include "runtime/loops/notes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "graph/names.h"
#include "os/log.h"

enum { SENTENCE_BYTES = 1024 };

static const char *const lowerings[] = {
    [LOWERING_REPLAYED] = "runs trip by trip",
    [LOWERING_FUSED] = "is one kernel, in which each point makes all its trips",
    [LOWERING_RESIDENT] = "is one kernel, whose groups wait for each other after each trip",
    [LOWERING_INTERPRETED] = "is interpreted"};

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

LoopNote loop_note(uint64_t key, const char *site, LoopLowering lowering, Obstacle obstacle) {
    LoopNote note = {.key = key,
                     .site = site,
                     .lowering = lowering,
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
    if (obstacles[note->obstacle].follows_culprit)
        snprintf(cause, sizeof cause, ", since the %s%s%.300s %s", note->culprit,
                 note->culprit_site ? " at " : "", note->culprit_site ? note->culprit_site : "",
                 words);
    else if (words)
        snprintf(cause, sizeof cause, ", since %s", words);
    else if (note->lowering == LOWERING_FUSED && note->trips > 0)
        snprintf(cause, sizeof cause, ", up to %" PRId64 " in a launch", note->trips);
    snprintf(sentence, SENTENCE_BYTES, "%s%.300s %s%s.", note->site ? "The loop at " : "A loop",
             note->site ? note->site : "",
             note->is_split ? "is split in two" : lowerings[note->lowering], cause);
    return sentence;
}

LoopNote *find_loop_note(LoopNotes *notes, uint64_t key) {
    for (int i = 0; i < LOOP_NOTES; i++)
        if (notes->notes[i].key == key && key != 0)
            return &notes->notes[i];
    return NULL;
}

void note_loop(LoopNotes *notes, const LoopNote *note) {
    LoopNote *place = find_loop_note(notes, note->key);
    LoopNote before = place ? *place : (LoopNote){0};
    char sentence[SENTENCE_BYTES];
    if ((!place || place->lowering != note->lowering) && log_enabled(LOG_PLANS))
        log_line(LOG_PLANS, "%s", sentence_of(note, sentence));
    if (!place) {
        place = &notes->notes[notes->next];
        notes->next = (notes->next + 1) % LOOP_NOTES;
    }
    *place = *note;
    place->has_lasted = before.has_lasted;
    place->trips = max_i64(note->trips, before.trips);
}

bool loop_has_lasted(LoopNotes *notes, uint64_t key) {
    const LoopNote *note = find_loop_note(notes, key);
    return note && note->has_lasted;
}

/* What breaks a plain loop up says more than that its fragments are kernels. */
static bool is_fragment(const LoopNotes *notes, const LoopNote *note) {
    for (const LoopNote *other = notes->notes; note->site && other < notes->notes + LOOP_NOTES;
         other++)
        if (other != note && other->site == note->site && other->obstacle >= OBSTACLE_READ)
            return note->obstacle == OBSTACLE_NONE;
    return false;
}

void describe_loops(Text *text, const LoopNotes *notes) {
    for (int i = 0; i < LOOP_NOTES; i++) {
        const LoopNote *note = &notes->notes[(notes->next + i) % LOOP_NOTES];
        char sentence[SENTENCE_BYTES];
        if (note->key != 0 && !is_fragment(notes, note) &&
            !strstr(text->data, sentence_of(note, sentence)))
            text_format(text, "%s\n", sentence);
    }
}
