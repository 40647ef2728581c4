//===- GenericProgram.h - Programs and their kernels ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_GENERICPROGRAM_H
#define OFFLOAD_GENERICPROGRAM_H

#include "DeviceUse.h"
#include "Launch.h"
#include "support/Mutex.h"

#include "llvm/ADT/StringMap.h"

#include <atomic>
#include <memory>

namespace offload {

class GenericDeviceTy;
class GenericProgramTy;

/// A kernel of a program, which owns it. Thread-safe.
class GenericKernelTy {
public:
  virtual ~GenericKernelTy() = default;

  GenericProgramTy &getProgram() const { return Program; }
  const std::string &getName() const { return Name; }

  /// Creates the driver's kernel on first use, so that looking up many kernels
  /// costs little. All functions below need a kernel that has been activated.
  Error activate() { return Active ? Error::success() : activateOnce(); }
  const olx_kernel_info_t &getInfo() const { return Info; }

  /// Checks a launch, and refuses everything that a driver might refuse later
  /// or silently get wrong. \p Packed holds the arguments as one C struct. On
  /// success, \p What describes the launch.
  Error prepare(const ol_kernel_launch_size_args_t &Sizes, StringRef Packed,
                Launch &What) const;
  Error prepare(const ol_kernel_launch_size_args_t &Sizes, ArgumentList &List,
                Launch &What);
  /// Returns the group size that keeps the device busiest, if each work item
  /// needs \p LocalPerItem bytes of dynamic local memory.
  Expected<size_t> getOptimalGroupSize(size_t LocalPerItem);
  /// Returns a good group size that divides \p Items.
  Expected<ol_dimensions_t> getGroupSizeFor(ol_dimensions_t Items);
  /// Returns how many groups can run at once, each with \p LocalMemory bytes of
  /// dynamic local memory.
  Expected<uint32_t> getMaxCooperativeGroups(ol_dimensions_t GroupSize,
                                             size_t LocalMemory);

protected:
  GenericKernelTy(GenericProgramTy &Program, StringRef Name)
      : Program(Program), Name(Name) {}

  /// Creates the driver's kernel and fills in Info.
  virtual Error create() { return Error::success(); }
  /// Checks the size of packed arguments, and sets the launch's slots.
  virtual Error unpack(Launch &What) const = 0;
  /// Checks arguments that were given one by one against the parameters.
  virtual Error checkSlots(ArrayRef<ArgumentSlot> Slots) const = 0;
  /// Returns the best group size for \p Items, ignoring local memory.
  virtual Expected<ol_dimensions_t> suggestGroupSize(ol_dimensions_t Items) = 0;
  /// Returns how many groups of this shape the device can run at once.
  virtual Expected<uint32_t> countResidentGroups(const Launch &Shape) = 0;

  olx_kernel_info_t Info{sizeof(Info), UINT32_MAX, 1, 1};
  /// The parameters of a kernel that takes only plain values of known sizes.
  /// Every launch of it has these slots.
  struct PlainParameters {
    ArrayRef<ArgumentSlot> Slots;
    /// The size of the packed arguments without, and with, tail padding.
    size_t Size, PaddedSize;
  };
  /// If create() sets this, unpack() and checkSlots() are asked only about
  /// arguments that do not fit it.
  std::optional<PlainParameters> Plain;

private:
  enum class Misfit { None, Groups, GroupSize, RequiredSize, LocalMemory };

  Error activateOnce();
  uint64_t getFreeLocalMemory() const;
  Misfit findMisfit(const Launch &Shape) const;
  Error completeSizes(size_t Dimensions, Launch &Shape) const;
  Error checkExtras(const Launch &What);
  Error checkSizes(const ol_kernel_launch_size_args_t &Sizes,
                   size_t LocalMemory, Launch &Shape) const;

  GenericProgramTy &Program;
  const std::string Name;
  BlockingMutex ActivationMutex;
  std::atomic<bool> Active = false;
};

/// A global variable of a program.
struct GlobalTy {
  void *Address;
  size_t Size;
};

/// A binary that is loaded on a device. Its owners are the user's handle, the
/// queues that still run its kernels, and the programs that import from it. It
/// is unloaded when the last owner lets go. Thread-safe.
class GenericProgramTy : public Resource,
                         public std::enable_shared_from_this<GenericProgramTy> {
public:
  ~GenericProgramTy() override;

  GenericDeviceTy &getDevice() const { return Device; }
  Expected<GenericKernelTy &> getKernel(StringRef Name);
  Expected<GlobalTy> getGlobal(StringRef Name);
  Expected<void *> getFunction(StringRef Name);
  /// Returns the names of the kernels, in no particular order.
  virtual std::vector<StringRef> listKernels() const = 0;
  /// Whether getGlobal() has given out the address of a variable.
  bool hasExposedGlobals();

  /// Runs the binary's constructors.
  virtual Error construct() { return Error::success(); }
  /// Stops offering this program's symbols to programs that are loaded later.
  virtual void withdraw() {}
  /// Gives up one share of \p Program. If that unloads it, returns the failure
  /// of its destructors. Their failure at a later time is printed as a warning.
  static Error drop(std::shared_ptr<GenericProgramTy> Program);

protected:
  explicit GenericProgramTy(GenericDeviceTy &Device);

  /// These three return an empty result for a name that the program lacks.
  virtual Expected<std::unique_ptr<GenericKernelTy>>
  loadKernel(StringRef Name) = 0;
  virtual Expected<std::optional<GlobalTy>> findGlobal(StringRef Name) = 0;
  virtual Expected<void *> findFunction(StringRef Name) = 0;

  /// A subclass's destructor passes the result of the binary's destructors.
  void reportUnload(Error Result);
  /// A subclass's destructor calls this before it unloads the code.
  void dropSymbols();

private:
  struct UnloadReport;

  GenericDeviceTy &Device;
  DeviceUse Use{Device, DeviceUse::Program};
  /// Shared with drop(), which reads it when the program may be gone.
  const std::shared_ptr<UnloadReport> Report;
  BlockingMutex Mutex;
  llvm::StringMap<std::unique_ptr<GenericKernelTy>> Kernels GUARDED_BY(Mutex);
  llvm::StringMap<GlobalTy> Globals GUARDED_BY(Mutex);
};

} // namespace offload

#endif
