/* The Matrix Market reader, with the gzip and UTF-16 layers under it. */
#include "fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_array_file(data, size, "saved.mtx");
    return 0;
}
