/* The pieces of a thread's window, the box of input around its block, which stays in registers. */

/* A position in the window on one axis, and the element that stands for it. */
typedef struct neighbour {
    int position;
    bool outside;
} neighbour;

INLINE neighbour find_neighbour(const kernel_job *job, int input, int axis, int position)
{
    const int radius = INPUT(input).radius[axis];
    const int before = (int)job->arguments->before[axis];
    const int length = (int)job->arguments->length[axis];
    /* The last block may overhang the region. What it loads for that part is never used. */
    position = smaller(position, (int)job->arguments->size[axis] - 1 + radius);
    const int index = before + position;
    neighbour found;
    found.outside = radius > 0 && (u32)index >= (u32)length;
    found.position = radius > 0 ? FOLD_ONCE(FORM.border[axis], index, length) - before : position;
    return found;
}

/* Offsets within a plane fit in 32 bits, and are the same for every plane of a window. */
INLINE GLOBAL char *address_in(const kernel_job *job, int array, const corner *at, int z, int y, int x)
{
    const int x_stride = FORM.arrays[array].step > 0 ? FORM.arrays[array].step * FORM.channels * type_size(FORM.arrays[array].type)
                                                     : (int)stride_of(job, array, AXIS_X);
    GLOBAL char *plane = origin_of(job, array, at) + z * stride_of(job, array, AXIS_Z);
    return plane + (y * (int)stride_of(job, array, AXIS_Y) + x * x_stride);
}

/* Whether an input is read that far from the start of a block of `extent` points. */
INLINE bool reaches(int input, int axis, int distance, int extent)
{
    return distance >= -INPUT(input).radius[axis] && distance < extent + INPUT(input).radius[axis];
}

/* Extrapolates one line of a window, which was loaded with mirror images. `centre` is the block's
 * first point, so is inside; going outward, the last element inside is the edge. */
INLINE void extrapolate_line(const kernel_job *job, int input, int axis, int start, int extent,
                             real *centre, int step)
{
    UNROLL
    for (int direction = -1; direction <= 1; direction += 2) {
        real edge = *centre;
        UNROLL
        for (int steps = 1; steps < MAX_BLOCK_EXTENT + FORM.radius[axis]; steps++) {
            const int distance = direction * steps;
            if (!reaches(input, axis, distance, extent))
                continue;
            const bool outside = find_neighbour(job, input, axis, start + distance).outside;
            const real loaded = centre[distance * step];
            centre[distance * step] = outside ? turn_about(edge, loaded) : loaded;
            edge = outside ? edge : loaded;
        }
    }
}

/* Up to 16 bytes of elements, moved by one aligned access. */
#define PACKET_OF(element)                                                                         \
    union {                                                                                        \
        uint4 bytes_16;                                                                            \
        uint2 bytes_8;                                                                             \
        u32 bytes_4;                                                                               \
        u16 bytes_2;                                                                               \
        element elements[16 / sizeof(element)];                                                    \
    }
#define FOR_PACKET_SIZE(size, DO)                                                                  \
    DO(size, 16, uint4) DO(size, 8, uint2) DO(size, 4, u32) DO(size, 2, u16)

INLINE void load_packet(int type, real *to, GLOBAL const char *address, int count)
{
#define LOAD_BYTES(size, bytes, word)                                                              \
    if (size == bytes)                                                                             \
        packet.bytes_##bytes = *(GLOBAL const word *)address;
#define LOAD(name, vector_element, element)                                                        \
    if (type == name) {                                                                            \
        PACKET_OF(element) packet;                                                                 \
        FOR_PACKET_SIZE(count * sizeof(element), LOAD_BYTES)                                       \
        UNROLL                                                                                     \
        for (int i = 0; i < 16 / sizeof(element); i++)                                             \
            if (i < count)                                                                         \
                to[i] = (real)packet.elements[i];                                                  \
    }
    ALL_TYPES(LOAD)
#undef LOAD_BYTES
#undef LOAD
}

INLINE void store_packet(int type, GLOBAL char *address, const real *from, int count)
{
#define STORE_BYTES(size, bytes, word)                                                             \
    if (size == bytes)                                                                             \
        *(GLOBAL word *)address = packet.bytes_##bytes;
#define STORE(name, vector_element, element)                                                       \
    if (type == name) {                                                                            \
        PACKET_OF(element) packet;                                                                 \
        UNROLL                                                                                     \
        for (int i = 0; i < 16 / sizeof(element); i++)                                             \
            packet.elements[i] = i < count ? REAL_TO(name, element, from[i]) : 0;                  \
        FOR_PACKET_SIZE(count * sizeof(element), STORE_BYTES)                                      \
    }
    ALL_TYPES(STORE)
#undef STORE_BYTES
#undef STORE
}
