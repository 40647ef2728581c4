//===- HostProgram.h - Shared objects as programs ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOSTPROGRAM_H
#define OFFLOAD_HOSTPROGRAM_H

#include "Binary.h"
#include "GenericProgram.h"
#include "support/OwnedFile.h"

namespace offload {

/// A function whose parameters are all integers or pointers. A launch calls it
/// once, whatever the number of groups, with one 8-byte slot for each.
class HostKernel final : public GenericKernelTy {
public:
  static constexpr size_t MaxSlots = 512;

  HostKernel(GenericProgramTy &Program, StringRef Name, void *Function)
      : GenericKernelTy(Program, Name), Function(Function) {}

  void call(StringRef Arguments) const;

private:
  Error unpack(Launch &What) const override;
  Error checkSlots(ArrayRef<ArgumentSlot> Slots) const override;
  Expected<ol_dimensions_t> suggestGroupSize(ol_dimensions_t) override {
    return ol_dimensions_t{1, 1, 1};
  }
  Expected<uint32_t> countResidentGroups(const Launch &) override { return 1; }

  void *const Function;
};

/// Each program is a separate copy of its shared object, with globals of its
/// own.
class HostProgram final : public GenericProgramTy {
public:
  static Error check(GenericDeviceTy &Device, const Binary &Image);
  static Expected<std::shared_ptr<GenericProgramTy>>
  load(GenericDeviceTy &Device, const Binary &Image);

  explicit HostProgram(GenericDeviceTy &Device) : GenericProgramTy(Device) {}
  ~HostProgram() override;

  std::vector<StringRef> listKernels() const override {
    return {Functions.keys().begin(), Functions.keys().end()};
  }

private:
  Expected<std::unique_ptr<GenericKernelTy>>
  loadKernel(StringRef Name) override;
  Expected<std::optional<GlobalTy>> findGlobal(StringRef Name) override;
  Expected<void *> findFunction(StringRef Name) override {
    return Functions.lookup(Name);
  }

  /// Holds the image. It stays open for tools that read the library's symbols.
  OwnedFile File;
  void *Library = nullptr;
  /// The symbols that the shared object itself defines. dlsym would also find
  /// those of its dependencies.
  llvm::StringMap<void *> Functions;
  llvm::StringMap<GlobalTy> Variables;
};

} // namespace offload

#endif
