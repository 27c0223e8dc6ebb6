#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

Hash hash_bytes(const void *data, size_t bytes) {
    XXH128_hash_t hash = XXH3_128bits(data, bytes);
    return (Hash){hash.low64, hash.high64};
}

Hash hash_extend(Hash first, const void *data, size_t bytes) {
    Hash both[2] = {first, hash_bytes(data, bytes)};
    return hash_bytes(both, sizeof both);
}

Hash hash_extend_string(Hash first, const char *string) {
    return hash_extend(first, string, strlen(string));
}
