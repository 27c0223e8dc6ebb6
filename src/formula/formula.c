/* The public functions: they check arguments, and report a formula's error once, with its place. */
#include "beck/formula.h"

#include <stdlib.h>
#include <string.h>

#include "api/call.h"
#include "api/context.h"
#include "base/fp_mode.h"
#include "formula/environment.h"
#include "formula/evaluate.h"
#include "formula/functions.h"
#include "formula/lexer.h"

enum { MAX_FUNCTION_ARITY = 16 };

/* The environment of the call's context, or NULL if the call has failed. */
static Environment *call_environment(Call *call) {
    if (call_failed(call))
        return NULL;
    Context *context = call->context;
    if (!context->formulas)
        context->formulas = calloc(1, sizeof(Environment));
    if (!context->formulas)
        (void)FAIL_NO_MEMORY(&call->error);
    return context->formulas;
}

static Span call_text(Call *call, const char *text) {
    if (!call_check_pointer(call, text, "the text"))
        return (Span){0};
    size_t length = strnlen(text, BK_FORMULA_MAX_BYTES + 1);
    if (length > BK_FORMULA_MAX_BYTES)
        call_fail(call, BK_ERROR_INPUT, "the text is longer than the limit of %d bytes",
                  BK_FORMULA_MAX_BYTES);
    return (Span){text, (int)length};
}

static bool call_check_name(Call *call, const char *name) {
    if (call_check_pointer(call, name, "a name") && !lexer_is_name(span_of(name)))
        call_fail(call, BK_ERROR_ARGUMENT,
                  "'%.48s' is no name: a name is a letter or '_', then letters, digits and '_'",
                  name);
    return !call_failed(call);
}

static void call_bindings(Call *call, bk_context cx, const Bindings *bindings) {
    if (cx.id)
        call_context(call, cx);
    call_check_list(call, bindings->count, bindings->operands, "operands");
    for (int i = 0; bindings->operands && i < bindings->count; i++) {
        const bk_operand *operand = &bindings->operands[i];
        if (operand->kind == BK_OPERAND_ARRAY)
            call_array_or_sparse(call, operand->as.array);
        else
            call_operand(call, operand);
    }
    if (!call->context)
        call_fail(call, BK_ERROR_ARGUMENT, "no operand is an array: use bk_formula_in");
    call->operand_count = 0; /* A message gives those of the operation that failed. */

    const char *const *names = bindings->names;
    for (int i = 0; names && i < bindings->count && call_check_name(call, names[i]); i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(names[earlier], names[i]) == 0)
                call_fail(call, BK_ERROR_ARGUMENT, "'%.48s' is given two values", names[i]);
}

/* Within a program's function the cause is left bare, for the outermost formula to place. */
static void call_fail_in_text(Call *call, const Fault *fault, Span text) {
    bool is_outermost = call->context->formulas->depth == 0;
    call->error = is_outermost ? fault_describe(fault, text) : fault->error;
    if (is_outermost && call->site)
        error_prefix(&call->error, "%s: ", call->site);
    call->name = NULL;
}

typedef struct {
    Evaluation run;
    const Program *program;
    const Bindings *bindings;
    bk_array *results;
} Job;

static bool run_job(void *state, bk_error *error) {
    (void)error;
    Job *job = state;
    return evaluate_program(&job->run, job->program, job->bindings, job->results);
}

/* The handler during an evaluation. */
static void note_error(const bk_error *error, void *state) {
    Evaluation *run = state;
    if (evaluation_failed(run))
        return;
    const char *cause = error->message;
    size_t site_length = run->lasting_site ? strlen(run->lasting_site) : 0;
    if (site_length > 0 && strncmp(cause, run->lasting_site, site_length) == 0 &&
        cause[site_length] == ':')
        cause += site_length + strlen(": ");
    error_set(&run->fault.error, error->status, "%s", cause);
    run->fault.at = run->at;
}

/* Evaluates in a scope of its own. The call then owns the results, and any error. */
static void call_evaluate(Call *call, Job *job, Node **nodes) {
    Context *context = call->context;
    Evaluation *run = &job->run;
    bk_error_handler handler = context->handler;
    void *handler_data = context->handler_data;
    int depth = run->environment->depth;
    run->environment->depth = depth > 0 ? depth : 1;
    FpMode mode = fp_mode_enter();
    bk_on_error(run->cx, note_error, run);
    bk_scope scope = bk_enter(run->cx);

    if (arena_run(run->arena, run_job, job, &run->fault.error))
        for (int i = 0; i < job->program->result_count; i++)
            nodes[i] = call_resolve(call, job->results[i]);
    for (int i = 0; i < job->program->result_count; i++)
        if (nodes[i])
            call_own(call, node_retain(nodes[i]));

    bk_discard(scope);
    arena_free(run->arena);
    bk_on_error(run->cx, handler, handler_data);
    fp_mode_leave(mode);
    run->environment->depth = depth;
    if (evaluation_failed(run)) {
        bk_take_error(run->cx, NULL);
        call_fail_in_text(call, &run->fault, run->text);
    }
}

static const Program *call_program(Call *call, const char *source, const char *spelling,
                                   int result_count) {
    Span text = call_text(call, source);
    Environment *environment = call_environment(call);
    if (!environment)
        return NULL;
    Fault fault;
    fault.at = 0;
    const Program *program = environment_program(environment, text, spelling, &fault);
    if (program && program->result_count == result_count)
        return program;
    if (program)
        (void)FAULT(&fault, program->results_at, "expected %d result%s, not %d", result_count,
                    result_count == 1 ? "" : "s", program->result_count);
    call_fail_in_text(call, &fault, text);
    return NULL;
}

/* The nodes of the results, or NULL. */
static Node **build_formula(Call *call, const char *text, const Bindings *bindings, int count) {
    const Program *program = call_program(call, text, bindings->spelling, count);
    Node **nodes = (Node **)call_allocate(call, count, sizeof(Node *));
    bk_array *results = call_allocate(call, count, sizeof *results);
    if (!program || !nodes || !results)
        return NULL;
    Arena arena = {0};
    Job job = {.run = {.cx = {call->context->id},
                       .environment = call->context->formulas,
                       .site = call->site,
                       .text = program->text,
                       .arena = &arena},
               .program = program,
               .bindings = bindings,
               .results = results};
    call_evaluate(call, &job, nodes);
    return nodes;
}

static bk_array formula(const char *site, bk_context cx, const char *text, const Bindings *bindings,
                        bool is_named) {
    Call call;
    call_begin(&call, site, "formula");
    call_bindings(&call, cx, bindings);
    if (is_named)
        call_check_pointer(&call, bindings->names, "the list of names");
    Node **nodes = build_formula(&call, text, bindings, 1);
    return call_finish(&call, nodes ? nodes[0] : NULL);
}

bk_array bk_formula_spelt_at(const char *site, bk_context cx, const char *text,
                             const char *spelling, int count, const bk_operand *operands) {
    return formula(site, cx, text, &(Bindings){count, operands, NULL, spelling}, false);
}

bk_array bk_formula_at(const char *site, bk_context cx, const char *text, int count,
                       const bk_operand *operands) {
    return bk_formula_spelt_at(site, cx, text, NULL, count, operands);
}

bk_array bk_formula_named_at(const char *site, bk_context cx, const char *text, int count,
                             const char *const *names, const bk_operand *operands) {
    static const char *const no_names[] = {NULL};
    return formula(site, cx, text, &(Bindings){count, operands, count ? names : no_names, NULL},
                   true);
}

bk_status bk_formula_into_spelt_at(const char *site, bk_context cx, int result_count,
                                   const bk_result *results, const char *text, const char *spelling,
                                   int count, const bk_operand *operands) {
    Call call;
    call_begin(&call, site, "formula");
    Bindings bindings = {count, operands, NULL, spelling};
    call_bindings(&call, cx, &bindings);
    call_check_list(&call, result_count, (const void *)results, "results");
    if (result_count > BK_FORMULA_MAX_RESULTS)
        call_fail(&call, BK_ERROR_ARGUMENT, "at most %d results can be had, not %d",
                  BK_FORMULA_MAX_RESULTS, result_count);
    int wanted = results && result_count <= BK_FORMULA_MAX_RESULTS ? result_count : 0;
    for (int i = 0; i < wanted; i++)
        call_check_pointer(&call, results[i], "a result's address");

    bk_array arrays[BK_FORMULA_MAX_RESULTS];
    bk_status status =
        call_finish_many(&call, wanted, build_formula(&call, text, &bindings, wanted), arrays);
    for (int i = 0; i < wanted; i++)
        if (results[i])
            *results[i] = arrays[i];
    return status;
}

bk_status bk_formula_into_at(const char *site, bk_context cx, int result_count,
                             const bk_result *results, const char *text, int count,
                             const bk_operand *operands) {
    return bk_formula_into_spelt_at(site, cx, result_count, results, text, NULL, count, operands);
}

static bk_status define(Call *call, const Definition *definition, Span text) {
    Environment *environment =
        call_check_name(call, definition->name) ? call_environment(call) : NULL;
    Fault fault = {0};
    if (environment && function_exists(span_of(definition->name), environment->definitions))
        call_fail(call, BK_ERROR_ARGUMENT, "there is a function '%.48s' already", definition->name);
    else if (environment && !environment_define(environment, definition, text, &fault))
        call_fail_in_text(call, &fault, text);
    return call_end(call);
}

bk_status bk_define_at(const char *site, bk_context cx, const char *name, const char *text) {
    Call call;
    call_begin(&call, site, "define");
    call_context(&call, cx);
    return define(&call, &(Definition){.name = name}, call_text(&call, text));
}

bk_status bk_define_function_at(const char *site, bk_context cx, const char *name, int arity,
                                bk_function function, void *user) {
    Call call;
    call_begin(&call, site, "define_function");
    call_context(&call, cx);
    if (!function)
        call_fail(&call, BK_ERROR_ARGUMENT, "the function is NULL");
    if (arity < 1 || arity > MAX_FUNCTION_ARITY)
        call_fail(&call, BK_ERROR_ARGUMENT, "a function takes 1 to %d arguments, not %d",
                  MAX_FUNCTION_ARITY, arity);
    Definition definition = {.name = name, .arity = arity, .function = function, .user = user};
    return define(&call, &definition, span_of(""));
}
