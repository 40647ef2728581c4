//===- SPIRVConfinement.cpp - Kernels that chase no pointers --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each instruction that gives a global pointer must derive it from another
// pointer, or take it from an *argument word*. That is a parameter of 64 bits,
// or an aligned load from a parameter that is passed by value and only read.
// A function with any other pointer is *unconfined*, and so are its callers.
//
//===----------------------------------------------------------------------===//

#include "SPIRVConfinement.h"

#include "SPIRVParse.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using enum spv::Op;

namespace offload::spirv {
namespace {

/// Whether \p Opcode may use memory without a pointer among its operands, as a
/// call of unknown code does. The instructions of extensions are suspect unless
/// they are listed here.
bool mayHideAccess(spv::Op Opcode) {
  constexpr uint32_t FirstExtensionOpcode = 4096;
  return uint32_t(Opcode) >= FirstExtensionOpcode &&
         !is_contained({OpAtomicFAddEXT, OpAtomicFMinEXT, OpAtomicFMaxEXT,
                        OpSubgroupShuffleINTEL, OpSubgroupShuffleDownINTEL,
                        OpSubgroupShuffleUpINTEL, OpSubgroupShuffleXorINTEL,
                        OpSubgroupBlockReadINTEL, OpSubgroupBlockWriteINTEL,
                        OpAssumeTrueKHR, OpExpectKHR, OpLoopControlINTEL,
                        OpConvertFToBF16, OpConvertBF16ToF, OpArithmeticFence},
                       Opcode);
}

class ConfinementAnalysis {
public:
  explicit ConfinementAnalysis(uint32_t Bound) : Ids(Bound), Origins(Bound) {}

  void read(const ParsedInstruction &Inst);
  StringSet<> finish();

private:
  /// A vector of global pointers counts as a global pointer.
  enum class Sort : uint8_t { Other, Int64, PrivatePointer, GlobalPointer };

  struct IdFacts {
    /// The sort of a type, or of a value's type.
    Sort Kind = Sort::Other;
    /// Whether this is a parameter, or gets its value from the ids of its class
    /// in Origins.
    bool IsPassedOn = false;
    /// Whether the memory behind this value may be written, if it is a pointer.
    bool MayBeWritten = false;
    /// For a function or a constant.
    bool IsUnconfined = false;
    bool HasBody = false;
  };

  void readType(Instruction Words);
  void traceArguments(const ParsedInstruction &Inst);
  bool derivesPointer(const ParsedInstruction &Inst) const;
  void checkPointer(const ParsedInstruction &Inst);
  void checkArgumentWords();

  std::vector<IdFacts> Ids;
  /// Joins a parameter with the arguments of its calls, a private pointer with
  /// those that are derived from it, and a loaded word with its address.
  IntEqClasses Origins;
  DenseMap<uint32_t, SmallVector<uint32_t, 0>> Parameters;
  /// Each call, with the function that makes it.
  std::vector<std::pair<uint32_t, Instruction>> Calls;
  /// The values that become pointers, each with its function.
  std::vector<std::pair<uint32_t, uint32_t>> Addresses;
  std::vector<Instruction> EntryPoints;
  uint32_t Function = 0;
  bool IsBroken = false;
};

void ConfinementAnalysis::readType(Instruction Words) {
  using enum spv::StorageClass;
  spv::Op Opcode = Words.opcode();
  if (Opcode == OpTypeInt && Words[2] == 64)
    Ids[Words[1]].Kind = Sort::Int64;
  if (Opcode == OpTypeVector && Ids[Words[2]].Kind == Sort::GlobalPointer)
    Ids[Words[1]].Kind = Sort::GlobalPointer;
  if (Opcode != OpTypePointer && Opcode != OpTypeForwardPointer)
    return;
  auto Storage = spv::StorageClass(Words[2]);
  if (Storage == spv::StorageClass::Function)
    Ids[Words[1]].Kind = Sort::PrivatePointer;
  else if (Storage != Workgroup && Storage != Input)
    Ids[Words[1]].Kind = Sort::GlobalPointer;
}

/// Follows the parameters, and the memory of those that are passed by value.
void ConfinementAnalysis::traceArguments(const ParsedInstruction &Inst) {
  Instruction Words = Inst.Words;
  spv::Op Opcode = Words.opcode();
  IdFacts &Own = Ids[Inst.Result];
  bool Derives = Own.Kind == Sort::PrivatePointer && derivesAddress(Opcode);
  bool LoadsWord = Opcode == OpLoad && Words.size() > 5 &&
                   Words[4] & uint32_t(spv::MemoryAccessMask::Aligned) &&
                   Words[5] >= sizeof(uint64_t) &&
                   (Own.Kind == Sort::Int64 || Own.Kind == Sort::GlobalPointer);
  if ((Derives || LoadsWord) && Ids[Words[3]].Kind == Sort::PrivatePointer) {
    Own.IsPassedOn = true;
    Origins.join(Inst.Result, Words[3]);
  } else if (Opcode == OpFunctionParameter) {
    Own.IsPassedOn = true;
    Parameters[Function].push_back(Inst.Result);
  } else if (Opcode == OpFunctionCall) {
    Calls.emplace_back(Function, Words);
  } else if (Opcode != OpLoad) {
    bool IsCopy = Opcode == OpCopyMemory || Opcode == OpCopyMemorySized;
    for (unsigned Index : Inst.IdOperands)
      Ids[Words[Index]].MayBeWritten |= !IsCopy || Index == 1;
  }
}

/// Whether the global pointer that \p Inst gives is null, a variable, or as
/// harmless as the pointers that it comes from.
bool ConfinementAnalysis::derivesPointer(const ParsedInstruction &Inst) const {
  Instruction Words = Inst.Words;
  bool IsConstant = Words.opcode() == OpSpecConstantOp;
  spv::Op Opcode = IsConstant ? spv::Op(Words[3]) : Words.opcode();
  if (Opcode == OpBitcast)
    return Ids[Words.back()].Kind == Sort::GlobalPointer;
  return derivesAddress(Opcode) ||
         is_contained({OpGenericCastToPtrExplicit, OpPhi, OpSelect, OpVariable,
                       OpConstantNull, OpUndef, OpFunction, OpFunctionParameter,
                       OpFunctionCall},
                      Opcode);
}

void ConfinementAnalysis::checkPointer(const ParsedInstruction &Inst) {
  Instruction Words = Inst.Words;
  if (Ids[Inst.Type].Kind != Sort::GlobalPointer || derivesPointer(Inst))
    return;
  if (Function && Words.opcode() == OpLoad)
    Addresses.emplace_back(Function, Inst.Result);
  else if (Function &&
           is_contained({OpConvertUToPtr, OpBitcast}, Words.opcode()) &&
           Ids[Words[3]].Kind == Sort::Int64)
    Addresses.emplace_back(Function, Words[3]);
  else
    Ids[Function ? Function : Inst.Result].IsUnconfined = true;
}

void ConfinementAnalysis::read(const ParsedInstruction &Inst) {
  Instruction Words = Inst.Words;
  spv::Op Opcode = Words.opcode();
  IsBroken |=
      Inst.Result >= Ids.size() || any_of(Inst.IdOperands, [&](unsigned Index) {
        return Words[Index] >= Ids.size();
      });
  if (IsBroken || !Inst.IsChecked)
    return;
  if (Inst.Type)
    Ids[Inst.Result].Kind = Ids[Inst.Type].Kind;
  else
    readType(Words);
  if (Opcode == OpEntryPoint)
    EntryPoints.push_back(Words);
  if (Opcode == OpFunction)
    Function = Inst.Result;

  checkPointer(Inst);
  IdFacts &User = Ids[Function ? Function : Inst.Result];
  for (unsigned Index : Inst.IdOperands)
    User.IsUnconfined |= Ids[Words[Index]].IsUnconfined;
  if (!Function)
    return;
  traceArguments(Inst);
  User.IsUnconfined |= mayHideAccess(Opcode);
  User.HasBody |= Opcode == OpLabel;
  if (Opcode == OpFunctionEnd)
    Function = 0;
}

/// Marks each function that makes a pointer of anything but an argument word.
void ConfinementAnalysis::checkArgumentWords() {
  for (Instruction Call : make_second_range(Calls))
    for (auto [Argument, Parameter] :
         zip(Call.drop_front(4), Parameters[Call[3]]))
      Origins.join(Argument, Parameter);
  Origins.compress();
  BitVector IsForeign(Origins.getNumClasses());
  for (auto [Id, Own] : enumerate(Ids))
    if (!Own.IsPassedOn ||
        (Own.Kind == Sort::PrivatePointer && Own.MayBeWritten))
      IsForeign.set(Origins[Id]);
  for (auto [User, Word] : Addresses)
    Ids[User].IsUnconfined |= IsForeign[Origins[Word]];
}

StringSet<> ConfinementAnalysis::finish() {
  if (IsBroken)
    return {};
  checkArgumentWords();
  DenseMap<uint32_t, SmallVector<uint32_t, 0>> Callers;
  std::vector<uint32_t> Work;
  for (auto [Caller, Call] : Calls) {
    Callers[Call[3]].push_back(Caller);
    if (Ids[Call[3]].IsUnconfined || !Ids[Call[3]].HasBody)
      Work.push_back(Caller);
  }
  while (!Work.empty()) {
    uint32_t Next = Work.back();
    Work.pop_back();
    Ids[Next].IsUnconfined = true;
    append_range(Work, std::exchange(Callers[Next], {}));
  }

  StringSet<> Names;
  for (Instruction Entry : EntryPoints)
    if (Ids[Entry[2]].HasBody && !Ids[Entry[2]].IsUnconfined)
      Names.insert(readString(Entry.drop_front(3)));
  return Names;
}

} // namespace

StringSet<> findConfinedKernels(const Module &Subject) {
  if (!Subject.hasDenseIds())
    return {};
  ConfinementAnalysis Reader(Subject.words()[BoundWord]);
  if (errorToBool(parseTolerantly(
          Subject, [&](const ParsedInstruction &Inst) { Reader.read(Inst); })))
    return {};
  return Reader.finish();
}

} // namespace offload::spirv
