/*
 *   formula    = [ "(" names ")" "->" ] { statement ";" } ( statement | results ) [ ";" ]
 *   statement  = name [ subscripts ] "=" expression
 *   results    = expression { "," expression }
 *   expression = { prefix } operand { ( binary | "?" expression ":" ) { prefix } operand }
 *   operand    = primary { subscripts | "." name [ arguments ] }
 *   primary    = number | string | name [ arguments ] | "(" items ")" | "[" items "]"
 *
 * Operators wait on a stack until their operands are emitted, so only nesting recurses.
 */
#include "base/numbers.h"
#include "formula/constants.h"
#include "formula/definition.h"
#include "formula/functions.h"
#include "formula/lexer.h"
#include "formula/program.h"
#include "formula/spelling.h"

#include "beck/formula.h"

typedef enum {
    LEVEL_CONDITIONAL,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_EQUALITY,
    LEVEL_ORDER,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_PREFIX,
    LEVEL_POWER
} Level;

typedef struct {
    const char *symbol;
    Level level;
    const char *function;
} Operator;

/* clang-format off */
static const Operator binary_operators[] = {
    {"*",  LEVEL_PRODUCT,  "mul"},         {"/",  LEVEL_PRODUCT,     "div"},
    {"%",  LEVEL_PRODUCT,  "rem"},         {"@",  LEVEL_PRODUCT,     "matmul"},
    {"//", LEVEL_PRODUCT,  "floor_div"},   {"mod", LEVEL_PRODUCT,    "mod"},
    {"+",  LEVEL_SUM,      "add"},         {"-",  LEVEL_SUM,         "sub"},
    {"<<", LEVEL_SHIFT,    "shift_left"},  {">>", LEVEL_SHIFT,       "shift_right"},
    {"<",  LEVEL_ORDER,    "lt"},          {"<=", LEVEL_ORDER,       "le"},
    {">",  LEVEL_ORDER,    "gt"},          {">=", LEVEL_ORDER,       "ge"},
    {"==", LEVEL_EQUALITY, "eq"},          {"!=", LEVEL_EQUALITY,    "ne"},
    {"&",  LEVEL_BIT_AND,  "bit_and"},     {"^",  LEVEL_BIT_XOR,     "bit_xor"},
    {"|",  LEVEL_BIT_OR,   "bit_or"},      {"&&", LEVEL_AND,         "logical_and"},
    {"||", LEVEL_OR,       "logical_or"},  {"?",  LEVEL_CONDITIONAL, "where"},
    {"**", LEVEL_POWER,    "**"},
};
static const Operator prefix_operators[] = {
    {"-", LEVEL_PREFIX, "neg"}, {"!", LEVEL_PREFIX, "logical_not"}, {"~", LEVEL_PREFIX, "bit_not"},
};
/* clang-format on */

static const struct {
    const char *word, *instead;
} python_words[] = {{"and", "a && b"}, {"or", "a || b"}, {"not", "!a"}, {"if", "c ? a : b"}};

typedef struct {
    const Operator *operation;
    int at;
} Waiting;

typedef struct {
    Arena *arena;
    const Definition *definitions;
    Program *program;
    Fault *fault;
    Lexer lexer;
    Token token;
    LIST(Waiting) waiting;
    int nesting;
    int height; /* of the stack of values, after the code so far */
} Parser;

static bool parse_expression(Parser *parser);

static bool advance(Parser *parser) {
    return lexer_next(&parser->lexer, &parser->token);
}

static bool sees(const Parser *parser, const char *symbol) {
    return parser->token.kind == TOKEN_SYMBOL && span_is(parser->token.text, symbol);
}

/* Whether a name and then '=' come next. */
static bool sees_naming(const Parser *parser) {
    Parser ahead = *parser;
    return ahead.token.kind == TOKEN_NAME && advance(&ahead) && sees(&ahead, "=");
}

static bool refuse_python_word(Parser *parser) {
    const Token *token = &parser->token;
    for (int i = 0; token->kind == TOKEN_NAME && i < COUNT_OF(python_words); i++)
        if (span_is(token->text, python_words[i].word))
            return FAULT(parser->fault, token->at, "there is no '%s': write %s",
                         python_words[i].word, python_words[i].instead);
    return true;
}

static bool expected(Parser *parser, const char *what) {
    const Token *token = &parser->token;
    if (token->kind == TOKEN_END)
        return FAULT(parser->fault, token->at, "expected %s, but the formula ends", what);
    return refuse_python_word(parser) &&
           FAULT(parser->fault, token->at, "expected %s before '%.*s'%s", what,
                 SPAN_TEXT(token->text), sees(parser, "=") ? "; to compare, write '=='" : "");
}

static bool emit(Parser *parser, Instruction instruction) {
    Program *program = parser->program;
    LIST_PUSH(parser->arena, program->code, instruction);
    parser->height += (instruction.action != DO_STORE) - instruction.count;
    program->stack_size = (int)max_i64(program->stack_size, parser->height);
    return true;
}

static bool emit_plain(Parser *parser, Action action, int at, int count) {
    return emit(parser, (Instruction){.action = action, .at = at, .count = count});
}

/* Passes the token that opens a nested part. */
static bool open_nest(Parser *parser) {
    if (++parser->nesting > BK_FORMULA_MAX_NESTING)
        return FAULT(parser->fault, parser->token.at, "nested more than %d deep",
                     BK_FORMULA_MAX_NESTING);
    return advance(parser);
}

static bool close_nest(Parser *parser, const char *symbol, int opened_at) {
    parser->nesting--;
    if (sees(parser, symbol))
        return advance(parser);
    if (parser->token.kind == TOKEN_END)
        return FAULT(parser->fault, opened_at, "this '%c' lacks its '%s'",
                     parser->program->text.start[opened_at], symbol);
    return expected(parser, arena_format(parser->arena, "an operator or '%s'", symbol));
}

/* What is known of a bracketed list with commas. */
typedef struct {
    const ArrayFunction *function; /* that takes the items as arguments, or NULL */
    int count;
    bool has_comma, has_keyword;
} Items;

static bool parse_items(Parser *parser, const char *closer, bool (*parse_item)(Parser *, Items *),
                        Items *items) {
    int opened_at = parser->token.at;
    if (!open_nest(parser))
        return false;
    while (!sees(parser, closer) && parser->token.kind != TOKEN_END) {
        if (!parse_item(parser, items))
            return false;
        items->count++;
        if (!sees(parser, ","))
            break;
        items->has_comma = true;
        if (!advance(parser))
            return false;
    }
    return close_nest(parser, closer, opened_at);
}

static bool parse_element(Parser *parser, Items *items) {
    (void)items;
    return parse_expression(parser);
}

static bool parse_argument(Parser *parser, Items *items) {
    Token name = parser->token;
    if (!sees_naming(parser))
        return items->has_keyword
                   ? FAULT(parser->fault, name.at, "after a named argument, all need names")
                   : parse_expression(parser);
    items->has_keyword = true;
    Instruction keyword = {.action = DO_KEYWORD, .at = name.at, .count = 1};
    return function_find_parameter(items->function, name.text, &keyword, parser->fault) &&
           advance(parser) && advance(parser) && parse_expression(parser) && emit(parser, keyword);
}

/* The last instruction before those that compute the value of `last`. */
static const Instruction *before_operands(const Instruction *last) {
    for (int owed = 1; owed > 0; last--)
        owed += last->count - 1;
    return last;
}

/* What the arguments just emitted spell: `x` for x and x[i], and otherwise "". */
static const Span *names_of_arguments(const Parser *parser, int count) {
    const Program *program = parser->program;
    Span *names = ARENA_NEW(parser->arena, Span, count + 1);
    const Instruction *last = NULL;
    for (int i = count - 1; i >= 0; i--) {
        last = last ? before_operands(last) : &program->code.items[program->code.count - 1];
        bool has_name = last->action == DO_LOAD || (last->action == DO_INDEX && last->name >= 0);
        names[i] = has_name ? program->names.items[last->name].text : span_of("");
    }
    return names;
}

/* At the '('. The `x` of x.f() is an argument that is emitted already. */
static bool parse_call(Parser *parser, const Token *name, int emitted) {
    Instruction call = {.at = name->at};
    if (!function_find(name->text, parser->definitions, &call, parser->fault))
        return false;
    Items items = {.function = call.action == DO_CALL ? call.callee.function : NULL,
                   .count = emitted};
    if (!parse_items(parser, ")", parse_argument, &items))
        return false;
    call.count = items.count;
    int arity = call.action == DO_APPLY    ? op_infos[call.op].arity
                : call.action == DO_EXPAND ? call.definition->arity
                                           : call.count;
    if (call.count != arity)
        return FAULT(parser->fault, name->at, "%.*s takes %d argument%s, not %d",
                     SPAN_TEXT(name->text), arity, arity == 1 ? "" : "s", call.count);
    const Program *callee = call.action == DO_EXPAND ? call.definition->program : NULL;
    if (callee &&
        !spelling_check_call(callee, names_of_arguments(parser, arity), name->at, parser->fault))
        return false;
    return emit(parser, call);
}

static bool parse_bound(Parser *parser) {
    if (sees(parser, ":") || sees(parser, ",") || sees(parser, "]"))
        return emit_plain(parser, DO_NONE, parser->token.at, 0);
    return parse_expression(parser);
}

static bool parse_subscript(Parser *parser, Items *items) {
    (void)items;
    int at = parser->token.at;
    if (sees(parser, "..."))
        return emit_plain(parser, DO_ELLIPSIS, at, 0) && advance(parser);
    if (!(sees(parser, ":") ? parse_bound(parser) : parse_expression(parser)))
        return false;
    if (!sees(parser, ":"))
        return true;
    return advance(parser) && parse_bound(parser) &&
           (sees(parser, ":") ? advance(parser) && parse_bound(parser)
                              : emit_plain(parser, DO_NONE, at, 0)) &&
           emit_plain(parser, DO_RANGE, at, 3);
}

static bool parse_subscripts(Parser *parser) {
    const Program *program = parser->program;
    const Instruction *base = &program->code.items[program->code.count - 1];
    /* The name is for parse_statement, should an '=' follow. */
    Instruction index = {.action = DO_INDEX,
                         .at = parser->token.at,
                         .name = base->action == DO_LOAD ? base->name : -1};
    Items items = {0};
    if (!parse_items(parser, "]", parse_subscript, &items))
        return false;
    if (items.count == 0)
        return FAULT(parser->fault, index.at, "expected a subscript between the brackets");
    if (items.count == 1 && items.has_comma) /* x[(0, 1),] has one subscript, not two */
        emit_plain(parser, DO_TUPLE, index.at, 1);
    index.count = 1 + items.count;
    return emit(parser, index);
}

static bool parse_member(Parser *parser) {
    if (!advance(parser))
        return false;
    Token name = parser->token;
    if (name.kind != TOKEN_NAME)
        return expected(parser, "a name, such as T or shape,");
    if (!advance(parser))
        return false;
    if (sees(parser, "("))
        return parse_call(parser, &name, 1);
    Instruction call = {.at = name.at, .count = 1};
    return function_find_attribute(name.text, &call, parser->fault) && emit(parser, call);
}

/* Its place among the program's names, to which it is added if it is new. */
static int place_of_name(Parser *parser, Span text) {
    Program *program = parser->program;
    int place = program_find_name(program, text);
    if (place != MAP_ABSENT)
        return place;
    map_put(parser->arena, &program->name_places, span_hash(text), program->names.count);
    LIST_PUSH(parser->arena, program->names,
              (Name){.text = text, .constant = constant_named(text)});
    return program->names.count - 1;
}

static bool emit_load(Parser *parser, const Token *token) {
    int place = place_of_name(parser, token->text);
    Name *name = &parser->program->names.items[place];
    if (!name->is_assigned && !name->is_free) {
        name->is_free = true;
        name->at = token->at;
    }
    return emit(parser, (Instruction){.action = DO_LOAD, .at = token->at, .name = place});
}

static bool parse_list(Parser *parser, bool is_square) {
    int at = parser->token.at;
    Items items = {0};
    if (!parse_items(parser, is_square ? "]" : ")", parse_element, &items))
        return false;
    bool is_grouping = !is_square && items.count == 1 && !items.has_comma;
    return is_grouping || emit_plain(parser, is_square ? DO_LIST : DO_TUPLE, at, items.count);
}

static bool parse_primary(Parser *parser) {
    Token token = parser->token;
    switch (token.kind) {
    case TOKEN_INTEGER:
        emit(parser, (Instruction){.action = DO_INTEGER, .at = token.at, .integer = token.integer});
        return advance(parser);
    case TOKEN_REAL:
        emit(parser, (Instruction){.action = DO_REAL, .at = token.at, .real = token.real});
        return advance(parser);
    case TOKEN_STRING:
        emit(parser, (Instruction){.action = DO_WORD, .at = token.at, .word = token.text});
        return advance(parser);
    case TOKEN_NAME:
        return refuse_python_word(parser) && advance(parser) &&
               (sees(parser, "(") ? parse_call(parser, &token, 0) : emit_load(parser, &token));
    default:
        if (sees(parser, "(") || sees(parser, "["))
            return parse_list(parser, sees(parser, "["));
        return expected(parser, "a value");
    }
}

static const Operator *seen_operator(const Parser *parser, const Operator *table, int count) {
    const Token *token = &parser->token;
    for (int i = 0; i < count && token->kind != TOKEN_STRING && token->kind != TOKEN_END; i++)
        if (span_is(token->text, table[i].symbol))
            return &table[i];
    return NULL;
}

static void postpone(Parser *parser, const Operator *operation) {
    LIST_PUSH(parser->arena, parser->waiting, (Waiting){operation, parser->token.at});
}

static bool parse_operand(Parser *parser) {
    for (;;) {
        const Operator *prefix =
            seen_operator(parser, prefix_operators, COUNT_OF(prefix_operators));
        if (prefix)
            postpone(parser, prefix);
        else if (!sees(parser, "+"))
            break;
        if (!advance(parser))
            return false;
    }
    bool parsed = parse_primary(parser);
    while (parsed && (sees(parser, "[") || sees(parser, ".")))
        parsed = sees(parser, "[") ? parse_subscripts(parser) : parse_member(parser);
    return parsed;
}

/* Emits the operators above `floor` that take their operands before `next` does; all, for NULL. */
static bool emit_waiting(Parser *parser, int floor, const Operator *next) {
    for (; parser->waiting.count > floor; parser->waiting.count--) {
        Waiting top = parser->waiting.items[parser->waiting.count - 1];
        Level level = top.operation->level;
        if (next &&
            (level < next->level || level == LEVEL_CONDITIONAL || next->level == LEVEL_POWER))
            break;
        if (next && level == next->level && (level == LEVEL_ORDER || level == LEVEL_EQUALITY))
            return FAULT(parser->fault, parser->token.at,
                         "comparisons do not chain: write a %s b && b %s c", top.operation->symbol,
                         next->symbol);
        int count = level == LEVEL_PREFIX ? 1 : level == LEVEL_CONDITIONAL ? 3 : 2;
        Instruction operation = {.at = top.at, .count = count};
        if (!function_find(span_of(top.operation->function), NULL, &operation, parser->fault))
            return false;
        emit(parser, operation);
    }
    return true;
}

static bool parse_expression(Parser *parser) {
    int floor = parser->waiting.count;
    for (;;) {
        if (!parse_operand(parser))
            return false;
        const Operator *next = seen_operator(parser, binary_operators, COUNT_OF(binary_operators));
        if (!emit_waiting(parser, floor, next))
            return false;
        if (!next)
            return true;
        postpone(parser, next);
        int at = parser->token.at;
        bool passed =
            next->level == LEVEL_CONDITIONAL
                ? open_nest(parser) && parse_expression(parser) && close_nest(parser, ":", at)
                : advance(parser);
        if (!passed)
            return false;
    }
}

static bool emit_store(Parser *parser, int name, int at) {
    parser->program->names.items[name].is_assigned = true;
    return emit(parser, (Instruction){.action = DO_STORE, .at = at, .count = 1, .name = name});
}

/* After an expression, at an '=' that makes it a target. */
static bool parse_update(Parser *parser, int at) {
    Program *program = parser->program;
    Instruction update = program->code.items[program->code.count - 1];
    if (update.action != DO_INDEX || update.name < 0)
        return FAULT(
            parser->fault, parser->token.at,
            "only a name, or a name with subscripts, can be assigned; to compare, write '=='");
    program->code.count--;
    parser->height += update.count - 1;
    update.action = DO_SET_INDEX;
    update.count++;
    return advance(parser) && parse_expression(parser) && emit(parser, update) &&
           emit_store(parser, update.name, at);
}

/* An assignment leaves the stack empty, and results stay on it. */
static bool parse_statement(Parser *parser) {
    int at = parser->program->results_at = parser->token.at;
    if (sees_naming(parser)) {
        int name = place_of_name(parser, parser->token.text);
        return refuse_python_word(parser) && advance(parser) && advance(parser) &&
               parse_expression(parser) && emit_store(parser, name, at);
    }
    bool parsed = parse_expression(parser);
    if (parsed && sees(parser, "="))
        return parse_update(parser, at);
    while (parsed && sees(parser, ","))
        parsed = advance(parser) && parse_expression(parser);
    return parsed;
}

static bool parse_statements(Parser *parser) {
    Program *program = parser->program;
    do {
        if (parser->height > 0)
            return FAULT(parser->fault, program->results_at,
                         "this value is never used: before a ';' write name = ...");
        if (!parse_statement(parser))
            return false;
        if (parser->token.kind != TOKEN_END &&
            !(sees(parser, ";") ? advance(parser) : expected(parser, "an operator or ';'")))
            return false;
    } while (parser->token.kind != TOKEN_END);

    if (parser->height == 0) {
        int assigned = program->code.items[program->code.count - 1].name;
        emit(parser, (Instruction){.action = DO_LOAD, .at = program->results_at, .name = assigned});
    }
    program->result_count = parser->height;
    return true;
}

static bool sees_parameter_list(const Parser *parser) {
    Parser ahead = *parser;
    if (!sees(&ahead, "("))
        return false;
    do {
        if (!advance(&ahead) || (ahead.token.kind == TOKEN_NAME && !advance(&ahead)))
            return false;
    } while (sees(&ahead, ","));
    return sees(&ahead, ")") && advance(&ahead) && sees(&ahead, "->");
}

static bool parse_parameter(Parser *parser, Items *items) {
    Program *program = parser->program;
    const Token *token = &parser->token;
    if (token->kind != TOKEN_NAME)
        return expected(parser, "a name");
    int place = place_of_name(parser, token->text);
    if (place < items->count)
        return FAULT(parser->fault, token->at, "'%.*s' is listed twice", SPAN_TEXT(token->text));
    program->names.items[place].is_free = true;
    program->names.items[place].at = token->at;
    LIST_PUSH(parser->arena, program->parameters, place);
    return advance(parser);
}

static bool parse_formula(Parser *parser) {
    Program *program = parser->program;
    if (!advance(parser))
        return false;

    program->lists_parameters = sees_parameter_list(parser);
    if (program->lists_parameters &&
        !(parse_items(parser, ")", parse_parameter, &(Items){0}) && advance(parser)))
        return false;
    int listed = program->parameters.count;
    if (!parse_statements(parser))
        return false;
    for (int i = listed; i < program->names.count; i++) {
        const Name *name = &program->names.items[i];
        if (!name->is_free || name->constant >= 0)
            continue;
        if (program->lists_parameters)
            return FAULT(parser->fault, name->at,
                         "'%.*s' is not among the names listed before '->'", SPAN_TEXT(name->text));
        LIST_PUSH(parser->arena, program->parameters, i);
    }
    return true;
}

Program *program_parse(Arena *arena, Span text, const Definition *definitions, Fault *fault) {
    Program *program = ARENA_NEW(arena, Program, 1);
    program->text = (Span){arena_copy(arena, text.start, (size_t)text.length), text.length};
    Parser parser = {.arena = arena,
                     .definitions = definitions,
                     .program = program,
                     .fault = fault,
                     .lexer = {.fault = fault, .text = program->text}};
    return parse_formula(&parser) ? program : NULL;
}
