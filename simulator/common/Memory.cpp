//===- Memory.cpp - Memory as the GPU addresses it ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Memory.h"

#include <atomic>
#include <sys/mman.h>

using namespace llvm;

namespace offload::simulator {

void AddressSpace::split(uint64_t Address) {
  auto *Found = find(Address);
  if (!Found || Found->first == Address)
    return;
  Mapping &Head = Mappings[Found->first];
  Mapping Tail = Head;
  Head.Size = Address - Found->first;
  Tail.Size -= Head.Size;
  if (Tail.Bytes)
    Tail.Bytes += Head.Size;
  Mappings[Address] = std::move(Tail);
}

void AddressSpace::unmap(uint64_t Address, uint64_t Size) {
  split(Address);
  split(Address + Size);
  Mappings.erase(Mappings.lower_bound(Address),
                 Mappings.lower_bound(Address + Size));
}

void AddressSpace::map(uint64_t Address, Mapping New) {
  unmap(Address, New.Size);
  Mappings[Address] = std::move(New);
}

const std::pair<const uint64_t, AddressSpace::Mapping> *
AddressSpace::find(uint64_t Address) const {
  auto After = Mappings.upper_bound(Address);
  if (After == Mappings.begin())
    return nullptr;
  auto &Before = *--After;
  return Address - Before.first < Before.second.Size ? &Before : nullptr;
}

bool pinHostPages(uint64_t Address, uint64_t Size, Access Kind) {
  return !madvise(reinterpret_cast<void *>(Address), Size,
                  Kind == Access::Write ? MADV_POPULATE_WRITE
                                        : MADV_POPULATE_READ);
}

bool MemoryPort::translate(uint64_t Address, Access Kind, Translation &Found) {
  constexpr uint64_t PageSize = 4096;
  uint64_t Page = alignDown(Address, PageSize);
  auto *Entry = Space->find(Address);
  if (Entry && Entry->second.Bytes) {
    if (Kind == Access::Write && !Entry->second.IsWritable) {
      fail("writes to " + hex(Address) + ", which is read-only");
      return false;
    }
    Found = {Entry->first, Entry->second.Size, Entry->second.Bytes};
    return true;
  }
  if (Entry && pinHostPages(Page, PageSize, Kind)) {
    Found = {Page, PageSize, reinterpret_cast<std::byte *>(Page)};
    return true;
  }
  fail((Kind == Access::Write ? "writes to " : "reads ") + hex(Address) +
       ", which is not resident");
  return false;
}

void MemoryPort::read(uint64_t Address, void *To, uint64_t Size) {
  for (uint64_t Done = 0; Done < Size && !hasFailed();) {
    auto Bytes = locate(Address + Done, Access::Read).take_front(Size - Done);
    copy(Bytes, static_cast<std::byte *>(To) + Done);
    Done += Bytes.size();
  }
}

void MemoryPort::write(uint64_t Address, const void *From, uint64_t Size) {
  for (uint64_t Done = 0; Done < Size && !hasFailed();) {
    auto Bytes = locate(Address + Done, Access::Write).take_front(Size - Done);
    std::copy_n(static_cast<const std::byte *>(From) + Done, Bytes.size(),
                Bytes.data());
    Done += Bytes.size();
  }
}

void MemoryPort::signal(uint64_t Address, uint64_t Value, unsigned Size) {
  assert((Size == 4 || Size == 8) && "commands write words or pairs of them");
  if (hasFailed())
    return;
  std::atomic_thread_fence(std::memory_order_release);
  Size == 8 ? write(Address, Value) : write(Address, uint32_t(Value));
}

void MemoryPort::fail(const Twine &Cause) {
  if (!hasFailed())
    Fault = Cause.str();
}

} // namespace offload::simulator
