//===- CompilerProcessTest.cpp - The compiler as a guest ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The driver's compiler runs in a process of its own. These tests check that
// neither process disturbs the other. This program uses the shared LLVM itself.
//
//===----------------------------------------------------------------------===//

#include "Helpers.h"

#include "llvm/Support/ErrorHandling.h"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>

using namespace testing;
using namespace zep::test;

namespace {

std::string readText(const std::filesystem::path &Path) {
  std::ostringstream Text;
  Text << std::ifstream(Path).rdbuf();
  return Text.str();
}

/// Returns the running compilers that serve the process \p Client.
std::vector<pid_t> findCompilers(pid_t Client = getpid()) {
  using namespace std::string_literals;
  const std::string Ending =
      "/ze-portable-compiler\0--serve\0"s + std::to_string(Client) + '\0';
  std::vector<pid_t> Found;
  for (const auto &Entry : std::filesystem::directory_iterator("/proc"))
    if (readText(Entry.path() / "cmdline").ends_with(Ending))
      Found.push_back(std::stoi(Entry.path().filename()));
  return Found;
}

std::string procFile(pid_t Process, const char *Name) {
  return "/proc/" + std::to_string(Process) + "/" + Name;
}

void waitUntil(const std::function<bool()> &IsDone) {
  while (!IsDone())
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void buildAndRun() {
  Module Code("driver/basic.spv");
  Buffer<int> Data(1);
  Kernel(Code, "add").launch({}, Data, 42);
  EXPECT_EQ(Data.read()[0], 42);
}

/// Builds a module, and returns the compiler that has built it.
pid_t startCompiler() {
  buildAndRun();
  std::vector<pid_t> Found = findCompilers();
  if (Found.size() != 1)
    llvm::reportFatalUsageError("expected one compiler");
  return Found[0];
}

/// Starts a build while the compiler is stopped, and calls \p Meanwhile once
/// the build waits for it. Returns the build's result and log.
std::pair<ze_result_t, std::string>
buildWithStopped(pid_t Compiler, const std::function<void()> &Meanwhile) {
  kill(Compiler, SIGSTOP);
  waitUntil([&] {
    return readText(procFile(Compiler, "stat")).find(") T ") !=
           std::string::npos;
  });
  std::thread Other([&, Builder = gettid()] {
    waitUntil([&] {
      return readText(procFile(Builder, "syscall"))
          .starts_with(std::to_string(SYS_recvfrom) + " ");
    });
    Meanwhile();
    kill(Compiler, SIGCONT);
  });
  Module Code("driver/basic.spv", {.MayFail = true});
  Other.join();
  return {Code.Result, Code.Log};
}

} // namespace

TEST(CompilerProcessTest, KeepsTheProgramsFatalErrorHandler) {
  inNewProcess(
      {},
      [] {
        llvm::install_fatal_error_handler([](void *, const char *Reason, bool) {
          std::cerr << "own handler: " << Reason;
          _exit(0);
        });
        buildAndRun();
        llvm::report_fatal_error("own error", false);
      },
      Eq("own handler: own error"));
}

TEST(CompilerProcessTest, OneProcessServesBuildsInARow) {
  inNewProcess({}, [] { EXPECT_EQ(startCompiler(), startCompiler()); });
}

TEST(CompilerProcessTest, ACrashFailsOnlyItsBuild) {
  inNewProcess({}, [] {
    pid_t Compiler = startCompiler();
    EXPECT_THAT(
        buildWithStopped(Compiler,
                         [&] { tgkill(Compiler, Compiler, SIGSEGV); }),
        Pair(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
             HasSubstr("the compiler has failed: it crashed with SIGSEGV")));
    buildAndRun();
  });
}

TEST(CompilerProcessTest, ALackOfMemoryFailsOnlyItsBuild) {
  inNewProcess({}, [] {
    const rlimit Little{1 << 20, 1 << 20};
    ASSERT_EQ(prlimit(startCompiler(), RLIMIT_AS, &Little, nullptr), 0);
    Module Large(std::vector<uint8_t>(64 << 20), {.MayFail = true});
    EXPECT_EQ(Large.Result, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    EXPECT_THAT(Large.Log,
                ContainsRegex("the compiler has failed: .*out of memory"));
    buildAndRun();
  });
}

TEST(CompilerProcessTest, ACompilerThatEndsSilentlyIsReplaced) {
  inNewProcess({}, [] {
    pid_t Compiler = startCompiler();
    EXPECT_EQ(
        buildWithStopped(Compiler, [&] { kill(Compiler, SIGKILL); }).first,
        ZE_RESULT_SUCCESS);
    kill(startCompiler(), SIGKILL);
    waitUntil([] { return findCompilers().empty(); });
    buildAndRun();
  });
}

TEST(CompilerProcessTest, SignalsDoNotInterruptABuild) {
  inNewProcess({}, [] {
    struct sigaction WithoutRestart{};
    WithoutRestart.sa_handler = [](int) {};
    sigaction(SIGINT, &WithoutRestart, nullptr);
    setpgid(0, 0);
    pid_t Compiler = startCompiler();
    // As a terminal does for Ctrl-C.
    EXPECT_EQ(buildWithStopped(Compiler, [] { kill(0, SIGINT); }).first,
              ZE_RESULT_SUCCESS);
    EXPECT_THAT(findCompilers(), ElementsAre(Compiler));
  });
}

TEST(CompilerProcessTest, TheProgramSeesNoChild) {
  inNewProcess({}, [] {
    static volatile std::sig_atomic_t Signalled;
    std::signal(SIGCHLD, [](int) { Signalled = true; });
    pid_t Compiler = startCompiler();
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
    EXPECT_EQ(errno, ECHILD);
    kill(Compiler, SIGKILL);
    waitUntil([] { return findCompilers().empty(); });
    EXPECT_FALSE(Signalled);
  });
}

TEST(CompilerProcessTest, InheritsNeitherSignalStateNorFilesNorPreloads) {
  inNewProcess({{"LD_PRELOAD", "libm.so.6"}}, [] {
    std::signal(SIGCHLD, SIG_IGN);
    sigset_t Mask;
    sigemptyset(&Mask);
    sigaddset(&Mask, SIGTERM);
    pthread_sigmask(SIG_SETMASK, &Mask, nullptr);
    int Pipe[2];
    ASSERT_EQ(pipe(Pipe), 0);

    pid_t Compiler = startCompiler();
    // The last digits stand for the standard signals.
    EXPECT_THAT(readText(procFile(Compiler, "status")),
                ContainsRegex("SigBlk:\t0+\nSigIgn:\t.{9}0{7}\n"));
    EXPECT_THAT(readText(procFile(Compiler, "environ")),
                Not(HasSubstr("LD_PRELOAD=")));
    close(Pipe[1]);
    pollfd Events{.fd = Pipe[0]};
    EXPECT_EQ(poll(&Events, 1, 0), 1) << "the pipe has another writer";
    pthread_sigmask(SIG_SETMASK, nullptr, &Mask);
    EXPECT_TRUE(sigismember(&Mask, SIGTERM) && !sigismember(&Mask, SIGINT));
  });
}

TEST(CompilerProcessTest, RunsOnTheCoresOfTheThreadThatBuilds) {
  inNewProcess({}, [] {
    session();
    cpu_set_t All, One, Seen;
    sched_getaffinity(0, sizeof(All), &All);
    CPU_ZERO(&One);
    CPU_SET(sched_getcpu(), &One);
    for (const cpu_set_t *Cores : {&One, &All}) {
      sched_setaffinity(0, sizeof(*Cores), Cores);
      sched_getaffinity(startCompiler(), sizeof(Seen), &Seen);
      EXPECT_TRUE(CPU_EQUAL(&Seen, Cores));
    }
  });
}

TEST(CompilerProcessTest, LeavesClosedStandardStreamsClosed) {
  inNewProcess({}, [] {
    session();
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    buildAndRun();
    EXPECT_EQ(fcntl(STDIN_FILENO, F_GETFD), -1);
    EXPECT_EQ(fcntl(STDOUT_FILENO, F_GETFD), -1);
  });
}

TEST(CompilerProcessTest, TheProgramMayReuseOurDescriptor) {
  inNewProcess({}, [] {
    session();
    int Pipe[2];
    ASSERT_EQ(pipe2(Pipe, O_NONBLOCK), 0);
    startCompiler();
    std::vector<int> Replaced;
    for (int File = STDERR_FILENO + 1; File < 256; ++File)
      if (std::filesystem::is_socket(procFile(getpid(), "fd/") +
                                     std::to_string(File)))
        Replaced.push_back(dup2(Pipe[1], File));
    ASSERT_THAT(Replaced, Not(IsEmpty()));

    buildAndRun();
    char Byte = 0;
    EXPECT_EQ(read(Pipe[0], &Byte, 1), -1) << "the driver wrote to the pipe";
    for (int File : Replaced)
      EXPECT_EQ(write(File, &Byte, 1), 1) << "the driver closed the pipe";
  });
}

TEST(CompilerProcessTest, EndsWithAKilledProgramWhoseChildLivesOn) {
  inNewProcess({}, [] {
    int Pipe[2];
    ASSERT_EQ(pipe(Pipe), 0);
    pid_t Program = fork();
    if (!Program) {
      close(Pipe[1]);
      startCompiler();
      if (char Byte = 0; !fork())
        _exit(read(Pipe[0], &Byte, 1));
      raise(SIGKILL);
    }
    int Status = 0;
    waitpid(Program, &Status, 0);
    ASSERT_EQ(WTERMSIG(Status), SIGKILL);
    // An idle compiler would end by itself only after five seconds.
    auto Limit = std::chrono::steady_clock::now() + std::chrono::seconds(4);
    waitUntil([&] {
      return findCompilers(Program).empty() ||
             std::chrono::steady_clock::now() > Limit;
    });
    EXPECT_THAT(findCompilers(Program), IsEmpty());
  });
}

TEST(CompilerProcessTest, ThreadsBuildAtTheSameTime) {
  inNewProcess({}, [] {
    session();
    {
      std::vector<std::jthread> Threads(6);
      for (std::jthread &Each : Threads)
        Each = std::jthread([] { Module Code("driver/basic.spv"); });
    }
    EXPECT_THAT(findCompilers(),
                SizeIs(AllOf(Ge(1), Le(std::thread::hardware_concurrency()))));
  });
}
