#include "covering.h"

#include "schedules.h"
#include "storage.h"

#include <stdlib.h>

enum { SURVEY = 200000, ATTEMPTS = 30 };

enum { KERNEL_KINDS = 3, LEVELS = MAX_RECIPES };

/* A table of pairs that are missing. Beside the factors, a kernel is paired with a corner's border.
 */
typedef struct pairs {
    bool of_classes[FACTOR_COUNT][FACTOR_COUNT][LEVELS][LEVELS];
    bool with_kernel[KERNEL_KINDS][FACTOR_COUNT + 1][LEVELS];
} pairs;

typedef enum action { COUNT_MISSING, MARK_MISSING, MARK_COVERED } action;

/* Levels that take the same path through a kernel, but for a constant, are of one class. */
static int class_of(const variant *v, factor f)
{
    const int level = v->level[f];
    switch (f) {
    case RECIPE: return recipe_operator(&recipes[level]);
    case INPUT_TYPE:
    case OUTPUT_TYPE: return dtype_is_float(level + 1) ? level : level / 2;
    case INPUT_ARRANGEMENT:
    case OUTPUT_ARRANGEMENT: return level == PITCHED || level == FLIPPED ? DENSE : level;
    case SCHEDULE: return level >= ROWS_16_BYTES && level <= ROWS_64_BYTES ? ROWS : level;
    default: return level;
    }
}

/* Neither real neighbours nor a constant axis may hide what the border does there. */
static bool reads_corners_in_3d(const variant *v)
{
    const recipe *r = &recipes[v->level[RECIPE]];
    return r->kind == FILTER_SOBEL && r->options.size == 0 && v->level[RANK] == 2 &&
           v->level[INPUT_ARRANGEMENT] != REGION && v->level[INPUT_ARRANGEMENT] != BROADCAST;
}

static int visit_pair(bool *missing, action to)
{
    const bool was_missing = *missing;
    if (to != COUNT_MISSING)
        *missing = to == MARK_MISSING;
    return was_missing;
}

/* Returns how many of the variant's pairs were missing. */
static int visit(pairs *p, const variant *v, action to)
{
    const bool packets = variant_has_packets(v);
    bool(*with_kernel)[LEVELS] = p->with_kernel[schedule_is_gpu(v->level[SCHEDULE]) + packets];
    int classes[FACTOR_COUNT];
    int count = 0;
    for (int a = 0; a < FACTOR_COUNT; a++) {
        classes[a] = class_of(v, a);
        for (int b = 0; b < a; b++)
            count += visit_pair(&p->of_classes[a][b][classes[a]][classes[b]], to);
        count +=
            visit_pair(&with_kernel[a][a == RECIPE && !packets ? classes[a] : v->level[a]], to);
    }
    if (reads_corners_in_3d(v) && (packets || v->level[BORDER] == STENCL_BORDER_EXTRAPOLATE))
        count += visit_pair(&with_kernel[FACTOR_COUNT][v->level[BORDER]], to);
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
