/* Numbers: the type that arithmetic is done in, and single elements of each array type. */

#if FLOAT64
#define REAL double
#define REAL_FROM_BITS(bits) DOUBLE_FROM_BITS(bits)
#elif defined(INT16)
#define REAL short
#define REAL_FROM_BITS(bits) (short)FLOAT_FROM_BITS((u32)(bits))
#undef FUSED_MULTIPLY_ADD
#define FUSED_MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#else
#define REAL float
#define REAL_FROM_BITS(bits) FLOAT_FROM_BITS((u32)(bits))
#endif
typedef REAL real;

/* Each type with its OpenCL name, which vectors are named after, and its C name. */
#ifdef HAS_FLOAT64
#define FLOAT_TYPES(DO) DO(TYPE_FLOAT32, float, float) DO(TYPE_FLOAT64, double, double)
#else
#define FLOAT_TYPES(DO) DO(TYPE_FLOAT32, float, float)
#endif
#define SMALL_INTEGER_TYPES(DO)                                                                    \
    DO(TYPE_UINT8, uchar, u8)                                                                      \
    DO(TYPE_INT8, char, i8) DO(TYPE_UINT16, ushort, u16) DO(TYPE_INT16, short, i16)
#define ALL_TYPES(DO)                                                                              \
    SMALL_INTEGER_TYPES(DO) DO(TYPE_UINT32, uint, u32) DO(TYPE_INT32, int, i32) FLOAT_TYPES(DO)

INLINE int type_size(int type)
{
#define SIZE(name, vector_element, element)                                                        \
    if (type == name)                                                                              \
        return (int)sizeof(element);
    ALL_TYPES(SIZE)
#undef SIZE
    return 0;
}

INLINE real load_element(int type, GLOBAL const char *address)
{
#define LOAD(name, vector_element, element)                                                        \
    if (type == name)                                                                              \
        return (real)(*(GLOBAL const element *)address);
    ALL_TYPES(LOAD)
#undef LOAD
    return 0;
}

/* A result is rounded and saturated already, but float32 has no number for the largest 32-bit
 * integers, and gives the power of two above instead. */
INLINE u32 real_to_u32(real number)
{
    return number >= (real)0xffffffffU ? 0xffffffffU : (u32)number;
}

INLINE i32 real_to_i32(real number)
{
    return number >= (real)0x7fffffff ? 0x7fffffff : (i32)number;
}

#define REAL_TO(name, element, number)                                                             \
    (name == TYPE_UINT32  ? (element)real_to_u32(number)                                           \
     : name == TYPE_INT32 ? (element)real_to_i32(number)                                           \
                          : (element)(number))

INLINE void store_element(int type, GLOBAL char *address, real number)
{
#define STORE(name, vector_element, element)                                                       \
    if (type == name)                                                                              \
        *(GLOBAL element *)address = REAL_TO(name, element, number);
    ALL_TYPES(STORE)
#undef STORE
}

INLINE int smaller(int a, int b)
{
    return a < b ? a : b;
}

INLINE int clamped(i64 number, int least, int most)
{
    return number < least ? least : number > most ? most : (int)number;
}
