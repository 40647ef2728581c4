//===- GenericProgram.cpp - Programs --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericProgram.h"

#include "GenericDevice.h"
#include "MemoryManager.h"

using namespace llvm;

namespace offload {

GenericProgramTy::~GenericProgramTy() { dropSymbols(); }

void GenericProgramTy::dropSymbols() {
  Kernels.clear();
  for (const auto &Global : Globals)
    Device.getMemory().getMap().removeGlobal(Global.second.Address);
  Globals.clear();
}

Expected<GenericKernelTy &> GenericProgramTy::getKernel(StringRef Name) {
  std::lock_guard Lock(Mutex);
  if (auto It = Kernels.find(Name); It != Kernels.end())
    return *It->second;
  Expected<std::unique_ptr<GenericKernelTy>> Kernel = loadKernel(Name);
  if (!Kernel)
    return Kernel.takeError();
  if (!*Kernel)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the program has no kernel '" + Name + "'");
  return *(Kernels[Name] = std::move(*Kernel));
}

Expected<GlobalTy> GenericProgramTy::getGlobal(StringRef Name) {
  std::lock_guard Lock(Mutex);
  if (auto It = Globals.find(Name); It != Globals.end())
    return It->second;
  Expected<std::optional<GlobalTy>> Found = findGlobal(Name);
  if (!Found)
    return Found.takeError();
  if (!*Found)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the program has no global variable '" + Name + "'");
  GlobalTy Global = **Found;
  Device.getMemory().getMap().addGlobal(Device, Global.Address, Global.Size);
  return Globals[Name] = Global;
}

Expected<void *> GenericProgramTy::getFunction(StringRef Name) {
  Expected<void *> Function = findFunction(Name);
  if (Function && !*Function)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the program offers no pointer to a function '" + Name +
                         "'");
  return Function;
}

Error GenericProgramTy::release(std::shared_ptr<GenericProgramTy> Program) {
  Program->withdraw();
  // Any queued command may have been given the address of one of its variables.
  if (std::lock_guard Lock(Program->Mutex); !Program->Globals.empty())
    if (Fence Work = Program->Device.getMemory().getTracker().takeFence();
        !Work.isPast())
      Work.hold(*Program);
  Error Err = Program.use_count() == 1 ? Program->destruct() : Error::success();
  Program.reset();
  return Err;
}

} // namespace offload
