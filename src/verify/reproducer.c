/* The file is the failure as tables, between templates that declare them and run them. */
#include "verify/reproducer.h"

#include <errno.h>
#include <inttypes.h>

#include "base/dtype.h"
#include "codegen/embedded.h"
#include "codegen/source.h"
#include "os/files.h"

enum { BYTES_PER_LINE = 24, INDICES_PER_LINE = 8 };

static const struct {
    const char *libraries, *driver;
} dialects[] = {
    [DIALECT_C] = {"-ldl", reproducer_cpu_text},
    [DIALECT_OPENCL] = {"-l:libOpenCL.so.1", reproducer_opencl_text},
    [DIALECT_CUDA] = {"-lcuda -lnvrtc", reproducer_cuda_text},
};

/* As a C literal, broken where the string is. A question mark could start a trigraph. */
static void add_string(Text *text, const char *string, size_t length) {
    text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)string[i];
        if (c == '\n')
            text_add(text, "\\n\"\n    \"");
        else if (c == '"' || c == '\\' || (c == '?' && i > 0 && string[i - 1] == '?'))
            text_format(text, "\\%c", c);
        else if (c < ' ' || c > '~')
            text_format(text, "\\%03o", c);
        else
            text_append(text, &string[i], 1);
    }
    text_add(text, "\"");
}

static void define_string(Text *text, const char *name, const char *string) {
    text_format(text, "static const char %s[] =\n    ", name);
    add_string(text, string, strlen(string));
    text_add(text, ";\n");
}

static void define_bytes(Text *text, const char *name, const uint8_t *data, size_t bytes) {
    static const char digits[] = "0123456789abcdef";
    text_format(text, "static const char %s[] = \"", name);
    for (size_t i = 0; i < bytes; i++) {
        if (i % BYTES_PER_LINE == 0)
            text_add(text, "\"\n    \"");
        text_append(text, (char[]){'\\', 'x', digits[data[i] >> 4], digits[data[i] & 15]}, 4);
    }
    text_add(text, "\";\n");
}

static void add_device(Text *text, Device *device, bool is_cautious) {
    define_string(text, "device_name", device->info.name);
    define_string(text, "driver_name", device->info.driver);
    Text lines = text_new(text->arena);
    device->backend->describe_build(device->driver, &(CompileJob){.is_cautious = is_cautious},
                                    &lines);
    text_add(text, "static const char *build_words[] = {\n");
    for (const char *line = lines.data; *line; line += strcspn(line, "\n") + 1) {
        text_add(text, "    ");
        add_string(text, line, strcspn(line, "\n"));
        text_add(text, ",\n");
    }
    text_add(text, "    NULL};\n\n");
}

static void add_launches(Text *text, const Trial *trial, bool has_data) {
    const Schedule *schedule = &trial->step->schedule;
    Text table = text_new(text->arena);
    for (int l = 0; l < schedule->launches.count; l++) {
        const Launch *launch = schedule->launches.items[l];
        if (launch->groups == 0)
            continue;
        define_string(text, arena_format(text->arena, "source%d", l),
                      source_text(text->arena, launch, schedule->target));
        text_format(text, "static const Argument arguments%d[] = {\n", l);
        for (int i = 0; i < launch->arguments.count; i++) {
            uint64_t bits = 0;
            int array = trial_argument(trial, &launch->arguments.items[i], &bits);
            if (!has_data && launch->arguments.items[i].kind == ARGUMENT_CONSTANT)
                bits = 0;
            text_format(text, "    {%d, %zu, 0x%" PRIx64 ", %d},\n", array,
                        array < 0 ? dtype_size(launch->arguments.items[i].dtype) : 0, bits,
                        launch->arguments.items[i].kind == ARGUMENT_IMAGE);
        }
        text_add(text, "};\n\n");
        text_format(&table, "    {source%d, \"%s\", %" PRId64 ", %d, %d, %d, %d, arguments%d},\n",
                    l, source_entry(text->arena, launch), launch->groups, launch->group_size,
                    launch->is_cooperative, launch->asked_bytes, launch->arguments.count, l);
    }
    text_format(text, "static const Launch launches[] = {\n%s};\n\n", table.data);
}

static void add_arrays(Text *text, const Trial *trial, bool has_data) {
    Text table = text_new(text->arena);
    for (int i = 0; i < array_count(trial->step); i++) {
        Contents contents = trial_contents(trial, i);
        if (!has_data)
            contents.data = NULL;
        const char *name = contents.data ? arena_format(text->arena, "data%d", i) : "NULL";
        if (contents.data)
            define_bytes(text, name, contents.data, contents.bytes);
        text_format(&table, "    {%zu, %s, %d},\n", contents.bytes, name, contents.fill);
    }
    text_format(text, "static const Array arrays[] = {\n%s};\n\n", table.data);
}

static void add_check(Text *text, const Trial *trial, const Expectation *expectation) {
    Layout layout = expectation->layout;
    Indices at = expectation->at;
    define_bytes(text, "expected", expectation->values, (size_t)at.count * layout.size);
    if (at.items) {
        text_add(text, "static const size_t indices[] = {");
        for (int64_t i = 0; i < at.count; i++)
            text_format(text, "%s%" PRId64 ",", i % INDICES_PER_LINE ? " " : "\n    ", at.items[i]);
        text_add(text, "};\n");
    }
    text_format(text,
                "static const Check check = {%d, %zu, %zu, %zu, %d, %d, %" PRId64
                ", %s, expected};\n\n",
                trial_home(trial, expectation->array), layout.size, layout.stride, layout.offset,
                dtype_is_float(expectation->node->dtype), expectation->is_of_blocks, at.count,
                at.items ? "indices" : "NULL");
}

const char *write_reproducer(const Trial *trial, const Expectation *expectation,
                             const char *summary, const Bench *bench, bk_error *error) {
    Dialect dialect = trial->step->schedule.target->dialect;
    Text text = text_new(trial->problem->arena);
    text_format(&text, "/* cc reproducer.c -o reproducer %s && ./reproducer */\n\n%s\n",
                dialects[dialect].libraries, reproducer_types_text);
    define_string(&text, "summary", summary);
    add_device(&text, bench->device, bench->is_cautious);
    add_launches(&text, trial, expectation != NULL);
    add_arrays(&text, trial, expectation != NULL);
    if (expectation)
        add_check(&text, trial, expectation);
    else
        text_add(&text, "static Check check; /* there is nothing to compare with */\n\n");
    text_format(&text, "%s\n%s", dialects[dialect].driver, reproducer_main_text);

    char folder[PATH_SIZE];
    if (!scratch_folder_make(folder, error))
        return NULL;
    const char *path = arena_format(text.arena, "%s/reproducer.c", folder);
    if (file_create(path, text.data, text.length))
        return path;
    error_set(error, BK_ERROR_OUTPUT, "%s: %s", path, strerror(errno));
    scratch_folder_remove(folder);
    return NULL;
}
