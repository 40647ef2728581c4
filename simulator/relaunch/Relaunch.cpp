//===- Relaunch.cpp - Running a program on a newer C library --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Intel's unpacked driver needs the C library that was unpacked with it, and
// only its own dynamic linker can load that. This preloaded library restarts
// each process through that linker, before any of its code has run.
//
// It is initialized before the C library and any sanitizer's runtime. So its
// constructor makes system calls itself, and calls no string function.
//
//===----------------------------------------------------------------------===//

// The fortified headers define the replaced functions inline.
#undef _FORTIFY_SOURCE

#include <alloca.h>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <initializer_list>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static constexpr char Self[] = "/proc/self/exe";

/// The program's file, if Linux takes the dynamic linker for it.
static char Program[PATH_MAX];

static const char *resolveSelf(const char *Path) {
  return *Program && Path && !std::strcmp(Path, Self) ? Program : Path;
}

/// Appends a terminated string, and returns the place of its end.
static char *append(char *To, const char *Text) {
  for (; *Text; ++Text)
    *To++ = *Text;
  *To = 0;
  return To;
}

/// The value of the variable that starts with \p Prefix; empty if there is
/// none.
static const char *findVariable(char **Environment, const char *Prefix) {
  for (; *Environment; ++Environment) {
    const char *Entry = *Environment, *Wanted = Prefix;
    for (; *Wanted && *Entry == *Wanted; ++Wanted)
      ++Entry;
    if (!*Wanted)
      return Entry;
  }
  return "";
}

[[gnu::constructor]] static void relaunch(int Count, char **Words,
                                          char **Environment) {
  const char *Folder =
      findVariable(Environment, "OFFLOAD_SIMULATOR_LIBRARIES=");
  if (!*Folder || !Count)
    return;
  // Without an interpreter, the dynamic linker was started as the program.
  if (!getauxval(AT_BASE)) {
    append(Program, reinterpret_cast<char *>(getauxval(AT_EXECFN)));
    syscall(SYS_prctl, PR_SET_NAME, basename(Words[0]));
    return;
  }

  // Linux allows so many bytes in a variable.
  constexpr size_t Longest = 128 << 10;
  static char File[PATH_MAX], Linker[2 * Longest], Search[2 * Longest],
      Preload[2 * Longest];
  if (syscall(SYS_readlink, Self, File, sizeof(File) - 1) < 0)
    return;
  append(append(Linker, Folder), "/ld-linux-x86-64.so.2");
  // The option replaces LD_LIBRARY_PATH for this process alone.
  const char *Old = findVariable(Environment, "LD_LIBRARY_PATH=");
  append(append(append(Search, Folder), *Old ? ":" : ""), Old);
  // A program's DT_RPATH may lead to an older C++ library.
  append(append(Preload, Folder), "/libstdc++.so.6");

  auto **Command =
      static_cast<const char **>(alloca((8 + Count) * sizeof(char *)));
  const char **Next = Command;
  for (const char *Word : std::initializer_list<const char *>{
           Linker, "--library-path", Search, "--preload", Preload, "--argv0",
           Words[0], File})
    *Next++ = Word;
  for (int Index = 1; Index <= Count; ++Index)
    *Next++ = Words[Index];
  syscall(SYS_execve, Linker, Command, Environment);
  char *End = append(
      append(append(Search, "offload-simulator: cannot start "), Linker), "\n");
  syscall(SYS_write, STDERR_FILENO, Search, End - Search);
  syscall(SYS_exit_group, 125);
}

template <typename Function>
static Function *findNext(Function *, const char *Name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, Name));
}

// These keep /proc/self/exe meaning the program.
extern "C" {

ssize_t readlink(const char *Path, char *Target, size_t Room) noexcept {
  if (resolveSelf(Path) == Path)
    return syscall(SYS_readlink, Path, Target, Room);
  size_t Size = strnlen(Program, Room);
  std::memcpy(Target, Program, Size);
  return Size;
}

char *realpath(const char *Path, char *Resolved) noexcept {
  return findNext(realpath, "realpath")(resolveSelf(Path), Resolved);
}

// Programs built with _FORTIFY_SOURCE call these instead.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
ssize_t __readlink_chk(const char *Path, char *Target, size_t Room, size_t) {
  return readlink(Path, Target, Room);
}

char *__realpath_chk(const char *Path, char *Resolved, size_t) {
  return realpath(Path, Resolved);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

int execve(const char *Path, char *const Words[],
           char *const Environment[]) noexcept {
  return syscall(SYS_execve, resolveSelf(Path), Words, Environment);
}

int execv(const char *Path, char *const Words[]) noexcept {
  return execve(Path, Words, environ);
}

int posix_spawn(pid_t *Child, const char *Path,
                const posix_spawn_file_actions_t *Actions,
                const posix_spawnattr_t *Attributes, char *const Words[],
                char *const Environment[]) {
  return findNext(posix_spawn, "posix_spawn")(Child, resolveSelf(Path), Actions,
                                              Attributes, Words, Environment);
}

} // extern "C"
