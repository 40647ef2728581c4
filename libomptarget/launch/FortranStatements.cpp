//===- FortranStatements.cpp - Runs a kernel's PRINT and STOP -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FortranStatements.h"

#include "FortranRuntime.h"
#include "Report.h"

#include "llvm/Support/MathExtras.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace llvm;
using namespace ompabi::fortran;

namespace omptarget {
namespace {

struct StepWithData : Step {
  StringRef Data;
};

/// A kernel's stray store may have damaged the record, so no size is trusted.
SmallVector<StepWithData> readSteps(ArrayRef<uint64_t> Words) {
  SmallVector<StepWithData> Steps;
  StringRef Rest(reinterpret_cast<const char *>(Words.data()),
                 Words.size() * sizeof(uint64_t));
  while (Rest.size() >= sizeof(Step)) {
    StepWithData &Next = Steps.emplace_back();
    std::memcpy(static_cast<Step *>(&Next), Rest.data(), sizeof(Step));
    Next.Data = Rest.substr(sizeof(Step), Next.Size);
    Rest = Rest.substr(sizeof(Step) + alignTo(Next.Data.size(), 8));
  }
  return Steps;
}

[[noreturn]] void stop(const FortranRuntime &Fortran,
                       const StepWithData &Statement) {
  // The runtime closes its files and calls exit. This handler, being the last
  // one, runs first, and keeps the others from the device that has trapped.
  on_exit([](int Status, void *) { endProcess(Status); }, nullptr);
  bool IsError = Statement.Kind == Step::ErrorStop ||
                 Statement.Kind == Step::ErrorStopWithText;
  if (Statement.Kind >= Step::StopWithText)
    Fortran.StopStatementText(Statement.Data.data(), Statement.Data.size(),
                              IsError, Statement.Quiet);
  Fortran.StopStatement(Statement.Number, IsError, Statement.Quiet);
  llvm_unreachable("a STOP statement does not return");
}

void writeValues(const FortranRuntime &Fortran, void *Output,
                 const StepWithData &Values) {
  if (Values.Number < 1)
    return;
  uint64_t Size = Values.Data.size() / Values.Number;
  struct {
    DescriptorHead Head;
    Dimension Elements;
  } Array{{const_cast<char *>(Values.Data.data()), Size,
           DescriptorHead::CurrentVersion, 1, Values.Type,
           DescriptorHead::Other, 0},
          {1, Values.Number, int64_t(Size)}};
  Fortran.ioOutputDescriptor(Output, &Array);
}

void write(const FortranRuntime &Fortran, const StepWithData &Statement,
           const StepWithData &Source, ArrayRef<StepWithData> Items) {
  std::string File = Source.Data.str();
  void *Output =
      Statement.Kind == Step::ListOutput
          ? Fortran.ioBeginExternalListOutput(Statement.Number, File.c_str(),
                                              Source.Number)
          : Fortran.ioBeginExternalFormattedOutput(
                Statement.Data.data(), Statement.Data.size(), nullptr,
                Statement.Number, File.c_str(), Source.Number);
  const std::array Specifiers = {Fortran.ioSetAdvance, Fortran.ioSetDecimal,
                                 Fortran.ioSetDelim, Fortran.ioSetRound,
                                 Fortran.ioSetSign};
  for (const StepWithData &Item : Items) {
    if (Item.Kind == Step::Values)
      writeValues(Fortran, Output, Item);
    else if (size_t Which = Item.Kind - Step::Advance;
             Which < Specifiers.size())
      Specifiers[Which](Output, Item.Data.data(), Item.Data.size());
  }
  Fortran.ioEndIoStatement(Output);
}

} // namespace

bool runFortranStatement(ArrayRef<uint64_t> Record) {
  if (Record.empty() || Record.front() != StatementMark)
    return false;
  SmallVector<StepWithData> Steps = readSteps(Record.drop_front());
  const FortranRuntime *Fortran = FortranRuntime::Current;
  if (!Fortran || Steps.empty())
    fatal("a kernel has run a Fortran statement, but the program has no "
          "Fortran runtime, or the statement's record is damaged");
  // C and Fortran buffer the standard output separately.
  std::fflush(stdout);
  const StepWithData &Statement = Steps.front();
  if (Statement.Kind > Step::Flush)
    stop(*Fortran, Statement);
  if (Statement.Kind != Step::Flush && Steps.size() > 1)
    write(*Fortran, Statement, Steps[1], ArrayRef(Steps).drop_front(2));
  if (Statement.Kind == Step::Flush ||
      Statement.Number == FortranRuntime::StandardOutput)
    Fortran->flush(Statement.Number);
  return true;
}

} // namespace omptarget
