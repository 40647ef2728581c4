//===- Module.h - Modules ---------------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_MODULE_H
#define ZEP_CORE_MODULE_H

#include "Context.h"
#include "NativeBinary.h"

#include "llvm/ADT/StringMap.h"

namespace zep {

/// The messages of a build or a link. Immutable.
class BuildLog : public Object {
public:
  explicit BuildLog(std::string Text)
      : Object(ObjectKind::BuildLog), Text(std::move(Text)) {}

  const std::string Text;
};

/// A program that is built for one device. A module without imports has code
/// from the start, and any other once it is linked. Thread-safe, except that no
/// other thread may use a module while it is being linked.
class Module : public Object {
public:
  static Expected<Ref<Module>> create(Context &Owner, Device &Dev,
                                      const ze_module_desc_t &Desc,
                                      std::string &Log);
  /// Resolves the imports of \p Modules among themselves. On failure, none of
  /// them is changed.
  static Error link(llvm::ArrayRef<Module *> Modules, std::string &Log);
  ~Module() override;

  bool isLinked() const { return Code != nullptr; }
  backend::Module &code() const {
    assert(isLinked() && "a module with unresolved imports has no code");
    return *Code;
  }
  /// Describes the program, with whatever linking has added.
  const compiler::ProgramInfo &info() const {
    return (Resolved ? Resolved : Own.Source)->Info;
  }
  /// Describes the program as the client gave it, before any linking.
  const compiler::ProgramInfo &ownInfo() const { return Own.Source->Info; }
  std::vector<uint8_t> nativeBinary() const { return Own.write(Dev.Hardware); }

  /// Returns an index into info().Kernels.
  Expected<size_t> findKernel(llvm::StringRef Name) const;
  Error findGlobal(llvm::StringRef Name, size_t *Size, void **Address) const;
  Expected<void *> findFunction(llvm::StringRef Name) const;

  /// Tells the destructor that kernels may be using the module.
  void noteLaunch() {
    // Writing each time would move the cache line between threads that launch.
    if (!Launched.load(std::memory_order_relaxed))
      Launched = true;
  }

  Context &Owner;
  Device &Dev;

private:
  Module(Context &Owner, Device &Dev)
      : Object(ObjectKind::Module, &Owner), Owner(Owner), Dev(Dev) {}

  Error build(const ze_module_desc_t &Desc, std::string &Log);
  /// Sets Own from the descriptor.
  Error translate(const ze_module_desc_t &Desc, std::string &Log);
  /// Generates code, unless Own has it, and loads the code on the device.
  Error load(std::string &Log);
  /// Writes the addresses of the exporters' variables into this module's.
  Error relocate(llvm::ArrayRef<Module *> Modules);
  /// Adds the variables to the address map, as device memory.
  Error registerVariables();
  void unload();
  Error checkLinked() const;
  void close() override;

  /// The module before any linking. It holds no code if the module has imports.
  NativeBinary Own;
  /// The program after linking, or null.
  std::unique_ptr<compiler::Program> Resolved;
  std::unique_ptr<backend::Module> Code;
  llvm::StringMap<size_t> KernelIndices;
  llvm::StringMap<const compiler::GlobalInfo *> GlobalsByHostName,
      ExportedGlobals;
  llvm::StringMap<const compiler::FunctionInfo *> Functions;
  /// The addresses that registerVariables has added.
  std::vector<const void *> Variables;
  /// The modules whose variables this module's code uses.
  std::vector<Ref<Module>> Exporters;
  std::atomic<bool> Launched = false;
};

} // namespace zep

#endif
