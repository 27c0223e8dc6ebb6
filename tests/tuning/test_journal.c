/* Shapes and journal lines as text, and what the tuner and programs make of a journal. */
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "runtime/tuning/choices.h"
#include "support/support.h"
#include "tune/space.h"

enum { TEXT_ROOM = 16 * ENTRY_TEXT_SIZE };

static const Target cpu = {.shape = SHAPE_CPU, .compute_units = 4, .vector_bytes = 32};

static Work work_of(const char *text) {
    Work work;
    bk_error error;
    if (!work_parse(text, &work, &error))
        fail_with("%s", error.message);
    return work;
}

static Variant chunks(int groups, int bytes) {
    return (Variant){FAMILY_CHUNKS, {(int16_t)groups, (int16_t)bytes}};
}

static void shapes_are_completed_and_classed(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"1000", "matmul:f32:1x1000x1000x1000:nn", "matmul:f32:1x1024x1024x1024:nn"},
        {"f64:4097x1x95:tn", "matmul:f64:1x4097x1x95:tn", "matmul:f64:1x4096x1x64:tn"},
        {"matmul:u8:2x3x5x96:nt", "matmul:u8:2x3x5x96:nt", "matmul:u8:2x4x4x128:nt"},
        {"sum:300", "sum:f32:1x300", "sum:f32:1x256"},
        {"column_sum:i64:70x9", "column_sum:i64:70x9", "column_sum:i64:64x8"},
        {"spmv:50", "spmv:f64:50x7", "spmv:f64:64x8"},
        {"spmv_dot:f32:50x27", "spmv_dot:f32:50x27", "spmv_dot:f32:64x32"},
        {"stencil:300x70x1000", "stencil:f32:300x70x1000", "stencil:f32:256x64x1024"},
    };
    char text[WORK_TEXT_SIZE];
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Work work = work_of(cases[i][0]), class = work_class(&work);
        assert_string_equal(work_text(&work, text), cases[i][1]);
        assert_string_equal(work_text(&class, text), cases[i][2]);
    }
}

static void bad_shapes_are_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"",          "0",
                                        "-4",        "4x",
                                        "4x4",       "1x2x3x4x5",
                                        "4:tx",      "f16:4",
                                        "4 4",       "sum:1x2x3",
                                        "sum:99:nn", "sum:",
                                        "4x0x4",     "column_sum:9",
                                        "1e6",       "9999999999999999999"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        bk_error error;
        assert_false(work_parse(texts[i], &(Work){0}, &error));
        assert_non_null(strstr(error.message, "is no shape to tune: write"));
    }
}

static void every_variant_reads_back(void **state) {
    (void)state;
    char text[VARIANT_TEXT_SIZE];
    Variant read;
    for (FamilyId id = NO_FAMILY + 1; id < FAMILY_END; id++) {
        for (int64_t number = 0; number < family_size(id); number++) {
            Variant variant = family_member(id, number);
            assert_true(variant_parse(variant_text(&variant, text), &read));
            assert_true(variant_equal(&read, &variant));
        }
    }
    assert_false(variant_parse("chunks GROUPS_PER_UNIT=0 TILE_BYTES=4096", &read));
    assert_false(variant_parse("chunks GROUPS_PER_UNIT=65544 TILE_BYTES=4096", &read));
    assert_false(variant_parse("chunks GROUPS_PER_UNIT=8", &read));
}

/* A journal in memory, with all that can be made of it. */
typedef struct {
    char text[TEXT_ROOM];
    Arena arena;
    JournalContents contents;
    Tuning tuning;
    SearchSpace space;
} Book;

static void add(Book *book, EntryKind kind, const char *shape, Variant variant, int64_t time) {
    Work work = work_of(shape);
    entry_text(&(JournalEntry){kind, work_class(&work), work, variant, time}, "a\nnote; more",
               book->text + strlen(book->text));
}

static bool digest_book(void *state, bk_error *error) {
    (void)error;
    Book *book = state;
    entries_parse(&book->arena, book->text, strlen(book->text), ~0U, &book->contents);
    tuning_from_entries(&book->arena, &book->contents.entries, &book->tuning);
    space_fill(&book->arena, &book->space, &cpu);
    space_learn(&book->space, &book->contents.entries);
    return true;
}

static void read_book(Book *book, const char *shape) {
    arena_free(&book->arena);
    Work work = work_of(shape);
    book->contents = (JournalContents){0};
    book->tuning = (Tuning){0};
    book->space = (SearchSpace){work, work_class(&work), chunks(8, 4096), {0}, false};
    assert_true(arena_run(&book->arena, digest_book, book, &(bk_error){0}));
}

static void damage_to_any_byte_costs_its_line_alone(void **state) {
    (void)state;
    Book book = {0};
    add(&book, ENTRY_TIMED, "sum:1000", chunks(2, 4096), 5);
    size_t start = strlen(book.text);
    add(&book, ENTRY_CHOSEN, "sum:1000", chunks(2, 4096), 5);
    size_t end = strlen(book.text) - 1;
    add(&book, ENTRY_TIMED, "sum:1000", chunks(4, 4096), 7);
    for (size_t at = start; at < end; at++) {
        book.text[at] ^= 1;
        read_book(&book, "sum:1000");
        assert_int_equal(book.contents.entries.count, 2);
        assert_int_equal(book.contents.damaged_count, 1);
        assert_int_equal(book.contents.first_damaged_line, 2);
        assert_int_equal(book.tuning.choices.count, 0);
        book.text[at] ^= 1;
    }
    book.text[strlen(book.text) - 1] = '\0';
    read_book(&book, "sum:1000");
    assert_int_equal(book.contents.entries.count, 2);
    assert_int_equal(book.contents.damaged_count, 0);
    assert_int_equal(book.tuning.choices.count, 1);
    arena_free(&book.arena);
}

/* Gives the only line's character at `place` another value, and the line its new checksum. */
static void rewrite(Book *book, size_t place) {
    char *line = book->text;
    line[place] = line[place] == '2' ? '3' : '2';
    uint64_t checksum = hash_bytes(line + 9, strlen(line) - 10).low;
    for (int i = 0; i < 8; i++)
        line[i] = "0123456789abcdef"[checksum >> 4 * i & 15];
}

static void only_other_formats_and_unknown_variants_are_refused(void **state) {
    (void)state;
    static const struct {
        const char *before;
        int refused;
    } changes[] = {
        {"checksum v", 1},
        {"checksum v1 chosen sum:f32:1x1024 ", 0},
        {"checksum v1 chosen sum:f32:1x1024 12345678 sum:f32:1x1000 5 chunks GROUPS_PER_UNIT=", 1}};
    for (int i = 0; i < COUNT_OF(changes); i++) {
        Book book = {0};
        add(&book, ENTRY_CHOSEN, "sum:1000", chunks(2, 4096), 5);
        rewrite(&book, strlen(changes[i].before));
        read_book(&book, "sum:1000");
        assert_int_equal(book.contents.refused_count, changes[i].refused);
        assert_int_equal(book.contents.damaged_count, 0);
        assert_int_equal(book.tuning.choices.count, !changes[i].refused);
        arena_free(&book.arena);
    }
}

static int groups_chosen_for(Book *book, const char *shape) {
    read_book(book, shape);
    Schedule schedule = {.target = &cpu, .tuning = &book->tuning};
    return schedule_takes_variant(&schedule, &book->space.work) ? schedule.variant.values[0] : 0;
}

static void the_last_choice_holds_for_its_class_until_it_is_withdrawn(void **state) {
    (void)state;
    Book book = {0};
    add(&book, ENTRY_CHOSEN, "sum:1000", chunks(2, 4096), 5);
    add(&book, ENTRY_CHOSEN, "sum:1100", chunks(4, 4096), 9);
    add(&book, ENTRY_REJECTED, "sum:1000", chunks(2, 4096), 0);
    add(&book, ENTRY_CHOSEN, "sum:9000", (Variant){FAMILY_TEAMS, {0, 1, 6}}, 5);
    assert_int_equal(groups_chosen_for(&book, "sum:900"), 4);
    assert_int_equal(groups_chosen_for(&book, "sum:2000"), 0);
    assert_int_equal(groups_chosen_for(&book, "sum:f64:900"), 0);
    assert_int_equal(groups_chosen_for(&book, "sum:9000"), 0);
    add(&book, ENTRY_REJECTED, "sum:1000", chunks(4, 4096), 0);
    assert_int_equal(groups_chosen_for(&book, "sum:900"), 0);
    add(&book, ENTRY_CHOSEN, "sum:1000", chunks(1, 4096), 5);
    assert_int_equal(groups_chosen_for(&book, "sum:900"), 1);
    add(&book, ENTRY_RESET, "sum:1000", (Variant){0}, 0);
    assert_int_equal(groups_chosen_for(&book, "sum:900"), 0);
    arena_free(&book.arena);
}

static void a_search_leaves_out_what_is_settled(void **state) {
    (void)state;
    Book book = {0};
    Candidate *found[8];
    read_book(&book, "sum:1000");
    assert_int_equal(space_promising(&book.space, 8, found), 5);
    add(&book, ENTRY_STARTED, "sum:1000", chunks(1, 4096), 0);
    add(&book, ENTRY_REJECTED, "sum:1100", chunks(2, 4096), 0);
    add(&book, ENTRY_TIMED, "sum:1000", chunks(4, 4096), 7);
    add(&book, ENTRY_STARTED, "sum:1100", chunks(16, 4096), 0);
    add(&book, ENTRY_TIMED, "sum:1100", chunks(16, 4096), 7);
    add(&book, ENTRY_REJECTED, "sum:5000", chunks(32, 4096), 0);
    read_book(&book, "sum:1000");
    assert_int_equal(space_promising(&book.space, 8, found), 2);
    assert_int_equal(found[0]->variant.values[0] + found[1]->variant.values[0], 16 + 32);
    add(&book, ENTRY_RESET, "sum:1000", (Variant){0}, 0);
    read_book(&book, "sum:1000");
    assert_int_equal(space_promising(&book.space, 8, found), 5);
    arena_free(&book.arena);
}

static void a_search_goes_where_it_has_been_faster(void **state) {
    (void)state;
    const char *shape = "column_sum:100x100";
    Book book = {0};
    add(&book, ENTRY_TIMED, shape, (Variant){0}, 100);
    add(&book, ENTRY_TIMED, shape, chunks(16, 8192), 120);
    add(&book, ENTRY_TIMED, shape, chunks(1, 1024), 50);
    read_book(&book, shape);
    Candidate *found[2];
    assert_int_equal(space_promising(&book.space, 2, found), 2);
    assert_memory_equal(found[0]->variant.values, chunks(2, 1024).values, 4);
    assert_memory_equal(found[1]->variant.values, chunks(1, 2048).values, 4);
    assert_int_equal(space_fastest(&book.space, 2, found), 2);
    assert_int_equal(found[0]->nanoseconds, 50);
    arena_free(&book.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_completed_and_classed),
        cmocka_unit_test(bad_shapes_are_refused),
        cmocka_unit_test(every_variant_reads_back),
        cmocka_unit_test(damage_to_any_byte_costs_its_line_alone),
        cmocka_unit_test(only_other_formats_and_unknown_variants_are_refused),
        cmocka_unit_test(the_last_choice_holds_for_its_class_until_it_is_withdrawn),
        cmocka_unit_test(a_search_leaves_out_what_is_settled),
        cmocka_unit_test(a_search_goes_where_it_has_been_faster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
