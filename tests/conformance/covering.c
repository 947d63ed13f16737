#include "covering.h"

#include "schedules.h"

#include <stdlib.h>

enum { SURVEY = 200000, ATTEMPTS = 30 };

/* What is paired: the factors, with the recipe reduced to its operator, and then these two. */
enum { WHOLE_RECIPE = FACTOR_COUNT, KERNEL, TRAIT_COUNT };

typedef struct pairs {
    bool missing[TRAIT_COUNT][TRAIT_COUNT][MAX_RECIPES][MAX_RECIPES];
} pairs;

typedef enum action { COUNT_MISSING, MARK_MISSING, MARK_COVERED } action;

/* Returns how many of the variant's pairs were missing. */
static int visit(pairs *p, const variant *v, action to)
{
    int traits[TRAIT_COUNT];
    memcpy(traits, v->level, sizeof v->level);
    traits[RECIPE] = recipe_operator(&recipes[v->level[RECIPE]]);
    const bool packets = variant_has_packets(v);
    traits[WHOLE_RECIPE] = packets ? v->level[RECIPE] : 0;
    traits[KERNEL] = schedule_is_gpu(v->level[SCHEDULE]) + packets;
    int count = 0;
    for (int a = 0; a <= WHOLE_RECIPE; a++)
        for (int b = a + 1; b < TRAIT_COUNT; b++) {
            if (b == WHOLE_RECIPE)
                continue;
            bool *missing = &p->missing[a][b][traits[a]][traits[b]];
            count += *missing;
            if (to != COUNT_MISSING)
                *missing = to == MARK_MISSING;
        }
    return count;
}

/* Changes one factor at a time for as long as that covers more. Returns how many it then does. */
static int improve(pairs *p, variant *v)
{
    int best = visit(p, v, COUNT_MISSING);
    for (int before = -1; best > before;) {
        before = best;
        for (int f = 0; f < FACTOR_COUNT; f++)
            for (int level = 0; level < factor_levels(f); level++) {
                variant other = *v;
                other.level[f] = level;
                const int gain = variant_is_valid(&other) ? visit(p, &other, COUNT_MISSING) : 0;
                if (gain > best) {
                    best = gain;
                    *v = other;
                }
            }
    }
    return best;
}

static variant random_valid(uint64_t *random)
{
    variant v;
    do
        v = variant_random(random);
    while (!variant_is_valid(&v));
    return v;
}

void cover_pairs(uint64_t seed, void (*take)(const variant *))
{
    /* The pairs that can occur are those of a large sample. */
    pairs *p = allocate(1, sizeof *p);
    variant *sample = allocate(SURVEY, sizeof *sample);
    for (int i = 0; i < SURVEY; i++) {
        sample[i] = random_valid(&seed);
        visit(p, &sample[i], MARK_MISSING);
    }
    for (int i = 0; i < SURVEY; i++)
        while (visit(p, &sample[i], COUNT_MISSING) > 0) {
            variant best = sample[i];
            int best_gain = improve(p, &best);
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                variant other = random_valid(&seed);
                const int gain = improve(p, &other);
                if (gain > best_gain) {
                    best_gain = gain;
                    best = other;
                }
            }
            visit(p, &best, MARK_COVERED);
            take(&best);
        }
    free(sample);
    free(p);
}
