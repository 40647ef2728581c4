//===- Fortran.cpp - Links Fortran's runtime ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Describe.h"
#include "DeviceRuntime.h"
#include "FortranABI.h"
#include "Linking.h"
#include "ProgramPasses.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::link {
namespace {

/// A pattern for the names of functions that flang calls, and what a programmer
/// has written to get such a call. The first match counts.
constexpr std::pair<StringLiteral, StringLiteral> Unsupported[] = {
    {"^_FortranAioBeginInternal", "I/O on an internal file"},
    {"^_FortranAioBegin.*Input", "READ"},
    {"^_FortranAioBeginUnformatted", "unformatted I/O"},
    {"^_FortranAioBeginOpen", "OPEN"},
    {"^_FortranAioBeginClose", "CLOSE"},
    {"^_FortranAioBeginInquire", "INQUIRE"},
    {"^_FortranAioBegin", "positioning a file, or waiting for one"},
    {"^_FortranAioOutputNamelist", "a NAMELIST"},
    {"^_FortranAio(EnableHandlers|GetIoMsg)", "IOSTAT=, IOMSG= or ERR="},
    {"^_FortranAio(SetRec|SetPos$|SetAsynchronous|GetAsynchronousId)",
     "REC=, POS= or ASYNCHRONOUS="},
    {"^_FortranAio(OutputInteger128|CheckUnit)", "this kind of INTEGER in I/O"},
    // The others continue a statement that a row above refuses.
    {"^_FortranAio", ""},
    {"^_QMprif|^_FortranAFailImage", "a coarray or an image control statement"},
    {"^_FortranAR?[rR]and|^_FortranAIrand", "a random number generator"},
    {"^_FortranA(CpuTime|SystemClock|DateAndTime|Etime)", "a clock"},
    {"^_FortranA(Argument|GetCommand|GetEnv|Execute)",
     "the command line or the environment"},
    {"^_FortranAPause", "PAUSE"},
    {"^_FortranAFinalize", "a FINAL subroutine"},
    {"^_FortranAfe|^_FortranA(SupportHalting|.etUnderflowMode|Get.*TypeSize)",
     "the IEEE flags and modes"},
    {"^_FortranA.*F128$", "arithmetic on real(10); use real(8)"},
    {"^_FortranA.*(10|16|_2|_3|Real2|Real3|Unsigned.*)$",
     "this intrinsic for this kind"},
    {"^_FortranA", "this intrinsic"}};

} // namespace

/// Links what the program uses of Fortran's runtime, which the later passes
/// take for the program's own code. A program without Fortran does not even
/// open it. Also lets go of the descriptions of derived types if no code asks
/// for one.
Error linkFortranRuntime(Module &M) {
  if (NamedMDNode *Needed = M.getNamedMetadata(FortranTypesMetadata))
    Needed->eraseFromParent();
  else
    for (GlobalVariable &Pointer : make_early_inc_range(M.globals()))
      if (Pointer.getName().starts_with(ompabi::fortran::TypePointerPrefix))
        Pointer.eraseFromParent();

  if (none_of(M, [](const Function &F) {
        return F.getName().starts_with("_FortranA") ||
               F.getName().starts_with("__omp_fortran_");
      }))
    return Error::success();
  Expected<std::unique_ptr<Module>> Runtime =
      openInstalled(M.getContext(), "libfortran-spirv.bc");
  if (!Runtime)
    return Runtime.takeError();
  return linkInto(M, std::move(*Runtime), "Fortran's runtime",
                  Linker::LinkOnlyNeeded);
}

/// Runs after the optimiser, so that dead code may use what the device lacks.
Error checkFortran(const Module &M) {
  Error All = Error::success();
  StringSet<> Reported;
  for (const Function &F : M) {
    if (!F.isDeclaration() || !F.getName().starts_with("_") || F.use_empty())
      continue;
    const auto *Row = find_if(Unsupported, [&](const auto &Next) {
      return Regex(Next.first).match(F.getName());
    });
    if (Row == std::end(Unsupported) || Row->second.empty())
      continue;
    // For the last rows, flang's own name is the best hint.
    StringRef Hint = Row->second.starts_with("this intrinsic")
                         ? F.getName().drop_front(strlen("_FortranA"))
                         : "";
    for (const User *U : F.users()) {
      const auto *Call = dyn_cast<Instruction>(U);
      if (!Call)
        continue;
      std::string Message =
          (Origin(*Call).introduce() + "device code cannot use " + Row->second +
           (Hint.empty() ? Twine() : " (" + Hint + ")"))
              .str();
      if (Reported.insert(Message).second)
        All = joinErrors(std::move(All), createStringError(Message));
    }
  }
  return All;
}

} // namespace offload::link
