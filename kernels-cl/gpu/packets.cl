/* Packets: up to 16 bytes of elements, which a GPU thread moves by one aligned access. */
#pragma once

#include "common/elements.cl"
#include "prelude/quirks.cl"

#define PACKET_OF(element)                                                                         \
    union {                                                                                        \
        uint4 bytes_16;                                                                            \
        uint2 bytes_8;                                                                             \
        u32 bytes_4;                                                                               \
        u16 bytes_2;                                                                               \
        PACKET_ARRAY(element, elements);                                                           \
    }
#define FOR_PACKET_SIZE(size, DO)                                                                  \
    DO(size, 16, uint4) DO(size, 8, uint2) DO(size, 4, u32) DO(size, 2, u16)

#define LOAD_IF_SIZE(size, bytes, word)                                                            \
    if (size == bytes)                                                                             \
        packet.bytes_##bytes = *(GLOBAL const word *)address;
#define LOAD_PACKET_IF_TYPE(name, word, lane, element, size, kind)                                 \
    if (IS_TYPE(type, name)) {                                                                     \
        PACKET_OF(element) packet;                                                                 \
        FOR_PACKET_SIZE(count *size, LOAD_IF_SIZE)                                                 \
        FOR_EACH (i, 0, 16 / size)                                                                 \
            if (i < count)                                                                         \
                to[i] = (real)packet.elements[i];                                                  \
    }
INLINE void load_packet(int type, real *to, GLOBAL const char *address,
                        int count){DEVICE_TYPES(LOAD_PACKET_IF_TYPE)}

#define STORE_IF_SIZE(size, bytes, word)                                                           \
    if (size == bytes)                                                                             \
        *(GLOBAL word *)address = packet.bytes_##bytes;
#define STORE_PACKET_IF_TYPE(name, word, lane, element, size, kind)                                \
    if (IS_TYPE(type, name)) {                                                                     \
        PACKET_OF(element) packet;                                                                 \
        FOR_EACH (i, 0, 16 / size)                                                                 \
            packet.elements[i] = i < count ? REAL_TO(name, element, from[i]) : 0;                  \
        FOR_PACKET_SIZE(count *size, STORE_IF_SIZE)                                                \
    }
INLINE void store_packet(int type, GLOBAL char *address, const real *from, int count)
{
    DEVICE_TYPES(STORE_PACKET_IF_TYPE)
}
