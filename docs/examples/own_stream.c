/* Filters on your own CUDA streams and memory, from the CUDA runtime. */
#include "check.h"

#include <cuda_runtime_api.h>
#include <stencl/cuda.h>

enum { N = 64, EXIT_SKIPPED = 77 };

static void check_cuda(cudaError_t code)
{
    if (code != cudaSuccess) {
        (void)fprintf(stderr, "%s\n", cudaGetErrorString(code));
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    if (stencl_backend_check("cuda") != STENCL_OK) {
        puts(stencl_error_message());
        return EXIT_SKIPPED;
    }
    static float data[N][N];
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            data[y][x] = (float)(x * x * y * y);
    cudaStream_t first;
    cudaStream_t second;
    void *image;
    void *curvature;
    check_cuda(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    check_cuda(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    check_cuda(cudaMalloc(&image, sizeof data));
    check_cuda(cudaMalloc(&curvature, sizeof data));

    stencl_context *context;
    stencl_buffer *in;
    stencl_buffer *out;
    check(stencl_cuda_context_create(NULL, 0, first, &context));
    check(stencl_cuda_buffer_create(context, image, sizeof data, &in));
    check(stencl_cuda_buffer_create(context, curvature, sizeof data, &out));
    const stencl_array input = stencl_device_array(in, STENCL_FLOAT32, STENCL_SHAPE(N, N));
    const stencl_array output = stencl_device_array(out, STENCL_FLOAT32, STENCL_SHAPE(N, N));

    check_cuda(cudaMemcpyAsync(image, data, sizeof data, cudaMemcpyHostToDevice, first));
    check(stencl_laplacian(context, &input, &output, NULL));
    check(stencl_cuda_context_set_stream(context, second));
    check(stencl_laplacian(context, &output, &input, NULL));
    check_cuda(cudaMemcpyAsync(data, image, sizeof data, cudaMemcpyDeviceToHost, second));
    check_cuda(cudaStreamSynchronize(second));
    printf("%g\n", data[N / 4][N / 4]);

    stencl_buffer_release(in);
    stencl_buffer_release(out);
    stencl_context_release(context);
    check_cuda(cudaFree(image));
    check_cuda(cudaFree(curvature));
    check_cuda(cudaStreamDestroy(first));
    check_cuda(cudaStreamDestroy(second));
    return data[N / 4][N / 4] == 8 ? EXIT_SUCCESS : EXIT_FAILURE;
}
