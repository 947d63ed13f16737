/* Private folders on POSIX systems. Files are named from the open folder, so it cannot be swapped
 * for another after it was checked. */
#include "base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool path_under(const char *variable, const char *rest, char path[OS_PATH_SIZE])
{
    const char *base = os_environment(variable);
    return base && base[0] == '/' &&
           snprintf(path, OS_PATH_SIZE, "%s%s", base, rest) < OS_PATH_SIZE;
}

bool os_cache_home(char path[OS_PATH_SIZE])
{
    return path_under("XDG_CACHE_HOME", "", path) || path_under("HOME", "/.cache", path);
}

static void make_folders(const char *path)
{
    char partial[OS_PATH_SIZE];
    if (snprintf(partial, sizeof partial, "%s/", path) >= (int)sizeof partial)
        return;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, S_IRWXU);
        *slash = '/';
    }
}

static bool is_private(int descriptor, struct stat *facts)
{
    return fstat(descriptor, facts) == 0 && (facts->st_uid == geteuid() || facts->st_uid == 0) &&
           !(facts->st_mode & (S_IWGRP | S_IWOTH));
}

bool os_folder_open(const char *path, os_folder *folder)
{
    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    folder->descriptor = open(path, flags);
    if (folder->descriptor < 0) {
        make_folders(path);
        folder->descriptor = open(path, flags);
    }
    if (folder->descriptor < 0)
        return false;
    struct stat facts;
    if (is_private(folder->descriptor, &facts))
        return true;
    os_folder_close(folder);
    return false;
}

void os_folder_close(os_folder *folder)
{
    close(folder->descriptor);
}

static bool read_all(int file, char *data, size_t size)
{
    while (size > 0) {
        const ssize_t count = read(file, data, size);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return false;
        data += count;
        size -= (size_t)count;
    }
    return true;
}

void *os_folder_read(const os_folder *folder, const char *name, size_t limit, size_t *size)
{
    const int file = openat(folder->descriptor, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct stat facts;
    void *data = NULL;
    if (is_private(file, &facts) && S_ISREG(facts.st_mode) && facts.st_size > 0 &&
        (uint64_t)facts.st_size <= limit) {
        *size = (size_t)facts.st_size;
        data = malloc(*size);
    }
    if (data && read_all(file, data, *size)) {
        futimens(file, NULL);
    } else {
        free(data);
        data = NULL;
    }
    close(file);
    return data;
}

bool os_folder_write(const os_folder *folder, const char *name, const void *data, size_t size)
{
    static atomic_uint serial;
    char part[OS_PATH_SIZE];
    snprintf(part, sizeof part, "%s.%ld-%u.part", name, (long)getpid(),
             atomic_fetch_add(&serial, 1));
    const int file = openat(folder->descriptor, part, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
    if (file < 0)
        return false;
    /* A short write to a regular file means that the disk is full. */
    const bool whole = write(file, data, size) == (ssize_t)size;
    if (close(file) == 0 && whole &&
        renameat(folder->descriptor, part, folder->descriptor, name) == 0)
        return true;
    os_folder_remove(folder, part);
    return false;
}

void os_folder_remove(const os_folder *folder, const char *name)
{
    unlinkat(folder->descriptor, name, 0);
}

void os_folder_list(const os_folder *folder, void (*visit)(void *data, const os_file *file),
                    void *data)
{
    const int own = openat(folder->descriptor, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (own < 0)
        return;
    DIR *listing = fdopendir(own);
    if (!listing) {
        close(own);
        return;
    }
    const time_t now = time(NULL);
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat facts;
        if (fstatat(own, entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(facts.st_mode))
            visit(data, &(os_file){entry->d_name, (uint64_t)facts.st_size, now - facts.st_mtime});
    }
    closedir(listing);
}
