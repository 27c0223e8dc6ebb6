#include "base/wide.h"

#include <math.h>

bool wide_of_whole(bk_operand operand, Wide *value) {
    switch (operand.kind) {
    case BK_OPERAND_BOOL:
        *value = operand.as.u != 0;
        return true;
    case BK_OPERAND_SIGNED:
        *value = operand.as.i;
        return true;
    case BK_OPERAND_UNSIGNED:
        *value = operand.as.u;
        return true;
    case BK_OPERAND_FLOAT:
        *value = fabs(operand.as.f) < 0x1p127 ? (Wide)operand.as.f : 0;
        /* By its bits, since the caller's mode may take a subnormal for zero. */
        return *value ? (double)*value == operand.as.f : operand.as.u << 1 == 0;
    default:
        return false;
    }
}

WideText wide_text(Wide value) {
    WideText result = {"-"};
    int first = value < 0, end = first + 1;
    for (Wide rest = value / 10; rest != 0; rest /= 10)
        end++;
    for (; end > first; value /= 10)
        result.text[--end] = (char)('0' + (value < 0 ? -(value % 10) : value % 10));
    return result;
}
