//===- Launcher.cpp - Runs a kernel on all cores --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Launcher.h"

#include "Executor.h"
#include "Module.h"
#include "Printf.h"
#include "ThreadPool.h"
#include "support/Settings.h"

#include <cstdio>
#include <cstring>
#include <sys/mman.h>

using namespace llvm;

namespace zep::cpu {

static Error toError(const Kernel &K, Fault Cause) {
  // Indexed by Fault.
  static constexpr const char *Texts[] = {
      nullptr,
      "trapped",
      "reached code that is marked unreachable",
      "called a null function pointer",
      "ran out of stack; if its recursion has an end, raise ",
      "reached a barrier through a pointer to another module's function",
      "has lanes that wait for each other in different places",
      "needs more private memory than the system grants",
      "has items of one group that wait at different barriers",
      "has lanes that spin and, in lock step, hold up their sub-group"};
  static_assert(std::size(Texts) == size_t(Fault::SpinLock) + 1);
  if (Cause == Fault::None)
    return Error::success();
  std::string Text =
      "kernel '" + K.Info->Name + "' " + Texts[size_t(Cause)] +
      (Cause == Fault::StackOverflow ? offload::setting::CpuStackSize.Name
                                     : "");
  if (Cause == Fault::DifferentBarriers || Cause == Fault::SpinLock)
    ActiveChecks.Report(Cause == Fault::SpinLock ? "K10" : "K9", Text);
  return makeError(ZE_RESULT_ERROR_DEVICE_LOST, Text);
}

static void printOutput(compiler::PrintfHeader &Header, const Kernel &K) {
  if (Header.Used)
    compiler::printRecords(
        {reinterpret_cast<const uint8_t *>(&Header + 1), Header.Used});
  if (Header.Dropped)
    std::fprintf(stderr,
                 "ze_portable: kernel '%s' filled the printf buffer; %u calls "
                 "printed nothing\n",
                 K.Info->Name.c_str(), Header.Dropped);
}

Error Launcher::run(const backend::Launch &Work) {
  const auto &K = static_cast<const Kernel &>(*Work.Code);
  if (!Buffers.data())
    Buffers = Mapping(MaxArgumentsSize + sizeof(compiler::PrintfHeader) +
                          PrintfBufferSize,
                      PageSize, MAP_NORESERVE);
  if (!Buffers.data())
    return toError(K, Fault::NoMemory);
  auto *Printed = new (Buffers.data() + MaxArgumentsSize)
      compiler::PrintfHeader{.Capacity = PrintfBufferSize};

  assert(Work.Arguments.size() <= MaxArgumentsSize &&
         "the core has checked the size of the arguments");
  // Local arguments follow the local variables of the kernel.
  uint64_t Dynamic = alignTo(K.Plan.LocalBytes, backend::LocalAlignment);
  llvm::copy(Work.Arguments, Buffers.data());
  for (size_t Slot : K.LocalSlots)
    *reinterpret_cast<uint64_t *>(Buffers.data() + Slot) += Dynamic;

  alignas(64) uint64_t Arrivals = 0;
  Grid Whole{.Entry = K.Entry,
             .Plan = K.Plan,
             .ExtraStack = ExtraStack,
             .LocalBytes = Dynamic + Work.DynamicLocalSize,
             .Arguments = Buffers.data(),
             .Shape = {.PrintfBuffer = Printed,
                       .GridCounter = &Arrivals,
                       .ClockMHz = Work.ClockMHz}};
  llvm::copy(Work.GroupCount, Whole.Shape.Count);
  llvm::copy(Work.GroupSize, Whole.Shape.Size);
  llvm::copy(Work.GlobalOffset, Whole.Shape.GlobalOffset);

  // A grid of 2^64 groups would never end, so saturating loses nothing.
  uint64_t Groups = SaturatingMultiply<uint64_t>(
      uint64_t(Work.GroupCount[0]) * Work.GroupCount[1], Work.GroupCount[2]);
  std::atomic<Fault> Outcome = Fault::None;
  Whole.Outcome = &Outcome;
  auto Run = [&](uint64_t Begin, uint64_t End) {
    Fault Cause = runGroups(Whole, Begin, End);
    if (Cause != Fault::None)
      Outcome = Cause;
    return Cause == Fault::None;
  };
  if (!Work.IsCooperative)
    Pool.forEach(Groups, 1, Run);
  else if (Error E = Pool.forAllAtOnce(Groups, Run))
    return E;
  printOutput(*Printed, K);
  return toError(K, Outcome);
}

} // namespace zep::cpu
