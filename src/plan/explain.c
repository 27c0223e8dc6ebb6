/*
 * Data is named a1, a2, ... and operations v1, v2, ... All words but those of the remarks come
 * from the tables here, from device ids and from identifiers, and need no escapes for Graphviz.
 */
#include "plan/explain.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "graph/names.h"
#include "ref/elementwise.h"

#include "beck/array.h"

static const char *const store_reasons[] = {
    [STORED_RESULT] = "it is asked for, kept, or needed again later",
    [STORED_BY_KIND] = "a long reduction, scan, sort or update is never computed twice",
    [STORED_OPERAND] = "a scan, sort, scatter, sparse product, loop or user's kernel reads it",
    [STORED_FACTOR] = "a matrix product reads each element many times",
    [STORED_BASE] = "a slice of it is replaced",
    [STORED_ASIDE] = "it may come from the array that it overwrites",
    [STORED_FOR_SIZE] = "one kernel would have too much code or too many arguments",
    [STORED_FOR_COPIES] = "its code would be repeated too often",
    [STORED_FOR_NEIGHBOURS] = "it is read at several places, as by a stencil",
    [STORED_FOR_BROADCAST] = "it is broadcast, and costs more to compute again than to load",
    [STORED_FOR_KERNELS] = "it has several users, and costs more to compute again than to load",
    [STORED_FOR_CHECK] = "all its indices must be checked, though only some are used"};

static const char *const apart_reasons[] = {
    [BREAK_OWN_STEP] = "a scan, sort, scatter, set_slice, loop or user's kernel runs alone",
    [BREAK_PRODUCT] = "a matrix product fuses only with elementwise work on its result",
    [BREAK_SHAPE] = "it runs over another shape, or reduces it in another way",
    [BREAK_TOTALS] = "it needs totals that are complete only when that ends",
    [BREAK_NEIGHBOURS] = "it reads results of that at other places than its own",
    [BREAK_UNRELATED] = "it has the shape of the totals there, but uses none",
    [BREAK_FULL] = "that is as large as a kernel may be"};

typedef struct {
    Text *text;
    Planner *planner;
    const Plan *plan;
    const char **names;  /* of values, by node */
    const char **titles; /* of groups */
    int *homes;          /* by node, the group that writes it to memory, or -1 */
    int *listed_in;      /* by node, 1 + the last group that has it in `reads` or `work` */
    IntList reads, work; /* of the group at hand */
} Explainer;

/* Whatever the locale's decimal point. */
static const char *float_text(Arena *arena, double value) {
    char digits[48], *text = arena_allocate(arena, sizeof digits), *to = text;
    snprintf(digits, sizeof digits, "%g", value);
    for (const char *at = digits; *at; at++)
        if (strchr("0123456789+-einfa", *at))
            *to++ = *at;
        else if (to > text && to[-1] != '.')
            *to++ = '.';
    return text;
}

static const char *constant_text(Arena *arena, const Node *node) {
    if (dtype_is_signed(node->dtype))
        return arena_format(arena, "%" PRId64, dtype_signed_value(node->dtype, node->bits));
    if (!dtype_is_float(node->dtype))
        return arena_format(arena, "%" PRIu64, node->bits);
    double value;
    ref_cast(node->dtype, BK_F64, &node->bits, &value, 1);
    return float_text(arena, value);
}

static void name_values(Explainer *explainer) {
    Arena *arena = explainer->text->arena;
    const Planner *planner = explainer->planner;
    int arrays = 0, operations = 0;
    for (int i = 0; i < planner->subgraph->entries.count; i++) {
        const Node *node = planner_node(planner, i);
        explainer->homes[i] = -1;
        if (node->kind == NODE_CONSTANT)
            explainer->names[i] = constant_text(arena, node);
        else if (node_is_pending(node))
            explainer->names[i] = arena_format(arena, "v%d", ++operations);
        else
            explainer->names[i] = arena_format(arena, "a%d", ++arrays);
    }
    for (int group = 0; group < planner->groups.count; group++) {
        const Fusion *fusion = &planner->groups.items[group];
        for (int m = 0; m < fusion->members.count; m++)
            if (fusion->members.items[m].is_output)
                explainer->homes[fusion->members.items[m].node->number] = group;
    }
}

static int compare_ints(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void list_once(Explainer *explainer, int group, IntList *list, int node) {
    if (explainer->listed_in[node] <= group &&
        planner_node(explainer->planner, node)->kind != NODE_CONSTANT)
        LIST_PUSH(explainer->text->arena, *list, node);
    explainer->listed_in[node] = group + 1;
}

/* Members come first, so that one which another reads is not taken for an input. */
static void survey(Explainer *explainer, int group) {
    const Fusion *fusion = &explainer->planner->groups.items[group];
    explainer->reads.count = explainer->work.count = 0;
    for (int m = 0; m < fusion->members.count; m++)
        list_once(explainer, group, &explainer->work, fusion->members.items[m].node->number);
    for (int m = 0; m < fusion->members.count; m++) {
        const Expression *expression =
            expression_of(explainer->planner, fusion->members.items[m].node);
        for (int i = 0; i < expression->inlined.count; i++)
            list_once(explainer, group, &explainer->work, expression->inlined.items[i]);
        for (int i = 0; i < expression->reads.count; i++)
            list_once(explainer, group, &explainer->reads, expression->reads.items[i].node);
    }
    if (explainer->work.count > 1)
        qsort(explainer->work.items, (size_t)explainer->work.count, sizeof(int), compare_ints);
}

static void write_type(Text *text, const Node *node) {
    text_format(text, "%s %s", bk_dtype_name(node->dtype), shape_text(&node->shape).text);
}

static void write_operation(const Explainer *explainer, const Node *node) {
    text_format(explainer->text, "%s = %s(", explainer->names[node->number], node_name(node));
    for (int k = 0; k < node->input_count; k++)
        text_format(explainer->text, "%s%s", k ? ", " : "",
                    explainer->names[node->inputs[k]->number]);
    text_add(explainer->text, ")");
}

static const Node *leader_of(const Explainer *explainer, int group) {
    return explainer->planner->groups.items[group].members.items[0].node;
}

/* The results of a user's kernel or a loop are groups of their own only here, and are shown
 * as its. */
static bool is_step(const Explainer *explainer, int group) {
    NodeKind kind = leader_of(explainer, group)->kind;
    return kind != NODE_RESULT && kind != NODE_FINAL;
}

static int shown_as(const Explainer *explainer, int group) {
    return is_step(explainer, group)
               ? group
               : explainer->homes[leader_of(explainer, group)->inputs[0]->number];
}

/* Returns the number of kernels. Groups that share one are its passes. */
static int name_groups(Explainer *explainer) {
    const IntList *steps = &explainer->planner->steps;
    int kernels = 0;
    for (int group = 0, pass = 0; group < steps->count; group++) {
        pass = group > 0 && steps->items[group - 1] == steps->items[group] ? pass + 1 : 1;
        kernels += pass == 1 && is_step(explainer, group);
        bool has_passes = pass > 1 || (group + 1 < steps->count &&
                                       steps->items[group + 1] == steps->items[group]);
        Arena *arena = explainer->text->arena;
        explainer->titles[group] = has_passes
                                       ? arena_format(arena, "pass %d of kernel %d", pass, kernels)
                                       : arena_format(arena, "kernel %d", kernels);
    }
    return kernels;
}

static void write_title(const Explainer *explainer, int group, const char *line_break) {
    Text *text = explainer->text;
    const Schedule *schedule =
        &explainer->plan->steps.items[explainer->planner->steps.items[group]].schedule;
    text_format(text, "%s: ", explainer->titles[group]);
    if (schedule->launches.count == 1)
        text_add(text, schedule->launches.items[0]->name);
    else
        text_add(text, node_name(leader_of(explainer, group)));
    const Node *leader = leader_of(explainer, group);
    Domain domain = leader->kind == NODE_LOOP ? node_domain(loop_points(leader))
                                              : explainer->planner->groups.items[group].domain;
    text_format(text, " over %s", shape_text(&domain.shape).text);
    if (leader->kind == NODE_LOOP && leader->inputs[LOOP_COUNT]->kind == NODE_CONSTANT)
        text_format(text, ", for %" PRId64 " trips", loop_count(leader));
    if (schedule->launches.count > 1)
        text_format(text, ", in %d launches", schedule->launches.count);
    FusionBreak fusion_break = explainer->planner->breaks.items[group];
    if (fusion_break.reason != NOT_APART)
        text_format(text, "%sapart from %s: %s", line_break,
                    explainer->titles[shown_as(explainer, fusion_break.group)],
                    apart_reasons[fusion_break.reason]);
}

static void write_step_as_text(const Explainer *explainer, int group) {
    Text *text = explainer->text;
    if (is_step(explainer, group)) {
        text_add(text, "\n");
        write_title(explainer, group, "\n  ");
        text_add(text, "\n");
    }
    for (int i = 0; is_step(explainer, group) && i < explainer->reads.count; i++) {
        text_format(text, "  reads  %s: ", explainer->names[explainer->reads.items[i]]);
        write_type(text, planner_node(explainer->planner, explainer->reads.items[i]));
        text_add(text, "\n");
    }
    for (int i = 0; i < explainer->work.count; i++) {
        const Node *node = planner_node(explainer->planner, explainer->work.items[i]);
        bool is_written = explainer->homes[node->number] == group && !node_is_call(node);
        text_add(text, is_written ? "  writes " : "         ");
        write_operation(explainer, node);
        if (is_written) {
            text_add(text, ": ");
            write_type(text, node);
            text_format(text, ", since %s",
                        store_reasons[explainer->planner->reasons[node->number]]);
        }
        text_add(text, "\n");
    }
}

/* An operation that several kernels compute is drawn in each. */
static void write_vertex_id(const Explainer *explainer, int node, int group) {
    if (explainer->planner->is_stored[node])
        text_add(explainer->text, explainer->names[node]);
    else
        text_format(explainer->text, "%s_%d", explainer->names[node], group);
}

static void write_vertex(const Explainer *explainer, const Node *node, int group) {
    Text *text = explainer->text;
    text_add(text, "    ");
    write_vertex_id(explainer, node->number, group);
    text_add(text, " [label=\"");
    write_operation(explainer, node);
    if (explainer->homes[node->number] != group || node_is_call(node)) {
        text_add(text, "\"];\n");
        return;
    }
    text_add(text, "\\n");
    write_type(text, node);
    text_format(text, "\\nstored: %s\", shape=box, style=filled];\n",
                store_reasons[explainer->planner->reasons[node->number]]);
}

static void write_edges(const Explainer *explainer, const Node *node, int group) {
    for (int k = 0; k < node->input_count; k++) {
        if (node->inputs[k]->kind == NODE_CONSTANT)
            continue;
        text_add(explainer->text, "  ");
        write_vertex_id(explainer, node->inputs[k]->number, group);
        text_add(explainer->text, " -> ");
        write_vertex_id(explainer, node->number, group);
        text_add(explainer->text, ";\n");
    }
}

static void write_step_as_cluster(const Explainer *explainer, int group) {
    Text *text = explainer->text;
    text_format(text, "  subgraph cluster_%d {\n", shown_as(explainer, group));
    if (is_step(explainer, group)) {
        text_add(text, "    label=\"");
        write_title(explainer, group, "\\n");
        text_add(text, "\";\n");
    }
    for (int i = 0; i < explainer->work.count; i++)
        write_vertex(explainer, planner_node(explainer->planner, explainer->work.items[i]), group);
    text_add(text, "  }\n");
    for (int i = 0; i < explainer->work.count; i++)
        write_edges(explainer, planner_node(explainer->planner, explainer->work.items[i]), group);
}

static void write_data_vertices(const Explainer *explainer) {
    for (int i = 0; i < explainer->planner->subgraph->entries.count; i++) {
        const Node *node = planner_node(explainer->planner, i);
        if (node->kind != NODE_DATA)
            continue;
        const char *name = explainer->names[i];
        text_format(explainer->text, "  %s [label=\"%s\\n", name, name);
        write_type(explainer->text, node);
        text_add(explainer->text, "\", shape=box, style=filled];\n");
    }
}

static void write_heading(Text *text, const char *sentence, const ExplainRequest *request) {
    if (!request->as_graphviz) {
        text_format(text, "%s\n%s", sentence, request->remarks);
        return;
    }
    text_format(text, "digraph plan {\n  labelloc=t;\n  label=\"%s", sentence);
    for (const char *at = request->remarks; *at; at++) {
        if (at == request->remarks || at[-1] == '\n')
            text_add(text, "\\n");
        if (*at != '\n')
            text_format(text, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    }
    text_add(text, "\";\n");
}

void explain_in_a_sentence(Text *text, const char *sentence, const ExplainRequest *request) {
    write_heading(text, sentence, request);
    text_add(text, request->as_graphviz ? "}\n" : "");
}

void explain_plan(Text *text, Planner *planner, const Plan *plan, const ExplainRequest *request) {
    int count = planner->subgraph->entries.count;
    Explainer explainer = {.text = text,
                           .planner = planner,
                           .plan = plan,
                           .names = ARENA_NEW(text->arena, const char *, count),
                           .titles = ARENA_NEW(text->arena, const char *, planner->groups.count),
                           .homes = ARENA_NEW(text->arena, int, count),
                           .listed_in = ARENA_NEW(text->arena, int, count)};
    name_values(&explainer);
    int steps = name_groups(&explainer);
    write_heading(text,
                  arena_format(text->arena, "%d kernel%s on %s.", steps, steps == 1 ? "" : "s",
                               request->device),
                  request);
    if (request->as_graphviz)
        write_data_vertices(&explainer);
    for (int group = 0; group < planner->groups.count; group++) {
        survey(&explainer, group);
        (request->as_graphviz ? write_step_as_cluster : write_step_as_text)(&explainer, group);
    }
    text_add(text, request->as_graphviz ? "}\n" : "");
}
