//===- Streamer.cpp - Following the driver's command buffers --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Names of commands and fields are those of Intel's manuals.
//
//===----------------------------------------------------------------------===//

#include "commands/Streamer.h"
#include "commands/Blitter.h"
#include "common/Settings.h"

using namespace llvm;

namespace offload::simulator {

struct Streamer::Command {
  const char *Name;
  /// The leading bits of the header, and how many they are.
  uint32_t Code;
  unsigned CodeBits;
  /// The width of the header's length field; zero for a command of one word.
  unsigned LengthBits;
  /// The words that Run may read.
  unsigned LeastWords;
  void (Streamer::*Run)();
  /// Kernels and copies take time, so a seed delays them.
  bool TakesTime = false;
};

const Streamer::Command &Streamer::identify(uint32_t Header) {
  using S = Streamer;
  static constexpr Command Commands[] = {
      {"MI_NOOP", 0x00, 9, 0, 1, &S::ignore},
      {"MI_SET_PREDICATE", 0x01, 9, 0, 1, &S::setPredicate},
      {"MI_BATCH_BUFFER_END", 0x0A, 9, 0, 1, &S::endBatch},
      {"MI_MATH", 0x1A, 9, 8, 1, &S::calculate},
      {"MI_SEMAPHORE_WAIT", 0x1C, 9, 8, 4, &S::awaitSemaphore},
      {"MI_STORE_DATA_IMM", 0x20, 9, 10, 4, &S::storeData},
      {"MI_LOAD_REGISTER_IMM", 0x22, 9, 8, 3, &S::loadImmediates},
      {"MI_STORE_REGISTER_MEM", 0x24, 9, 8, 4, &S::storeRegister},
      {"MI_FLUSH_DW", 0x26, 9, 6, 5, &S::flushCopies},
      {"MI_LOAD_REGISTER_MEM", 0x29, 9, 8, 4, &S::loadRegister},
      {"MI_LOAD_REGISTER_REG", 0x2A, 9, 8, 3, &S::copyRegister},
      {"MI_ATOMIC", 0x2F, 9, 8, 3, &S::runAtomic},
      {"MI_BATCH_BUFFER_START", 0x31, 9, 8, 3, &S::startBatch},

      {"XY_BLOCK_COPY_BLT", 0x141, 10, 8, 22, &S::blit<copyPixels>, true},
      {"XY_FAST_COLOR_BLT", 0x144, 10, 8, 11, &S::blit<fillPixels>, true},
      {"MEM_COPY", 0x15A, 10, 8, 10, &S::blit<copyBytes>, true},
      {"MEM_SET", 0x15B, 10, 8, 7, &S::blit<fillBytes>, true},

      {"STATE_BASE_ADDRESS", 0x6101, 16, 8, 22, &S::setBases},
      {"CFE_STATE", 0x7200, 16, 8, 2, &S::setFrontEnd},
      {"COMPUTE_WALKER", 0x7208, 16, 8, 39, &S::startKernel, true},
      {"3DSTATE_BINDING_TABLE_POOL_ALLOC", 0x7919, 16, 8, 3,
       &S::setBindingTablePool},
      {"PIPE_CONTROL", 0x7A00, 16, 8, 6, &S::controlPipe},

      // These concern interrupts, preemption, caches and tuning, none of which
      // the simulator has.
      {"MI_USER_INTERRUPT", 0x02, 9, 0, 1, &S::ignore},
      {"MI_ARB_CHECK", 0x05, 9, 0, 1, &S::ignore},
      {"MI_ARB_ON_OFF", 0x08, 9, 0, 1, &S::ignore},
      {"MI_MEM_FENCE", 0x09, 9, 0, 1, &S::ignore},
      {"RESOURCE_BARRIER", 0x2B, 6, 8, 1, &S::ignore},
      {"STATE_PREFETCH", 0x6003, 16, 8, 1, &S::ignore},
      {"STATE_SIP", 0x6102, 16, 8, 1, &S::ignore},
      {"STATE_COMPUTE_MODE", 0x6105, 16, 8, 1, &S::ignore},
      {"STATE_SYSTEM_MEM_FENCE_ADDRESS", 0x6109, 16, 8, 1, &S::ignore},
      {"STATE_CONTEXT_DATA_BASE_ADDRESS", 0x610B, 16, 8, 1, &S::ignore},
      {"PIPELINE_SELECT", 0x6904, 16, 0, 1, &S::ignore}};
  for (const Command &Known : Commands)
    if (Header >> (32 - Known.CodeBits) == Known.Code)
      return Known;
  stopAtUnknown("the command " + hex(Header));
}

Streamer::Streamer(unsigned Id, std::shared_ptr<AddressSpace> Space,
                   ThreadPool &Threads)
    : Id(Id), Memory(std::move(Space)), Threads(Threads),
      Random(getSettings().Seed.value_or(0) * 4096 + Id) {}

bool Streamer::advance() {
  if (!hasWork() || isBanned())
    return false;
  Memory.forgetTranslations();
  unsigned Steps = 0;
  if (Kernel && (++Steps, !Kernel->advance()))
    endKernel();
  while (Steps < 100 && !Kernel && hasWork() && !isBanned() && step())
    ++Steps;
  if (isBanned()) {
    say("GPU fault: " + (Kernel ? Kernel->describe() : Name) + " " +
        Memory.getFault() + " (" + describeSetup() + ")");
    Kernel.reset();
    Batches.clear();
  }
  return Steps;
}

/// One command in four waits, for up to 4 ms, and mostly for much less.
bool Streamer::isDelayed() {
  if (!getSettings().Seed)
    return false;
  uint64_t Now = readHostClock();
  if (!NotBefore) {
    uint64_t Draw = Random();
    NotBefore =
        Now +
        (getBits(Draw, 0, 2) ? 0 : getBits(Draw, 8, 22) >> getBits(Draw, 2, 3));
  }
  if (Now < NotBefore)
    return true;
  NotBefore = 0;
  return false;
}

/// Runs one command. False if it has to wait.
bool Streamer::step() {
  if (!Position)
    Position = Batches.front().Start;
  Name = "the command streamer";
  auto Header = Memory.read<uint32_t>(Position);
  const Command &Found = identify(Header);
  Word.resize(Found.LengthBits ? getBits(Header, 0, Found.LengthBits) + 2 : 1);
  Memory.read(Position, Word.data(), Word.size_in_bytes());
  if (isBanned())
    return false;
  Name = Found.Name;
  if (Word.size() < Found.LeastWords)
    stopAtForm();

  Next = Position + Word.size_in_bytes();
  if (!Skips || Found.Run == &Streamer::setPredicate) {
    if (Found.TakesTime && isDelayed())
      return false;
    (this->*Found.Run)();
  }
  if (Next == Position)
    return false;
  if (getSettings().LogCommands)
    say("queue " + Twine(Id) + " at " + hex(Position) + ": " +
        (Skips ? "skips " : "") + describeCommand());
  Position = Next;
  return true;
}

void Streamer::stopAtForm() const {
  stopAtUnknown("this form of " + describeCommand());
}

std::string Streamer::describeCommand() const {
  return Name + (" " + join(map_range(Word, hex), " "));
}

uint64_t Streamer::getAddress(unsigned Index, bool ByPartition) const {
  uint64_t Address = AddressSpace::trim(getQuad(Word, Index)) & ~uint64_t(3);
  if (ByPartition)
    Address += State.read(Registers::Partition) *
               State.read(Registers::PartitionStride);
  return Address;
}

void Streamer::setPredicate() {
  enum { Never, IfSecondClear, IfSecondSet, IfClear, IfSet, Always = 15 };
  enum { IfPartitionZero = 1, IfPartitionNonZero };
  bool First = State.read(Registers::Predicate) & 1,
       Second = State.read(Registers::SecondPredicate) & 1;
  bool Partition =
      State.read(Registers::Partition) & State.read(Registers::PredicateMask);
  unsigned Mode = getBits(Word[0], 0, 4),
           PartitionMode = getBits(Word[0], 4, 2);
  if ((Mode > IfSet && Mode != Always) || PartitionMode > IfPartitionNonZero)
    stopAtForm();
  Skips = Mode == Always || Mode == (First ? IfSet : IfClear) ||
          Mode == (Second ? IfSecondSet : IfSecondClear) ||
          PartitionMode == (Partition ? IfPartitionNonZero : IfPartitionZero);
}

void Streamer::startBatch() {
  bool IsSecondLevel = getBits(Word[0], 22), IsIndirect = getBits(Word[0], 18);
  if (!IsSecondLevel || !Caller)
    Caller = IsSecondLevel ? Next : 0;
  Next = IsIndirect ? AddressSpace::trim(State.readGeneral(0)) : getAddress(1);
}

void Streamer::endBatch() {
  Next = std::exchange(Caller, 0);
  if (Next)
    return;
  for (auto [Address, Value] : Batches.front().Fences)
    Memory.signal(Address, Value, 8);
  Batches.pop_front();
}

void Streamer::awaitSemaphore() {
  // The indirect form compares 64 bits, with a general-purpose register.
  bool IsIndirect = getBits(Word[0], 17), PollsRegister = getBits(Word[0], 16);
  uint64_t Address = getAddress(2, getBits(Word[0], 18));
  uint64_t Wanted = IsIndirect ? State.readGeneral(0) : Word[1];
  uint64_t Seen = PollsRegister ? State.read(Word[2])
                  : IsIndirect  ? Memory.read<uint64_t>(Address)
                                : Memory.read<uint32_t>(Address);
  const bool Holds[] = {Seen > Wanted,  Seen >= Wanted, Seen < Wanted,
                        Seen <= Wanted, Seen == Wanted, Seen != Wanted};
  unsigned Comparison = getBits(Word[0], 12, 3);
  if (Comparison >= std::size(Holds))
    stopAtForm();
  if (!Holds[Comparison])
    Next = Position;
}

void Streamer::storeData() {
  bool IsWide = getBits(Word[0], 21) && Word.size() > 4;
  Memory.signal(getAddress(1, getBits(Word[0], 11)),
                IsWide ? getQuad(Word, 3) : Word[3], IsWide ? 8 : 4);
}

void Streamer::runAtomic() {
  enum { Move = 4, Increment, Decrement, Add, Subtract, CompareWrite = 14 };
  unsigned Size = getBits(Word[0], 19, 2) ? 8 : 4, Op = getBits(Word[0], 8, 5);
  if (getBits(Word[0], 20))
    stopAtForm();
  // The words of two inline operands alternate.
  auto GetOperand = [&](unsigned Index) {
    bool IsInline = getBits(Word[0], 18) && Word.size() > 6;
    uint64_t Value = IsInline ? Make_64(Word[5 + Index], Word[3 + Index])
                              : State.readGeneral(2 * Index);
    return Value & maxUIntN(8 * Size);
  };
  uint64_t Address = getAddress(1, Word[1] & 1), Old = 0, X = GetOperand(0);
  Memory.read(Address, &Old, Size);
  if (Op == CompareWrite) {
    Memory.signal(Address, Old == X ? GetOperand(1) : Old, Size);
  } else if (Op >= Move && Op <= Subtract) {
    const uint64_t Results[] = {X, Old + 1, Old - 1, Old + X, Old - X};
    Memory.signal(Address, Results[Op - Move], Size);
  } else {
    stopAtForm();
  }
  if (getBits(Word[0], 16))
    State.writeGeneral(4, Old);
}

void Streamer::loadImmediates() {
  for (unsigned Index = 1; Index + 1 < Word.size(); Index += 2)
    State.write(Word[Index], Word[Index + 1]);
}

void Streamer::loadRegister() {
  State.write(Word[1],
              Memory.read<uint32_t>(getAddress(2, getBits(Word[0], 16))));
}

void Streamer::copyRegister() { State.write(Word[2], State.read(Word[1])); }

void Streamer::storeRegister() {
  Memory.signal(getAddress(2, getBits(Word[0], 16)), State.read(Word[1]), 4);
}

void Streamer::calculate() {
  State.calculate(Words(Word).drop_front(), Memory);
}

void Streamer::postSync(unsigned Operation, uint64_t Address, uint64_t Value) {
  enum { None, Immediate, DepthCount, Timestamp };
  if (Operation == DepthCount)
    stopAtForm();
  if (Operation != None)
    Memory.signal(Address, Operation == Immediate ? Value : readGpuClock(), 8);
}

void Streamer::flushCopies() {
  postSync(getBits(Word[0], 14, 2), alignDown(getAddress(1), 8),
           getQuad(Word, 3));
}

void Streamer::controlPipe() {
  postSync(getBits(Word[1], 14, 2), getAddress(2, getBits(Word[0], 14)),
           getQuad(Word, 4));
}

void Streamer::setBases() {
  for (auto [Index, Base] : {std::pair(1, &Bases.General),
                             {4, &Bases.Surface},
                             {6, &Bases.Dynamic},
                             {10, &Bases.Instruction},
                             {16, &Bases.BindlessSurface},
                             {19, &Bases.BindlessSampler}})
    if (Word[Index] & 1)
      *Base = alignDown(getAddress(Index), 4096);
}

void Streamer::setBindingTablePool() {
  Bases.BindingTablePool = alignDown(getAddress(1), 4096);
}

void Streamer::setFrontEnd() { Bases.ScratchSurface = Word[1] >> 10 << 6; }

void Streamer::startKernel() {
  Dispatch::Range First, End;
  bool IsIndirect = getBits(Word[0], 10), IsPartitioned = getBits(Word[0], 9);
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    First[Axis] = Word[10 + Axis];
    End[Axis] = IsIndirect ? State.read(Registers::GroupCounts + 4 * Axis)
                           : Word[7 + Axis];
    // Under implicit scaling, each tile takes a slice along one axis.
    if (IsPartitioned && getBits(Word[2], 30, 2) == Axis + 1) {
      First[Axis] += State.read(Registers::Partition) * Word[14];
      End[Axis] =
          std::min<uint64_t>(End[Axis], uint64_t(First[Axis]) + Word[14]);
    }
  }
  KernelStart = readGpuClock();
  Kernel.emplace(Word, First, End, Bases, Memory, Threads);
}

void Streamer::endKernel() {
  constexpr unsigned Timestamps = 3;
  Kernel.reset();
  const Architecture &Arch = getPart().Arch;
  unsigned At = Arch.DescriptorWord + 8, Operation = getBits(Word[At], 0, 2);
  bool IsPartitioned = getBits(Word[0], 9);
  if (Operation != Timestamps)
    return postSync(Operation, getAddress(At + 1, IsPartitioned),
                    getQuad(Word, At + 3));
  // The tiles' timestamps follow each other, whatever the stride register says.
  uint64_t Address = getAddress(At + 1);
  if (IsPartitioned)
    Address += State.read(Registers::Partition) * 4 * Arch.TimestampBytes;
  // The context's and the global start, and then the ends. The driver polls the
  // context's end.
  uint64_t End = readGpuClock();
  for (unsigned Field : {0, 1, 3, 2})
    Memory.signal(Address + Field * Arch.TimestampBytes,
                  Field < 2 ? KernelStart : End, Arch.TimestampBytes);
}

} // namespace offload::simulator
