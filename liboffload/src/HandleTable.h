//===- HandleTable.h - Handles that can be checked --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A handle is a number, never an address: a kind, a slot and that slot's
// generation. So any value that a program passes can be looked up safely.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_HANDLETABLE_H
#define OFFLOAD_HANDLETABLE_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

namespace offload {

/// Owns the objects of one kind. Thread-safe; only growing takes a lock. It is
/// never destroyed, so that handles stay stale across a shutdown. T::Kind is a
/// handle's top byte, and one that no valid address has. The uses of a
/// T::Permanent object are not counted: it ends only with erase().
template <typename T> class HandleTable {
  // A handle: its kind, the generation, and the slot's index. A slot's state:
  // the same kind and generation, whether it is stale, and its users. No index
  // has that bit, so one comparison says whether a handle is live.
  static constexpr unsigned KindShift = 56, IndexBits = 28, ChunkBits = 10;
  static constexpr uint64_t OneGeneration = uint64_t(1) << IndexBits;
  static constexpr uint64_t Stale = OneGeneration / 2;
  static constexpr uint64_t IndexMask = OneGeneration - 1;
  static constexpr uint64_t ChunkMask = (uint64_t(1) << ChunkBits) - 1;

  // A cache line each, as threads count their uses of neighbours.
  struct alignas(64) Slot {
    std::atomic<uint64_t> State = uint64_t(T::Kind) << KindShift | Stale;
    uint32_t Index = 0;
    /// While it is free: as the low half of FirstFree.
    std::atomic<uint32_t> NextFree = 0;
    std::optional<T> Object;
  };

public:
  /// Keeps an object alive, even if its handle is destroyed meanwhile.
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
      if (!T::Permanent && Held && (Held->State-- & IndexMask) == (Stale | 1))
          [[unlikely]]
        Table->recycle(*Held);
    }

    T *get() const { return Held ? &*Held->Object : nullptr; }
    T *operator->() const { return get(); }
    explicit operator bool() const { return Held; }
    /// Makes the handle stale. Of two callers, one gets false.
    bool retire() const { return !(Held->State.fetch_or(Stale) & Stale); }

  private:
    friend class HandleTable;
    Ref(HandleTable *Table, Slot *Held) : Table(Table), Held(Held) {}

    HandleTable *Table = nullptr;
    Slot *Held = nullptr;
  };

  template <typename... Args> typename T::Handle emplace(Args &&...Values) {
    Slot &New = takeSlot();
    New.Object.emplace(std::forward<Args>(Values)...);
    return reinterpret_cast<typename T::Handle>((New.State -= Stale) |
                                                New.Index);
  }

  /// Empty unless \p Handle is live and of this kind.
  Ref find(typename T::Handle Handle) {
    auto Bits = reinterpret_cast<uint64_t>(Handle);

    Slot *Chunk = Chunks[(Bits & IndexMask) >> ChunkBits];
    if (!Chunk)
      return {};
    return use(Chunk[Bits & ChunkMask], Bits);
  }

  void forEach(llvm::function_ref<void(Ref &)> Visit) {
    for (uint32_t Index = 0; Index < Size; ++Index) {
      Slot &Next = at(Index);
      if (Ref Found = use(Next, Next.State & ~IndexMask))
        Visit(Found);
    }
  }

  void erase(const Ref &Found) {
    if (Found.retire() && T::Permanent)
      recycle(*Found.Held);
  }

  void clear() {
    forEach([&](Ref &Found) { erase(Found); });
  }

private:
  Ref use(Slot &Wanted, uint64_t Handle) {
    uint64_t State = Wanted.State;
    while ((State ^ Handle) < Stale)
      if (T::Permanent || Wanted.State.compare_exchange_weak(State, State + 1))
        return {this, &Wanted};
    return {};
  }

  Slot &at(uint32_t Index) {
    return Chunks[Index >> ChunkBits][Index & ChunkMask];
  }

  static uint64_t replaceFirst(uint64_t Old, uint32_t New) {
    return ((Old >> 32) + 1) << 32 | New;
  }

  Slot &takeSlot() {
    for (uint64_t First = FirstFree; uint32_t(First);) {
      Slot &Reused = at(uint32_t(First) - 1);
      if (FirstFree.compare_exchange_weak(First,
                                          replaceFirst(First, Reused.NextFree)))
        return Reused;
    }
    std::lock_guard Lock(Mutex);
    uint32_t Index = Size;
    if (Index == Stale)
      throw std::bad_alloc();
    if ((Index & ChunkMask) == 0)
      Chunks[Index >> ChunkBits] = new Slot[ChunkMask + 1];
    Slot &New = at(Index);
    New.Index = Index;
    ++Size;
    return New;
  }

  [[gnu::noinline, clang::preserve_most]] void recycle(Slot &Unused) noexcept {
    Unused.Object.reset();
    Unused.State += OneGeneration;
    // A slot whose generation wraps is not used again.
    if (Unused.State >> KindShift != T::Kind)
      return;
    uint64_t First = FirstFree;
    do
      Unused.NextFree.store(uint32_t(First), std::memory_order_relaxed);
    while (!FirstFree.compare_exchange_weak(
        First, replaceFirst(First, Unused.Index + 1)));
  }

  std::array<std::atomic<Slot *>, (1 << (IndexBits - ChunkBits))> Chunks = {};
  std::mutex Mutex;
  std::atomic<uint32_t> Size = 0;
  /// A free slot's index plus one, below a count of the changes, which tells a
  /// slot that was taken and freed meanwhile.
  std::atomic<uint64_t> FirstFree = 0;
};

template <typename T>
[[clang::no_destroy]] constinit inline HandleTable<T> Handles;

} // namespace offload

#endif
