//===- DeviceParts.h - Optional abilities of a device -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICEPARTS_H
#define OFFLOAD_DEVICEPARTS_H

#include "Binary.h"
#include "Stream.h"

namespace offload {

/// The part of a device that links programs at run time. Thread-safe.
class LinkerTy {
public:
  /// Links \p Inputs into a program, and runs its constructors.
  virtual Expected<std::shared_ptr<GenericProgramTy>>
  link(ArrayRef<LinkInput> Inputs, const ProgramOptions &Options) = 0;
  /// Returns the native code of \p Program, which lives as long as the program.
  virtual Expected<StringRef> getNativeCode(GenericProgramTy &Program) = 0;

protected:
  ~LinkerTy() = default;
};

/// The part of a device that exchanges the driver's handles with the
/// application. Where an import has a parameter `Own`, true means that the
/// runtime destroys the handle in the end, unless the import fails.
/// Thread-safe.
class NativeAccessTy {
public:
  virtual Expected<olx_native_device_t> getDeviceHandles() = 0;
  /// Returns a function of the driver's library, or null.
  virtual void *findFunction(const char *Name) const = 0;

  /// From now on, the application may append to \p Stream between our calls.
  virtual Expected<void *> shareStream(StreamTy &Stream) = 0;
  virtual Expected<std::unique_ptr<StreamTy>> importStream(void *Native,
                                                           bool Own) = 0;

  virtual Expected<std::shared_ptr<SignalTy>> importSignal(void *Native,
                                                           bool Own) = 0;
  /// Makes a signal that has already passed, to stand for finished commands.
  virtual Expected<std::shared_ptr<SignalTy>> createPassedSignal() = 0;

  virtual Error importMemory(void *Ptr, bool Own) = 0;

  virtual Expected<void *> getModule(GenericProgramTy &Program) = 0;
  virtual Expected<std::shared_ptr<GenericProgramTy>>
  importProgram(void *Native, bool Own) = 0;

  /// Returns a handle that none of the runtime's launches uses.
  virtual Expected<void *> getKernel(GenericKernelTy &Kernel) = 0;
  virtual Expected<std::string> getKernelName(void *Native) = 0;
  /// Has \p Kernel destroy the application's handle \p Native in the end.
  virtual void adoptKernel(GenericKernelTy &Kernel, void *Native) = 0;

protected:
  ~NativeAccessTy() = default;
};

} // namespace offload

#endif
