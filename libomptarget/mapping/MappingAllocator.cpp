//===- MappingAllocator.cpp - Memory for new mappings ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MappingAllocator.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace omptarget {
namespace {

/// The size and alignment that an item needs on the device.
struct Footprint {
  /// Every item is at least as aligned as an allocation of its own would be.
  static constexpr uint64_t MinAlignment = 64;
  /// A type could ask for more, but the runtime does not know an item's type.
  static constexpr uint64_t MaxAlignment = 4096;

  /// Describes the first item of \p Rest.
  explicit Footprint(ArrayRef<MapItem> Rest) : Size(Rest.front().Size) {
    const MapItem &Item = Rest.front();
    bool HasMembers = Rest.size() > 1 && Rest[1].is(OMP_MAP_MEMBER_OF) &&
                      Item.getOrigin() != Item.Begin &&
                      Rest[1].Base != Rest[1].Begin;
    // A type's alignment divides both its size and its address. If only some
    // members of a struct are mapped, they keep their offset from an address
    // with the struct's alignment.
    auto Begin = uintptr_t(Item.Begin);
    Alignment = MinAlign(
        HasMembers ? uintptr_t(Item.getOrigin()) : Begin | Size, MaxAlignment);
    Padding = Begin & (Alignment - 1);
    Alignment = std::max(Alignment, MinAlignment);
  }

  size_t getOffset(size_t Used) const {
    return alignToPowerOf2(Used, Alignment) + Padding;
  }
  size_t getEnd(size_t Used) const { return getOffset(Used) + Size; }
  bool isSmall(size_t Limit) const {
    return Size <= Limit && getEnd(0) <= Settings::MaxPackSize;
  }

  size_t Size;
  uint64_t Alignment;
  size_t Padding;
};

} // namespace

/// In a data construct, a pack is at most 64 times as large as any of its
/// items. An item takes at least Footprint::MinAlignment bytes.
size_t MappingAllocator::getSizeClass(const MapItem &Item) const {
  size_t Class = std::size(PackLimits) - 1;
  if (!ForRegion)
    while (Class > 0 && Item.Size * 64 < PackLimits[Class])
      --Class;
  return Class;
}

/// \p IsLight says that the block is only for light items.
Expected<Block *> MappingAllocator::allocate(size_t Size, size_t Alignment,
                                             bool IsPack, bool IsLight) const {
  bool IsShared = Target.prefersHostMemory(Size);
  bool IsOnHost = IsShared || IsLight;
  Expected<Buffer> Memory = Target.allocate(
      Size, Alignment, IsOnHost ? OL_ALLOC_TYPE_HOST : OL_ALLOC_TYPE_DEVICE);
  if (!Memory)
    return Memory.takeError();
  return new Block{.Memory = std::move(*Memory),
                   .IsPack = IsPack,
                   .IsOnHost = IsOnHost,
                   .IsReserved = IsOnHost && !IsShared};
}

/// Allocates a pack that is just large enough for the coming items of \p Class.
Error MappingAllocator::startPack(ArrayRef<MapItem> Rest, size_t Class) {
  Table.assertLocked();
  OpenPack &Pack = Packs[Class] = {};
  bool IsLight = true;
  for (Range Last = {}; !Rest.empty(); Rest = Rest.drop_front()) {
    Range Host = Rest.front().getRange();
    if (!Rest.front().isStorage() || Host.size() == 0 || Last.contains(Host))
      continue;
    Last = Host;
    Footprint Next(Rest);
    if (!Next.isSmall(SmallSize) || getSizeClass(Rest.front()) != Class ||
        Table.find(Host))
      continue;
    if (Pack.Size && Next.getEnd(Pack.Size) > PackLimits[Class])
      break;
    Pack.Size = Next.getEnd(Pack.Size);
    Pack.Alignment = std::max(Pack.Alignment, Next.Alignment);
    IsLight &= Rest.front().IsLight;
  }
  return allocate(Pack.Size, Pack.Alignment, /*IsPack=*/true, IsLight)
      .moveInto(Pack.Storage);
}

[[gnu::always_inline]] Expected<MappingAllocator::Placement>
MappingAllocator::place(ArrayRef<MapItem> Rest) {
  Footprint Own(Rest);
  if (!Own.isSmall(SmallSize)) {
    // memcpy is fastest if source and destination have the same page offset.
    if (Target.isHost() && Own.Size >= 16 * Footprint::MaxAlignment) {
      Own.Alignment = Footprint::MaxAlignment;
      Own.Padding = uintptr_t(Rest.front().Begin) % Own.Alignment;
    }
    Block *Single = nullptr;
    if (Error Err = allocate(Own.getEnd(0), Own.Alignment, /*IsPack=*/false)
                        .moveInto(Single))
      return Err;
    Single->Users = 1;
    return Placement{Single, Single->Memory.get() + Own.Padding};
  }
  size_t Class = getSizeClass(Rest.front());
  OpenPack &Pack = Packs[Class];
  if (Own.getEnd(Pack.Used) > Pack.Size || Own.Alignment > Pack.Alignment ||
      (Pack.Storage->IsReserved && !Rest.front().IsLight))
    if (Error Err = startPack(Rest, Class))
      return Err;
  assert(Own.getEnd(Pack.Used) <= Pack.Size && "the item fits in the pack");
  ++Pack.Storage->Users;
  size_t Offset =
      Own.getOffset(std::exchange(Pack.Used, Own.getEnd(Pack.Used)));
  return Placement{Pack.Storage, Pack.Storage->Memory.get() + Offset};
}

} // namespace omptarget
