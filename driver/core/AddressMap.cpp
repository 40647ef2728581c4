//===- AddressMap.cpp - Allocations, by their address ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AddressMap.h"

#include "llvm/Support/Process.h"

using namespace llvm;
using namespace zep;

ze_kernel_indirect_access_flags_t Allocation::indirectFlag() const {
  switch (Kind) {
  case backend::MemoryKind::Host:
    return ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST;
  case backend::MemoryKind::Device:
    return ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
  case backend::MemoryKind::Shared:
    return ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
  }
  llvm_unreachable("unknown kind of memory");
}

size_t zep::pageSize() { return sys::Process::getPageSizeEstimate(); }

uint64_t Allocation::nextId() {
  static std::atomic<uint64_t> Last;
  return ++Last;
}

bool AddressMap::insert(const Allocation &New) {
  assert(New.Size && "an empty range has no address of its own");
  std::lock_guard Lock(Mutex);
  auto Next = Entries.lower_bound(New.Start + New.Size);
  if (Next != Entries.begin()) {
    const Allocation &Before = std::prev(Next)->second;
    if (Before.Start + Before.Size > New.Start)
      return false;
  }
  Entries.emplace_hint(Next, New.Start, New);
  return true;
}

bool AddressMap::erase(const void *Start) {
  std::lock_guard Lock(Mutex);
  return Entries.erase(Start);
}

std::optional<Allocation> AddressMap::find(const void *Address) const {
  std::shared_lock Lock(Mutex);
  auto Next = Entries.upper_bound(Address);
  if (Next == Entries.begin())
    return std::nullopt;
  const Allocation &Found = std::prev(Next)->second;
  if (Address >= Found.Start + Found.Size)
    return std::nullopt;
  return Found;
}

std::vector<Allocation> AddressMap::ownedBy(const Context &Owner) const {
  std::shared_lock Lock(Mutex);
  std::vector<Allocation> Owned;
  for (const Allocation &Entry : make_second_range(Entries))
    if (Entry.Owner == &Owner)
      Owned.push_back(Entry);
  return Owned;
}

AddressMap &zep::allocations() {
  static auto *const Instance = new AddressMap;
  return *Instance;
}
