#include "runtime/memory/reuse.h"

/* A pooled buffer this small is had for less than it takes to find a dying one. */
enum { LEAST_BYTES = 4096 };
/* A smaller copy is worth keeping, in case the device fails. */
enum { LEAST_SHED_BYTES = 1 << 20 };

static Node *node_at(const Subgraph *subgraph, int number) {
    return subgraph->entries.items[number].node;
}

/* Drops the references that committing the outputs would, and returns how many nodes let go.
 * The outputs are held meanwhile, since one that only another needs must not let go twice. */
static int rehearse_commit(Node **dying, const Step *step, const Subgraph *subgraph) {
    int count = 0;
    for (int i = 0; i < step->outputs.count; i++)
        dying[count++] = node_retain(node_at(subgraph, step->outputs.items[i].node));
    for (int i = 0; i < count; i++)
        for (int k = 0; k < dying[i]->input_count; k++)
            if (--dying[i]->inputs[k]->references == 0)
                dying[count++] = dying[i]->inputs[k];
    return count;
}

static void undo_rehearsal(Node **dying, int count, const Step *step) {
    for (int i = 0; i < step->outputs.count; i++)
        dying[i]->references--;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < dying[i]->input_count; k++)
            dying[i]->inputs[k]->references++;
}

/* Claiming a buffer adds a reference, so none is claimed twice. */
static Buffer *claim(const Node *input, const Device *device) {
    if (input->kind != NODE_DATA || input->references > 0 || input->buffer->references > 1 ||
        !buffer_is_private(input->buffer, device))
        return NULL;
    input->buffer->references++;
    return input->buffer;
}

static Buffer *claim_base(const Step *step, int input, const Subgraph *subgraph,
                          const Device *device) {
    int base = step->inputs.items[input].node;
    for (int i = 0; i < step->inputs.count; i++)
        if (i != input && step->inputs.items[i].node == base)
            return NULL;
    return claim(node_at(subgraph, base), device);
}

/* Compilers take arrays of different types to lie apart, and may store to one before they load. */
static Buffer *claim_for(const Node *output, const Step *step, const Subgraph *subgraph,
                         const Device *device) {
    Buffer *buffer = NULL;
    for (int i = 0; i < step->inputs.count && !buffer; i++) {
        const Node *input = node_at(subgraph, step->inputs.items[i].node);
        if (step->inputs.items[i].is_read_in_place && input->count == output->count &&
            input->dtype == output->dtype)
            buffer = claim(input, device);
    }
    return buffer;
}

void claim_dying_inputs(LoadedPlan *loaded, const Step *step, const Subgraph *subgraph) {
    /* A step that may fail must leave its inputs as they were. */
    bool is_worthwhile = false;
    for (int i = 0; i < step->outputs.count; i++)
        is_worthwhile |=
            step_base(step, i) >= 0 ||
            (step->outputs.items[i].may_overwrite &&
             node_bytes(node_at(subgraph, step->outputs.items[i].node)) >= LEAST_BYTES);
    if (!is_worthwhile || step->gathers.count > 0)
        return;

    int count = rehearse_commit(loaded->dying, step, subgraph);
    for (int i = 0; i < step->outputs.count; i++)
        if (step_base(step, i) >= 0)
            loaded->outputs[i] = claim_base(step, step_base(step, i), subgraph, loaded->device);
        else if (step->outputs.items[i].may_overwrite)
            loaded->outputs[i] = claim_for(node_at(subgraph, step->outputs.items[i].node), step,
                                           subgraph, loaded->device);
    undo_rehearsal(loaded->dying, count, step);
}

void spoil_claimed_inputs(const LoadedPlan *loaded, const Step *step) {
    for (int i = 0; i < step->outputs.count; i++)
        if (loaded->outputs[i] && loaded->outputs[i]->references > 1)
            buffer_spoil(loaded->outputs[i], loaded->device);
}

void shed_spare_copies(const Subgraph *subgraph, const Node *input, const Device *device) {
    Buffer *buffer = input->buffer;
    if (buffer->bytes >= LEAST_SHED_BYTES && buffer->references == 1 &&
        !subgraph->entries.items[input->number].outlives)
        buffer_written(buffer, device);
}
