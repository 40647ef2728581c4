//===- MemoryUsers.cpp - The commands that may use an allocation ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryUsers.h"

using namespace llvm;
using namespace zep;

void MemoryUsers::update(uint64_t Number, const StoredCommand &Work,
                         bool Adding) {
  auto Update = [&](Index &Entries, uint64_t Key) {
    if (Adding)
      Entries.emplace(Key, Number);
    else
      Entries.erase({Key, Number});
  };
  if (const auto *Run = Work.as<op::RunBatch>())
    for (const StoredCommand &Member : Run->Work->Members)
      update(Number, Member, Adding);
  if (const auto *Launch = Work.as<op::Launch>())
    for (uint32_t Flag = 1; Flag <= Launch->Indirect; Flag *= 2)
      if (Launch->Indirect & Flag)
        Update(ByIndirectFlag[Flag], Work.FirstLaterAllocation);
  for (Command::Access Range : Work.accesses())
    Update(ByAddress, uintptr_t(Range.Start));
}

std::vector<uint64_t> MemoryUsers::find(const Allocation &Memory) const {
  std::set<uint64_t> Found;
  auto Collect = [&](const Index &Entries, uint64_t First, uint64_t Last) {
    for (auto [Key, Number] :
         make_range(Entries.lower_bound({First, 0}),
                    Entries.upper_bound({Last, UINT64_MAX})))
      Found.insert(Number);
  };
  // A pointer just past the allocation counts too, as in Allocation::covers.
  Collect(ByAddress, uintptr_t(Memory.Start),
          uintptr_t(Memory.Start) + Memory.Size);
  if (auto Kernels = ByIndirectFlag.find(Memory.indirectFlag());
      Kernels != ByIndirectFlag.end())
    Collect(Kernels->second, Memory.Id + 1, UINT64_MAX);
  return {Found.begin(), Found.end()};
}
