//===- L0Program.h - A loaded image -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0PROGRAM_H
#define OFFLOAD_L0PROGRAM_H

#include "L0DeviceCore.h"
#include "L0Module.h"

namespace offload {

class L0Program;

/// Links the programs of one device, at their creation and for olxLinkProgram.
class L0Linker final : public LinkerTy {
public:
  explicit L0Linker(L0DeviceCore &Device) : Device(Device) {}

  Expected<std::shared_ptr<GenericProgramTy>>
  link(ArrayRef<LinkInput> Inputs, const ProgramOptions &Options) override;
  Expected<StringRef> getNativeCode(GenericProgramTy &Program) override;

  L0DeviceCore &Device;
  /// This is held during a link, which changes the modules that take part.
  BlockingMutex Mutex;
  /// The programs that a new program may import from, oldest first.
  std::vector<L0Program *> Programs GUARDED_BY(Mutex);
};

/// A program is one or more modules of the driver, linked with each other and
/// with the earlier programs that they import from.
class L0Program final : public GenericProgramTy {
public:
  static Error check(L0DeviceCore &Device, const Binary &Image);
  static Expected<std::shared_ptr<GenericProgramTy>>
  load(L0Linker &Linker, const Binary &Image, const ProgramOptions &Options);
  /// Builds a module from each recipe, and links them.
  static Expected<std::shared_ptr<GenericProgramTy>>
  build(L0Linker &Linker, ArrayRef<L0Recipe> Recipes,
        const ProgramOptions &Options);
  /// Wraps the application's module. The runtime runs none of its constructors
  /// and destructors.
  static Expected<std::shared_ptr<GenericProgramTy>>
  adopt(L0Linker &Linker, ze_module_handle_t Raw, bool Own);

  explicit L0Program(L0Linker &Linker);
  ~L0Program() override;

  Error construct() override;
  std::vector<StringRef> listKernels() const override;
  void withdraw() override;
  Expected<StringRef> getNativeCode();
  Expected<void *> getNativeModule() const;

private:
  /// Owns a table of function pointers in device memory.
  using CallTable = std::shared_ptr<char>;

  Expected<std::unique_ptr<GenericKernelTy>>
  loadKernel(StringRef Name) override;
  Expected<std::optional<GlobalTy>> findGlobal(StringRef Name) override;
  Expected<void *> findFunction(StringRef Name) override;

  Error destruct();
  Error link(std::string *Log);
  Error checkSingleModule() const;
  bool exports(StringRef Name) const;
  Expected<SmallVector<StringRef>>
  chooseProviders(ArrayRef<L0Program *> Candidates);
  Error runSpecialKernels(bool AtLoad);
  Expected<CallTable> publishCallTable(const L0Module &Module,
                                       StringRef Prefix);

  L0Linker &Linker;
  L0DeviceCore &Device;
  L0Context &Context;
  /// The programs that this one imports from. They outlive the modules.
  std::vector<std::shared_ptr<L0Program>> Providers;
  std::vector<L0Module> Modules;
  bool Constructed = false;
  BlockingMutex NativeCodeMutex;
  /// This is filled on first use, and does not change afterwards.
  std::string NativeCode GUARDED_BY(NativeCodeMutex);
};

} // namespace offload

#endif
