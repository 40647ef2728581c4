//===- Message.cpp - What a thread sends to a shared function -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "execution/Message.h"
#include "common/Settings.h"

#include <atomic>

namespace offload::simulator {

unsigned Message::getComponentStride(unsigned ElementSize) const {
  unsigned Register = getPart().Arch.RegisterBytes;
  return llvm::alignTo(std::max<unsigned>(I.Lanes, Register / 4) * ElementSize,
                       Register);
}

Surface Message::findBoundSurface(unsigned Index) const {
  Launch &Kernel = *T.Kernel;
  const BaseAddresses &Bases = Kernel.Bases;
  uint64_t Pool =
      Bases.BindingTablePool ? Bases.BindingTablePool : Bases.Surface;
  auto Entry =
      Kernel.Memory.read<uint32_t>(Pool + Kernel.BindingTable + 4 * Index);
  return Kernel.Memory.read<Surface>(Bases.Surface + (Entry & ~63u));
}

Surface Message::findSurface() const {
  const BaseAddresses &Bases = T.Kernel->Bases;
  unsigned Kind = get(29, 2);
  if (Kind == lsc::BindingTable)
    return findBoundSurface(Extension >> 24);
  uint64_t Base = Kind == lsc::Bindless ? Bases.BindlessSurface : Bases.Surface;
  return T.Kernel->Memory.read<Surface>(Base + (Extension & ~63u));
}

Surface Message::findLegacySurface() const {
  constexpr unsigned Bindless = 252;
  if (get(0, 8) != Bindless)
    return findBoundSurface(get(0, 8));
  return T.Kernel->Memory.read<Surface>(T.Kernel->Bases.BindlessSurface +
                                        (Extension & ~63u));
}

static void callGateway(const Message &M) {
  constexpr unsigned SignalBarrier = 4;
  if (M.I.EndsThread)
    return;
  if (M.get(0, 3) != SignalBarrier)
    M.T.Kernel->stopAt("a gateway message");
  if (M.T.get<uint8_t>(M.I.Sources[0].Offset + 8))
    M.T.Kernel->stopAt("a named barrier");
  M.T.arriveAtBarrier();
}

static void fence(const Message &M) {
  // There are no caches, so there is only the host to order against.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  // It may be polling for another thread's store.
  M.T.yield();
}

void sendMessage(Thread &T, const Instruction &I, uint32_t Mask) {
  Message M{T, I, Mask, T.getScalar(I.Descriptor), T.getScalar(I.Extension)};
  switch (I.Target) {
  case Receiver::Gateway:
    return callGateway(M);
  case Receiver::Global:
  case Receiver::Local:
  case Receiver::Typed:
    if (M.get(0, 6) == lsc::Fence)
      return fence(M);
    return I.Target == Receiver::Typed ? accessImage(M) : accessMemory(M);
  case Receiver::Sampler:
    return sampleImage(M);
  case Receiver::LegacyData0:
    return accessLegacyBlock(M);
  case Receiver::LegacyData1:
    return accessLegacyImage(M);
  }
}

} // namespace offload::simulator
