/* A tuning journal, as programs and the tuner read it. */
#include <string.h>

#include "fuzzing.h"
#include "runtime/tuning/choices.h"
#include "tune/space.h"

static const Target targets[] = {
    {.shape = SHAPE_CPU, .compute_units = 4, .vector_bytes = 32},
    {.shape = SHAPE_GPU, .max_group_size = 256, .local_bytes = 32 << 10, .compute_capability = 90},
};

typedef struct {
    const char *text;
    size_t length;
    Arena arena;
} Input;

static void add_digest(Text *out, Hash hash) {
    for (int i = 0; i < 8; i++)
        text_append(out, &"0123456789abcdef"[hash.low >> 4 * i & 15], 1);
}

/* The fuzzer cannot guess digests. In a line that starts with '!', the checksum is put in for that,
 * and a kind of work's candidates for a letter from 'A' after a '$'. */
static Text with_digests(Input *input) {
    Text out = text_new(&input->arena), line = text_new(&input->arena);
    for (const char *at = input->text, *end = at + input->length; at < end; at++) {
        if (*at == '$' && at + 1 < end && at[1] >= 'A' && at[1] < 'A' + WORK_END - 1)
            add_digest(&line, families_fingerprint((WorkKind)(*++at - 'A' + 1)));
        else
            text_append(&line, at, 1);
        if (*at != '\n')
            continue;
        bool is_signed = line.data[0] == '!';
        if (is_signed) {
            add_digest(&out, hash_bytes(line.data + 1, line.length - 2));
            line.data[0] = ' ';
        }
        text_append(&out, line.data, line.length);
        line.length = 0;
    }
    return out;
}

static void check_entry(Arena *arena, const JournalEntry *entry, const Tuning *tuning) {
    char text[ENTRY_TEXT_SIZE];
    entry_text(entry, "", text);
    JournalContents again = {0};
    entries_parse(arena, text, strlen(text), ~0U, &again);
    REQUIRE(again.entries.count == 1);
    const JournalEntry *copy = again.entries.items;
    REQUIRE(copy->kind == entry->kind && copy->nanoseconds == entry->nanoseconds);
    REQUIRE(work_equal(&copy->class, &entry->class) && work_equal(&copy->work, &entry->work));
    REQUIRE(variant_equal(&copy->variant, &entry->variant));
    for (int i = 0; i < 2; i++) {
        Schedule schedule = {.target = &targets[i], .tuning = tuning};
        if (schedule_takes_variant(&schedule, &entry->work))
            REQUIRE(variant_suits(&schedule.variant, &targets[i], &entry->work));
    }
}

static void check_search(Arena *arena, const JournalEntries *entries) {
    Work work = {WORK_COLUMNS, BK_F32, 0, {64, 64}};
    SearchSpace space = {
        .work = work, .class = work, .default_variant = {FAMILY_CHUNKS, {8, 4096}}};
    for (int64_t i = 0; i < family_size(FAMILY_CHUNKS); i++)
        LIST_PUSH(arena, space.candidates, (Candidate){.variant = family_member(FAMILY_CHUNKS, i)});
    space_learn(&space, entries);
    Candidate *found[4];
    for (int i = space_promising(&space, 4, found) - 1; i >= 0; i--)
        REQUIRE(candidate_is_untried(found[i]));
}

static bool check(void *state, bk_error *error) {
    (void)error;
    Input *input = state;
    JournalContents contents = {0};
    entries_parse(&input->arena, input->text, input->length, ~0U, &contents);
    Text text = with_digests(input);
    entries_parse(&input->arena, text.data, text.length, ~0U, &contents);
    Tuning tuning = {0};
    tuning_from_entries(&input->arena, &contents.entries, &tuning);
    for (int i = 0; i < contents.entries.count; i++)
        check_entry(&input->arena, &contents.entries.items[i], &tuning);
    check_search(&input->arena, &contents.entries);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input = {.text = size ? (const char *)data : "", .length = size};
    arena_run(&input.arena, check, &input, &(bk_error){0});
    arena_free(&input.arena);
    return 0;
}
