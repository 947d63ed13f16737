/* Instructions that NVIDIA's compilers, for CUDA and for OpenCL, do not find by themselves. */

INLINE float approximate_rsqrt(float number)
{
    float result;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(number));
    return result;
}
#define APPROXIMATE_RSQRT approximate_rsqrt

INLINE float approximate_reciprocal(float number)
{
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(number));
    return result;
}

/* Otherwise they multiply in 64 bits, which takes four instructions for this one. */
INLINE i64 wide_product(int a, int b)
{
    i64 product;
    asm("mul.wide.s32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
}
#define WIDE_PRODUCT wide_product
