/* Whole uses of the library. Each gives the first error that it meets, and fails the test if the
 * library claims success for a wrong result, or returns with work queued on host memory. */
#ifndef TESTS_SCENARIOS_H
#define TESTS_SCENARIOS_H

#include <stencl/stencl.h>

typedef stencl_status scenario(stencl_context *context);

scenario filter_host_arrays;
scenario filter_buffers;
scenario filter_stream;
scenario filter_by_source;
scenario filter_in_stages; /* two programs, with a temporary between them */
scenario step_a_pipeline;
scenario stream_a_pipeline;
scenario filter_tensors;
scenario solve_poisson;
scenario solve_on_domain;

#endif
