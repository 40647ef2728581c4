//===- Protocol.h - Messages between driver and compiler --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The compiler's process has one stream socket as its stdin, stdout and stderr.
// A message on the socket is a zero byte, the payload's size in 64 bits, and
// the payload. Anything between messages is text that the process printed, such
// as a warning, the cause of a crash, or an error of the dynamic loader.
//
// The compiler sends an empty message when it has started. After that it sends
// one reply for each request. Payloads are written with ArchiveWriter:
//
//   request: RequestHeader, the operands
//   reply:   the build log as a string, and on success the result
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_INTERFACE_PROTOCOL_H
#define ZEP_COMPILER_INTERFACE_PROTOCOL_H

#include "Archive.h"
#include "ProgramInfo.h"

#include <optional>
#include <sched.h>

ZEP_ARCHIVE_MEMBERS(zep::compiler::KernelInfo, Name, Symbol, Arguments,
                    GroupSize, SubgroupSize, LocalMemorySize, UsesPrintf,
                    SynchronizesGroups, UsesFP64, PrintsStringFromMemory);
ZEP_ARCHIVE_MEMBERS(zep::compiler::GlobalInfo, Name, Symbol, Size, Exported,
                    HostName);
ZEP_ARCHIVE_MEMBERS(zep::compiler::FunctionInfo, Name, Symbol);
ZEP_ARCHIVE_MEMBERS(zep::compiler::Relocation, Symbol, Offset, Exporter,
                    TargetSymbol, Addend);
ZEP_ARCHIVE_MEMBERS(zep::compiler::ProgramInfo, Options, Kernels, Globals,
                    Functions, Imports, Relocations, UsesFP64);
ZEP_ARCHIVE_MEMBERS(zep::compiler::Program, Info, Bitcode);

namespace zep::compiler {

/// The comments give the operands of each request, and the result in its reply.
enum class Request : uint64_t {
  /// (string SPIRV, string Options) -> Program
  Translate,
  /// (vector<Program> Parts) -> Program
  Merge,
  /// (vector<Program> Programs, uint64_t Importer) -> Program
  Resolve,
  /// (Program, string Processor, string Features) -> string, an ELF object
  CompileForCPU,
  /// (Program, int Capability) -> string, an archived cuda::PTXImage
  CompileToPTX,
};

struct RequestHeader {
  Request Kind;
  /// The cores of the thread that waits for the reply. The compiler runs on
  /// these, as it would if the thread called it directly.
  cpu_set_t Cores;
};

/// Sends one message. Returns false, and raises no signal, if the peer is gone.
bool sendMessage(int Socket, llvm::StringRef Payload);

/// Waits for the next message, and returns its payload, or nothing if the peer
/// is gone. Appends any plain text before the message to \p Printed.
std::optional<std::string> receiveMessage(int Socket, std::string &Printed);

} // namespace zep::compiler

#endif
