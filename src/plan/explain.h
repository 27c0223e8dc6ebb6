/* A plan in words, or as a graph for Graphviz. */
#pragma once

#include "base/text.h"
#include "plan/plan.h"
#include "plan/planner.h"

typedef struct {
    const char *device;
    const char *remarks; /* whole lines, to follow the heading */
    bool as_graphviz;
} ExplainRequest;

/* These draw on the text's arena. */
void explain_plan(Text *text, Planner *planner, const Plan *plan, const ExplainRequest *request);
/* For work that gets no plan. */
void explain_in_a_sentence(Text *text, const char *sentence, const ExplainRequest *request);
