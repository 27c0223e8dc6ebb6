/* bk_tune from a program, and what a choice does to the programs that come after. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/context.h"
#include "matmul/trials.h"
#include "runtime/state.h"
#include "runtime/tuning/journal.h"
#include "support/support.h"

static const char shape[] = "sum:f32:3x9000";

static Journal journal_of(bk_context cx) {
    Journal journal;
    Target target = target_of(cx);
    bk_error error;
    if (!journal_open(&journal, context_find(cx.id)->session->named_device, &target, true, &error))
        fail_with("%s", error.message);
    return journal;
}

static int entry_count(bk_context cx) {
    Journal journal = journal_of(cx);
    Arena arena = {0};
    JournalEntries entries;
    assert_true(journal_read(&journal, &arena, ~0U, &entries, &(bk_error){0}));
    arena_free(&arena);
    journal_close(&journal);
    return entries.count;
}

typedef struct {
    int trials, final_trials, faults;
    int last_trial; /* or 0 */
} Tally;

static bool count_trial(const bk_tuning_trial *trial, void *user) {
    Tally *tally = user;
    ++*(trial->is_final ? &tally->final_trials : &tally->trials);
    tally->faults += trial->fault != NULL;
    return tally->trials != tally->last_trial;
}

static bk_tuning_result tune(bk_context cx, int most_candidates, bool restart, Tally *tally) {
    bk_tuning_result result;
    bk_tune(cx, 1, (const char *[]){shape},
            &(bk_tuning_options){1e4, most_candidates, restart, count_trial, tally}, &result);
    assert_no_error(cx);
    assert_int_equal(tally->faults, 0);
    return result;
}

/* The device is in use by then, which would defeat a fork. */
static void a_search_stops_and_resumes(bk_context cx) {
    assert_true(bk_value(bk_sum(bk_iota(cx, BK_F32, 100))) == 4950);
    Tally tally = {.last_trial = 2};
    bk_tuning_result first = tune(cx, 0, true, &tally);
    assert_int_equal(first.tried, 1);
    assert_string_equal(first.shape_class, "sum:f32:4x8192");
    assert_string_equal(first.after, "");

    tally = (Tally){0};
    bk_tuning_result second = tune(cx, 1, false, &tally);
    assert_int_equal(second.resumed, 1);
    assert_int_equal(second.untried, first.untried - 1);
    assert_int_equal(tally.final_trials, 3 * default_device_settings.timing_trials);
    assert_true(second.after_seconds > 0 && second.after_seconds <= second.before_seconds);
}

static void a_stencil_is_tuned_as_a_sweep(bk_context cx) {
    Tally tally = {0};
    bk_tuning_result result;
    bk_tune(cx, 1, (const char *[]){"stencil:300x500"},
            &(bk_tuning_options){1e4, 1, true, count_trial, &tally}, &result);
    assert_no_error(cx);
    assert_string_equal(result.shape_class, "stencil:f32:256x512");
    assert_non_null(strstr(result.after, "DEPTH="));
    assert_int_equal(tally.trials, 2);
    assert_int_equal(tally.faults, 0);
}

static void the_device_file_is_honoured(bk_context cx) {
    static const char name[] = "@Host@HOST\n";
    char text[128];
    assert_int_equal(bk_configure_devices(name, NULL, NULL), BK_OK);
    bk_tune(cx, 1, (const char *[]){shape}, NULL, &(bk_tuning_result){0});
    assert_error(cx, BK_ERROR_ARGUMENT, "Evergreen");

    snprintf(text, sizeof text, "%s@Host Evergreen SearchTrials=1 TimingTrials=2\n", name);
    assert_int_equal(bk_configure_devices(text, NULL, NULL), BK_OK);
    Tally tally = {0};
    tune(cx, 1, true, &tally);
    assert_int_equal(tally.final_trials, 2 * 2);
    assert_int_equal(bk_configure_devices(NULL, NULL, NULL), BK_OK);
}

static void bad_requests_change_nothing(bk_context cx) {
    int entries = entry_count(cx);
    bk_tuning_result results[2];
    bk_tune(cx, 2, (const char *[]){shape, "12x"}, NULL, results);
    assert_error(cx, BK_ERROR_ARGUMENT, "'12x' is no shape");
    bk_tune(cx, 2, (const char *[]){shape, NULL}, NULL, results);
    assert_error(cx, BK_ERROR_ARGUMENT, "NULL");
    bk_tune(cx, 1, (const char *[]){shape}, NULL, NULL);
    assert_error(cx, BK_ERROR_ARGUMENT, "results");
    bk_tune(cx, 1, (const char *[]){"50000x50000x2"}, NULL, results);
    assert_error(cx, BK_ERROR_SHAPE, "2^31 - 1");
    bk_tune(cx, 1, (const char *[]){"stencil:100x100"}, NULL, results);
    assert_error(cx, BK_ERROR_SHAPE, "not swept");
    bk_tune(cx, 1, (const char *[]){"spmv:i32:100"}, NULL, results);
    assert_error(cx, BK_ERROR_TYPE, "this type");
    bk_tune(cx, 1, (const char *[]){shape}, &(bk_tuning_options){.budget_seconds = NAN}, results);
    assert_error(cx, BK_ERROR_ARGUMENT, "budget_seconds");
    assert_int_equal(entry_count(cx), entries);
}

typedef struct {
    bk_stats stats;
    uint64_t hash;
    int tuned_steps;
} Outcome;

/* A stored result feeds the product, whose own feeds a reduction. */
static Outcome run_product_between_kernels(const TestConfig *config) {
    bk_context cx = config_open(config);
    bk_array a = sample_array(cx, BK_F32, BK_SHAPE(61, 70), SAMPLE_MODERATE, 1);
    bk_array b = sample_array(cx, BK_F32, BK_SHAPE(70, 59), SAMPLE_MODERATE, 2);
    Outcome outcome = {.hash = bk_hash(bk_sum(bk_matmul(bk_exp(a), b), 1))};
    outcome.stats = stats_of(cx);
    const Plan *plan = &context_find(cx.id)->session->plans.plans.items[0]->plan;
    for (int i = 0; i < plan->steps.count; i++)
        outcome.tuned_steps += plan->steps.items[i].schedule.is_tuned;
    assert_int_equal(bk_close(cx), BK_OK);
    return outcome;
}

static void choose_for_product(bk_context cx, const Variant *variant) {
    Work class = {WORK_PRODUCT, BK_F32, 0, {1, 64, 64, 64}};
    Journal journal = journal_of(cx);
    assert_true(journal_append(&journal, &(JournalEntry){ENTRY_CHOSEN, class, class, *variant, 1},
                               "", &(bk_error){0}));
    journal_close(&journal);
}

static void a_tuned_product_moves_no_extra_byte(bk_context cx) {
    Target target = target_of(cx);
    Variant variant;
    valid_variants(target.shape == SHAPE_CPU ? FAMILY_PACKED : FAMILY_TILED, &target, BK_F32, 5,
                   &variant);
    int entries = entry_count(cx);
    Outcome plain = run_product_between_kernels(current_config());
    choose_for_product(cx, &variant);
    Outcome tuned = run_product_between_kernels(current_config());
    assert_int_equal(entry_count(cx), entries + 1); /* programs only read */

    assert_int_equal(plain.tuned_steps, 0);
    assert_int_equal(tuned.tuned_steps, 1);
    assert_int_equal(tuned.hash, plain.hash);
    assert_int_equal(tuned.stats.launches, 3);
    assert_int_equal(tuned.stats.verify_failures, 0);
    size_t size = strcmp(current_config()->device, "cpu") == 0 ? 0 : sizeof(float);
    assert_int_equal(tuned.stats.bytes_to_device, size * (61 * 70 + 70 * 59));
    assert_int_equal(tuned.stats.bytes_from_device, size * 61);
}

/* Journals go to a folder of this test's own, where no other test can meet them. */
int main(void) {
    TestPath folder = temporary_folder();
    bk_configure("cache_dir", folder.text, NULL);
    const DeviceTest tests[] = {
        ON_CONFIGS(a_search_stops_and_resumes, CONFIGS_DEVICES),
        ON_CONFIGS(a_stencil_is_tuned_as_a_sweep, CONFIGS_NATIVE),
        ON_CONFIGS(the_device_file_is_honoured, CONFIGS_HOST),
        ON_CONFIGS(bad_requests_change_nothing, CONFIGS_HOST),
        ON_EACH_KIND(a_tuned_product_moves_no_extra_byte),
    };
    int status = run_device_tests(tests);
    remove_folder(&folder);
    return status;
}
