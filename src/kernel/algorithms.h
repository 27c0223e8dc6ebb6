/*
 * The recipes of the nodes that are algorithms of their own. The node is not empty. Step input i is
 * its input i, stored row-major and never a constant, and output 0 is the node.
 */
#pragma once

#include "kernel/recipe.h"

void scan_recipe(Recipe *recipe, const Node *node);
void sort_recipe(Recipe *recipe, const Node *node);
void compact_recipe(Recipe *recipe, const Node *node);
void scatter_recipe(Recipe *recipe, const Node *node);
