/* All NaNs are alike. */
static int are_alike(uint64_t a, uint64_t b) {
    uint64_t magnitude = check.size == 4 ? INT32_MAX : INT64_MAX;
    uint64_t infinity = check.size == 4 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
    int are_nans = (a & magnitude) > infinity && (b & magnitude) > infinity;
    int are_zeros = check.ignores_sign_of_zero && ((a | b) & magnitude) == 0;
    return a == b || (check.is_float && (are_nans || are_zeros));
}

static size_t count_wrong(const char *result) {
    size_t wrong = 0;
    for (size_t i = 0; i < check.count; i++) {
        size_t index = check.indices ? check.indices[i] : i;
        uint64_t found = 0, wanted = 0;
        memcpy(&found, result + check.offset + index * check.stride, check.size);
        memcpy(&wanted, check.expected + i * check.size, check.size);
        if (!are_alike(found, wanted) && wrong++ < 10)
            printf("element %zu is 0x%llx, not 0x%llx\n", index, (unsigned long long)found,
                   (unsigned long long)wanted);
    }
    return wrong;
}

int main(void) {
    printf("Seen on %s with %s:\n  %s\n", device_name, driver_name, summary);
    if (!check.expected)
        return 2;
    open_device();
    static Memory memories[COUNT_OF(arrays)];
    static char *contents[COUNT_OF(arrays)];
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        size_t bytes = (arrays[i].bytes / 4096 + 1) * 4096;
        REQUIRE(contents[i] = aligned_alloc(4096, bytes));
        memset(contents[i], arrays[i].fill, bytes);
        if (arrays[i].data)
            memcpy(contents[i], arrays[i].data, arrays[i].bytes);
        memories[i] = upload(contents[i], bytes);
    }
    for (size_t i = 0; i < COUNT_OF(launches); i++)
        run(&launches[i], memories);
    download(contents[check.array], memories[check.array], arrays[check.array].bytes);
    size_t wrong = count_wrong(contents[check.array]);
    printf("%zu of %zu elements are wrong\n", wrong, check.count);
    return wrong > 0;
}
