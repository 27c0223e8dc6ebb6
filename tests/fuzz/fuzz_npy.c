/* The .npy reader. Other inputs are turned away, or the search would drift into Matrix Market. */
#include <string.h>

#include "fuzzing.h"
#include "io/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size >= strlen(NPY_SIGNATURE) && memcmp(data, NPY_SIGNATURE, strlen(NPY_SIGNATURE)) == 0)
        check_array_file(data, size, "saved.npy");
    return 0;
}
