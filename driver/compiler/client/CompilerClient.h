//===- CompilerClient.h - How the driver calls the compiler -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The compiler runs in processes of its own. So the program's own use of LLVM
// is undisturbed, and a crash or a lack of memory in the compiler is only a
// failed build. A process serves one request at a time and stays for the next.
// Threads that build at the same time get a process each, up to one per core.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_CLIENT_COMPILERCLIENT_H
#define ZEP_COMPILER_CLIENT_COMPILERCLIENT_H

#include "CompilerProcess.h"
#include "Protocol.h"
#include "support/Mutex.h"

#include "llvm/ADT/ArrayRef.h"

#include <list>

namespace zep::compiler {

/// The compiler could not be started, so nothing is known about the module.
class CompilerUnavailable
    : public llvm::ErrorInfo<CompilerUnavailable, llvm::StringError> {
public:
  static inline char ID;
  explicit CompilerUnavailable(const llvm::Twine &Text)
      : ErrorInfo(Text, llvm::inconvertibleErrorCode()) {}
};

/// Sends requests to the compiler. Thread-safe.
///
/// Each call appends the compiler's warnings and errors to \p Log. If the call
/// fails, the returned error repeats them. A crash of the compiler fails only
/// the call that it was serving.
class CompilerClient {
public:
  /// \p Path is the compiler's executable. It starts with the first request.
  explicit CompilerClient(std::string Path);

  /// \p SPIRV must have its specialization constants applied.
  llvm::Expected<Program> translate(llvm::ArrayRef<uint8_t> SPIRV,
                                    llvm::StringRef Options, std::string &Log);

  /// Returns one program with all that \p Parts define.
  llvm::Expected<Program> merge(const std::vector<Program> &Parts,
                                std::string &Log);

  /// Returns Programs[Importer] with no imports left, for zeModuleDynamicLink.
  /// The result has copies of the functions that it needs, and reaches the
  /// variables of the other programs through its Relocations. Load all modules
  /// before applying any relocation, since imports may form a cycle.
  ///
  /// The programs must be as translate or merge returned them. Their symbols
  /// stay valid in the result.
  llvm::Expected<Program> resolve(const std::vector<const Program *> &Programs,
                                  uint64_t Importer, std::string &Log);

  /// Returns an ELF object. The caller names the processor and its features,
  /// since the program may run under an emulator and the compiler outside it.
  llvm::Expected<std::string> compileForCPU(const Program &Source,
                                            llvm::StringRef Processor,
                                            llvm::StringRef Features,
                                            std::string &Log);

  /// Returns an archived cuda::PTXImage.
  llvm::Expected<std::string> compileToPTX(const Program &Source,
                                           int Capability, std::string &Log);

  /// The build id of the compiler's executable, or empty if it has none.
  llvm::StringRef buildId() const { return BuildId; }

private:
  friend CompilerClient &getCompiler();
  using ProcessList = std::list<CompilerProcess>;

  template <typename ResultT, typename... OperandTs>
  llvm::Expected<ResultT> call(Request Kind, std::string &Log,
                               const OperandTs &...Operands);
  /// Returns the reply to \p Message.
  llvm::Expected<std::string> exchange(llvm::StringRef Message);
  /// Moves a process that is ready for a request into Busy, and returns it.
  llvm::Expected<ProcessList::iterator> acquire() EXCLUDES(Mutex);
  void release(ProcessList::iterator Process, bool IsAlive) EXCLUDES(Mutex);
  /// In a forked child, closes the connections that belong to the parent.
  void forgetParent() EXCLUDES(Mutex);

  const std::string Path, BuildId;
  const size_t MaxProcesses;

  /// Held while descriptors are opened or closed, so a forked child that finds
  /// it free knows every socket that it has inherited. No other lock of the
  /// driver is taken under it.
  offload::BlockingMutex Mutex;
  offload::ConditionVariable Released;
  ProcessList Idle GUARDED_BY(Mutex), Busy GUARDED_BY(Mutex);
};

/// Returns the client for the compiler that is installed with this library. It
/// is never destroyed, so it works in exit handlers too, and in a forked child.
CompilerClient &getCompiler();

/// Returns the build ids of the driver and of its compiler, without starting
/// the compiler. The result is empty if either has none.
llvm::StringRef getBuildIds();

} // namespace zep::compiler

#endif
