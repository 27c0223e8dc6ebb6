/* Each kernel gets the definitions that it names, with all that they need, and no others. */
#include <stdio.h>
#include <string.h>

#include "base/dtype.h"
#include "codegen/library.h"
#include "codegen/library_source.h"
#include "graph/ops.h"
#include "support/framework.h"

typedef struct {
    Arena arena;
    const char *kernel;
    Text used;
} Selection;

static bool append_used(void *state, bk_error *error) {
    (void)error;
    Selection *selection = state;
    selection->used = text_new(&selection->arena);
    library_append_used(&selection->used, 2, (const char *[]){NULL, selection->kernel});
    return true;
}

static const char *used_by(Selection *selection, const char *kernel) {
    bk_error error;
    selection->kernel = kernel;
    assert_true(arena_run(&selection->arena, append_used, selection, &error));
    return selection->used.data;
}

static void dependencies_come_first_and_nothing_else_comes(void **state) {
    (void)state;
    Selection selection = {0};
    const char *text = used_by(&selection, "x = mad_f32(a, b, c);");
    const char *product = strstr(text, "f32 m_mul_f32("), *mad = strstr(text, "f32 mad_f32(");
    assert_true(product && mad && product < mad);
    assert_null(strstr(text, "f64"));
    assert_null(strstr(text, "div"));
    arena_free(&selection.arena);
}

static void comments_and_parts_of_words_name_nothing(void **state) {
    (void)state;
    Selection selection = {0};
    assert_string_equal(used_by(&selection, "/* add_f32 */ my_add_f32(add_f321); // add_f32"), "");
    assert_string_equal(used_by(&selection, "/* add_f32"), "");
    arena_free(&selection.arena);
}

static const char *past_spaces(const char *text) {
    return text + strspn(text, " \n");
}

static void naming_everything_gives_the_whole_library(void **state) {
    (void)state;
    Selection selection = {0};
    const char *whole = past_spaces(library_source_text);
    const char *text = used_by(&selection, whole);
    for (; *whole && *whole == *text; whole = past_spaces(whole + 1))
        text = past_spaces(text + 1);
    if (*whole || *text)
        fail_with("the library's index loses its way at: %.200s", whole);
    arena_free(&selection.arena);
}

/* A device may lack f64. */
static void only_functions_of_f64_use_it(void **state) {
    (void)state;
    Selection selection = {0};
    for (Op op = 0; op < OP_COUNT; op++) {
        for (bk_dtype type = 0; type < (bk_dtype)DTYPE_COUNT; type++) {
            char name[64];
            snprintf(name, sizeof name, "%s_%s", op_infos[op].name, dtype_value_type(type));
            assert_int_equal(library_has(name), op_is_defined_for(op, type));
            if (type != BK_F64 && strstr(used_by(&selection, name), "f64"))
                fail_with("%s uses f64", name);
        }
    }
    assert_null(strstr(used_by(&selection, "random_strip_philox_normal_f32 cast_u64_f32"), "f64"));
    arena_free(&selection.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dependencies_come_first_and_nothing_else_comes),
        cmocka_unit_test(comments_and_parts_of_words_name_nothing),
        cmocka_unit_test(naming_everything_gives_the_whole_library),
        cmocka_unit_test(only_functions_of_f64_use_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
