//===- Dispatch.cpp - Spreading a launch over a tile's threads ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "execution/Dispatch.h"
#include "common/Settings.h"

using namespace llvm;

namespace offload::simulator {

std::vector<Thread *> ThreadPool::acquire(unsigned Count) {
  while (Free.size() < Count && All.size() < getPart().getThreadCount())
    Free.push_back(&All.emplace_back(All.size()));
  if (Free.size() < Count)
    return {};
  std::vector<Thread *> Taken(Free.end() - Count, Free.end());
  Free.resize(Free.size() - Count);
  return Taken;
}

void ThreadPool::release(ArrayRef<Thread *> Threads) {
  append_range(Free, Threads);
}

Dispatch::Dispatch(Words Command, Range First, Range End,
                   const BaseAddresses &Bases, MemoryPort &Memory,
                   ThreadPool &Pool)
    : Walker(Command),
      Descriptor(Words(Walker).slice(getPart().Arch.DescriptorWord, 8)),
      Lanes(8 << getBits(Walker[4], 30, 2)),
      ThreadsPerGroup(getBits(Descriptor[5], 0, 10)), First(First),
      Kernel(Memory, Bases), Pool(Pool) {
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    NumGroups *= Size[Axis] = End[Axis] - std::min(First[Axis], End[Axis]);
  if (!ThreadsPerGroup)
    NumGroups = 0;
  Kernel.BindingTable = getBits(Descriptor[4], 5, 16) << 5;
  Kernel.Samplers = Descriptor[3] & ~31u;
  Kernel.Name =
      getKernelName(AddressSpace::trim(Bases.Instruction + Descriptor[0]));
}

Dispatch::~Dispatch() {
  for (auto &One : Residents)
    Pool.release(One->Threads);
  if (getSettings().Summary && NumGroups)
    countKernel(Kernel.Name, Lanes, Kernel.Done);
}

std::string Dispatch::describe() const {
  return "kernel " + Kernel.Name +
         (Kernel.Running ? ", at '" + Kernel.Running->Text + "'," : "");
}

/// Fills the registers that the hardware gives a new thread: the header, the
/// local IDs unless the kernel loads them, and the first bytes of the
/// arguments.
void Dispatch::writePayload(Thread &T, unsigned Index, Range Id) const {
  const Architecture &Arch = getPart().Arch;
  T.set(0, std::array<uint32_t, 8>{
               Walker[3] & ~63u, Id[0], Index | ThreadsPerGroup << 24,
               Kernel.Samplers, Kernel.BindingTable,
               Kernel.Bases.ScratchSurface << 4 | (T.Number & 1023), Id[1],
               Id[2]});
  T.set(reg::Control, getBits(Descriptor[5], 22, 2) << 4);

  unsigned Next = Arch.RegisterBytes;
  if (getBits(Walker[4], 29)) {
    static constexpr uint8_t Orders[8][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                             {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
    unsigned NumAxes = bit_width(getBits(Walker[4], 26, 3));
    unsigned Stride = std::max(Arch.RegisterBytes, 2 * Lanes), Divisor = 1;
    for (unsigned Axis : Orders[getBits(Walker[4], 22, 3)]) {
      unsigned Count = getBits(Walker[6], 10 * Axis, 10) + 1;
      for (unsigned Lane = 0; Lane < Lanes && Axis < NumAxes; ++Lane)
        T.set<uint16_t>(Next + Axis * Stride + 2 * Lane,
                        (Index * Lanes + Lane) / Divisor % Count);
      Divisor *= Count;
    }
    Next += NumAxes * Stride;
  }
  if (getBits(Walker[4], 25))
    std::memcpy(T.at(Next), Words(Walker).take_back(8).data(), 32);
}

void Dispatch::admitGroup() {
  std::vector<Thread *> Threads = Pool.acquire(ThreadsPerGroup);
  if (Threads.empty())
    return;
  static constexpr unsigned LocalKiB[16] = {0,  1,  2,  4,   8,   16,  32, 64,
                                            24, 48, 96, 128, 192, 256, 384};
  Resident &New =
      *Residents.emplace_back(new Resident{.Threads = std::move(Threads)});
  New.Shared.NumThreads = ThreadsPerGroup;
  New.Shared.LocalMemory.assign(LocalKiB[getBits(Descriptor[5], 16, 4)] * 1024,
                                std::byte(0xCD));

  Range Id;
  uint64_t Rest = NextGroup++;
  for (unsigned Axis = 0; Axis < 3; Rest /= Size[Axis++])
    Id[Axis] = First[Axis] + Rest % Size[Axis];
  for (auto [Index, T] : enumerate(New.Threads)) {
    uint32_t Mask = Index + 1 == ThreadsPerGroup ? Walker[5] : ~0u;
    T->start(Kernel, New.Shared, Descriptor[0] & ~63u, Mask & maxUIntN(Lanes));
    writePayload(*T, Index, Id);
  }
  Kernel.Done.Threads += ThreadsPerGroup;
}

bool Dispatch::runGroup(Resident &One) {
  constexpr unsigned Budget = 400;
  bool HasRun = false;
  unsigned Ended = 0;
  // Backwards, so that a missing barrier after the first item's work shows.
  for (Thread *T : reverse(One.Threads)) {
    HasRun |= T->run(Budget);
    Ended += T->hasEnded();
  }
  if (!HasRun)
    Kernel.Memory.fail("waits at a barrier for ever, as " + Twine(Ended) +
                       " of the group's " + Twine(ThreadsPerGroup) +
                       " hardware threads have ended");
  return Ended < ThreadsPerGroup;
}

bool Dispatch::advance() {
  // Few groups at a time suit the host's caches. More come in while none ends,
  // up to what the tile holds, as groups may be waiting for each other.
  if (NextGroup < NumGroups &&
      (Residents.size() < 2 || UnchangedTurns >= Residents.size()))
    admitGroup();
  if (Residents.empty())
    return NextGroup < NumGroups;

  std::unique_ptr<Resident> One = std::move(Residents.front());
  Residents.pop_front();
  if (runGroup(*One)) {
    Residents.push_back(std::move(One));
    ++UnchangedTurns;
  } else {
    Pool.release(One->Threads);
    UnchangedTurns = 0;
  }
  return true;
}

} // namespace offload::simulator
