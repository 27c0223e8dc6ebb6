/* Tells a file's format from its content. */
#include "io/formats.h"

#include <inttypes.h>
#include <string.h>

#include "base/ascii.h"
#include "base/numbers.h"
#include "io/mtx/parser.h"
#include "io/stream/libarchive.h"

#define SIGNATURE(offset, bytes) offset, bytes, sizeof(bytes) - 1

typedef struct {
    size_t offset;
    const char *bytes;
    size_t length;
    const char *words; /* an archive's kind, or advice on a file that gets handed over by mistake */
    int archive_format;
} Signature;

static const Signature signatures[] = {
    {SIGNATURE(0, "PK\x03\x04"), "zip", ARCHIVE_FORMAT_ZIP},
    {SIGNATURE(0, "PK\x05\x06"), "zip", ARCHIVE_FORMAT_ZIP},
    {SIGNATURE(257, "ustar\0"), "tar", ARCHIVE_FORMAT_TAR},
    {SIGNATURE(257, "ustar  \0"), "tar", ARCHIVE_FORMAT_TAR},
    {SIGNATURE(0, "MATLAB 7.3 MAT"),
     "a MATLAB 7.3 file: convert it with h5py and numpy.save, or MATLAB's writematrix", 0},
    {SIGNATURE(0, "MATLAB 5.0 MAT"),
     "a MATLAB file: convert it with scipy.io.loadmat and scipy.io.mmwrite", 0},
    {SIGNATURE(0, "\x89HDF"), "an HDF5 file: convert a dataset with h5py and numpy.save", 0},
    {SIGNATURE(0, "CDF\x01"), "a NetCDF file: convert a variable with netCDF4 and numpy.save", 0},
    {SIGNATURE(0, "CDF\x02"), "a NetCDF file: convert a variable with netCDF4 and numpy.save", 0},
    {SIGNATURE(0, "\xD0\xCF\x11\xE0"), "an Excel .xls workbook: save the sheet as CSV", 0},
    {SIGNATURE(0, "PAR1\x15"), "a Parquet file: convert it with pandas and numpy.save", 0},
    {SIGNATURE(0, "\x00\x12\x7B\x50"),
     "a binary PETSc matrix: view it in the format ascii_matrixmarket", 0},
    {SIGNATURE(0, "\x00\x12\x7B\x4E"), "a binary PETSc vector: view it in ASCII", 0},
    {SIGNATURE(0, "\x80\x04\x95"), "a Python pickle: save the array with numpy.save", 0},
    {SIGNATURE(0, "\x80\x05\x95"), "a Python pickle: save the array with numpy.save", 0},
    {SIGNATURE(0, "7z\xBC\xAF"), "a 7-Zip archive: unpack it first", 0},
    {SIGNATURE(0, "Rar!\x1A"), "a RAR archive: unpack it first", 0},
};

Format format_of_name(const char *name, const Compression **compression) {
    static const char *const endings[] = {[FORMAT_NPY] = ".npy",
                                          [FORMAT_MTX] = ".mtx",
                                          [FORMAT_CSV] = ".csv",
                                          [FORMAT_TSV] = ".tsv",
                                          [FORMAT_TXT] = ".txt"};
    size_t length = strlen(name);
    *compression = compression_of_name(name, &length);
    for (int format = FORMAT_NPY; format < COUNT_OF(endings); format++)
        if (ascii_ends_with(name, length, endings[format]))
            return (Format)format;
    return FORMAT_UNKNOWN;
}

static const Signature *signature_of(Input *input) {
    for (const Signature *s = signatures; s < signatures + COUNT_OF(signatures); s++)
        if (input_has(input, s->offset, s->bytes, s->length))
            return s;
    return NULL;
}

/* Its third line starts with a type such as RSA, and its fourth with a Fortran format. */
static bool is_harwell_boeing(Word text) {
    Word lines[4];
    for (int i = 0; i < COUNT_OF(lines); i++)
        lines[i] = word_trimmed(word_take_line(&text));
    const char *type = lines[2].text;
    return lines[2].length > 3 && strchr("rcpiq", type[0] | ' ') &&
           strchr("suhzr", type[1] | ' ') && strchr("ae", type[2] | ' ') && type[3] == ' ' &&
           word_starts_with(lines[3], "(");
}

static bool has_banner(Word text) {
    while (text.length)
        if (mtx_resembles_banner(word_take_line(&text)))
            return true;
    return false;
}

static bool read_text(Input *input, Contents *contents, int64_t *line, bk_error *error) {
    size_t length = input_peek(input, INPUT_PEEK_LIMIT);
    Word start = {input->at, length};
    if (has_banner(start))
        return mtx_read(input, contents, line, error);
    if (is_harwell_boeing(start))
        return FAIL(error, BK_ERROR_INPUT,
                    "this is a Harwell-Boeing or Rutherford-Boeing file: fetch the matrix as "
                    "Matrix Market, or convert it with scipy.io.hb_read and scipy.io.mmwrite");
    bool is_binary = memchr(start.text, 0, length);
    if (is_binary && ascii_ends_with(input->name, strlen(input->name), ".mat"))
        return FAIL(error, BK_ERROR_INPUT,
                    "this looks like a MATLAB 4 file: convert it with scipy.io.loadmat and "
                    "scipy.io.mmwrite");
    /* Without its banner, a list of entries would pass for a table of three columns. */
    if (format_of_name(input->name, &(const Compression *){NULL}) == FORMAT_MTX && !is_binary)
        return mtx_read(input, contents, line, error);
    return table_read(input, contents, line, error);
}

static bool read_array(Input *input, Contents *contents, int64_t *line, bk_error *error) {
    if (input->member)
        return FAIL(error, BK_ERROR_INPUT, "this is no archive or folder, so it has no '%s'",
                    input->member);
    if (input_peek(input, 1) == 0)
        return FAIL(error, BK_ERROR_INPUT, "the file is empty");
    if (input_has(input, 0, NPY_SIGNATURE, strlen(NPY_SIGNATURE)))
        return npy_read(input, contents, error);
    Input *text = input_as_text(input);
    bool read = text ? read_text(text, contents, line, error) : FAIL_NO_MEMORY(error);
    if (text != input)
        input_close(text);
    return read;
}

typedef struct {
    Contents *contents;
    bk_error *error;
} Outcome;

static bool read_into(Input *input, void *outcome) {
    return contents_read(input, ((Outcome *)outcome)->contents, ((Outcome *)outcome)->error);
}

bool contents_read(Input *input, Contents *contents, bk_error *error) {
    bool is_npy = input_has(input, 0, NPY_SIGNATURE, strlen(NPY_SIGNATURE));
    const Compression *compression = compression_of_content(input);
    if (compression)
        return read_decompressed(compression, input, read_into, &(Outcome){contents, error});
    const Signature *signature = is_npy ? NULL : signature_of(input);
    if (signature && signature->archive_format)
        return archive_read(input, signature->words, signature->archive_format, contents, error);
    int64_t line = 0;
    if (signature)
        error_set(error, BK_ERROR_INPUT, "this is %s", signature->words);
    else if (read_array(input, contents, &line, error))
        return true;
    if (line)
        error_prefix(error, "%s:%" PRId64 ": ", input->name, line);
    else
        error_prefix(error, "%s: ", input->name);
    return false;
}

bool contents_read_path(const char *path, Contents *contents, bk_error *error) {
    Origin origin;
    Input *input = input_open(&origin, path);
    bool read = input && contents_read(input, contents, error);
    input_close(input);
    if (origin.fault.status == BK_OK)
        return read;
    return FAIL(error, origin.fault.status, "%s: %s", path, origin.fault.message);
}
