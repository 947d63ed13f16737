/* The built-in filters. Each is a true derivative by default: a ramp of slope 1 gives 1.
 *
 * stencl_NAME() filters once. stencl_NAME_create() makes an operator for a loop, for arrays of
 * `ndim` axes (the extra axis of an array of components is not counted). stencl_run() has the rules
 * for the arrays of both. */
#ifndef STENCL_FILTER_H
#define STENCL_FILTER_H

#include <stencl/operator.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A blur of width `sigma`, or the one derivative of it that `order` names. */
STENCL_API stencl_status stencl_gaussian(stencl_context *context, const stencl_array *input,
                                         const stencl_array *output, const stencl_options *options);
STENCL_API stencl_status stencl_gaussian_create(stencl_context *context, int ndim,
                                                const stencl_options *options,
                                                stencl_operator **op);

/* Finite differences, or Gaussian derivatives with `sigma`. One output for each result. */
STENCL_API stencl_status stencl_gradient(stencl_context *context, const stencl_array *input,
                                         const stencl_array *outputs,
                                         const stencl_options *options);
STENCL_API stencl_status stencl_gradient_create(stencl_context *context, int ndim,
                                                const stencl_options *options,
                                                stencl_operator **op);

/* A difference along each axis, smoothed along the others. One output for each result. */
STENCL_API stencl_status stencl_sobel(stencl_context *context, const stencl_array *input,
                                      const stencl_array *outputs, const stencl_options *options);
STENCL_API stencl_status stencl_sobel_create(stencl_context *context, int ndim,
                                             const stencl_options *options, stencl_operator **op);

/* The sum of the second derivatives, of a Gaussian with `sigma`. */
STENCL_API stencl_status stencl_laplacian(stencl_context *context, const stencl_array *input,
                                          const stencl_array *output,
                                          const stencl_options *options);
STENCL_API stencl_status stencl_laplacian_create(stencl_context *context, int ndim,
                                                 const stencl_options *options,
                                                 stencl_operator **op);

/* Exactly minus the adjoint of the gradient with the same options. It reads an array of components,
 * and takes the borders clamp, wrap and constant 0. */
STENCL_API stencl_status stencl_divergence(stencl_context *context, const stencl_array *input,
                                           const stencl_array *output,
                                           const stencl_options *options);
STENCL_API stencl_status stencl_divergence_create(stencl_context *context, int ndim,
                                                  const stencl_options *options,
                                                  stencl_operator **op);

/* All second derivatives, by central differences or of a Gaussian with `sigma`, or their
 * eigenvalues and eigenvectors. One output for each result. */
STENCL_API stencl_status stencl_hessian(stencl_context *context, const stencl_array *input,
                                        const stencl_array *outputs, const stencl_options *options);
STENCL_API stencl_status stencl_hessian_create(stencl_context *context, int ndim,
                                               const stencl_options *options, stencl_operator **op);

/* The products of the gradient's components, each blurred by `rho`, with the same results. */
STENCL_API stencl_status stencl_structure_tensor(stencl_context *context, const stencl_array *input,
                                                 const stencl_array *outputs,
                                                 const stencl_options *options);
STENCL_API stencl_status stencl_structure_tensor_create(stencl_context *context, int ndim,
                                                        const stencl_options *options,
                                                        stencl_operator **op);

/* Frangi's vesselness over `scales`, for 2 or 3 axes. One output for each result. Without `gamma`,
 * stencl_frangi() first finds the default, and stencl_frangi_create() fails. */
STENCL_API stencl_status stencl_frangi(stencl_context *context, const stencl_array *input,
                                       const stencl_array *outputs, const stencl_options *options);
STENCL_API stencl_status stencl_frangi_create(stencl_context *context, int ndim,
                                              const stencl_options *options, stencl_operator **op);

/* The default `gamma` for these options: half the greatest strength in the input, NaN aside, and at
 * least DBL_MIN. That of an array is the greatest of its regions'. It waits for the device. */
STENCL_API stencl_status stencl_frangi_gamma(stencl_context *context, const stencl_array *input,
                                             const stencl_options *options, double *gamma);

/* Copies between any two layouts and memories, converting to the output's type. */
STENCL_API stencl_status stencl_copy(stencl_context *context, const stencl_array *input,
                                     const stencl_array *output);

#ifdef __cplusplus
}
#endif

#endif
