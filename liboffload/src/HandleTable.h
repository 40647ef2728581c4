//===- HandleTable.h - Handles that can be checked --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A handle is a number, never an address, so any value that a program passes
// can be looked up safely. It names a slot of a table, and a generation of that
// slot. A slot gets a new generation whenever its object is destroyed, so a
// handle that was destroyed (a stale handle) never finds a later object.
//
// A handle and the state of a slot are 64-bit words with matching layouts:
//
//             8 bits   28 bits       1 bit   27 bits
//   handle  | kind   | generation  | 0     | the slot's index      |
//   state   | kind   | generation  | stale | the number of Refs    |
//
// So a handle is live exactly if the two agree in all but the last field.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_HANDLETABLE_H
#define OFFLOAD_HANDLETABLE_H

#include "support/Locks.h"
#include "support/Mutex.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <atomic>
#include <cassert>
#include <optional>

namespace offload {

/// Owns the objects of one type. Thread-safe, and only growing takes a lock.
/// Slots are never freed, so that handles stay stale across a shutdown.
///
/// T::Handle is the handle's C type, and T::Kind its top byte, which must be
/// one that no valid address has. If T::Permanent is set, lookups do not count
/// Refs, which is faster; erase() must then not race with any use.
template <typename T, unsigned IndexBits = 27> class HandleTable {
public:
  /// The most objects that can be live at once.
  static constexpr uint64_t Capacity = uint64_t(1) << IndexBits;

private:
  static constexpr unsigned KindShift = 56;
  static constexpr uint64_t StaleBit = Capacity, OneGeneration = 2 * StaleBit;
  /// The bits below the generation.
  static constexpr uint64_t LowMask = OneGeneration - 1;
  /// Slots are allocated this many at a time, and never move.
  static constexpr uint64_t ChunkSize = 1024;
  static_assert(Capacity % ChunkSize == 0 && IndexBits < 32);

  // Each slot has its own cache line, since every lookup writes to its state.
  struct alignas(64) Slot {
    std::atomic<uint64_t> State = uint64_t(T::Kind) << KindShift | StaleBit;
    uint32_t Index = 0;
    /// In a free slot: the next free slot's index plus one, or 0.
    std::atomic<uint32_t> NextFree = 0;
    std::optional<T> Object;

    typename T::Handle getHandle() const {
      return reinterpret_cast<typename T::Handle>((State & ~LowMask) | Index);
    }
  };

public:
  /// Keeps an object alive, even if its handle is destroyed meanwhile. The last
  /// Ref to an object with a stale handle destroys the object.
  class Ref {
  public:
    Ref() = default;
    Ref(Ref &&Other) noexcept { *this = std::move(Other); }
    Ref &operator=(Ref &&Other) noexcept {
      std::swap(Table, Other.Table);
      std::swap(Held, Other.Held);
      return *this;
    }
    ~Ref() {
      if (!T::Permanent && Held && (Held->State-- & LowMask) == (StaleBit | 1))
          [[unlikely]]
        Table->recycle(*Held);
    }

    explicit operator bool() const { return Held; }
    T *get() const { return Held ? &*Held->Object : nullptr; }
    T *operator->() const {
      assert(Held && "the handle was not found");
      return &*Held->Object;
    }
    typename T::Handle getHandle() const { return Held->getHandle(); }
    /// Makes the handle stale. Returns false if it already was.
    bool retire() const {
      assert(Held && "the handle was not found");
      return !(Held->State.fetch_or(StaleBit) & StaleBit);
    }

  private:
    friend class HandleTable;
    Ref(HandleTable *Table, Slot *Held) : Table(Table), Held(Held) {}

    HandleTable *Table = nullptr;
    Slot *Held = nullptr;
  };

  /// Makes an object and returns its handle, or null if the table is full.
  template <typename... Args>
  [[nodiscard]] typename T::Handle emplace(Args &&...Values) {
    Slot *New = takeSlot();
    if (!New)
      return nullptr;
    assert((New->State & LowMask) == StaleBit && !New->Object &&
           "a free slot is stale, unused and empty");
    New->Object.emplace(std::forward<Args>(Values)...);
    typename T::Handle Handle = New->getHandle();
    New->State -= StaleBit;
    return Handle;
  }

  /// Returns an empty Ref unless \p Handle is live and of this kind.
  Ref find(typename T::Handle Handle) {
    auto Bits = reinterpret_cast<uint64_t>(Handle);
    Slot *Chunk = Chunks[(Bits & LowMask) / ChunkSize];
    return Chunk ? acquire(Chunk[Bits % ChunkSize], Bits) : Ref();
  }

  /// Visits the live objects. It may miss one that is added meanwhile.
  void forEach(llvm::function_ref<void(Ref &)> Visit) {
    for (uint32_t Index = 0; Index < Size; ++Index) {
      Slot &Next = at(Index);
      if (Ref Found = acquire(Next, Next.State & ~LowMask))
        Visit(Found);
    }
  }

  /// Makes the handle stale. A permanent object is destroyed at once.
  void erase(const Ref &Found) {
    if (Found.retire() && T::Permanent)
      recycle(*Found.Held);
  }

  void clear() {
    forEach([&](Ref &Found) { erase(Found); });
  }

private:
  Ref acquire(Slot &Wanted, uint64_t Handle) {
    uint64_t State = Wanted.State;
    while ((State ^ Handle) < StaleBit)
      if (T::Permanent || Wanted.State.compare_exchange_weak(State, State + 1))
        return {this, &Wanted};
    return {};
  }

  Slot &at(uint32_t Index) {
    assert(Index < Size && "the slot does not exist yet");
    return Chunks[Index / ChunkSize][Index % ChunkSize];
  }

  /// A lock-free stack of free slots. The low half of Head is the first slot's
  /// index plus one. The high half counts changes, which prevents the ABA
  /// problem.
  struct alignas(64) FreeList {
    std::atomic<uint64_t> Head = 0;
  };

  /// Returns the value of a free list's head after \p First has become its top.
  static uint64_t withHead(uint64_t Old, uint32_t First) {
    return ((Old >> 32) + 1) << 32 | First;
  }

  Slot *pop(FreeList &List) {
    for (uint64_t Head = List.Head; uint32_t(Head);) {
      Slot &Reused = at(uint32_t(Head) - 1);
      if (List.Head.compare_exchange_weak(Head,
                                          withHead(Head, Reused.NextFree)))
        return &Reused;
    }
    return nullptr;
  }

  Slot *takeSlot() {
    if (Slot *Reused = pop(FreeLists[getOwnShard()]))
      return Reused;
    // Slots that other threads have freed are used before a new chunk, or the
    // table would grow for ever when one thread creates and another destroys.
    if (Size % ChunkSize == 0)
      for (FreeList &Other : FreeLists)
        if (Slot *Reused = pop(Other))
          return Reused;
    ScopedLock Lock(GrowthMutex);
    uint32_t Index = Size;
    if (Index == Capacity)
      return nullptr;
    if (Index % ChunkSize == 0)
      Chunks[Index / ChunkSize] = new Slot[ChunkSize];
    Slot &New = Chunks[Index / ChunkSize][Index % ChunkSize];
    New.Index = Index;
    ++Size;
    return &New;
  }

  /// Destroys the slot's object, and puts the slot on a free list.
  [[gnu::noinline, clang::preserve_most]] void recycle(Slot &Unused) noexcept {
    assert((Unused.State & LowMask) == StaleBit &&
           "only a stale slot without Refs is recycled");
    Unused.Object.reset();
    Unused.State += OneGeneration;
    // A slot that has run out of generations is never used again.
    if (Unused.State >> KindShift != T::Kind)
      return;
    FreeList &List = FreeLists[getOwnShard()];
    uint64_t Head = List.Head;
    do
      Unused.NextFree.store(uint32_t(Head), std::memory_order_relaxed);
    while (!List.Head.compare_exchange_weak(Head,
                                            withHead(Head, Unused.Index + 1)));
  }

  /// The upper half stays null. A forged handle that has the stale bit set
  /// leads there, and so never matches the state of a stale slot.
  std::array<std::atomic<Slot *>, 2 * Capacity / ChunkSize> Chunks = {};
  /// Serialises the writers of Chunks and Size. Readers take no lock.
  BlockingMutex GrowthMutex;
  std::atomic<uint32_t> Size = 0;
  /// Each shard of threads has its own list, so that threads do not contend.
  std::array<FreeList, NumShards> FreeLists = {};
};

/// The process's table for objects of type T.
template <typename T>
[[clang::no_destroy]] constinit inline HandleTable<T> Handles;

} // namespace offload

#endif
