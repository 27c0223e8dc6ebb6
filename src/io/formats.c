#include "io/formats.h"

#include <inttypes.h>
#include <string.h>

#include "base/numbers.h"

/* Files that get handed over by mistake. */
static const struct {
    size_t offset;
    const char *signature, *advice;
} strangers[] = {
    {0, "PK\x03\x04", "a .npz or zip archive: unzip it, or save one array with numpy.save"},
    {0, "PK\x05\x06", "an empty .npz or zip archive"},
    {257, "ustar", "a tar archive: unpack it and name the .mtx file inside"},
    {0, "\x1F\x8B", "compressed twice: run gunzip on it once"},
    {0, "BZh", "compressed with bzip2: only gzip is read"},
    {0, "\xFD\x37zXZ", "compressed with xz: only gzip is read"},
    {0, "\x28\xB5\x2F\xFD", "compressed with zstd: only gzip is read"},
    {0, "MATLAB ", "a MATLAB file: export it as Matrix Market or .npy"},
    {0, "\x89HDF", "an HDF5 file: export it as Matrix Market or .npy"},
};

static bool read_by_signature(Input *input, Contents *contents, int64_t *line, bk_error *error) {
    if (input_peek(input, 1) == 0)
        return FAIL(error, BK_ERROR_INPUT, "the file is empty");
    if (input_has(input, 0, NPY_SIGNATURE, strlen(NPY_SIGNATURE)))
        return npy_read(input, contents, error);
    for (int i = 0; i < COUNT_OF(strangers) && *input->at != '%'; i++)
        if (input_has(input, strangers[i].offset, strangers[i].signature,
                      strlen(strangers[i].signature)))
            return FAIL(error, BK_ERROR_INPUT, "this is %s", strangers[i].advice);
    return mtx_read(input, contents, line, error);
}

bool contents_read(FILE *stream, const char *name, Contents *contents, bk_error *error) {
    Input input;
    int64_t line = 0;
    if (input_open(&input, stream, error)) {
        bool parsed = read_by_signature(&input, contents, &line, error);
        if (!input_close(&input, error))
            line = 0;
        else if (parsed)
            return true;
    }
    if (line)
        error_prefix(error, "%s:%" PRId64 ": ", name, line);
    else
        error_prefix(error, "%s: ", name);
    return false;
}
