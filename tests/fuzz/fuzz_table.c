/* The reader and writer of text tables. */
#include "fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_array_file(data, size, "saved.csv");
    return 0;
}
