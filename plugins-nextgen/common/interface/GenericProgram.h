//===- GenericProgram.h - Programs and kernels ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_GENERICPROGRAM_H
#define OFFLOAD_GENERICPROGRAM_H

#include "DeviceUse.h"
#include "Launch.h"
#include "offload/OffloadExtensions.h"

#include "llvm/ADT/StringMap.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace offload {

class GenericDeviceTy;
class GenericProgramTy;

/// Owned by its program. Thread-safe.
class GenericKernelTy {
public:
  virtual ~GenericKernelTy() = default;

  GenericProgramTy &getProgram() const { return Program; }
  const std::string &getName() const { return Name; }

  /// Call this before all that follows. The driver's kernel is made on first
  /// use, so looking up many kernels costs little.
  Error activate() { return Active ? Error::success() : activateOnce(); }
  const olx_kernel_info_t &getInfo() const { return Info; }

  /// These refuse all that a driver might refuse later, or silently get wrong.
  Expected<Launch> prepare(const ol_kernel_launch_size_args_t &Sizes,
                           StringRef Packed) const;
  Expected<Launch> prepare(const ol_kernel_launch_size_args_t &Sizes,
                           const ArgumentList &List);
  /// The group size that keeps the device busiest, if each work item needs
  /// \p LocalPerItem bytes of dynamic local memory.
  Expected<size_t> getOptimalGroupSize(size_t LocalPerItem);
  /// A good group size that divides \p Items.
  Expected<ol_dimensions_t> getGroupSizeFor(ol_dimensions_t Items);
  /// The most groups that can run at once, each with \p LocalMemory more bytes.
  Expected<uint32_t> getMaxCooperativeGroups(ol_dimensions_t GroupSize,
                                             size_t LocalMemory);

  /// For devices with OLX_FEATURE_NATIVE_HANDLES: a handle that no launch uses,
  /// and the taking over of one that the user made.
  virtual Expected<void *> getNative() { return makeLackError(); }
  virtual void adopt(void *) {}

protected:
  GenericKernelTy(GenericProgramTy &Program, StringRef Name)
      : Program(Program), Name(Name) {}

  /// Makes the driver's kernel and fills in Info.
  virtual Error create() { return Error::success(); }
  /// Finds the slots of packed arguments.
  virtual Error unpack(Launch &Packed) const = 0;
  virtual Error checkSlots(ArrayRef<ArgumentSlot> Slots) const = 0;
  /// The best group size if local memory were no limit.
  virtual Expected<ol_dimensions_t> suggestGroupSize(ol_dimensions_t Items) = 0;
  /// For devices with OLX_FEATURE_COOPERATIVE_LAUNCH.
  virtual Expected<uint32_t> countResidentGroups(const Launch &) {
    return makeLackError();
  }

  olx_kernel_info_t Info{sizeof(Info), UINT32_MAX, 1, 1};

private:
  Error activateOnce();
  uint64_t getFreeLocalMemory() const;
  Error checkExtras(const Launch &What);
  Expected<Launch> checkSizes(const ol_kernel_launch_size_args_t &Sizes,
                              size_t LocalMemory) const;

  GenericProgramTy &Program;
  const std::string Name;
  std::mutex ActivationMutex;
  std::atomic<bool> Active = false;
};

struct GlobalTy {
  void *Address;
  size_t Size;
};

/// A loaded image. Shared by its handle, by queues that still run its kernels
/// and by programs that import from it; it unloads when the last lets go.
/// Thread-safe.
class GenericProgramTy : public std::enable_shared_from_this<GenericProgramTy> {
public:
  virtual ~GenericProgramTy();

  GenericDeviceTy &getDevice() const { return Device; }
  Expected<GenericKernelTy &> getKernel(StringRef Name);
  Expected<GlobalTy> getGlobal(StringRef Name);
  Expected<void *> getFunction(StringRef Name);
  /// In no particular order.
  virtual std::vector<StringRef> listKernels() const = 0;
  /// For OLX_FEATURE_PROGRAM_BINARIES. The bytes last as long as the program.
  virtual Expected<StringRef> getBinary() { return makeLackError(); }
  /// For OLX_FEATURE_NATIVE_HANDLES.
  virtual Expected<void *> getNativeModule() const { return makeLackError(); }

  /// Runs the image's constructors.
  virtual Error construct() { return Error::success(); }
  /// Gives up the user's share. If it was the last, runs the destructors now,
  /// so that their failure can be returned.
  static Error release(std::shared_ptr<GenericProgramTy> Program);

protected:
  explicit GenericProgramTy(GenericDeviceTy &Device) : Device(Device) {}

  /// These three return nothing for a name that the program lacks.
  virtual Expected<std::unique_ptr<GenericKernelTy>>
  loadKernel(StringRef Name) = 0;
  virtual Expected<std::optional<GlobalTy>> findGlobal(StringRef Name) = 0;
  virtual Expected<void *> findFunction(StringRef Name) = 0;
  /// Stops offering this program's symbols to programs loaded later.
  virtual void withdraw() {}
  /// Runs the image's destructors, at most once.
  virtual Error destruct() { return Error::success(); }

  /// A subclass calls this before it unloads the code and the globals.
  void dropSymbols();

private:
  GenericDeviceTy &Device;
  DeviceUse Use{Device, DeviceUse::Program};
  std::mutex Mutex;
  llvm::StringMap<std::unique_ptr<GenericKernelTy>> Kernels;
  llvm::StringMap<GlobalTy> Globals;
};

} // namespace offload

#endif
