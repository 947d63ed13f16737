/* An entry is a binary, then a checksum of its key, bytes and length: a driver may crash on a
 * damaged binary. */
#include "runtime/disk_cache.h"

#include "base/os.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ENTRY_SUFFIX ".stencl"

enum {
    KEY_DIGITS = 32,
    NAME_SIZE = KEY_DIGITS + sizeof ENTRY_SUFFIX,
    ABANDONED_SECONDS = 3600, /* the writer of an older partial file is dead */
};

typedef struct entry {
    char name[NAME_SIZE];
    uint64_t size;
    int64_t age;
} entry;

typedef struct inventory {
    const os_folder *folder;
    entry *entries;
    size_t count;
    size_t capacity;
} inventory;

static bool open_cache(os_folder *folder)
{
    const char *chosen = os_environment("STENCL_CACHE_DIR");
    if (chosen)
        return *chosen && os_folder_open(chosen, folder);
    char home[OS_PATH_SIZE];
    char path[OS_PATH_SIZE];
    return os_cache_home(home) && snprintf(path, sizeof path, "%s/stencl", home) < OS_PATH_SIZE &&
           os_folder_open(path, folder);
}

static void name_entry(hash key, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, key.high, key.low);
}

static hash checksum(hash key, const void *binary, size_t size)
{
    hash_add(&key, binary, size);
    return key;
}

bool disk_cache_usable(void)
{
    os_folder folder;
    if (!open_cache(&folder))
        return false;
    os_folder_close(&folder);
    return true;
}

void *disk_cache_load(hash key, size_t *size)
{
    os_folder folder;
    if (!open_cache(&folder))
        return NULL;
    char name[NAME_SIZE];
    name_entry(key, name);
    size_t stored = 0;
    char *data = os_folder_read(&folder, name, DISK_CACHE_CAP, &stored);
    os_folder_close(&folder);
    if (data && stored > sizeof(hash)) {
        *size = stored - sizeof(hash);
        const hash expected = checksum(key, data, *size);
        if (memcmp(data + *size, &expected, sizeof expected) == 0)
            return data;
    }
    free(data);
    return NULL;
}

/* The folder is the user's choice, so files that are not ours may be in it. */
static void take_stock(void *data, const os_file *file)
{
    inventory *stock = data;
    if (strspn(file->name, "0123456789abcdef") != KEY_DIGITS ||
        strncmp(file->name + KEY_DIGITS, ENTRY_SUFFIX, strlen(ENTRY_SUFFIX)) != 0)
        return;
    if (strlen(file->name) >= NAME_SIZE) {
        if (strstr(file->name, ".part") && file->age > ABANDONED_SECONDS)
            os_folder_remove(stock->folder, file->name);
        return;
    }
    if (stock->count == stock->capacity) {
        const size_t capacity = 2 * stock->capacity + 64;
        entry *grown = realloc(stock->entries, capacity * sizeof *grown);
        if (!grown)
            return;
        stock->entries = grown;
        stock->capacity = capacity;
    }
    entry *next = &stock->entries[stock->count++];
    memcpy(next->name, file->name, NAME_SIZE);
    next->size = file->size;
    next->age = file->age;
}

static int newest_first(const void *first, const void *second)
{
    const int64_t a = ((const entry *)first)->age;
    const int64_t b = ((const entry *)second)->age;
    return (a > b) - (a < b);
}

static void make_room(const os_folder *folder, uint64_t needed)
{
    inventory stock = {.folder = folder};
    os_folder_list(folder, take_stock, &stock);
    if (stock.count > 0)
        qsort(stock.entries, stock.count, sizeof(entry), newest_first);
    for (size_t index = 0; index < stock.count; index++) {
        needed += stock.entries[index].size;
        if (needed > DISK_CACHE_CAP)
            os_folder_remove(folder, stock.entries[index].name);
    }
    free(stock.entries);
}

void disk_cache_store(hash key, const void *binary, size_t size)
{
    const size_t stored = size + sizeof(hash);
    os_folder folder;
    if (stored > DISK_CACHE_CAP || !open_cache(&folder))
        return;
    char *data = malloc(stored);
    if (data) {
        const hash sum = checksum(key, binary, size);
        memcpy(data, binary, size);
        memcpy(data + size, &sum, sizeof sum);
        char name[NAME_SIZE];
        name_entry(key, name);
        make_room(&folder, stored);
        os_folder_write(&folder, name, data, stored);
    }
    free(data);
    os_folder_close(&folder);
}
