/*
 * Usage: time_variants DEVICE f32|f64 BATCHES,ROWS,COLUMNS,DEPTH[,TRANSPOSED] VARIANT...
 * Times variants, each given as "default" or as its family's number and its values between commas,
 * and compares their results with the first one's. A small product is compared with the
 * interpreter's instead.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "matmul/trials.h"
#include "os/clock.h"

static const double seconds_of_timing = 0.06, most_interpreted_terms = 2e7;

static void read_numbers(const char *text, int count, int64_t *numbers) {
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtoll(text, &end, 10);
        text = end + (*end == ',');
    }
}

static Variant read_variant(const char *text, const Target *target, const ProductShape *shape) {
    if (strcmp(text, "default") == 0)
        return variant_default(target, shape);
    int64_t numbers[1 + VARIANT_VALUES];
    read_numbers(text, 1 + VARIANT_VALUES, numbers);
    Variant variant = {.family = (int16_t)numbers[0]};
    for (int i = 0; i < VARIANT_VALUES; i++)
        variant.values[i] = (int16_t)numbers[1 + i];
    return variant;
}

static double least_seconds(bk_context cx, bk_array a, bk_array b) {
    double least = 1e9, first = 0;
    for (int trip = 0; trip < 3 || clock_seconds() - first < seconds_of_timing; trip++) {
        double start = clock_seconds();
        bk_scope scope = bk_enter(cx);
        bk_eval(bk_matmul(a, b));
        bk_sync(cx);
        bk_discard(scope);
        double end = clock_seconds();
        least = end - start < least ? end - start : least;
        first = trip == 0 ? end : first;
    }
    return least;
}

static void report(bk_context cx, const ProductShape *trial, const bk_array operands[2],
                   bk_array first) {
    double terms = (double)(trial->batches * trial->rows * trial->columns * trial->depth);
    double seconds = least_seconds(cx, operands[0], operands[1]);
    bk_error how = {.message = "differs from the first"};
    bk_scope scope = bk_enter(cx);
    bool differs = terms <= most_interpreted_terms
                       ? trial_differs(cx, trial, &how)
                       : !bk_true(bk_all(bk_eq(bk_matmul(operands[0], operands[1]), first)));
    bk_discard(scope);
    if (bk_check(cx) != BK_OK)
        bk_take_error(cx, &how);
    printf("%10.4f ms %8.0f GFLOP/s %.300s\n", 1e3 * seconds, 2e-9 * terms / seconds,
           differs ? how.message : "same");
}

static bk_array random_operand(bk_context cx, const ProductShape *trial, int which) {
    bk_array x =
        bk_uniform(cx, bk_seed((uint64_t)which), trial->dtype, trial_stored_shape(trial, which));
    bk_eval(x);
    return trial_orient(trial, which, x);
}

int main(int count, char **words) {
    if (count < 5) {
        fputs("usage: time_variants DEVICE f32|f64 B,M,N,K[,TRANSPOSED] VARIANT...\n", stderr);
        return 2;
    }
    bk_context cx = bk_open(words[1]);
    if (bk_check(cx) != BK_OK)
        return bk_close(cx) != BK_OK;
    bk_on_error(cx, NULL, NULL);
    int64_t n[5];
    read_numbers(words[3], 5, n);
    bk_dtype dtype = strcmp(words[2], "f64") == 0 ? BK_F64 : BK_F32;
    ProductShape trial = {dtype, (unsigned)n[4], n[0], n[1], n[2], n[3]};
    Target target = target_of(cx);
    bk_array operands[] = {random_operand(cx, &trial, 0), random_operand(cx, &trial, 1)};
    bk_array first = bk_matmul(operands[0], operands[1]);
    for (int i = 4; i < count; i++) {
        Variant variant = read_variant(words[i], &target, &trial);
        printf("%s %s %s %d", words[1], words[2], words[3], variant.family);
        for (int k = 0; k < VARIANT_VALUES && variant.values[k]; k++)
            printf(",%d", variant.values[k]);
        if (!variant_is_valid(&variant, &target, trial.dtype)) {
            puts(" is not valid");
            continue;
        }
        force_variant(cx, &variant);
        bk_eval(first);
        report(cx, &trial, operands, first);
    }
    return bk_close(cx) != BK_OK;
}
