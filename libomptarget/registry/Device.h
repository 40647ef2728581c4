//===- Device.h - A device as OpenMP numbers it -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_REGISTRY_DEVICE_H
#define OFFLOAD_LIBOMPTARGET_REGISTRY_DEVICE_H

#include "DataEnvironment.h"
#include "Program.h"

#include "llvm/ADT/DenseMap.h"

namespace omptarget {

/// The images and the mapped data of one device number. It lives as long as the
/// process. Thread-safe.
class Device : public DataEnvironment {
public:
  /// A kernel, which keeps its program loaded.
  using KernelRef = std::shared_ptr<const Kernel>;

  /// Says why a region cannot run after its library was unregistered.
  static constexpr char UnregisteredMessage[] =
      "its image is already unregistered, which happens before functions with "
      "the 'destructor' attribute; use atexit";

  Device(OffloadDevice &Target, int Number, std::string UID)
      : DataEnvironment(Target, Number), UID(std::move(UID)),
        Services(Target, describe()) {}

  /// Makes the next prepare() load an image of \p Source.
  void schedule(std::shared_ptr<const Library> Source) EXCLUDES(Mutex);
  /// Loads the scheduled libraries. Fails if no library has ever loaded.
  Error prepare(int NumDevices) EXCLUDES(LoadMutex, Mutex) {
    if (HasScheduled) [[unlikely]]
      loadScheduled(NumDevices);
    return HasProgram ? Error::success() : getFirstFailure();
  }
  void unload(const Library &Source) EXCLUDES(Mutex);
  /// Runs the destructors of all images now, instead of when they are unloaded.
  void runDestructors() EXCLUDES(Mutex);

  /// \p Region is the address by which host code identifies a target region.
  Expected<KernelRef> findKernel(const void *Region) EXCLUDES(Mutex);

  /// Whether a region that ran on the host instead could miss data.
  bool holdsData() EXCLUDES(LoadMutex);
  /// Whether any thread holds a lock of this device.
  bool isLocked();

  const std::string UID;
  /// `LoadMutex` is held to allocate the services.
  DeviceServices Services;
  /// Counts the live allocations of omp_target_alloc.
  std::atomic<int64_t> Allocations = 0;

private:
  /// The outcome of loading one library.
  struct Image {
    std::shared_ptr<const Library> Source;
    /// Null if the load failed.
    std::shared_ptr<Program> Loaded;
    std::string Failure;
  };

  /// An image that defines a symbol, and the symbol's index in the image's
  /// list.
  struct Definition {
    Image *Owner;
    size_t Index;
  };
  /// Several libraries may define one symbol, such as a region in an inline
  /// function. The definitions are in load order, and the first one is used.
  using DefinitionList = SmallVector<Definition, 1>;

  void loadScheduled(int NumDevices) EXCLUDES(LoadMutex, Mutex);
  Error getFirstFailure() EXCLUDES(Mutex);
  std::optional<Program::SharedVariable> findShared(Program::SharedKey Key)
      EXCLUDES(Mutex);
  std::shared_ptr<const Library> findExporter(StringRef Identity)
      EXCLUDES(Mutex);
  void publish(std::unique_ptr<Image> New) EXCLUDES(Mutex);
  void declareVariable(const Program::Variable &Variable) REQUIRES(Table.Mutex);
  void removeVariables(const Image &Removed) REQUIRES(Mutex);

  std::atomic<bool> HasScheduled = false, HasProgram = false;
  /// Held during a load, so that images are initialized one at a time.
  BlockingMutex LoadMutex ACQUIRED_BEFORE(Mutex);

  InlineMutex Mutex;
  /// Sorted by Library::Rank.
  std::vector<std::shared_ptr<const Library>> Scheduled GUARDED_BY(Mutex);
  std::vector<std::unique_ptr<Image>> Images GUARDED_BY(Mutex);
  /// Indexes Library::Kernels by host address. A region whose libraries are all
  /// unloaded keeps an empty list, so that an error can say so.
  llvm::DenseMap<const void *, DefinitionList> Regions GUARDED_BY(Mutex);
  /// Indexes Program::Variables by host address.
  llvm::DenseMap<const void *, DefinitionList> Variables GUARDED_BY(Mutex);
  /// Indexes Program::SharedVariables.
  llvm::DenseMap<Program::SharedKey, DefinitionList> SharedVariables
      GUARDED_BY(Mutex);
};

} // namespace omptarget

#endif
