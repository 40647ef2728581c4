//===- Main.cpp - The compiler's process ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The driver starts this program (client/CompilerProcess.h), and talks to it as
// interface/Protocol.h describes. The process is ours alone, so it may install
// handlers, and simply end when something goes badly wrong.
//
//===----------------------------------------------------------------------===//

#include "Protocol.h"
#include "Requests.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <poll.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace zep::compiler;

namespace {

constexpr int Socket = STDIN_FILENO;

/// A process that gets no request for this long ends, which returns its memory.
constexpr int IdleMilliseconds = 5000;

/// Ends the process with \p Text and \p Detail, which the driver puts into the
/// build log. It is safe in a signal handler.
[[noreturn]] void failWith(StringRef Text, StringRef Detail = "") {
  for (StringRef Part : {Text, Detail, StringRef("\n")})
    std::ignore = write(STDERR_FILENO, Part.data(), Part.size());
  _exit(1);
}

void reportFailures() {
  install_fatal_error_handler(
      [](void *, const char *Reason, bool) { failWith(Reason); });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { failWith("it ran out of memory"); });
  install_out_of_memory_new_handler();

  // After a stack overflow, the handler needs a stack of its own.
  static char Spare[64 << 10];
  const stack_t Stack{.ss_sp = Spare, .ss_size = sizeof(Spare)};
  sigaltstack(&Stack, nullptr);
  struct sigaction Action{};
  Action.sa_flags = SA_ONSTACK;
  Action.sa_handler = [](int Signal) {
    failWith("it crashed with SIG", sigabbrev_np(Signal));
  };
  for (int Signal :
       {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGXCPU})
    sigaction(Signal, &Action, nullptr);
}

/// Ends the process as soon as the driver's end of the socket is closed, even
/// in the middle of a build.
void endWithDriver() {
  std::thread([] {
    pollfd Events{.fd = Socket, .events = POLLRDHUP};
    while (poll(&Events, 1, -1) <= 0)
      ;
    _exit(0);
  }).detach();
}

[[noreturn]] void serve() {
  reportFailures();
  sendMessage(Socket, "");
  endWithDriver();
  pollfd Events{.fd = Socket, .events = POLLIN};
  while (poll(&Events, 1, IdleMilliseconds) != 0) {
    std::string Ignored;
    std::optional<std::string> Message = receiveMessage(Socket, Ignored);
    if (!Message)
      break;
    // The context is destroyed after the reply, while the driver goes on.
    LLVMContext Context;
    sendMessage(Socket, answer(*Message, Context));
  }
  _exit(0);
}

} // namespace

int main(int Count, char **Words) {
  StringRef Option = Count > 1 ? Words[1] : "";
  if (Option == "--serve")
    serve();
  if (Option == "--version") {
    outs() << "ze-portable-compiler " OFFLOAD_VERSION "\n";
    return 0;
  }
  (Option == "--help" ? outs() : errs())
      << "usage: ze-portable-compiler --serve <process id>\n"
         "The compiler of the bundled Level Zero driver, which starts it when "
         "needed.\n"
         "The process id shows in `ps` which program it serves.\n"
         "To run the compiler's passes by hand, use offload-opt.\n";
  return Option == "--help" ? 0 : 2;
}
