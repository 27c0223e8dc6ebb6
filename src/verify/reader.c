#include "verify/reader.h"

#include <string.h>

#include "base/numbers.h"

/* A page takes no longer to fetch than a word, and several are under way at once. */
enum { PAGE_BYTES = 4096, PAGES_IN_FLIGHT = 16 };

static Hash page_key(const Region *region, size_t page) {
    const uint64_t words[] = {(uintptr_t)region->memory, page};
    return hash_bytes(words, sizeof words);
}

static bool fetch(const Region *region, int count, const int64_t *numbers, char *const *pages,
                  bk_error *error) {
    const Device *device = region->device;
    Download *downloads[PAGES_IN_FLIGHT];
    int started = 0;
    for (; started < count; started++) {
        size_t offset = (size_t)numbers[started] * PAGE_BYTES;
        size_t bytes = (size_t)min_i64(PAGE_BYTES, (int64_t)(region->bytes - offset));
        downloads[started] = device->backend->download_part(device->driver, pages[started],
                                                            region->memory, offset, bytes, error);
        if (!downloads[started])
            break;
    }
    bool fetched = started == count;
    for (int i = 0; i < started; i++)
        fetched &= device->backend->await(device->driver, downloads[i], error);
    return fetched;
}

/* Notes where each element will be, and fetches the pages that are new. */
static bool fetch_pages(Reader *reader, const Region *region, Layout layout, Indices at,
                        const char **addresses, bk_error *error) {
    LIST(int64_t) missing = {0};
    size_t last_page = SIZE_MAX;
    int place = 0;
    for (int64_t i = 0; i < at.count; i++) {
        size_t offset = layout.offset + (size_t)at.items[i] * layout.stride;
        size_t page = offset / PAGE_BYTES;
        if (page != last_page)
            place = map_get(&reader->known, page_key(region, page));
        if (place == MAP_ABSENT) {
            place = reader->pages.count;
            LIST_PUSH(reader->arena, reader->pages, ARENA_NEW(reader->arena, char, PAGE_BYTES));
            LIST_PUSH(reader->arena, missing, (int64_t)page);
            map_put(reader->arena, &reader->known, page_key(region, page), place);
        }
        last_page = page;
        addresses[i] = reader->pages.items[place] + offset % PAGE_BYTES;
    }
    for (int done = 0; done < missing.count; done += PAGES_IN_FLIGHT)
        if (!fetch(region, (int)min_i64(PAGES_IN_FLIGHT, missing.count - done),
                   missing.items + done,
                   reader->pages.items + (reader->pages.count - missing.count + done), error))
            return false;
    return true;
}

bool reader_gather(Reader *reader, const Region *region, Layout layout, Indices at, void *values,
                   bk_error *error) {
    bool is_here = device_is_host(region->device);
    const char **addresses = ARENA_NEW(reader->arena, const char *, is_here ? 0 : at.count);
    if (!is_here && !fetch_pages(reader, region, layout, at, addresses, error))
        return false;
    for (int64_t i = 0; i < at.count; i++) {
        size_t offset = layout.offset + (size_t)at.items[i] * layout.stride;
        memcpy((char *)values + (size_t)i * layout.size,
               is_here ? (const char *)region->memory + offset : addresses[i], layout.size);
    }
    return true;
}

bool region_copy(const Region *region, size_t offset, size_t bytes, void *to, bk_error *error) {
    const Device *device = region->device;
    if (bytes == 0)
        return true;
    if (device_is_host(device)) {
        memcpy(to, (const char *)region->memory + offset, bytes);
        return true;
    }
    Download *download =
        device->backend->download_part(device->driver, to, region->memory, offset, bytes, error);
    return download && device->backend->await(device->driver, download, error);
}

void *region_read(Arena *arena, const Region *region, size_t offset, size_t bytes,
                  bk_error *error) {
    void *data = arena_allocate(arena, bytes);
    return region_copy(region, offset, bytes, data, error) ? data : NULL;
}
