/* Private folders on Windows. */
#include "base/os.h"

#include <windows.h>

#include <aclapi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TICKS_A_SECOND = 10000000,
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE
};

bool os_cache_home(char path[OS_PATH_SIZE])
{
    const char *base = os_environment("LOCALAPPDATA");
    return base && *base && snprintf(path, OS_PATH_SIZE, "%s", base) < OS_PATH_SIZE;
}

static bool path_in(const os_folder *folder, const char *name, char path[OS_PATH_SIZE])
{
    return snprintf(path, OS_PATH_SIZE, "%s\\%s", folder->path, name) < OS_PATH_SIZE;
}

static bool is_trusted(PSID who)
{
    union {
        TOKEN_USER token;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } self;
    HANDLE token;
    DWORD size;
    if (!who || !OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    const bool known = GetTokenInformation(token, TokenUser, &self, sizeof self, &size);
    CloseHandle(token);
    return (known && EqualSid(who, self.token.User.Sid)) ||
           IsWellKnownSid(who, WinLocalSystemSid) ||
           IsWellKnownSid(who, WinBuiltinAdministratorsSid) ||
           IsWellKnownSid(who, WinCreatorOwnerRightsSid);
}

static bool lets_others_write(const ACCESS_ALLOWED_ACE *rule)
{
    const DWORD writing = FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | WRITE_DAC |
                          WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
    return rule->Header.AceType == ACCESS_ALLOWED_ACE_TYPE &&
           !(rule->Header.AceFlags & INHERIT_ONLY_ACE) && (rule->Mask & writing) &&
           !is_trusted((PSID)&rule->SidStart);
}

static bool is_private(const char *path)
{
    PSID owner = NULL;
    ACL *rules = NULL;
    PSECURITY_DESCRIPTOR storage = NULL;
    if (GetNamedSecurityInfoA(path, SE_FILE_OBJECT,
                              OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL,
                              &rules, NULL, &storage) != ERROR_SUCCESS)
        return false;
    bool safe = rules && is_trusted(owner);
    for (DWORD index = 0; safe && index < rules->AceCount; index++) {
        void *rule;
        safe = GetAce(rules, index, &rule) && !lets_others_write(rule);
    }
    LocalFree(storage);
    return safe;
}

bool os_folder_open(const char *path, os_folder *folder)
{
    if (snprintf(folder->path, sizeof folder->path, "%s", path) >= OS_PATH_SIZE)
        return false;
    for (char *slash = strpbrk(folder->path, "/\\"); slash; slash = strpbrk(slash + 1, "/\\")) {
        *slash = '\0';
        CreateDirectoryA(folder->path, NULL);
        *slash = '\\';
    }
    CreateDirectoryA(folder->path, NULL);
    return is_private(folder->path);
}

void os_folder_close(os_folder *folder)
{
    (void)folder;
}

static void reset_age(const char *path)
{
    HANDLE file = CreateFileA(path, FILE_WRITE_ATTRIBUTES, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

void *os_folder_read(const os_folder *folder, const char *name, size_t limit, size_t *size)
{
    char path[OS_PATH_SIZE];
    if (!path_in(folder, name, path) || !is_private(path))
        return NULL;
    HANDLE file = CreateFileA(path, GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    LARGE_INTEGER length;
    void *data = NULL;
    if (GetFileSizeEx(file, &length) && length.QuadPart > 0 && (uint64_t)length.QuadPart <= limit) {
        *size = (size_t)length.QuadPart;
        data = malloc(*size);
    }
    DWORD count = 0;
    if (data && ReadFile(file, data, (DWORD)*size, &count, NULL) && count == *size) {
        reset_age(path);
    } else {
        free(data);
        data = NULL;
    }
    CloseHandle(file);
    return data;
}

bool os_folder_write(const os_folder *folder, const char *name, const void *data, size_t size)
{
    static atomic_uint serial;
    char path[OS_PATH_SIZE];
    char part[OS_PATH_SIZE];
    if (!path_in(folder, name, path) ||
        snprintf(part, sizeof part, "%s.%lu-%u.part", path, GetCurrentProcessId(),
                 atomic_fetch_add(&serial, 1)) >= OS_PATH_SIZE)
        return false;
    HANDLE file = CreateFileA(part, GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    DWORD count = 0;
    const bool whole = WriteFile(file, data, (DWORD)size, &count, NULL) && count == size;
    if (CloseHandle(file) && whole && MoveFileExA(part, path, MOVEFILE_REPLACE_EXISTING))
        return true;
    DeleteFileA(part);
    return false;
}

void os_folder_remove(const os_folder *folder, const char *name)
{
    char path[OS_PATH_SIZE];
    if (path_in(folder, name, path))
        DeleteFileA(path);
}

static uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static int64_t seconds(FILETIME time)
{
    return (int64_t)(joined(time.dwHighDateTime, time.dwLowDateTime) / TICKS_A_SECOND);
}

void os_folder_list(const os_folder *folder, void (*visit)(void *data, const os_file *file),
                    void *data)
{
    char pattern[OS_PATH_SIZE];
    if (!path_in(folder, "*", pattern))
        return;
    WIN32_FIND_DATAA entry;
    HANDLE listing = FindFirstFileA(pattern, &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    do {
        if (!(entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY))
            visit(data, &(os_file){entry.cFileName, joined(entry.nFileSizeHigh, entry.nFileSizeLow),
                                   seconds(now) - seconds(entry.ftLastWriteTime)});
    } while (FindNextFileA(listing, &entry));
    FindClose(listing);
}
