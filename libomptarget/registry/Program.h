//===- Program.h - A library's image on one device --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_REGISTRY_PROGRAM_H
#define OFFLOAD_LIBOMPTARGET_REGISTRY_PROGRAM_H

#include "DeviceServices.h"
#include "Kernel.h"
#include "Library.h"

#include <mutex>

namespace omptarget {

/// An image that is built and initialized on one device. Its Device and the
/// regions that are running share it. Thread-safe.
class Program {
public:
  /// A `declare target` variable, and its address on the device.
  struct Variable {
    const Library::Symbol *Host;
    char *Device;
  };

  /// A variable's host address, and 1 for its C++ guard or 0 for itself. For a
  /// variable that the host cannot find, these are the address of its library,
  /// and the same number plus an even hash of its name.
  using SharedKey = std::pair<char *, uint64_t>;
  /// A variable that other images may define too, and the copy that this image
  /// uses.
  struct SharedVariable {
    SharedKey Key;
    char *Device;
    /// Keeps the image with that copy loaded. Null if the copy is this image's.
    std::shared_ptr<Program> Owner;
  };
  /// What a load needs to know of the device's other images.
  struct SharedFinder {
    /// Returns the copy of a variable that the loaded images use, if any does.
    llvm::function_ref<std::optional<SharedVariable>(SharedKey)> Variable;
    /// Returns the library with an identity, loaded or not, or null.
    llvm::function_ref<std::shared_ptr<const Library>(StringRef)> Exporter;
  };

  /// Builds an image of \p Source, sets the variables of its device runtime,
  /// and runs its constructors.
  static Expected<std::shared_ptr<Program>>
  load(std::shared_ptr<const Library> Source, OffloadDevice &Target,
       DeviceServices &Services, int DeviceNum, int NumDevices,
       SharedFinder FindShared);
  ~Program();

  /// Runs the image's destructors, unless they have run. ~Program calls this.
  void runDestructors();

  /// Returns the kernel for `Source->Kernels[Index]`. The first call for an
  /// index looks the kernel up.
  Expected<const Kernel &> getKernel(size_t Index);

  // These do not change after load().
  const std::shared_ptr<const Library> Source;
  std::vector<Variable> Variables;
  std::vector<SharedVariable> SharedVariables;

private:
  struct LazyKernel {
    std::once_flag Lookup;
    /// Set after a successful lookup. Testing it is cheaper than call_once.
    std::atomic<bool> IsFound = false;
    std::string Failure;
    Kernel Code;
  };

  Program(std::shared_ptr<const Library> Source, OffloadDevice &Target,
          DeviceServices &Services, int DeviceNum);

  /// These two return null if the image has no such symbol.
  Expected<ol_symbol_handle_t> findSymbol(const std::string &Name,
                                          ol_symbol_kind_t Kind);
  Expected<char *> findVariable(const std::string &Name, size_t Size);
  Error read(void *To, const char *From, size_t Size);
  Error write(char *To, const void *From, size_t Size);
  /// Returns whether the image has the variable.
  template <typename T>
  Expected<bool> readIfPresent(const std::string &Name, T &Value);
  /// Sets a variable. Calls \p GetValue only if the image has the variable.
  template <typename T>
  Error writeIfPresent(const char *Name,
                       llvm::function_ref<Expected<T>()> GetValue);

  /// Says why the link step or the driver has left out the kernel \p Name.
  std::string explainOmitted(StringRef Name) const;
  Error checkSomeKernelRuns();
  Error bindVariables();
  /// These three are defined in SharedVariables.cpp.
  Expected<std::string> readText(const char *Name);
  Error findExporters(SharedFinder FindShared);
  Error shareVariables(SharedFinder FindShared);
  Error pointReferencesToHost();
  Expected<ompabi::IndirectCallTable> makeIndirectCallTable();
  Error initialize(int NumDevices, SharedFinder FindShared);
  /// Runs a kernel of the device runtime, if the image has it. \p Purpose names
  /// it in messages.
  Error runIfPresent(const char *Name, const char *Purpose);
  Error lookUp(Kernel &Code, const std::string &Name);

  OffloadDevice &Target;
  DeviceServices &Services;
  int DeviceNum;
  /// The libraries from which the image has imported code.
  std::vector<std::shared_ptr<const Library>> Exporters;
  Buffer IndirectCalls;
  offload::OwnedProgram Handle;
  std::vector<LazyKernel> Kernels;
  /// The process that has run the constructors, or 0.
  int ConstructedBy = 0;
  std::atomic_flag RanDestructors;
  /// The identifier by which an OMPT tool knows the image.
  uint64_t ToolId = 0;
};

} // namespace omptarget

#endif
