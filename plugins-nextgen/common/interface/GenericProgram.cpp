//===- GenericProgram.cpp - Programs --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericProgram.h"

#include "GenericDevice.h"

using namespace llvm;

namespace offload {

/// Carries the failure of a program's destructors to drop(), or else to stderr.
struct GenericProgramTy::UnloadReport {
  ~UnloadReport() { warnOnError(take()); }

  Error take() {
    ScopedLock Lock(Mutex);
    return Failed ? std::exchange(Failed, {})->toError() : Error::success();
  }

  BlockingMutex Mutex;
  std::optional<Failure> Failed GUARDED_BY(Mutex);
};

GenericProgramTy::GenericProgramTy(GenericDeviceTy &Device)
    : Device(Device), Report(std::make_shared<UnloadReport>()) {}

GenericProgramTy::~GenericProgramTy() { dropSymbols(); }

void GenericProgramTy::reportUnload(Error Result) {
  ScopedLock Lock(Report->Mutex);
  if (Result)
    Report->Failed = Failure::take(std::move(Result));
}

void GenericProgramTy::dropSymbols() {
  ScopedLock Lock(Mutex);
  Kernels.clear();
  for (const auto &Global : Globals)
    Device.getAllocations().removeGlobal(Global.second.Address);
  Globals.clear();
}

Expected<GenericKernelTy &> GenericProgramTy::getKernel(StringRef Name) {
  ScopedLock Lock(Mutex);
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
  ScopedLock Lock(Mutex);
  if (auto It = Globals.find(Name); It != Globals.end())
    return It->second;
  Expected<std::optional<GlobalTy>> Found = findGlobal(Name);
  if (!Found)
    return Found.takeError();
  if (!*Found)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the program has no global variable '" + Name + "'");
  GlobalTy Global = **Found;
  Device.getAllocations().addGlobal(Device, Global.Address, Global.Size);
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

bool GenericProgramTy::hasExposedGlobals() {
  ScopedLock Lock(Mutex);
  return !Globals.empty();
}

Error GenericProgramTy::drop(std::shared_ptr<GenericProgramTy> Program) {
  std::shared_ptr<UnloadReport> Report = Program->Report;
  Program.reset();
  return Report->take();
}

} // namespace offload
