/* Operators: the options that they share, and how to run one. <stencl/filter.h> and
 * <stencl/custom.h> make them. */
#ifndef STENCL_OPERATOR_H
#define STENCL_OPERATOR_H

#include <stencl/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A stencil with its options settled. It takes arrays of any size, type and layout. */
typedef struct stencl_operator stencl_operator;

/* What lies beyond an array's edge. The pictures show two elements to the left of `a b c`. */
typedef enum stencl_border {
    STENCL_BORDER_DEFAULT = 0,     /* clamp for an operator, constant for the Poisson solver */
    STENCL_BORDER_CLAMP = 1,       /*    a    a | a b c */
    STENCL_BORDER_CONSTANT = 2,    /*    k    k | a b c, where k is `border_value` */
    STENCL_BORDER_WRAP = 3,        /*    b    c | a b c */
    STENCL_BORDER_SYMMETRIC = 4,   /*    b    a | a b c */
    STENCL_BORDER_REFLECT101 = 5,  /*    c    b | a b c */
    STENCL_BORDER_EXTRAPOLATE = 6, /* 2a-c 2a-b | a b c */
} stencl_border;

typedef enum stencl_scheme {
    STENCL_SCHEME_CENTRAL = 0,
    STENCL_SCHEME_FORWARD = 1,
    STENCL_SCHEME_BACKWARD = 2,
} stencl_scheme;

typedef enum stencl_weights {
    STENCL_WEIGHTS_SOBEL = 0,   /* 1 2 1, or the binomial row of `size` */
    STENCL_WEIGHTS_SCHARR = 1,  /* 3 10 3 */
    STENCL_WEIGHTS_PREWITT = 2, /* 1 1 1 */
} stencl_weights;

typedef enum stencl_norm { STENCL_NORM_L2 = 0, STENCL_NORM_L1 = 1 } stencl_norm;

/* What becomes of NaN in the input. */
typedef enum stencl_missing {
    STENCL_MISSING_DEFAULT = 0, /* skip where `nodata` is given, and otherwise spread */
    STENCL_MISSING_SPREAD = 1,  /* every result that reads it is NaN */
    STENCL_MISSING_SKIP = 2,    /* it stays NaN, and other points use the valid ones around them */
} stencl_missing;

/* What a filter gives. Any set of its results comes from one call: each takes one output array, in
 * the order of this list. */
typedef enum stencl_result {
    /* An array with one more axis: a derivative for each filtered axis, or a tensor's upper
     * triangle by rows, which is yy, yx, xx or zz, zy, zx, yy, yx, xx. */
    STENCL_RESULT_COMPONENTS = 1 << 0,

    /* gradient, sobel */
    STENCL_RESULT_MAGNITUDE = 1 << 1,   /* their norm */
    STENCL_RESULT_ANGLE = 1 << 2,       /* atan2(d/dy, d/dx), for two axes */
    STENCL_RESULT_COMPONENT_0 = 1 << 3, /* the derivative along the slowest filtered axis, alone */
    STENCL_RESULT_COMPONENT_1 = 1 << 4,
    STENCL_RESULT_COMPONENT_2 = 1 << 5,

    /* hessian, structure_tensor: each has a component for each filtered axis. */
    STENCL_RESULT_EIGENVALUES = 1 << 6, /* largest first, by signed value */
    /* The unit vector of that eigenvalue, whose largest component is positive. */
    STENCL_RESULT_EIGENVECTOR_0 = 1 << 7,
    STENCL_RESULT_EIGENVECTOR_1 = 1 << 8,
    STENCL_RESULT_EIGENVECTOR_2 = 1 << 9,

    /* frangi */
    STENCL_RESULT_RESPONSE = 1 << 10, /* the greatest vesselness over the scales, from 0 to 1 */
    STENCL_RESULT_SCALE = 1 << 11,    /* the first scale that gives it; 0 where it is 0 */
    STENCL_RESULT_STRENGTH = 1 << 12, /* alone: the greatest norm of the scaled Hessian */
} stencl_result;

/* Where an array of components has its extra axis. */
typedef enum stencl_layout {
    STENCL_LAYOUT_PLANAR = 0,      /* first: (2, height, width) */
    STENCL_LAYOUT_INTERLEAVED = 1, /* last: (height, width, 2) */
} stencl_layout;

#define STENCL_AXIS(axis) (1U << (axis))

/* Lists have one value for each filtered axis, slowest first. An option that is set but means
 * nothing to the operator is an error. */
typedef struct stencl_options {
    size_t struct_size;

    /* The 1 to 3 axes to filter, as STENCL_AXIS(0) | STENCL_AXIS(1); by default all of them. Any
     * other axis is a batch. The extra axis of an array of components is not counted. */
    uint32_t axes;
    stencl_border border;         /* for every axis */
    const stencl_border *borders; /* or a list */
    double border_value;          /* of STENCL_BORDER_CONSTANT */
    const double *spacing;        /* a list; 1 by default. A negative one runs backwards */

    stencl_scheme scheme; /* gradient, divergence */
    int32_t accuracy;     /* central gradient and divergence, laplacian: 2 (default), 4, 6 or 8 */
    double sigma;         /* the width of a Gaussian, in units of spacing */
    const double *sigmas; /* or a list, where 0 leaves that axis unsmoothed */

    int32_t size;           /* sobel: 3 (default), 5 or 7 */
    stencl_weights weights; /* sobel */
    int32_t unnormalized;   /* sobel: keep the integer weights and ignore spacing */

    /* stencl_result flags. By default sobel gives the magnitude, frangi the response, and gradient,
     * hessian and structure_tensor components. */
    uint32_t result;
    stencl_norm norm;     /* of the magnitude */
    stencl_layout layout; /* of every array of components */

    /* Applied to every output in this order, each only where it is not NULL:
     * v = scale * v + offset; if v > max, v = max; else if v <= threshold, v = 0. */
    const double *scale;
    const double *offset;
    const double *max;
    const double *threshold;

    int64_t order;         /* gaussian: the derivative along every axis, 0 (default), 1 or 2 */
    const int32_t *orders; /* or a list */

    double rho;         /* structure_tensor: the width of the products' blur, in units of spacing */
    const double *rhos; /* or a list */

    const double *scales; /* frangi: 1 to 32 values of sigma */
    int64_t scale_count;
    double alpha; /* how unlike a plate a vessel must be; 0.5 by default */
    double beta;  /* how unlike a blob; 0.5 by default */
    double gamma; /* how strong; see stencl_frangi_gamma() */
    int32_t dark; /* look for dark vessels on a bright ground */

    /* Skipping is for gaussian of order 0, sobel, and gradient and laplacian of accuracy 2, the
     * last without sigma. */
    stencl_missing missing;
    /* A value that counts as NaN. It is rounded to the arithmetic's type, and then compared. */
    const double *nodata;

    /* gradient, sobel: for each filtered axis in turn, its direction in a world of as many axes.
     * Results are then along the world's axes, and true on a sheared grid. Lengths are ignored. */
    const double *directions;
} stencl_options;

/* Options in place, in C: STENCL_OPTIONS(.spacing = STENCL_VALUES(2.5, 1, 1)). Zeros follow the
 * values, so a spacing that is too short is an error. */
#define STENCL_OPTIONS(...)                                                                        \
    (&(const stencl_options){.struct_size = sizeof(stencl_options), __VA_ARGS__})
#define STENCL_VALUES(...) ((const double[]){__VA_ARGS__, 0, 0})

/* Set `struct_size`; the library fills the rest. */
typedef struct stencl_operator_info {
    size_t struct_size;
    int32_t input_count;
    int32_t output_count; /* its sums, minima and maxima included */
    int32_t scalar_count;
    int32_t ndim;
    /* How far it reads, either way, on each of the `ndim` axes. It is INT32_MAX where a pipeline
     * needs the whole axis, since one stage wraps there and another does not. */
    int64_t radius[STENCL_MAX_DIMS];
} stencl_operator_info;

/* Runs the operator. `inputs`, `outputs` and `scalars` point to as many of each as it takes: for a
 * built-in filter, one input, one output for each result, and no scalars (NULL).
 *
 * Arrays may be any mix of host memory and the context's buffers, of one shape. An output shares no
 * byte with another array. Arithmetic is float64 where any array is float64 or an input has 32-bit
 * integers, and otherwise float32. An integer output is rounded half to even and saturated, with 0
 * for NaN.
 *
 * The first run with given types and layout compiles a program or loads it from the disk cache.
 * Later runs on device buffers neither allocate nor wait. Host arrays of any size are used in place
 * by a CPU device, and go through any other in slabs. */
STENCL_API stencl_status stencl_run(stencl_operator *op, const stencl_array *inputs,
                                    const stencl_array *outputs, const double *scalars);

STENCL_API stencl_status stencl_operator_describe(const stencl_operator *op,
                                                  stencl_operator_info *info);

/* Fills `output`, whose `struct_size` is set, with the shape and default type of output `index` for
 * these inputs, whose memory is not looked at. Point its `data` or `buffer` at dense memory. */
STENCL_API stencl_status stencl_operator_output(const stencl_operator *op,
                                                const stencl_array *inputs, int index,
                                                stencl_array *output);

/* Safe while runs of it are still queued. */
STENCL_API void stencl_operator_release(stencl_operator *op);

/* Turns a user's word into an enum's value: ("border", "wrap") gives STENCL_BORDER_WRAP. The
 * options are "border", "scheme", "weights", "norm", "result", "layout", "missing" and "dtype". For
 * an unknown word the error message lists the known ones. */
STENCL_API stencl_status stencl_lookup(const char *option, const char *word, int *value);

#ifdef __cplusplus
}
#endif

#endif
