#include "codegen/source.h"

#include "base/dtype.h"
#include "codegen/embedded.h"
#include "codegen/library.h"

static const struct {
    const char *math, *prelude;
} dialects[] = {
    [DIALECT_C] = {dialect_c_text, prelude_c_text},
    [DIALECT_OPENCL] = {dialect_opencl_text, prelude_opencl_text},
    [DIALECT_CUDA] = {dialect_cuda_text, prelude_cuda_text},
};

Hash source_key(const Launch *launch, const Target *target) {
    Hash key = hash_bytes(launch->definitions.data, launch->definitions.length);
    key = hash_extend(key, launch->templates, sizeof launch->templates);
    key = hash_extend_string(key, launch->entry ? launch->entry : "");
    key = hash_extend_string(key, launch->name);
    key = hash_extend_string(key, target->f64_extension);
    const bool switches[] = {target->fast_math, target->has_f64};
    return hash_extend(key, switches, sizeof switches);
}

const char *source_entry(Arena *arena, const Launch *launch) {
    return launch->grid ? launch->name : arena_format(arena, "beck_%s", launch->name);
}

/* The cpu back end passes every argument in a word of its own. */
static void add_c_entry(Text *text, const Launch *launch) {
    text_line(text, "void KERNEL_NAME(void *const *words, i64 group, i64 groups) {");
    text_add(text, "    kernel_body(group, groups");
    for (int i = 0; i < launch->arguments.count; i++) {
        const Argument *argument = &launch->arguments.items[i];
        if (argument_is_scalar(argument))
            text_format(text, ",\n        *(const %s *)&words[%d]",
                        dtype_memory_type(argument->dtype), i);
        else
            text_format(text, ",\n        words[%d]", i);
    }
    text_add(text, ");\n}\n");
}

const char *source_text(Arena *arena, const Launch *launch, const Target *target) {
    if (launch->grid)
        return launch->definitions.data;
    Text text = text_new(arena);
    text_line(&text, "#define KERNEL_NAME %s", source_entry(arena, launch));
    text_line(&text, "#define FAST_MATH %d", target->fast_math);
    text_line(&text, "#define HAS_F64 %d", target->has_f64);
    if (target->dialect == DIALECT_OPENCL && target->has_f64)
        text_line(&text, "#pragma OPENCL EXTENSION %s : enable", target->f64_extension);
    if (target->dialect == DIALECT_OPENCL && launch->group_size == 1)
        text_line(&text, "#define HAS_ONE_THREAD");
    text_add(&text, dialects[target->dialect].math);
    text_add(&text, dialects[target->dialect].prelude);

    const char *own[1 + MAX_TEMPLATES] = {launch->definitions.data};
    for (int i = 0; i < MAX_TEMPLATES; i++)
        own[1 + i] = launch->templates[i];
    library_append_used(&text, 1 + MAX_TEMPLATES, own);
    for (int i = 0; i <= MAX_TEMPLATES && own[i]; i++)
        text_format(&text, "\n%s", own[i]);
    if (launch->entry)
        text_format(&text, "\n%s", launch->entry);
    if (target->dialect == DIALECT_C)
        add_c_entry(&text, launch);
    return text.data;
}
