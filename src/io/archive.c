/*
 * Finds the array in a zip or tar archive. There is one pass, so that a pipe will do: each member
 * is read if it is a likelier choice than any before it, and dropped if a better one follows.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/numbers.h"
#include "io/formats.h"
#include "io/npy/sparse.h"
#include "io/stream/libarchive.h"

enum { MEMBER_LIMIT = 10000, LISTING_SIZE = 480 };

/* How well a member answers the request. */
typedef enum { FIT_NONE, FIT_POOR, FIT_GOOD, FIT_BEST } Fit;

typedef struct {
    char text[LISTING_SIZE];
    int count, shown;
} Listing;

typedef struct {
    Input *input;
    Unpacker unpacker;
    Listing all, rivals; /* the second has those of the best fit so far */
    Fit fit;
    char chosen_name[PATH_SIZE];
    Contents other, *chosen; /* that or one of the parts */
    bk_error chosen_fault, part_fault;
    SparseParts parts;
    bool is_workbook;
} Search;

static void list_name(Listing *listing, const char *name) {
    size_t length = strlen(listing->text);
    if (listing->shown == listing->count++ && length + strlen(name) + 2 < LISTING_SIZE)
        snprintf(listing->text + length, LISTING_SIZE - length, "%s%s",
                 listing->shown++ ? ", " : "", name);
}

static const char *listing_text(Listing *listing, char text[LISTING_SIZE + 32]) {
    snprintf(text, LISTING_SIZE + 32, listing->shown < listing->count ? "%s and %d more" : "%s",
             listing->text, listing->count - listing->shown);
    return text;
}

static const char *last_component(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

/* The SuiteSparse collection has its matrix in NAME/NAME.mtx, beside right-hand sides and notes. */
static bool is_named_after_folder(const char *name) {
    const char *file = last_component(name);
    size_t stem = strcspn(file, "."), before = (size_t)(file - name);
    if (ascii_ends_with(file, strlen(file), ".mtx"))
        stem = strlen(file) - strlen(".mtx");
    return before > stem && memcmp(file - 1 - stem, file, stem) == 0 &&
           (before == stem + 1 || name[before - stem - 2] == '/');
}

static Fit fit_unasked(const char *name) {
    static const char *const notes[] = {"readme", "licen", "copying", "notice"};
    static const char *const others[] = {".md", ".pdf", ".html", ".png", ".jpg", ".json",  ".xml",
                                         ".m",  ".py",  ".sh",   ".log", ".md5", ".sha256"};
    const char *file = last_component(name);
    size_t length = strlen(file);
    for (int i = 0; i < COUNT_OF(notes); i++)
        if (ascii_starts_with(file, length, notes[i]))
            return FIT_POOR;
    for (int i = 0; i < COUNT_OF(others); i++)
        if (ascii_ends_with(file, length, others[i]))
            return FIT_POOR;
    bool is_mtx = format_of_name(name, &(const Compression *){NULL}) == FORMAT_MTX;
    return is_mtx && is_named_after_folder(name) ? FIT_BEST : FIT_GOOD;
}

static const char *after_slash(const char *name) {
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : NULL;
}

/* A request may leave out the member's folders and ".npy", and may go on into the member. */
static Fit fit_asked(const char *name, const char *request, const char **rest) {
    size_t asked = strlen(request);
    for (const char *tail = name; tail; tail = after_slash(tail)) {
        size_t length = strlen(tail);
        if (strncmp(request, tail, length) == 0 && (!request[length] || request[length] == '/')) {
            *rest = asked > length + 1 ? request + length + 1 : NULL;
            return tail == name ? FIT_BEST : FIT_GOOD;
        }
        if (strncmp(request, tail, asked) == 0 && strcmp(tail + asked, ".npy") == 0)
            return tail == name ? FIT_GOOD : FIT_POOR;
    }
    return FIT_NONE;
}

static void read_member(Search *search, Input *member, const char *name, Fit fit) {
    bool is_likeliest = fit > search->fit;
    if (is_likeliest) {
        search->fit = fit;
        search->rivals = (Listing){0};
        search->chosen = NULL;
        search->chosen_fault.status = BK_OK;
        path_format(search->chosen_name, "%s", name);
    }
    if (fit == search->fit)
        list_name(&search->rivals, name);

    bk_error fault = {BK_OK, ""};
    Contents *read =
        search->input->member ? NULL : sparse_parts_read(&search->parts, name, member, &fault);
    if (read && search->part_fault.status == BK_OK)
        search->part_fault = fault;
    if (!is_likeliest)
        return;
    if (!read) {
        const bk_context *sharded = search->other.sharded;
        contents_free(read = &search->other);
        read->sharded = sharded;
        contents_read(member, read, &fault);
    }
    search->chosen = read;
    search->chosen_fault = fault;
}

/* Returns false for what is not a file of the user's, such as the shadows that macOS adds. */
static bool take_name(const Libarchive *library, struct archive_entry *entry,
                      char name[PATH_SIZE]) {
    const char *stored = library->entry_pathname(entry);
    if (!stored || library->entry_filetype(entry) != AE_IFREG)
        return false;
    while (strncmp(stored, "./", 2) == 0 || *stored == '/')
        stored += 1 + (*stored == '.');
    path_format(name, "%s", stored);
    for (char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7F')
            *at = '?';
    return *last_component(name) != '.';
}

static void visit(Search *search, struct archive_entry *entry, Input *member) {
    const Input *archive = search->input;
    char name[PATH_SIZE], path[PATH_SIZE];
    if (!take_name(search->unpacker.library, entry, name))
        return;
    list_name(&search->all, name);
    search->is_workbook |= strncmp(name, "xl/workbook.", strlen("xl/workbook.")) == 0 ||
                           strcmp(name, "content.xml") == 0;
    path_format(path, "%s/%s", archive->name, name);
    member->name = path;
    member->member = NULL;
    Fit fit =
        archive->member ? fit_asked(name, archive->member, &member->member) : fit_unasked(name);
    if (fit != FIT_NONE)
        read_member(search, member, name, fit);
    member->name = archive->name;
}

static void visit_all(Search *search) {
    Origin *origin = search->input->origin;
    struct archive_entry *entry;
    while (origin->fault.status == BK_OK && (entry = unpacker_next(&search->unpacker))) {
        if (++origin->members > MEMBER_LIMIT)
            error_set(&origin->fault, BK_ERROR_INPUT,
                      "it has more than the limit of %d members: unpack it first", MEMBER_LIMIT);
        Input *member = input_above(search->input, unpacker_produce, &search->unpacker);
        if (!member)
            return;
        visit(search, entry, member);
        /* To find the end of such a member libarchive would unpack it, out of the limit's sight. */
        if (!search->unpacker.library->entry_size_is_set(entry))
            input_skip(member, SIZE_MAX);
        input_close(member);
    }
}

static bool check_choice(Search *search, bk_error *error) {
    const Input *input = search->input;
    char names[LISTING_SIZE + 32];
    if (search->is_workbook)
        return FAIL(error, BK_ERROR_INPUT,
                    "this is an Excel .xlsx or OpenDocument workbook: save the sheet as CSV");
    if (!search->all.count)
        return FAIL(error, BK_ERROR_INPUT, "the archive holds no files");
    if (!search->chosen)
        return FAIL(error, BK_ERROR_INPUT, "the archive has no member '%s': it holds %s",
                    input->member, listing_text(&search->all, names));
    return search->rivals.count == 1 ||
           FAIL(error, BK_ERROR_INPUT,
                "it is unclear which member is meant: %s. Choose one by adding its name to the "
                "path, as in %s/%s",
                listing_text(&search->rivals, names), input->name, search->chosen_name);
}

static bool conclude(Search *search, Contents *contents, bk_error *error) {
    bool is_sparse = sparse_parts_are_present(&search->parts);
    const bk_error *fault = is_sparse ? &search->part_fault : &search->chosen_fault;
    if (!is_sparse && !check_choice(search, error)) {
        error_prefix(error, "%s: ", search->input->name);
        return false;
    }
    if (fault->status != BK_OK) {
        *error = *fault;
        return false;
    }
    const bk_context *sharded = contents->sharded;
    if (!is_sparse) {
        *contents = *search->chosen;
        *search->chosen = (Contents){0};
    } else if (!sparse_parts_assemble(&search->parts, contents, error)) {
        error_prefix(error, "%s: ", search->input->name);
        return false;
    }
    if (is_sparse || search->chosen != &search->other) {
        contents->sharded = sharded;
        contents_keep_own_rows(contents);
    }
    return true;
}

bool archive_read(Input *input, const char *kind, int format, Contents *contents, bk_error *error) {
    Search *search = calloc(1, sizeof *search);
    if (!search)
        return FAIL_NO_MEMORY(error);
    search->input = input;
    search->other.sharded = contents->sharded;
    if (unpacker_open(&search->unpacker, input, kind, ARCHIVE_FILTER_NONE, format))
        visit_all(search);
    unpacker_close(&search->unpacker);
    bool read = input->origin->fault.status == BK_OK && conclude(search, contents, error);
    /* The checksum of a member that holds this archive comes at its end. */
    if (read && input->depth > 0)
        input_skip(input, SIZE_MAX);
    contents_free(&search->other);
    sparse_parts_free(&search->parts);
    free(search);
    return read;
}
