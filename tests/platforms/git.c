// The git.exe of the tests under Wine. It has `git-bridge` run Linux's git.
//
// Wine can start a Linux program, but can neither give it pipes nor wait for it. So a call and its results are files in
// a folder of their own, under CALLS.
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static wchar_t folder[MAX_PATH];

static FILE *open_file(const wchar_t *name, const wchar_t *mode) {
    wchar_t path[MAX_PATH];
    swprintf(path, MAX_PATH, L"Z:%ls/%ls", folder, name);
    return _wfopen(path, mode);
}

// Writes a list that ends with NULL as UTF-8, with a NUL after each word.
static void write_words(const wchar_t *name, wchar_t **words) {
    static char text[1 << 17];
    FILE *file = open_file(name, L"wb");
    for (; *words; words++) fwrite(text, 1, WideCharToMultiByte(CP_UTF8, 0, *words, -1, text, sizeof text, 0, 0), file);
    fclose(file);
}

static void copy(FILE *from, FILE *to) {
    char bytes[4096];
    _setmode(_fileno(from), _O_BINARY);
    _setmode(_fileno(to), _O_BINARY);
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, from));) fwrite(bytes, 1, count, to);
    fclose(from);
    fclose(to);
}

int wmain(int count, wchar_t **arguments, wchar_t **variables) {
    (void)count;
    wchar_t line[3 * MAX_PATH];
    swprintf(folder, MAX_PATH, L"%ls/%lu-%llu", CALLS, GetCurrentProcessId(), GetTickCount64());
    swprintf(line, ARRAYSIZE(line), L"Z:%ls", folder);
    if (!CreateDirectoryW(line, NULL)) return 125;
    write_words(L"folder", (wchar_t *[]){_wgetcwd(NULL, 0), NULL});
    write_words(L"arguments", arguments + 1);
    write_words(L"variables", variables);
    copy(stdin, open_file(L"stdin", L"wb"));

    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    swprintf(line, ARRAYSIZE(line), L"bash \"%ls\" \"%ls\"", BRIDGE, folder);
    if (!CreateProcessW(L"Z:\\bin\\bash", line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &process)) return 126;
    FILE *ended;
    for (ULONGLONG deadline = GetTickCount64() + 120000; !(ended = open_file(L"status", L"rb")); Sleep(10)) {
        if (GetTickCount64() > deadline) return 124;
    }

    copy(open_file(L"stdout", L"rb"), stdout);
    copy(open_file(L"stderr", L"rb"), stderr);
    int status;
    return fscanf(ended, "%d", &status) == 1 ? status : 127;
}
