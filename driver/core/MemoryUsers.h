//===- MemoryUsers.h - The commands that may use an allocation --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_MEMORYUSERS_H
#define ZEP_CORE_MEMORYUSERS_H

#include "Command.h"

#include <set>

namespace zep {

/// An index of unfinished commands by the memory that they may use, so that a
/// free need not look at every command. The caller numbers the commands. Not
/// thread-safe.
class MemoryUsers {
public:
  void add(uint64_t Number, const StoredCommand &Work) {
    update(Number, Work, /*Adding=*/true);
  }
  void remove(uint64_t Number, const StoredCommand &Work) {
    update(Number, Work, /*Adding=*/false);
  }

  /// Returns, in ascending order, the commands that name \p Memory, and the
  /// kernels that may access it indirectly.
  std::vector<uint64_t> find(const Allocation &Memory) const;

private:
  /// Holds pairs of a key and a command's number.
  using Index = std::set<std::pair<uint64_t, uint64_t>>;

  void update(uint64_t Number, const StoredCommand &Work, bool Adding);

  /// The keys are the addresses that a command names.
  Index ByAddress;
  /// The kernels that have each indirect-access flag. The key is the kernel's
  /// FirstLaterAllocation.
  std::map<ze_kernel_indirect_access_flags_t, Index> ByIndirectFlag;
};

} // namespace zep

#endif
