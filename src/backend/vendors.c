#include "backend/vendors.h"

enum { ANY = INT32_MAX };

/* An Intel thread has 128 registers for each of 8 work-items, and AMD's have 256. Nothing is known
 * of the rest, so they get the least. */
/* clang-format off */
const vendor_traits vendors[VENDOR_COUNT] = {
    /*                 PCI id  lanes  block  slide  march  rows */
    [VENDOR_NVIDIA] = {0x10de,   128,   ANY,   ANY,   ANY,  ANY},
    [VENDOR_AMD]    = {0x1002,    64,   192,    64,   128,    3},
    [VENDOR_INTEL]  = {0x8086,     8,    96,    40,    48,    2},
    [VENDOR_OTHER]  = {     0,    16,    96,    40,    48,    2},
};
/* clang-format on */

gpu_vendor vendor_with_id(uint32_t pci_id)
{
    int found = 0;
    while (found < VENDOR_OTHER && vendors[found].pci_id != pci_id)
        found++;
    return (gpu_vendor)found;
}
