//===- Guard.cpp - Keeps LLVM's errors from ending the process ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NeutralIR.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/ErrorHandling.h"

#include <csetjmp>
#include <mutex>

using namespace llvm;

namespace zep::compiler {
namespace {

/// One call of runGuarded. LLVM has one fatal-error handler per process, so it
/// is ours only while some thread has a Guard.
class Guard {
public:
  explicit Guard(std::string &Log) : Log(Log), Outer(Current) {
    Current = this;
    std::lock_guard Lock(Mutex);
    if (Count++ == 0)
      install_fatal_error_handler(onFatalError);
  }
  Guard(const Guard &) = delete;
  ~Guard() {
    Current = Outer;
    std::lock_guard Lock(Mutex);
    if (--Count == 0)
      remove_fatal_error_handler();
  }

  bool run(function_ref<Error(LLVMContext &)> Work) {
    // Leaked after a fatal error, which leaves it in no state to be destroyed.
    auto *Context = new LLVMContext;
    Context->setDiagnosticHandlerCallBack(onDiagnostic, this);
    if (setjmp(Exit))
      return false;
    if (Error E = Work(*Context))
      fail(toString(std::move(E)));
    delete Context;
    return !Failed;
  }

private:
  void fail(const Twine &Message) {
    Log += ("error: " + Message + "\n").str();
    Failed = true;
  }

  static void onDiagnostic(const DiagnosticInfo *Info, void *Self) {
    if (Info->getSeverity() != DS_Error)
      return;
    std::string Message;
    raw_string_ostream Stream(Message);
    DiagnosticPrinterRawOStream Printer(Stream);
    Info->print(Printer);
    static_cast<Guard *>(Self)->fail(Message);
  }

  static void onFatalError(void *, const char *Reason, bool) {
    if (!Current) {
      errs() << "LLVM ERROR: " << Reason << "\n";
      return;
    }
    Current->fail(Reason);
    std::longjmp(Current->Exit, 1);
  }

  static inline std::mutex Mutex;
  static inline unsigned Count = 0;
  static inline thread_local Guard *Current = nullptr;

  std::string &Log;
  Guard *Outer;
  std::jmp_buf Exit;
  bool Failed = false;
};

} // namespace

bool runGuarded(std::string &Log, function_ref<Error(LLVMContext &)> Work) {
  return Guard(Log).run(Work);
}

} // namespace zep::compiler
