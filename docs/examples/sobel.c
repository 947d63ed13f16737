#include <stdio.h>
#include <stencl/stencl.h>
int main(void)
{
    float image[2][4] = {{0, 0, 8, 8}, {0, 0, 8, 8}}, edges[2][4] = {{0}};
    stencl_array in = stencl_host_array(image, STENCL_FLOAT32, STENCL_SHAPE(2, 4));
    stencl_array out = stencl_host_array(edges, STENCL_FLOAT32, STENCL_SHAPE(2, 4));
    stencl_context *context = NULL;
    int failed = stencl_context_create(NULL, &context) || stencl_sobel(context, &in, &out, NULL);
    failed ? puts(stencl_error_message()) : printf("slope %g\n", edges[0][1]); /* slope 4 */
    stencl_context_release(context);
    return failed;
}
