//===- Requests.cpp - Answers the driver's requests -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Requests.h"

#include "CompileForCPU.h"
#include "CompileToPTX.h"
#include "Programs.h"
#include "Protocol.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"

using namespace llvm;

namespace zep::compiler {
namespace {

/// Holds the build log of one request, and adds LLVM's errors to it.
struct LogHandler final : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error) {
      raw_string_ostream Stream(Log);
      DiagnosticPrinterRawOStream Printer(Stream);
      Info.print(Printer << "error: ");
      Stream << '\n';
    }
    return true;
  }

  std::string Log;
};

template <typename... Ts> std::tuple<Ts...> readOperands(ArchiveReader &Read) {
  std::tuple<Ts...> Operands;
  if (!std::apply(std::ref(Read), Operands))
    reportFatalInternalError("a request is cut short");
  return Operands;
}

template <typename T>
std::string makeReply(LogHandler &Handler, Expected<T> Result) {
  if (!Result)
    Handler.Log += "error: " + toString(Result.takeError()) + "\n";
  ArchiveWriter Write;
  Write(Handler.Log);
  // A back end reports errors as diagnostics, and still emits something.
  if (Result && !Handler.HasErrors)
    Write(*Result);
  return std::move(Write.Bytes);
}

Expected<std::string> archive(Expected<cuda::PTXImage> Image) {
  if (!Image)
    return Image.takeError();
  ArchiveWriter Write;
  Write(*Image);
  return std::move(Write.Bytes);
}

} // namespace

std::string answer(StringRef Message, LLVMContext &Context) {
  auto Owner = std::make_unique<LogHandler>();
  LogHandler &Handler = *Owner;
  Context.setDiagnosticHandler(std::move(Owner));

  ArchiveReader Read(Message);
  auto [Header] = readOperands<RequestHeader>(Read);
  sched_setaffinity(0, sizeof(Header.Cores), &Header.Cores);
  switch (Header.Kind) {
  case Request::Translate: {
    auto [SPIRV, Options] = readOperands<std::string, std::string>(Read);
    return makeReply(Handler, translate(SPIRV, Options, Context, Handler.Log));
  }
  case Request::Merge: {
    auto [Parts] = readOperands<std::vector<Program>>(Read);
    return makeReply(Handler, merge(Parts, Context));
  }
  case Request::Resolve: {
    auto [Programs, Importer] =
        readOperands<std::vector<Program>, uint64_t>(Read);
    return makeReply(Handler, resolve(Programs, Importer, Context));
  }
  case Request::CompileForCPU: {
    auto [Source, Processor, Features] =
        readOperands<Program, std::string, std::string>(Read);
    return makeReply(Handler,
                     cpu::compileForCPU(Source, Processor, Features, Context));
  }
  case Request::CompileToPTX: {
    auto [Source, Capability] = readOperands<Program, int>(Read);
    return makeReply(Handler,
                     archive(cuda::compileToPTX(Source, Capability, Context)));
  }
  }
  reportFatalInternalError("a request is of an unknown kind");
}

} // namespace zep::compiler
