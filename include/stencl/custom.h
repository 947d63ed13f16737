/* Your own stencils, as weights or as source. Of stencl_options they take the axes, the borders,
 * and scale, offset, max and threshold. Run them with stencl_run(). */
#ifndef STENCL_CUSTOM_H
#define STENCL_CUSTOM_H

#include <stencl/operator.h>

#ifdef __cplusplus
extern "C" {
#endif

/* output[i] = the sum over the taps of weight * input[i + offset]. `tap_offsets` has, for each tap
 * in turn, one value for each filtered axis. A tap of weight 0 reads nothing. */
STENCL_API stencl_status stencl_taps_create(stencl_context *context, int ndim, size_t tap_count,
                                            const int32_t *tap_offsets, const double *weights,
                                            const stencl_options *options, stencl_operator **op);

/* The same from a host array of weights, of any type, with one axis for each filtered axis. Its
 * centre is element n / 2 of n, as in scipy.ndimage.correlate. */
STENCL_API stencl_status stencl_correlate_create(stencl_context *context, int ndim,
                                                 const stencl_array *kernel,
                                                 const stencl_options *options,
                                                 stencl_operator **op);

/* The same for a kernel that is the outer product of one row for each filtered axis: `rows[k]` has
 * `lengths[k]` weights. The cost grows with the sum of the lengths. */
STENCL_API stencl_status stencl_separable_create(stencl_context *context, int ndim,
                                                 const double *const *rows, const int32_t *lengths,
                                                 const stencl_options *options,
                                                 stencl_operator **op);

/* What to compute at each point, in the small language of docs/point-functions.md:
 *
 *     .inputs = "u", .outputs = "next", .scalars = "dt", .radius = 1,
 *     .source = "next = u + dt * (u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u);"
 *
 * Names are separated by commas, in the order in which stencl_run() takes their arrays and values.
 * To update in place, pass one array as an output and as an input that is read at the centre alone;
 * the two may share a name. The source is trusted code. */
typedef struct stencl_point_function {
    size_t struct_size;
    const char *source;
    const char *inputs;
    const char *outputs;
    const char *scalars; /* may be NULL */
    int64_t radius;      /* no offset may be larger */
    /* Each of these may be NULL. Its names are assigned like outputs, and each gives one number for
     * the whole array: an array of no axes, after the outputs, which may then be NULL. A sum is
     * float64 if the device has that. NaN spreads. */
    const char *sums;
    const char *minima;
    const char *maxima;
} stencl_point_function;

#define STENCL_POINT_FUNCTION(...)                                                                 \
    (&(const stencl_point_function){.struct_size = sizeof(stencl_point_function), __VA_ARGS__})

/* A mistake in the source gives STENCL_ERROR_COMPILE, with its line. */
STENCL_API stencl_status stencl_point_function_create(stencl_context *context, int ndim,
                                                      const stencl_point_function *function,
                                                      const stencl_options *options,
                                                      stencl_operator **op);

#ifdef __cplusplus
}
#endif

#endif
