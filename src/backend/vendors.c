#include "backend/vendors.h"

const vendor_traits vendors[VENDOR_COUNT] = {
    [VENDOR_NVIDIA] = {0x10de, .unit_lanes = 128},
    [VENDOR_AMD] = {0x1002, .unit_lanes = 64},
    [VENDOR_INTEL] = {0x8086, .unit_lanes = 8},
    [VENDOR_OTHER] = {.unit_lanes = 16},
};

gpu_vendor vendor_with_id(uint32_t pci_id)
{
    int found = 0;
    while (found < VENDOR_OTHER && vendors[found].pci_id != pci_id)
        found++;
    return (gpu_vendor)found;
}
