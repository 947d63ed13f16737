/* A filter between two kernels of your own, on your own OpenCL queue and buffers. */
#include "check.h"

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif
#include <stencl/opencl.h>

enum { N = 64 };

static const char *source = "kernel void bowl(global float *image) {"
                            "    const int x = get_global_id(0) % 64, y = get_global_id(0) / 64;"
                            "    image[get_global_id(0)] = x * x + y * y;"
                            "}"
                            "kernel void negate(global float *image) {"
                            "    image[get_global_id(0)] *= -1;"
                            "}";

static void check_cl(cl_int code)
{
    if (code != CL_SUCCESS) {
        (void)fprintf(stderr, "OpenCL error %d\n", code);
        exit(EXIT_FAILURE);
    }
}

static cl_device_id first_device(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    check_cl(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint k = 0; k < count && k < 16 && !device; k++)
        clGetDeviceIDs(platforms[k], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    return device;
}

static void queue_kernel(cl_command_queue queue, cl_program program, const char *name, cl_mem image)
{
    const size_t items = (size_t)N * N;
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    check_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &image));
    check_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    clReleaseKernel(kernel);
}

int main(void)
{
    static float result[N][N];
    cl_device_id device = first_device();
    cl_context own = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(own, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(own, 1, &source, NULL, NULL);
    check_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_mem image = clCreateBuffer(own, CL_MEM_READ_WRITE, sizeof result, NULL, NULL);
    cl_mem curvature = clCreateBuffer(own, CL_MEM_READ_WRITE, sizeof result, NULL, NULL);

    stencl_context *context;
    stencl_buffer *in;
    stencl_buffer *out;
    check(stencl_opencl_context_create(queue, &context));
    check(stencl_opencl_buffer_create(context, image, &in));
    check(stencl_opencl_buffer_create(context, curvature, &out));
    const stencl_array input = stencl_device_array(in, STENCL_FLOAT32, STENCL_SHAPE(N, N));
    const stencl_array output = stencl_device_array(out, STENCL_FLOAT32, STENCL_SHAPE(N, N));

    queue_kernel(queue, program, "bowl", image);
    check(stencl_laplacian(context, &input, &output, NULL));
    queue_kernel(queue, program, "negate", curvature);
    check_cl(
        clEnqueueReadBuffer(queue, curvature, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
    printf("%g\n", result[N / 2][N / 2]);

    stencl_buffer_release(in);
    stencl_buffer_release(out);
    stencl_context_release(context);
    clReleaseMemObject(image);
    clReleaseMemObject(curvature);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(own);
    return result[N / 2][N / 2] == -4 ? EXIT_SUCCESS : EXIT_FAILURE;
}
