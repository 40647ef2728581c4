//===- L0SplitModule.h - A module that is built piece by piece --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0SPLITMODULE_H
#define OFFLOAD_L0SPLITMODULE_H

#include "L0Compile.h"
#include "L0DeviceCore.h"
#include "SPIRVSplit.h"

#include <set>

namespace offload {

/// The kernels of a large SPIR-V module, which are built when they are first
/// needed. SPIRVSplit.h explains pieces, slots and the variable module.
/// Thread-safe.
class L0SplitModule {
public:
  /// Builds the variable module into \p Variables, which must outlive the
  /// result. Returns null if \p Inputs should be built whole instead. Together
  /// they must import nothing.
  /// \p NeedsAllKernels is as in Binary.
  static std::unique_ptr<L0SplitModule>
  create(L0DeviceCore &Device, ArrayRef<BuildInput> Inputs,
         bool NeedsAllKernels, ModuleHandle &Variables, std::string &Log);

  L0SplitModule(L0DeviceCore &Device, spirv::Splitter Parts,
                ArrayRef<BuildInput> Inputs, size_t MainIndex);

  /// Returns a piece that has \p Kernel, after building one if need be.
  Expected<ze_module_handle_t> getPieceWith(StringRef Kernel) EXCLUDES(Mutex);
  /// Returns a piece that has all kernels.
  Expected<ze_module_handle_t> getFullPiece() EXCLUDES(Mutex);
  /// Builds the module as it was before the split, with variables of its own.
  Expected<ModuleHandle> buildWhole() const;

private:
  /// Indices into the splitter's kernels, in ascending order.
  using KernelList = std::vector<uint32_t>;

  /// Compiles \p Code in place of the input that was split.
  Expected<ModuleHandle> compileWithLibraries(StringRef Code) const;
  KernelList chooseBatch(uint32_t Kernel) const REQUIRES(Mutex);
  Error buildWith(uint32_t Kernel) REQUIRES(Mutex);
  Error buildPieces(ArrayRef<KernelList> Lists) REQUIRES(Mutex);
  Error fillSlots(ze_module_handle_t Piece, ArrayRef<uint32_t> Slots);

  void addToPlan(KernelList List) REQUIRES(Mutex);
  void loadPlan() REQUIRES(Mutex);
  void storePlan(ArrayRef<KernelList> Lists) REQUIRES(Mutex);

  L0DeviceCore &Device;
  L0Context &Context;
  const spirv::Splitter Parts;
  /// The code and options of each input. The one at MainIndex is split, and has
  /// no code here. The others are libraries, which go into every piece.
  std::vector<std::pair<std::string, std::string>> Sources;
  const size_t MainIndex;
  llvm::StringMap<uint32_t> Indices;
  /// The address of each shared variable, by its id.
  llvm::DenseMap<uint32_t, void *> Addresses;
  /// The cache's entry that lists the pieces of earlier runs, or null.
  std::unique_ptr<ModuleCache::Entry> Plan;

  /// This is held during a build.
  BlockingMutex Mutex;
  /// The pieces that the plan lists, and for each kernel the smallest of them
  /// that has it, or null.
  std::set<KernelList> Planned GUARDED_BY(Mutex);
  std::vector<const KernelList *> PlanOf GUARDED_BY(Mutex);
  std::vector<ModuleHandle> Pieces GUARDED_BY(Mutex);
  ze_module_handle_t FullPiece GUARDED_BY(Mutex) = nullptr;
  /// For each kernel, its piece or null, and whether it has been asked for.
  std::vector<ze_module_handle_t> PieceOf GUARDED_BY(Mutex);
  std::vector<bool> IsUsed GUARDED_BY(Mutex);
  /// Once a batch has failed, each kernel is built alone.
  bool BuildsAlone GUARDED_BY(Mutex) = false;
};

} // namespace offload

#endif
