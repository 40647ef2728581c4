//===- Relaunch.cpp - Running a program on a newer C library --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Intel's unpacked driver needs the C library that was unpacked with it, and
// only its own dynamic linker can load that. This preloaded library restarts
// each process through that linker, before any of its code has run.
//
// It is initialized before the C library, so it uses little of it.
//
//===----------------------------------------------------------------------===//

// The fortified headers define the replaced functions inline.
#undef _FORTIFY_SOURCE

#include <algorithm>
#include <alloca.h>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <iterator>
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

[[gnu::constructor]] static void relaunch(int Count, char **Words,
                                          char **Environment) {
  environ = Environment;
  const char *Folder = std::getenv("OFFLOAD_SIMULATOR_LIBRARIES");
  if (!Folder || !Count)
    return;
  // Without an interpreter, the dynamic linker was started as the program.
  if (!getauxval(AT_BASE)) {
    std::snprintf(Program, sizeof(Program), "%s",
                  reinterpret_cast<char *>(getauxval(AT_EXECFN)));
    prctl(PR_SET_NAME, basename(Words[0]));
    return;
  }

  char File[PATH_MAX] = {};
  if (readlink(Self, File, sizeof(File) - 1) < 0)
    return;
  // The option replaces LD_LIBRARY_PATH for this process alone. The C++ library
  // is preloaded, as a program's DT_RPATH may lead to an older one.
  const char *Old = std::getenv("LD_LIBRARY_PATH");
  char *Linker, *Search, *Preload;
  if (asprintf(&Linker, "%s/ld-linux-x86-64.so.2", Folder) < 0 ||
      asprintf(&Search, Old && *Old ? "%s:%s" : "%s", Folder, Old) < 0 ||
      asprintf(&Preload, "%s/libstdc++.so.6", Folder) < 0)
    _exit(125);
  const char *Options[] = {Linker,  "--library-path", Search,   "--preload",
                           Preload, "--argv0",        Words[0], File};
  auto **Command =
      static_cast<char **>(alloca(sizeof(Options) + Count * sizeof(char *)));
  std::memcpy(Command, Options, sizeof(Options));
  std::copy_n(Words + 1, Count, Command + std::size(Options));
  execve(Linker, Command, Environment);
  dprintf(STDERR_FILENO, "offload-simulator: cannot start '%s': %m\n", Linker);
  _exit(125);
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
