/* The formula parser, and the evaluation of whatever it accepts. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "fuzzing.h"

static bk_array sparse_matrix(bk_context cx) {
    const int32_t rows[] = {0, 1, 2, 2}, columns[] = {0, 1, 0, 2};
    const double values[] = {4, 5, -1, 6};
    return bk_sparse_from_triplets(cx, BK_F64, 3, 3, COUNT_OF(values), rows, columns, values);
}

static void evaluate(bk_context cx, const char *text) {
    bk_array x = bk_iota(cx, BK_F64, 3), i = bk_iota(cx, BK_I32, 3);
    bk_array m = bk_reshape(bk_iota(cx, BK_F32, 6), BK_SHAPE(2, 3));
    bk_array z = bk_zeros(cx, BK_U8, BK_SHAPE(0, 3)), sparse = sparse_matrix(cx);
    const char *names[] = {"x", "i", "m", "z", "A", "n", "s"};
    const bk_operand operands[] = {BK_OPERAND(x),      BK_OPERAND(i), BK_OPERAND(m),  BK_OPERAND(z),
                                   BK_OPERAND(sparse), BK_OPERAND(2), BK_OPERAND(0.5)};
    REQUIRE(bk_define(cx, "f", "a * b + 1") == BK_OK);

    bk_array result = bk_formula_named(cx, text, COUNT_OF(names), names, operands);
    if (bk_check(cx) == BK_OK && !bk_is_sparse(result))
        bk_hash(result);
    bk_error error;
    if (bk_take_error(cx, &error) != BK_OK)
        REQUIRE(error.status != BK_ERROR_HANDLE && error.message[0]);
    REQUIRE(bk_value(bk_sum(x)) == 3); /* the context and the operands are unharmed */
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    bk_context cx = open_quietly();
    evaluate(cx, text);
    bk_close(cx);
    free(text);
    return 0;
}
