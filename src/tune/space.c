#include "tune/space.h"

#include <math.h>

#include "tune/messages.h"

/* A candidate's promise is its nearness to a fast one. These are in changes of one parameter. */
static const double cost_of_doubling = 0.3, cost_of_being_twice_as_slow = 8;

/* Variants that differ only in what this work ignores are the same kernel. */
static bool is_repetition(const SearchSpace *space, const Variant *variant) {
    const Family *family = family_of(variant);
    for (int i = 0; i < family->parameter_count; i++)
        if (family->parameters[i].ignored_by & WORK_BIT(space->class.kind) &&
            variant->values[i] != space->default_variant.values[i])
            return true;
    return variant_equal(variant, &space->default_variant);
}

void space_fill(Arena *arena, SearchSpace *space, const Target *target) {
    LIST_PUSH(arena, space->candidates, (Candidate){.variant.family = NO_FAMILY});
    for (FamilyId id = NO_FAMILY + 1; id < FAMILY_END; id++) {
        for (int64_t number = 0, size = family_size(id); number < size; number++) {
            Variant variant = family_member(id, number);
            if (variant_suits(&variant, target, &space->class) && !is_repetition(space, &variant))
                LIST_PUSH(arena, space->candidates, (Candidate){.variant = variant});
        }
    }
}

static void forget(SearchSpace *space) {
    for (int i = 0; i < space->candidates.count; i++) {
        Candidate *candidate = &space->candidates.items[i];
        *candidate = (Candidate){candidate->variant, .is_checked = candidate->is_checked};
    }
}

/* A fault holds for the whole class, but a time only for its own shape. */
static void learn_of(Candidate *candidate, const JournalEntry *entry, bool is_same_work) {
    candidate->is_missing = entry->kind == ENTRY_STARTED;
    candidate->is_rejected |= entry->kind == ENTRY_REJECTED;
    if (entry->kind == ENTRY_TIMED && is_same_work)
        candidate->nanoseconds = entry->nanoseconds;
}

void space_learn(SearchSpace *space, const JournalEntries *entries) {
    forget(space);
    for (int e = 0; e < entries->count; e++) {
        const JournalEntry *entry = &entries->items[e];
        if (!work_equal(&entry->class, &space->class))
            continue;
        space->ended_compiling = entry->kind == ENTRY_COMPILING;
        if (entry->kind == ENTRY_RESET)
            forget(space);
        if (entry->kind == ENTRY_RESET || entry->kind == ENTRY_COMPILING)
            continue;
        for (int i = 0; i < space->candidates.count; i++) {
            Candidate *candidate = &space->candidates.items[i];
            bool is_named = variant_equal(&candidate->variant, &entry->variant);
            if (entry->kind == ENTRY_CHOSEN)
                candidate->is_chosen = is_named;
            else if (is_named)
                learn_of(candidate, entry, work_equal(&entry->work, &space->work));
        }
    }
}

/* The best few of many, by a score of which less is better. */
typedef struct {
    int most, count;
    Candidate **found;
    double scores[MAX_BATCH];
} Ranking;

static void rank(Ranking *ranking, Candidate *candidate, double score) {
    int place = ranking->count;
    ranking->count += ranking->count < ranking->most;
    for (; place > 0 && ranking->scores[place - 1] > score; place--) {
        if (place < ranking->most) {
            ranking->scores[place] = ranking->scores[place - 1];
            ranking->found[place] = ranking->found[place - 1];
        }
    }
    if (place < ranking->most) {
        ranking->scores[place] = score;
        ranking->found[place] = candidate;
    }
}

static bool has_time(const Candidate *candidate) {
    return candidate->nanoseconds > 0 && !candidate->is_rejected;
}

int space_fastest(const SearchSpace *space, int most, Candidate **found) {
    Ranking ranking = {.most = most, .found = found};
    for (int i = 1; i < space->candidates.count; i++) {
        Candidate *candidate = &space->candidates.items[i];
        if (has_time(candidate) && !candidate->is_missing)
            rank(&ranking, candidate, (double)candidate->nanoseconds);
    }
    return ranking.count;
}

static double distance(const Variant *a, const Variant *b) {
    double sum = a->family != b->family;
    for (int i = 0; i < VARIANT_VALUES; i++)
        if (a->values[i] != b->values[i])
            sum += 1 + cost_of_doubling * fabs(log2((a->values[i] + 1.0) / (b->values[i] + 1.0)));
    return sum;
}

static double handicap(const Candidate *candidate, const Candidate *fastest) {
    if (!has_time(candidate) || candidate->nanoseconds < fastest->nanoseconds)
        return 0;
    return cost_of_being_twice_as_slow *
           log2((double)candidate->nanoseconds / (double)fastest->nanoseconds);
}

/* So the search climbs from the default, and spreads out from the best when that stops paying. */
int space_promising(const SearchSpace *space, int most, Candidate **found) {
    const Candidate *usual = &space->candidates.items[0];
    Candidate *leaders[MAX_BATCH];
    int leader_count = space_fastest(space, MAX_BATCH, leaders);
    const Candidate *fastest = leader_count ? leaders[0] : usual;
    if (has_time(usual) && usual->nanoseconds < fastest->nanoseconds)
        fastest = usual;

    Ranking ranking = {.most = most, .found = found};
    for (int i = 1; i < space->candidates.count; i++) {
        Candidate *candidate = &space->candidates.items[i];
        if (!candidate_is_untried(candidate))
            continue;
        double score =
            distance(&candidate->variant, &space->default_variant) + handicap(usual, fastest);
        for (int k = 0; k < leader_count; k++)
            score = fmin(score, distance(&candidate->variant, &leaders[k]->variant) +
                                    handicap(leaders[k], fastest));
        rank(&ranking, candidate, candidate->is_chosen ? 0 : score);
    }
    return ranking.count;
}
