#include "ref/loop_sampler.h"

#include <string.h>

#include "base/dtype.h"
#include "graph/loop.h"
#include "graph/view.h"
#include "ref/views.h"

/* The elements of a carried array that trips have written. */
typedef struct {
    Map places;
    LIST(int64_t) at;
    LIST(uint64_t) bits;
} Written;

typedef struct {
    Sampler *outer; /* for all that is the same on each trip */
    const Node *loop;
    Indices points;
    Written *written; /* by place */
    bool *is_loaded;
    uint32_t trip;

    Arena arena; /* of one trip */
    Sampler sampler;
    Sample *updates; /* by Node.number */
} LoopSampler;

static Hash key_of(int64_t index) {
    return hash_bytes(&index, sizeof index);
}

static bool load_carried(LoopSampler *job, const Node *carried, Indices at, void *values,
                         bk_error *error) {
    int place = loop_place(job->loop, carried);
    const Written *written = &job->written[place];
    size_t size = dtype_size(carried->dtype);
    const void *initial = NULL;
    for (int64_t i = 0; i < at.count; i++) {
        int found = map_get(&written->places, key_of(at.items[i]));
        if (found == MAP_ABSENT && !initial) {
            Indices lasting = {at.count, arena_copy(job->outer->arena, at.items,
                                                    (size_t)at.count * sizeof(int64_t))};
            initial = ref_sample(job->outer, loop_initial(job->loop, place), lasting, error);
            if (!initial)
                return false;
        }
        copy_element(values, i, found == MAP_ABSENT ? initial : written->bits.items + found,
                     found == MAP_ABSENT ? i : 0, size);
    }
    return true;
}

static bool load(void *state, const Node *node, Indices at, void *values, bk_error *error) {
    LoopSampler *job = state;
    size_t size = dtype_size(node->dtype);
    if (node->kind == NODE_DATA)
        return job->outer->load(job->outer->state, node, at, values, error);
    if (node->kind == NODE_CARRIED)
        return load_carried(job, node, at, values, error);
    for (int64_t i = 0; node->kind == NODE_TRIP && i < at.count; i++)
        copy_element(values, i, &job->trip, 0, size);
    if (node->kind == NODE_TRIP)
        return true;

    const Sample *update = &job->updates[node->number];
    if (!load(job, node->inputs[0], at, values, error))
        return false;
    for (int64_t i = 0; i < at.count; i++)
        for (int64_t k = 0; k < update->at.count; k++)
            if (update->at.items[k] == at.items[i])
                copy_element(values, i, update->values, k, size);
    return true;
}

static Indices own_elements(LoopSampler *job, const Node *array) {
    const Node *points = loop_points(job->loop);
    if (array->count == points->count)
        return job->points;
    int64_t *items = ARENA_NEW(&job->arena, int64_t, job->points.count), position[BK_MAX_RANK];
    for (int64_t i = 0; array->count > 1 && i < job->points.count; i++) {
        Strided strided = strided_broadcast(array, NULL, &points->shape);
        find_position(&points->shape, job->points.items[i], position);
        items[i] = strided_index(&strided, position);
    }
    return (Indices){job->points.count, items};
}

static bool sample_update(LoopSampler *job, const Node *update, bk_error *error) {
    static const int64_t origin = 0;
    Strided starts[MAX_VIEW_INPUTS] = {0};
    for (int k = view_operand_count(update); k < update->input_count; k++)
        if (!(starts[k].elements =
                  ref_sample(&job->sampler, update->inputs[k], (Indices){1, &origin}, error)))
            return false;
    int64_t *places = ARENA_NEW(&job->arena, int64_t, job->points.count), position[BK_MAX_RANK];
    for (int64_t i = 0; i < job->points.count; i++) {
        find_position(&update->inputs[1]->shape, job->points.items[i], position);
        places[i] = ref_locate(update, starts, position);
    }
    const void *values = ref_sample(&job->sampler, update->inputs[1], job->points, error);
    job->updates[update->number] = (Sample){{job->points.count, places}, values};
    return values != NULL;
}

static void write_sample(LoopSampler *job, int place, const Sample *sample) {
    Written *written = &job->written[place];
    Arena *arena = job->outer->arena;
    for (int64_t i = 0; i < sample->at.count; i++) {
        Hash key = key_of(sample->at.items[i]);
        if (map_get(&written->places, key) == MAP_ABSENT) {
            map_put(arena, &written->places, key, written->at.count);
            LIST_PUSH(arena, written->at, sample->at.items[i]);
            LIST_PUSH(arena, written->bits, 0);
        }
        copy_element(written->bits.items + map_get(&written->places, key), 0, sample->values, i,
                     dtype_size(loop_carried(job->loop, place)->dtype));
    }
}

typedef struct {
    const Node *update;
    int place;
} Walk;

/* `walks` is by Node.number, which is an order in which each update can be made. */
static bool make_trip(LoopSampler *job, const Walk *walks, bk_error *error) {
    const Node *loop = job->loop;
    for (int n = 0; n < loop->number; n++)
        if (walks[n].update && !sample_update(job, walks[n].update, error))
            return false;
    Sample *next = ARENA_NEW(&job->arena, Sample, loop_width(loop));
    for (int place = 0; place < loop_width(loop); place++) {
        if (loop_walks(loop, place))
            continue;
        next[place].at = own_elements(job, loop_next(loop, place));
        next[place].values =
            ref_sample(&job->sampler, loop_next(loop, place), next[place].at, error);
        if (!next[place].values)
            return false;
    }
    for (int n = 0; n < loop->number; n++)
        if (walks[n].update)
            write_sample(job, walks[n].place, &job->updates[n]);
    for (int place = 0; place < loop_width(loop); place++)
        write_sample(job, place, &next[place]);
    return true;
}

/* A trip changes nothing where the flag is false, so a first one does no harm. */
static bool goes_on(const LoopSampler *job, int64_t made) {
    const Written *flags = &job->written[LOOP_FLAG];
    bool holds = made == 0 || !loop_is_conditional(job->loop);
    for (int i = 0; i < flags->bits.count; i++)
        holds |= flags->bits.items[i] != 0;
    return holds && made < loop_count(job->loop);
}

static bool make_trips(void *state, bk_error *error) {
    LoopSampler *job = state;
    const Node *loop = job->loop;
    Walk *walks = ARENA_NEW(job->outer->arena, Walk, loop->number);
    job->is_loaded[loop->inputs[LOOP_TRIP]->number] = true;
    for (int place = 0; place < loop_width(loop); place++) {
        job->is_loaded[loop_carried(loop, place)->number] = true;
        for (const Node *step = loop_next(loop, place); step->kind == NODE_UPDATE;
             step = step->inputs[0]) {
            walks[step->number] = (Walk){step, place};
            job->is_loaded[step->number] = true;
        }
    }
    for (int64_t made = 0; goes_on(job, made); made++, job->trip++) {
        arena_reset(&job->arena);
        job->sampler = (Sampler){.arena = &job->arena,
                                 .load = load,
                                 .state = job,
                                 .is_loaded = job->is_loaded,
                                 .work_limit = job->outer->work_limit - job->outer->work};
        bool is_made = make_trip(job, walks, error);
        job->outer->work += job->sampler.work;
        if (!is_made)
            return false;
    }
    return true;
}

static bool make_trips_in_both_arenas(void *state, bk_error *error) {
    LoopSampler *job = state;
    arena_join_run(&job->arena, job->outer->arena);
    return make_trips(job, error);
}

const Sample *ref_sample_loop(Sampler *sampler, const Node *loop, Indices points, bk_error *error) {
    Arena *arena = sampler->arena;
    LoopSampler job = {sampler,
                       loop,
                       points,
                       ARENA_NEW(arena, Written, loop_width(loop)),
                       ARENA_NEW(arena, bool, loop->number),
                       (uint32_t)loop->inputs[LOOP_TRIP]->inputs[0]->bits,
                       .updates = ARENA_NEW(arena, Sample, loop->number)};
    bool is_sampled = arena_run(arena, make_trips_in_both_arenas, &job, error);
    arena_free(&job.arena);
    Sample *samples = is_sampled ? ARENA_NEW(arena, Sample, loop_width(loop)) : NULL;
    for (int place = 0; samples && place < loop_width(loop); place++) {
        const Written *written = &job.written[place];
        size_t size = dtype_size(loop_carried(loop, place)->dtype);
        void *values = arena_allocate(arena, (size_t)written->at.count * size);
        for (int i = 0; i < written->at.count; i++)
            copy_element(values, i, written->bits.items + i, 0, size);
        samples[place] = (Sample){{written->at.count, written->at.items}, values};
    }
    return samples;
}
