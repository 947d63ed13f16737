/* A trial: one solve on host arrays, checked by arithmetic that shares nothing with the library. */
#ifndef TESTS_SOLVE_TRIAL_H
#define TESTS_SOLVE_TRIAL_H

#include "support.h"

#include <stdbool.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Fill the first group of fields, then call trial_begin(). */
typedef struct trial {
    int64_t shape[3];    /* 0 beyond the last axis */
    const char *borders; /* a letter an axis: Dirichlet, Neumann, Periodic; all D by default */
    double spacing[3];
    stencl_solver_options options;
    bool float32;
    bool has_guess;

    int ndim;
    int64_t count;
    stencl_border border_list[3];
    double *f; /* noise about 1/2 */
    double *u; /* the guess if there is one, and the solution, in either type */
    stencl_solver_result result;
} trial;

/* The borders and spacing go into the options unless those have an operator and no multigrid. */
void trial_begin(trial *t);
void trial_end(trial *t);

void trial_fill(trial *t, double value);

stencl_status trial_solve(stencl_context *context, trial *t);

/* The index on one axis of element `index`. */
int64_t trial_position(const trial *t, int64_t index, int axis);

/* The element a step from `index`, by the borders. A NULL `u` is 0 inside the grid. */
long double trial_neighbour(const trial *t, const double *u, int64_t index, int axis, int step);

/* The residual of the trial's u for the Laplacian, less `drift` times a backward difference on the
 * last axis. */
double trial_residual(const trial *t, double drift);

/* Solves, and fails the test unless u is a solution whose residual the result tells truly. */
void trial_converge(stencl_context *context, trial *t);

/* Fails the test unless the trial stopped for that reason, with that status and those words. */
void trial_stop(stencl_context *context, trial *t, stencl_stop stop, const char *words);

#define assert_near(value, expected, margin)                                                       \
    check_near(value, expected, margin, #value, __FILE__, __LINE__)
#define assert_at_most(value, most) assert_near(value, (most) / 2.0, (most) / 2.0)
void check_near(double value, double expected, double margin, const char *text, const char *file,
                int line);

/* A fixture with a context on STENCL_DEVICE, or else on the host, which compiles nothing. */
int quick_context_setup(void **state);

extern const stencl_method all_methods[3];

#endif
