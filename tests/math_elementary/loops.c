#include "math_elementary/loops.h"

#include <stdio.h>

#include "codegen/embedded.h"
#include "codegen/library.h"
#include "support/framework.h"

bool has_strip(Op op) {
    char name[64];
    snprintf(name, sizeof name, "m_%s_strip_f32", op_infos[op].name);
    return library_has(name);
}

/* Strips live in private memory. Their length leaves a remainder for vectors of any width. */
static void print_strips(Text *text, Op op, const char *type) {
    text_line(text, "for (i64 at = 0; at < count; at += 255) {");
    text_line(text, "%s x[255], y[255], z[255];", type);
    text_line(text, "int size = count - at < 255 ? (int)(count - at) : 255;");
    text_line(text, "for (int i = 0; i < size; i++) {");
    text_line(text, "x[i] = ((GLOBAL %s *)a)[at + i];", type);
    text_line(text, "y[i] = ((GLOBAL %s *)b)[at + i];", type);
    text_line(text, "}");
    text_line(text, "m_%s_strip_%s(x, %sz, size);", op_infos[op].name, type,
              op_infos[op].arity == 2 ? "y, " : "");
    text_line(text, "for (int i = 0; i < size; i++)");
    text_line(text, "    ((GLOBAL %s *)out)[at + i] = z[i];", type);
    text_line(text, "}");
}

void print_loop(Text *text, Op op, bk_dtype type, bool use_strip) {
    const char *name = bk_dtype_name(type);
    if (use_strip && has_strip(op)) {
        print_strips(text, op, name);
        return;
    }
    text_format(text, "%sfor (i64 i = 0; i < count; i++)\n", has_strip(op) ? "" : "VECTORIZE ");
    text_format(text, "((GLOBAL %s *)out)[i] = %s_%s(((GLOBAL %s *)a)[i]", name, op_infos[op].name,
                name, name);
    if (op_infos[op].arity == 2)
        text_format(text, ", ((GLOBAL %s *)b)[i]", bk_dtype_name(op_operand_type(op, 1, type)));
    text_add(text, ");\n");
}

const char *program_around(const Text *loops, Dialect dialect, bool fast_math) {
    bool is_cuda = dialect == DIALECT_CUDA;
    Text text = text_new(loops->arena);
    text_format(&text, "#define FAST_MATH %d\n#define GLOBAL\n", fast_math);
    text_add(&text, is_cuda ? dialect_cuda_text : dialect_c_text);
    library_append_used(&text, 1, (const char *[]){loops->data});
    text_format(&text, "%svoid apply(void *a, void *b, void *out, i64 count) {\n%s}\n",
                is_cuda ? "extern \"C\" __global__ " : "", loops->data);
    return text.data;
}

typedef struct {
    Arena arena;
    void (*work)(Arena *arena, const void *state);
    const void *state;
} Task;

static bool run_task(void *state, bk_error *error) {
    (void)error;
    Task *task = state;
    task->work(&task->arena, task->state);
    return true;
}

void with_arena(void (*work)(Arena *arena, const void *state), const void *state) {
    Task task = {.work = work, .state = state};
    bk_error error;
    assert_true(arena_run(&task.arena, run_task, &task, &error));
    arena_free(&task.arena);
}
