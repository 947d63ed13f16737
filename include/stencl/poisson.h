/* Solving laplacian(u) = f in a box, div(k grad u) - c u = f on a domain, or A(u) = f for your own
 * linear operator A, with no matrix.
 *
 * The residual of u is |f - A(u)| / |f - A(0)| in the 2-norm, over the cells that are free. A(0) is
 * 0 but for a border value and fixed values. */
#ifndef STENCL_POISSON_H
#define STENCL_POISSON_H

#include <stencl/operator.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One equation on one grid, with all the device memory that solving it takes. It solves for one
 * thread at a time. */
typedef struct stencl_solver stencl_solver;

/* stencl_lookup() knows these as "method": "cg", "bicgstab" and "gmres". */
typedef enum stencl_method {
    STENCL_METHOD_CG = 0, /* for a symmetric operator that is definite, of either sign */
    STENCL_METHOD_BICGSTAB = 1,
    STENCL_METHOD_GMRES = 2,
} stencl_method;

/* stencl_lookup() knows these as "preconditioner": "multigrid" and "none". */
typedef enum stencl_preconditioner {
    STENCL_PRECONDITIONER_DEFAULT = 0,   /* multigrid, but none for your own operator */
    STENCL_PRECONDITIONER_MULTIGRID = 1, /* for the Laplacian with these borders and spacing */
    STENCL_PRECONDITIONER_NONE = 2,
} stencl_preconditioner;

typedef enum stencl_stop {
    STENCL_STOP_CONVERGED = 1,      /* the residual is at most the tolerance */
    STENCL_STOP_MAX_ITERATIONS = 2, /* the iterations ran out */
    STENCL_STOP_NOT_FINITE = 3,     /* f, the guess or A gave a NaN or an infinity */
    STENCL_STOP_BREAKDOWN = 4,      /* the method cannot take another step with this operator */
    STENCL_STOP_STAGNATION = 5,     /* its steps no longer lower the residual */
    STENCL_STOP_UNREACHABLE = 6,    /* rounding in u's type keeps the residual over the tolerance */
    STENCL_STOP_CANCELLED = 7,      /* a callback returned non-zero */
} stencl_stop;

/* Lists have one value for each solved axis, slowest first. A solver keeps `op`, the callbacks and
 * `user`, which must outlive it. Callbacks run on the calling thread, and may call the library. */
typedef struct stencl_solver_options {
    size_t struct_size;

    /* The boundary condition. CONSTANT (the default) is Dirichlet: u is `border_value` one step
     * outside the grid. CLAMP is Neumann and WRAP is periodic. With no Dirichlet axis, the
     * Laplacian's f has its mean removed, and u has mean 0. */
    stencl_border border; /* for every axis */
    stencl_method method;
    const stencl_border *borders; /* or a list */
    double border_value;
    const double *spacing; /* a list, finite and positive; 1 by default */

    /* The residual to reach: 1e-8 by default. Few float32 arrays have so small a residual, so there
     * the default is 1e-6, or what rounding u to float32 can leave if that is more. */
    double tolerance;
    int64_t max_iterations; /* by default 1000, plus 10 for each point */
    stencl_preconditioner preconditioner;
    int32_t restart; /* GMRES: the iterations between restarts, each an array; 30 by default */

    /* Your own operator in place of the Laplacian. Either `op`, of the same context, with one input
     * and one output, and the values of its scalars if it has any; */
    stencl_operator *op;
    const double *scalars;
    /* or `apply`, which queues y = A(x) for dense device arrays. Non-zero stops the solve. */
    int (*apply)(void *user, const stencl_array *x, const stencl_array *y);

    /* May be NULL. Called after each iteration, with the method's own estimate of the residual.
     * Non-zero stops the solve. */
    int (*progress)(void *user, int64_t iterations, double residual);
    void *user;

    /* The most device memory to take, in bytes; by default, all that the device has. If the solver
     * needs more, STENCL_ERROR_MEMORY says how much. */
    uint64_t max_memory;

    /* A domain. These arrays may have any type, and have the shape of u, or of one batch of it. The
     * solver copies them when it is made. A connected region with no fixed cell, no CONSTANT border
     * and no absorption floats: its own mean of f is removed, and its u has mean 0.
     *
     * k, finite and not negative; 1 by default. A face has the harmonic mean of its two cells. A
     * cell with k = 0 is a wall, where f is ignored, and u is 0 unless it is fixed. */
    const stencl_array *conductivity;
    const stencl_array *fixed;      /* where it is not 0, f is ignored and u is given */
    const stencl_array *values;     /* by this array, */
    double uniform_value;           /* or by this number */
    const stencl_array *absorption; /* c, finite and not negative, */
    double uniform_absorption;      /* or one number for every cell */

    /* The 1 to 3 axes to solve along, as STENCL_AXIS(0) | STENCL_AXIS(1); by default all of them.
     * Any other is a batch, and each batch is a solve of its own. */
    uint32_t axes;
    uint32_t reserved; /* 0 */
} stencl_solver_options;

/* Options in place, in C: STENCL_SOLVER_OPTIONS(.border = STENCL_BORDER_WRAP). */
#define STENCL_SOLVER_OPTIONS(...)                                                                 \
    (&(const stencl_solver_options){.struct_size = sizeof(stencl_solver_options), __VA_ARGS__})

/* Set `struct_size`; the library fills the rest. Of several batches, it describes the worst. */
typedef struct stencl_solver_result {
    size_t struct_size;
    stencl_stop stop;
    int32_t converged; /* whether `stop` is STENCL_STOP_CONVERGED */
    int64_t iterations;
    double residual;          /* of the u returned, computed afresh */
    double tolerance;         /* that applied */
    double removed_mean;      /* of f, on the largest floating region */
    uint64_t device_bytes;    /* that the solver holds */
    int64_t floating_regions; /* in all the batches together */
} stencl_solver_result;

/* Solves once, in u's type. stencl_solve() has the rules. */
STENCL_API stencl_status stencl_poisson(stencl_context *context, const stencl_array *f,
                                        const stencl_array *guess, const stencl_array *u,
                                        const stencl_solver_options *options,
                                        stencl_solver_result *result);

/* Makes a solver for a u of this type, float64 or float32, and this shape. A grid too large for
 * the device gives STENCL_ERROR_MEMORY, with the size that it needs. */
STENCL_API stencl_status stencl_solver_create(stencl_context *context, stencl_dtype dtype, int ndim,
                                              const int64_t *shape,
                                              const stencl_solver_options *options,
                                              stencl_solver **solver);

/* Solves for u, from `guess` or else from 0; `guess` and `result` may be NULL. The arrays are host
 * memory or buffers, with any strides, and u may be the very array of either other. `f` and `guess`
 * may have any type. After the first solve, one on device buffers allocates nothing.
 *
 * Gives STENCL_OK only if it converged. With STENCL_ERROR_NOT_CONVERGED or STENCL_ERROR_CANCELLED,
 * `result` is filled too, and u holds the last iterate; but if the residual is NaN, as after
 * STENCL_STOP_NOT_FINITE or a failed `apply`, u is untouched. Such a batch, or a cancelled one, is
 * the last to be solved. */
STENCL_API stencl_status stencl_solve(stencl_solver *solver, const stencl_array *f,
                                      const stencl_array *guess, const stencl_array *u,
                                      stencl_solver_result *result);

STENCL_API void stencl_solver_release(stencl_solver *solver);

/* "converged", "max-iterations", "not-finite", "breakdown", "stagnation", "unreachable" or
 * "cancelled", or NULL if `stop` is none of them. */
STENCL_API const char *stencl_stop_name(stencl_stop stop);

#ifdef __cplusplus
}
#endif

#endif
