#include "io/stream/libarchive.h"

#include <locale.h>
#include <pthread.h>

#include "base/numbers.h"
#include "os/shared_library.h"

static Libarchive functions;
static bk_error load_fault;
static locale_t utf8_locale;

static void load(void) {
#define SYMBOL(name) {"archive_" #name, offsetof(Libarchive, name)},
    static const Symbol symbols[] = {LIBARCHIVE_FUNCTIONS(SYMBOL)};
    SharedLibrary *library = shared_library_open("libarchive.so.13", &load_fault);
    if (library)
        shared_library_bind(library, symbols, COUNT_OF(symbols), &functions, &load_fault);
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

const Libarchive *libarchive_load(bk_status status, bk_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (load_fault.status == BK_OK)
        return &functions;
    error_set(error, status, "this takes libarchive 3.5 or later, so install it (%s)",
              load_fault.message);
    return NULL;
}

static void note_damage(const Unpacker *unpacker) {
    bk_error *fault = &unpacker->packed->origin->fault;
    const char *cause = unpacker->library->error_string(unpacker->archive);
    if (fault->status == BK_OK)
        error_set(fault, BK_ERROR_INPUT, "cannot unpack the %s data: %s", unpacker->kind,
                  cause ? cause : "it is damaged");
}

static la_ssize_t lend_bytes(struct archive *archive, void *source, const void **bytes) {
    (void)archive;
    Input *packed = source;
    size_t count = input_peek(packed, 1);
    *bytes = packed->at;
    packed->at += count;
    return (la_ssize_t)count;
}

bool unpacker_open(Unpacker *unpacker, Input *packed, const char *kind, int filter, int format) {
    bk_error *fault = &packed->origin->fault;
    const Libarchive *library = libarchive_load(BK_ERROR_INPUT, fault);
    struct archive *archive = library ? library->read_new() : NULL;
    *unpacker = (Unpacker){library, archive, packed, kind};
    if (!archive)
        return library && FAIL_NO_MEMORY(fault);
    /* A mere warning from a filter means that it would run another program. */
    if (library->read_support_filter_by_code(archive, filter) != ARCHIVE_OK)
        return FAIL(fault, BK_ERROR_INPUT, "this libarchive was built without %s", kind);
    library->read_support_format_by_code(archive, format);
    library->read_support_format_by_code(archive, ARCHIVE_FORMAT_EMPTY);
    if (library->read_open(archive, packed, NULL, lend_bytes, NULL) != ARCHIVE_OK)
        note_damage(unpacker);
    return fault->status == BK_OK;
}

struct archive_entry *unpacker_next(Unpacker *unpacker) {
    /* libarchive gives names in the thread's locale, and loses those that it cannot spell. */
    locale_t usual = uselocale(utf8_locale);
    struct archive_entry *entry = NULL;
    int status = unpacker->library->read_next_header(unpacker->archive, &entry);
    uselocale(usual);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        return entry;
    if (status != ARCHIVE_EOF)
        note_damage(unpacker);
    return NULL;
}

size_t unpacker_produce(void *unpacker, char *data, size_t bytes, bk_error *fault) {
    (void)fault;
    const Unpacker *self = unpacker;
    la_ssize_t count = self->library->read_data(self->archive, data, bytes);
    if (count < 0)
        note_damage(self);
    return count < 0 ? 0 : (size_t)count;
}

void unpacker_close(Unpacker *unpacker) {
    if (unpacker->archive)
        unpacker->library->free(unpacker->archive);
}
