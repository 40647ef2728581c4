//===- Kernel.h - Kernels and their arguments -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_KERNEL_H
#define OFFLOAD_ADAPTERS_UR_KERNEL_H

#include "Program.h"
#include "Sampler.h"
#include "Storage.h"

#include "llvm/ADT/SmallString.h"

namespace adapter {

/// A kernel of a program, and the arguments of its next launch. Thread-safe.
class Kernel : public Counted<Kernel> {
public:
  /// The kernel on one device. Symbol and Info are constant once they are set.
  struct Target {
    ol_symbol_handle_t Symbol = nullptr;
    olx_kernel_info_t Info = {sizeof(Info)};
    /// The range of the last launch that gave no group size, and the size that
    /// was chosen for it.
    std::array<size_t, 3> Items = {};
    ol_dimensions_t Suggested = {};
  };

  struct Argument {
    enum KindTy {
      Unset,
      Value,
      Local,
      Buffer,
      Image,
      SamplerHandle
    } Kind = Unset;
    Access How = Access::Update;
    /// The size of local memory, or the range of a buffer.
    size_t Size = 0, Offset = 0;
    /// A plain value. For a buffer, image or sampler, a launch stores the
    /// device's address or handle here.
    llvm::SmallString<32> Bytes;
    /// This is weak because the SYCL runtime caches kernels, which must not
    /// keep buffers alive.
    std::weak_ptr<Storage> Contents;
    Ref<Sampler> Sampled;
  };

  static Expected<Ref<Kernel>> create(Program &Source, StringRef Name);
  ~Kernel() { --Source->NumKernels; }

  Expected<Target &> getTarget(const ContextDevice &On) REQUIRES(Mutex);
  /// A null \p On means the first device that the program was built for.
  Expected<Target &> lockAndGetTarget(const Device *On) EXCLUDES(Mutex);

  const Ref<Program> Source;
  const std::string Name;
  /// Taken before the mutex of a queue or a program.
  InlineMutex Mutex;
  std::vector<Argument> Arguments GUARDED_BY(Mutex);

private:
  Kernel(Program &Source, StringRef Name)
      : Source(&Source), Name(Name),
        Targets(Source.Owner->getAllDevices().size()) {
    ++Source.NumKernels;
  }

  Error lookUp(const ContextDevice &On, Target &Found);

  /// Indexed by ContextDevice::Slot.
  std::vector<Target> Targets GUARDED_BY(Mutex);
};

} // namespace adapter

#endif
