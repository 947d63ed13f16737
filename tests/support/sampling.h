/* Which of the cases that wait for a driver's compiler are run. STENCL_TEST_SAMPLE says how many,
 * and STENCL_TEST_SEED which. The cases themselves never change, so where the whole passes, every
 * sample does. */
#ifndef TESTS_SAMPLING_H
#define TESTS_SAMPLING_H

typedef enum sample_size { SAMPLE_SMALL, SAMPLE_LARGE, SAMPLE_WHOLE } sample_size;

/* The whole, unless the variable is set. */
sample_size chosen_sample_size(void);

/* Counts from the case that the seed chooses, among `count`, and wraps around. */
int sample_turn(int index, int count);

/* Begins a test that takes seconds to compile. The small sample skips all but every fourth. */
void skip_unless_sampled(void);

#endif
