//===- CompilerProcess.cpp - One running compiler -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompilerProcess.h"

#include "support/OwnedFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

using namespace llvm;
using offload::OwnedFile;

/// glibc's other name for `clone`. ThreadSanitizer intercepts the usual name,
/// and assumes that the child has memory of its own.
extern "C" int cloneDirectly(int (*Run)(void *), void *Stack, int Flags,
                             void *Argument, ...) asm("__clone");

namespace zep::compiler {
namespace {

/// The arguments of posix_spawn for the compiler.
class SpawnArguments {
public:
  SpawnArguments(const std::string &Path, int Socket)
      : Client(std::to_string(getpid())),
        Words{Path.c_str(), "--serve", Client.c_str(), nullptr} {
    posix_spawn_file_actions_init(&Actions);
    for (int Standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_adddup2(&Actions, Socket, Standard);
    posix_spawn_file_actions_addclosefrom_np(&Actions, STDERR_FILENO + 1);

    sigset_t None, All;
    sigemptyset(&None);
    sigfillset(&All);
    posix_spawnattr_init(&Attributes);
    posix_spawnattr_setsigmask(&Attributes, &None);
    posix_spawnattr_setsigdefault(&Attributes, &All);
    posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

    // Sanitizers, profilers and simulators are meant for the program alone.
    for (char **Entry = environ; Entry && *Entry; ++Entry)
      if (StringRef Name = StringRef(*Entry).split('=').first;
          Name != "LD_PRELOAD" && Name != "LD_AUDIT")
        Environment.push_back(*Entry);
    Environment.push_back(nullptr);
  }
  SpawnArguments(const SpawnArguments &) = delete;
  ~SpawnArguments() {
    posix_spawnattr_destroy(&Attributes);
    posix_spawn_file_actions_destroy(&Actions);
  }

  /// Spawns the compiler with the arguments \p Self. Returns an errno value.
  [[clang::disable_sanitizer_instrumentation]] static int spawn(void *Self) {
    auto &With = *static_cast<SpawnArguments *>(Self);
    pid_t Started = 0;
    return posix_spawn(&Started, With.Words[0], &With.Actions, &With.Attributes,
                       const_cast<char **>(With.Words),
                       With.Environment.data());
  }

private:
  std::string Client;
  const char *Words[4];
  SmallVector<char *> Environment;
  posix_spawn_file_actions_t Actions;
  posix_spawnattr_t Attributes;
};

/// Starts the compiler as a grandchild that the init process adopts at once.
///
/// A child of the program would send it SIGCHLD, and keep its `wait` loops from
/// ending. Linux hides a child that has no exit signal from both, but `exec`
/// restores that signal. So a hidden child, which shares our memory as after
/// `vfork`, spawns the compiler and exits. Returns an errno value.
int spawnDetached(SpawnArguments &Arguments) {
  // The program's signal handlers must not run in the hidden child.
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  scope_exit Restore([&] { pthread_sigmask(SIG_SETMASK, &Before, nullptr); });

  constexpr size_t StackBytes = 128 << 10;
  auto Stack = std::make_unique_for_overwrite<char[]>(StackBytes);
  auto Clone = [&](int ExitSignal) {
    return cloneDirectly(SpawnArguments::spawn, Stack.get() + StackBytes,
                         CLONE_VM | CLONE_VFORK | ExitSignal, &Arguments);
  };
  pid_t Child = Clone(0);
  // QEMU's user-mode emulation knows no exit signal but SIGCHLD.
  if (Child < 0 && errno == EINVAL)
    Child = Clone(SIGCHLD);
  if (Child < 0)
    return errno;
  // If the status is lost, a failure still shows as a closed socket.
  int Status = 0;
  waitpid(Child, &Status, __WALL);
  return WIFEXITED(Status) ? WEXITSTATUS(Status) : 0;
}

/// Returns a copy of \p File that is not stdin, stdout or stderr. If the
/// program has closed one of those, what it prints must not end up in our
/// socket.
int duplicateAboveStderr(const OwnedFile &File) {
  return fcntl(File.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

std::pair<dev_t, ino_t> identify(int File) {
  struct stat Status{};
  fstat(File, &Status);
  return {Status.st_dev, Status.st_ino};
}

} // namespace

Error CompilerProcess::start(const std::string &Path) {
  assert(Socket < 0 && "an object stands for one process");
  auto Fail = [](int Code) { return createStringError(sys::StrError(Code)); };
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends))
    return Fail(errno);
  OwnedFile Theirs(Ends[1]);
  Socket = duplicateAboveStderr(OwnedFile(Ends[0]));
  if (Socket < 0)
    return Fail(errno);
  Identity = identify(Socket);
  Theirs = OwnedFile(duplicateAboveStderr(Theirs));
  if (!Theirs)
    return Fail(errno);

  // Module caches wait for a build in another process only while that process
  // uses CPU time. Waking now and then shows them that we are still at work.
  const timeval WakePeriod{.tv_usec = 100'000};
  setsockopt(Socket, SOL_SOCKET, SO_RCVTIMEO, &WakePeriod, sizeof(WakePeriod));

  SpawnArguments Arguments(Path, Theirs.get());
  if (int Code = spawnDetached(Arguments))
    return Fail(Code);
  return Error::success();
}

CompilerProcess::~CompilerProcess() {
  if (ownsSocket())
    close(Socket);
}

bool CompilerProcess::ownsSocket() const {
  return Socket >= 0 && identify(Socket) == Identity;
}

bool CompilerProcess::isIdle() const {
  // Between requests, only the end of the process makes the socket readable.
  pollfd Events{.fd = Socket, .events = POLLIN};
  return ownsSocket() && poll(&Events, 1, 0) == 0;
}

} // namespace zep::compiler
