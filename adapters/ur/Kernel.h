//===- Kernel.h - Kernels and their arguments -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_KERNEL_H
#define OFFLOAD_ADAPTERS_UR_KERNEL_H

#include "Program.h"
#include "Sampler.h"
#include "Storage.h"

#include "llvm/ADT/SmallString.h"

namespace adapter {

/// A kernel of a program, on each device that the program was built for, and
/// the arguments of its next launch. Mutex guards all that changes; it is taken
/// before that of a queue.
class Kernel : public Counted<Kernel> {
public:
  struct Target {
    ol_symbol_handle_t Symbol = nullptr;
    olx_kernel_info_t Info = {sizeof(Info)};
    /// The last launch that left the group size open, and what it got.
    std::array<size_t, 3> Items = {};
    ol_dimensions_t Suggested = {};
  };

  struct Argument {
    enum KindTy { Unset, Value, Local, Buffer, Image, Filter } Kind = Unset;
    Access How = Access::Update;
    /// Of local memory or a buffer.
    size_t Size = 0, Offset = 0;
    /// A value, or what a launch has made of a handle.
    llvm::SmallString<32> Bytes;
    /// The SYCL runtime caches kernels, which must not keep buffers alive.
    std::weak_ptr<Storage> Contents;
    Ref<Sampler> Sampled;
  };

  static Expected<Ref<Kernel>> create(Program &Source, StringRef Name);
  ~Kernel() { --Source->NumKernels; }

  /// The caller holds the mutex.
  Expected<Target &> getTarget(const Member &On);
  /// With the first device that the program was built for if \p On is null.
  Expected<Target &> lockAndGetTarget(const Device *On);

  const Ref<Program> Source;
  const std::string Name;
  std::mutex Mutex;
  std::vector<Argument> Arguments;

private:
  Kernel(Program &Source, StringRef Name)
      : Source(&Source), Name(Name),
        Targets(Source.Owner->getMembers().size()) {
    ++Source.NumKernels;
  }

  /// By slot.
  std::vector<Target> Targets;
};

} // namespace adapter

#endif
