/* Packets: up to 16 bytes of elements, which a GPU thread moves by one aligned access. */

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
