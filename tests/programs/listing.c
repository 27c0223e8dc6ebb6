/* Programs as C. */
#include "programs/forms.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Code code(const char *format, ...) {
    Code result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

void code_add(Code *list, Code item) {
    *list = code("%s%s%s", list->text, list->text[0] ? ", " : "", item.text);
}

Code code_of_dtype(bk_dtype dtype) {
    Code name = code("BK_%s", bk_dtype_name(dtype));
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)toupper(*letter);
    return name;
}

Code code_of_shape(const bk_shape *shape) {
    Code list = {""};
    for (int axis = 0; axis < shape->rank; axis++)
        code_add(&list, code("%" PRId64, shape->dims[axis]));
    return shape->rank > 0 ? code("BK_SHAPE(%s)", list.text) : code("BK_SCALAR_SHAPE");
}

Code code_of_ints(int count, const int *numbers) {
    Code list = {""};
    for (int i = 0; i < count; i++)
        code_add(&list, code("%d", numbers[i]));
    return list;
}

Code code_of_values(int count, const Value *values) {
    Code list = {""};
    for (int i = 0; i < count; i++)
        code_add(&list, values[i].code);
    return list;
}

void say(Run *run, const char *format, ...) {
    Listing *listing = run->listing;
    if (!listing)
        return;
    char *end = listing->text + listing->length;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end, LISTING_SIZE - listing->length, format, arguments);
    va_end(arguments);
    listing->length += strlen(end);
}
