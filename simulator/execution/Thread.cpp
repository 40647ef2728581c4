//===- Thread.cpp - Fetching, branching and lane masks --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "execution/Thread.h"
#include "common/Settings.h"

using namespace llvm;

namespace offload::simulator {

void Launch::turnTo(uint32_t Number) {
  std::unique_ptr<CodePage> &Found = Pages[Number];
  if (!Found)
    Found = std::make_unique<CodePage>();
  Page = Found.get();
  PageNumber = Number;
}

const Instruction *Launch::decodeAt(uint32_t Offset) {
  uint64_t Address = Bases.Instruction + Offset;
  auto Low = Memory.read<uint64_t>(Address);
  uint64_t High = isCompact(Low) ? 0 : Memory.read<uint64_t>(Address + 8);
  return Memory.hasFailed() ? nullptr : &decode(Low, High);
}

void Launch::stopAt(const Twine &What) const {
  stopAtUnknown(What + " in kernel " + Name + ": " + Running->Text);
}

/// Spreads the low bits of \p Value over the set bits of \p Mask.
static uint32_t depositBits(uint32_t Value, uint32_t Mask) {
  uint32_t Result = 0;
  forEachLane(Mask, [&](unsigned Bit) {
    Result |= (Value & 1) << Bit;
    Value >>= 1;
  });
  return Result;
}

void Thread::start(Launch &Its, Group &ItsGroup, uint32_t Entry,
                   uint32_t Mask) {
  Kernel = &Its;
  Team = &ItsGroup;
  Position = Entry;
  Lanes = {Mask};
  Callers.clear();
  Awaited = 0;
  HasEnded = false;

  // Registers start with garbage, so that nothing comes to rely on zeros.
  const Part &Gpu = getPart();
  std::memset(at(reg::General), 0xCD, 128 * Gpu.Arch.RegisterBytes);
  std::memset(at(reg::General), 0, Gpu.Arch.RegisterBytes);
  std::memset(at(reg::Flag), 0, reg::End - reg::Flag);
  set(reg::State, depositBits(Number, Gpu.Arch.ThreadNumberBits));
  // The dispatch mask, the vector mask, and the number of the core.
  set(reg::State + 8, Mask);
  set(reg::State + 12, Mask);
  set(reg::Message, Number / (Gpu.UnitsPerCore * Part::ThreadsPerUnit));
}

void Thread::arriveAtBarrier() {
  ++Kernel->Done.Barriers;
  Awaited = Team->Passed + 1;
  if (++Team->Arrived == Team->NumThreads) {
    Team->Arrived = 0;
    ++Team->Passed;
  }
}

/// A bit for each lane of the instruction.
uint32_t Thread::getPredicate(const Instruction &I) const {
  if (!I.PredicateFlag)
    return I.getAllLanes();
  uint32_t Flags = get<uint32_t>(I.PredicateFlag);
  if (unsigned Size = I.PredicateGroup)
    for (uint64_t Set = maxUIntN(Size); uint32_t(Set); Set <<= Size) {
      bool Holds = I.NeedsWholeGroup ? (Flags & Set) == Set : Flags & Set;
      Flags = Holds ? Flags | Set : Flags & ~Set;
    }
  return (I.InvertsPredicate ? ~Flags : Flags) >> I.FirstLane & I.getAllLanes();
}

void Thread::park(uint32_t Leaving, uint32_t Target) {
  if (!Leaving)
    return;
  Lanes.Active &= ~Leaving;
  for (Parked &Others : Lanes.Waiting)
    if (Others.Target == Target) {
      Others.Lanes |= Leaving;
      return;
    }
  Lanes.Waiting.push_back({Target, Leaving});
}

void Thread::wake() {
  for (Parked &Some : Lanes.Waiting)
    if (Some.Target == Position) {
      Lanes.Active |= Some.Lanes;
      Some = Lanes.Waiting.back();
      Lanes.Waiting.pop_back();
      return;
    }
}

uint32_t Thread::branch(const Instruction &I, uint32_t Predicate) {
  uint32_t After = Position + I.Size;
  // A scalar branch decides for all lanes.
  uint32_t Taking =
      Lanes.Active & (I.Lanes == 1 ? -Predicate : Predicate << I.FirstLane);
  uint32_t Distance =
      I.Sources[0].Form == Operand::Direct ? getScalar(I.Sources[0]) : I.Next;

  switch (I.Op) {
  case Opcode::Jump:
    return Predicate & 1 ? Position + Distance : After;
  case Opcode::Goto:
  case Opcode::GotoBack:
    // Lanes that leave a loop wait after its end, and others at their target.
    if (I.Join <= 0) {
      park(Taking ? Lanes.Active & ~Taking : 0, After);
      return Taking ? Position + I.Join : After;
    }
    park(Taking, Position + I.Join);
    [[fallthrough]];
  case Opcode::Join:
    return Lanes.Active ? After : Position + I.Next;
  case Opcode::Call:
  case Opcode::CallAbsolute:
    if (!Taking && !(I.IgnoresMask && Predicate & 1))
      return After;
    set(I.Result.Offset, After);
    set(I.Result.Offset + 4, Taking);
    Callers.push_back(std::exchange(Lanes, {Taking}));
    return (I.Op == Opcode::Call ? Position : 0) + Distance;
  case Opcode::Return:
    Lanes.Active &= ~Taking;
    if (Lanes.Active)
      return After;
    if (!Lanes.Waiting.empty())
      return min_element(Lanes.Waiting,
                         [](Parked A, Parked B) { return A.Target < B.Target; })
          ->Target;
    if (Callers.empty()) {
      Kernel->Memory.fail("returns without having been called");
      return After;
    }
    Lanes = std::move(Callers.back());
    Callers.pop_back();
    return Distance;
  case Opcode::Illegal:
    Kernel->Memory.fail("runs an illegal instruction");
    return After;
  case Opcode::Unknown:
    Kernel->stopAt("an instruction");
  default:
    // The rest wait for results, which are never late here.
    return After;
  }
}

bool Thread::run(unsigned Limit) {
  Budget = Limit;
  bool Logs = getSettings().LogInstructions;
  unsigned Count = 0;
  for (; Count < Budget && !HasEnded && !Kernel->Memory.hasFailed(); ++Count) {
    Kernel->Running = Kernel->fetch(Position);
    if (!Kernel->Running)
      break;
    const Instruction &I = *Kernel->Running;
    if (I.Op == Opcode::SyncBarrier && Team->Passed < Awaited)
      break;
    wake();
    if (Logs)
      say("thread " + Twine(Number) + " at " + hex(Position) + ", lanes " +
          hex(Lanes.Active) + ": " + I.Text);
    if (I.ReadsLiveState) {
      set(reg::ChannelEnable, Lanes.Active);
      set(reg::Timestamp, readCoreClock());
    }

    uint32_t Predicate = getPredicate(I);
    if (I.RunsOn == Unit::Control) {
      Position = branch(I, Predicate);
      continue;
    }
    uint32_t Mask = I.Op == Opcode::Sel ? I.getAllLanes() : Predicate;
    if (!I.IgnoresMask)
      Mask &= Lanes.Active >> I.FirstLane;
    if (Mask && I.RunsOn == Unit::Message)
      sendMessage(*this, I, Mask);
    else if (Mask)
      calculate(*this, I, Mask, Predicate);
    HasEnded = I.EndsThread;
    Position += I.Size;
  }
  Kernel->Done.Instructions += Count;
  return Count;
}

} // namespace offload::simulator
