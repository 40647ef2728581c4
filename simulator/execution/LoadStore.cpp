//===- LoadStore.cpp - Loads, stores and atomics --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Settings.h"
#include "execution/Message.h"
#include "execution/Operands.h"

#include <atomic>

using namespace llvm;

namespace offload::simulator {

namespace {

/// The memory that a message's addresses are offsets into. Beyond its size,
/// reads give zero and writes are dropped, as in hardware.
struct Window {
  MemoryPort &Memory;
  /// Null unless it is local memory.
  std::byte *Local = nullptr;
  uint64_t Base = 0, Size = UINT64_MAX;

  template <typename T> bool has(uint64_t Offset) const {
    return Size == UINT64_MAX || Offset + sizeof(T) <= Size;
  }
  template <typename T> T read(uint64_t Offset) const {
    if (!has<T>(Offset))
      return 0;
    return Local ? loadAs<T>(Local + Offset) : Memory.read<T>(Base + Offset);
  }
  template <typename T> void write(uint64_t Offset, T Value) const {
    if (has<T>(Offset))
      Local ? storeAs(Local + Offset, Value)
            : Memory.write(Base + Offset, Value);
  }
  /// Null if the access is dropped.
  template <typename T> T *locate(uint64_t Offset) const {
    if (Offset % sizeof(T))
      Memory.fail("has an atomic at " + hex(Base + Offset) +
                  ", which is misaligned");
    if (!has<T>(Offset) || Memory.hasFailed())
      return nullptr;
    return reinterpret_cast<T *>(
        Local ? Local + Offset
              : Memory.locate(Base + Offset, Access::Write).data());
  }
};

enum class Atomic {
  Increment = lsc::FirstAtomic,
  Decrement,
  Load,
  Store,
  Add,
  Subtract,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax,
  CompareSwap,
  FloatAdd,
  FloatSubtract,
  FloatMin,
  FloatMax,
  FloatCompareSwap,
  And,
  Or,
  Xor
};

} // namespace

static Window openSurface(const Thread &T, const Surface &Given) {
  Window Whole = {.Memory = T.Kernel->Memory,
                  .Base = Given.getAddress(),
                  .Size = Given.getBufferSize()};
  // Scratch memory has a row for each thread.
  if (Given.getKind() == Surface::Scratch) {
    Whole.Size = Given.getPitch();
    Whole.Base += T.Number * Whole.Size;
  }
  return Whole;
}

static Window findWindow(const Message &M) {
  constexpr unsigned Stateless = 255;
  Launch &Kernel = *M.T.Kernel;
  if (M.I.Target == Receiver::Local) {
    std::vector<std::byte> &Bytes = M.T.Team->LocalMemory;
    return {Kernel.Memory, Bytes.data(), 0, Bytes.size()};
  }
  unsigned Kind = M.get(29, 2);
  if (Kind == lsc::Flat)
    return {Kernel.Memory};
  if (Kind == lsc::BindingTable && M.Extension >> 24 == Stateless)
    return {.Memory = Kernel.Memory, .Base = Kernel.Bases.General};

  return openSurface(M.T, M.findSurface());
}

/// What the instruction adds to each address.
static int64_t getAddressOffset(const Message &M) {
  if (!getPart().Arch.HasMessageOffsets)
    return 0;
  uint32_t Bits = M.I.ExtensionBits;
  switch (M.get(29, 2)) {
  case lsc::Flat:
    return SignExtend64<20>(Bits >> 12);
  case lsc::BindingTable:
    return SignExtend64<12>(Bits >> 12);
  default:
    return M.I.Extension.Form == Operand::Immediate
               ? 0
               : SignExtend64<17>(Bits >> 19 << 4 | getBits(Bits, 12, 4));
  }
}

static void readAddresses(const Message &M, uint64_t *Addresses) {
  constexpr unsigned Bits64 = 3, Bits32 = 2;
  unsigned Start = M.I.Sources[0].Offset, Width = M.get(7, 2);
  if (Width != Bits64 && Width != Bits32)
    M.T.Kernel->stopAt("16-bit addresses");
  // Local addresses carry a tag in their high bits.
  uint64_t Valid = M.I.Target == Receiver::Local ? 0xFFFFFF
                   : Width == Bits32             ? UINT32_MAX
                                                 : UINT64_MAX;
  int64_t Offset = getAddressOffset(M);
  for (unsigned Lane = 0, End = bit_width(M.Mask); Lane < End; ++Lane) {
    uint64_t Given = Width == Bits64 ? M.T.get<uint64_t>(Start + 8 * Lane)
                                     : M.T.get<uint32_t>(Start + 4 * Lane);
    Addresses[Lane] = (Given + Offset) & Valid;
  }
}

template <typename T> static T combine(Atomic Op, T Old, T X, T Y) {
  using Signed = std::make_signed_t<T>;
  using Float =
      std::conditional_t<sizeof(T) == 8, double,
                         std::conditional_t<sizeof(T) == 4, float, Half>>;
  auto AsFloat = [](T Bits) -> double { return bit_cast<Float>(Bits); };
  auto AsBits = [](double Value) { return bit_cast<T>(Float(Value)); };
  switch (Op) {
  case Atomic::Increment:
    return Old + 1;
  case Atomic::Decrement:
    return Old - 1;
  case Atomic::Load:
    return Old;
  case Atomic::Store:
    return X;
  case Atomic::Add:
    return Old + X;
  case Atomic::Subtract:
    return Old - X;
  case Atomic::SignedMin:
    return std::min<Signed>(Old, X);
  case Atomic::SignedMax:
    return std::max<Signed>(Old, X);
  case Atomic::UnsignedMin:
    return std::min(Old, X);
  case Atomic::UnsignedMax:
    return std::max(Old, X);
  case Atomic::CompareSwap:
    return Old == X ? Y : Old;
  case Atomic::FloatAdd:
    return AsBits(AsFloat(Old) + AsFloat(X));
  case Atomic::FloatSubtract:
    return AsBits(AsFloat(Old) - AsFloat(X));
  case Atomic::FloatMin:
    return AsBits(std::fmin(AsFloat(Old), AsFloat(X)));
  case Atomic::FloatMax:
    return AsBits(std::fmax(AsFloat(Old), AsFloat(X)));
  case Atomic::FloatCompareSwap:
    return AsFloat(Old) == AsFloat(X) ? Y : Old;
  case Atomic::And:
    return Old & X;
  case Atomic::Or:
    return Old | X;
  case Atomic::Xor:
    return Old ^ X;
  }
  llvm_unreachable("the caller has checked the range");
}

/// An element is a Stored in memory, and a Held in a register.
template <typename Stored, typename Held>
static void runAtomic(const Message &M, const Window &Where,
                      const uint64_t *Addresses) {
  auto Op = Atomic(M.get(0, 6));
  unsigned Data = M.I.Sources[1].Offset,
           Stride = M.getComponentStride(sizeof(Held));
  // It may be waiting for another thread.
  M.T.yield();
  Held Olds[MaxLanes] = {};
  forEachLane(M.Mask, [&](unsigned Lane) {
    Stored *Place = Where.locate<Stored>(Addresses[Lane]);
    if (!Place)
      return;
    auto X = M.T.get<Stored>(Data + Lane * sizeof(Held));
    auto Y = M.T.get<Stored>(Data + Lane * sizeof(Held) + Stride);
    // The host and other processes may share the memory.
    std::atomic_ref Shared(*Place);
    Stored Old = Shared.load();
    while (!Shared.compare_exchange_weak(Old, combine(Op, Old, X, Y))) {
    }
    Olds[Lane] = Old;
  });
  if (M.I.Result.Form != Operand::Null)
    forEachLane(M.Mask, [&](unsigned Lane) {
      M.T.set(M.I.Result.Offset + Lane * sizeof(Held), Olds[Lane]);
    });
}

template <typename Stored, typename Held>
static void transfer(const Message &M) {
  unsigned Op = M.get(0, 6);
  bool IsLoad = Op == lsc::Load || Op == lsc::LoadQuad;
  // A load into no register is a prefetch, which never faults.
  if (IsLoad && M.I.Result.Form == Operand::Null)
    return;
  Window Where = findWindow(M);
  uint64_t Addresses[MaxLanes];
  readAddresses(M, Addresses);
  if constexpr (sizeof(Stored) > 1)
    if (Op >= lsc::FirstAtomic && Op <= lsc::LastAtomic)
      return runAtomic<Stored, Held>(M, Where, Addresses);
  if (!IsLoad && Op != lsc::Store && Op != lsc::StoreQuad)
    M.T.Kernel->stopAt("a message");

  // Each address has a vector, or for a quad some of four elements. The vector
  // of a transposed message is contiguous in the registers too.
  constexpr unsigned Lengths[] = {1, 2, 3, 4, 8, 16, 32, 64};
  bool IsQuad = Op == lsc::LoadQuad || Op == lsc::StoreQuad;
  uint64_t Elements = IsQuad ? M.get(12, 4) : maxUIntN(Lengths[M.get(12, 3)]);
  unsigned Stride =
      !IsQuad && M.get(15) ? sizeof(Held) : M.getComponentStride(sizeof(Held));
  unsigned Register = IsLoad ? M.I.Result.Offset : M.I.Sources[1].Offset;
  for (; Elements; Elements &= Elements - 1, Register += Stride) {
    unsigned Offset = countr_zero(Elements) * sizeof(Stored);
    forEachLane(M.Mask, [&](unsigned Lane) {
      unsigned Slot = Register + Lane * sizeof(Held);
      if (IsLoad)
        M.T.set<Held>(Slot, Where.read<Stored>(Addresses[Lane] + Offset));
      else
        Where.write(Addresses[Lane] + Offset, M.T.get<Stored>(Slot));
    });
  }
}

void accessMemory(const Message &M) {
  enum { D32 = 2, D64, D8InD32, D16InD32 };
  switch (M.get(9, 3)) {
  case D32:
    return transfer<uint32_t, uint32_t>(M);
  case D64:
    return transfer<uint64_t, uint64_t>(M);
  case D8InD32:
    return transfer<uint8_t, uint32_t>(M);
  case D16InD32:
    return transfer<uint16_t, uint32_t>(M);
  default:
    M.T.Kernel->stopAt("a message");
  }
}

/// Spills or fills whole registers. Each word goes by the mask of its lane.
static void transferScratchBlock(const Message &M) {
  Launch &Kernel = *M.T.Kernel;
  Window Where =
      openSurface(M.T, Kernel.Memory.read<Surface>(
                           Kernel.Bases.Surface + Kernel.Bases.ScratchSurface));
  bool IsWrite = M.get(17);
  unsigned Start = M.get(0, 12) * 32, Size = 32 << M.get(12, 2);
  for (unsigned At = 0; At < Size; At += 4) {
    if (!getBits(M.Mask, At / 4 % M.I.Lanes))
      continue;
    if (IsWrite)
      Where.write(Start + At, M.T.get<uint32_t>(M.I.Sources[1].Offset + At));
    else
      M.T.set(M.I.Result.Offset + At, Where.read<uint32_t>(Start + At));
  }
}

void accessLegacyBlock(const Message &M) {
  if (M.get(18))
    return transferScratchBlock(M);
  constexpr unsigned UnalignedBlockRead = 1, Stateless = 253;
  Launch &Kernel = *M.T.Kernel;
  if (M.get(14, 5) != UnalignedBlockRead || M.get(0, 8) != Stateless)
    Kernel.stopAt("a message");
  auto Offset = M.T.get<uint32_t>(M.I.Sources[0].Offset + 8);
  unsigned Size = 8 << std::max(M.get(8, 3), 1u);
  Kernel.Memory.read(Kernel.Bases.General + Offset, M.T.at(M.I.Result.Offset),
                     Size);
}

} // namespace offload::simulator
