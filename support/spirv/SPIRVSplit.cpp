//===- SPIRVSplit.cpp - Writes the parts of a module ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVSplit.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using enum spv::Op;

namespace offload::spirv {

std::string Splitter::getSlotName(uint32_t Variable) {
  return (AddressSlotPrefix + Twine(Variable)).str();
}

BitVector Splitter::reach(std::vector<uint32_t> Roots, bool UsesSlots) const {
  BitVector Reached(Ids.size());
  while (!Roots.empty()) {
    uint32_t Id = Ids[Roots.back()].Owner;
    Roots.pop_back();
    if (!Id || Reached[Id])
      continue;
    Reached.set(Id);
    Instruction Definition = instructionAt(Ids[Id].Offset);
    if (UsesSlots && Ids[Id].IsShared && Definition.opcode() == OpVariable)
      Roots.push_back(Definition[1]);
    else
      append_range(Roots, Ids[Id].Uses);
  }
  return Reached;
}

/// Writes one part. Ids keep their numbers, and a slot has its variable's.
class Splitter::PartWriter {
public:
  /// Without \p Kernels, the part is the variable module.
  PartWriter(const Splitter &From, ArrayRef<uint32_t> Kernels);
  Part write();

private:
  void writeItem(const Item &Next);
  void writeEntryPoint(Instruction Words);
  void writeExports();
  void writeSlot(Instruction Variable);
  void writeFunction(const Item &Next);
  uint32_t computeAddress(uint32_t Id, DenseMap<uint32_t, uint32_t> &Computed);

  const Splitter &From;
  const bool IsPiece;
  /// The offsets of the chosen kernels' entry points, and their functions.
  DenseSet<uint32_t> EntryPoints, KernelFunctions;
  BitVector Kept;
  uint32_t NextId;
  Part Result;
  std::vector<uint32_t> &Out = Result.Words;
};

Splitter::PartWriter::PartWriter(const Splitter &From,
                                 ArrayRef<uint32_t> Kernels)
    : From(From), IsPiece(!Kernels.empty()), NextId(From.Ids.size()) {
  std::vector<uint32_t> Roots;
  for (uint32_t Index : Kernels) {
    EntryPoints.insert(From.EntryPoints[Index]);
    Roots.push_back(From.instructionAt(From.EntryPoints[Index])[2]);
  }
  KernelFunctions.insert_range(Roots);
  if (!IsPiece)
    for (auto [Id, Facts] : enumerate(From.Ids))
      if (Facts.IsVisible || (Facts.IsShared && From.SharedNames.contains(Id)))
        Roots.push_back(Id);
  Kept = From.reach(std::move(Roots), /*UsesSlots=*/IsPiece);
}

Splitter::Part Splitter::PartWriter::write() {
  append_range(Out, From.Whole.words().take_front(HeaderWords));
  if (!From.HasLinkage)
    appendInstruction(Out, OpCapability, uint32_t(spv::Capability::Linkage));
  for (auto [Index, Next] : enumerate(From.Items)) {
    if (Index == From.FirstDefinition)
      writeExports();
    if (!Next.Subject || Kept[From.Ids[Next.Subject].Owner])
      writeItem(Next);
  }
  Out[BoundWord] = NextId;
  return std::move(Result);
}

void Splitter::PartWriter::writeItem(const Item &Next) {
  Instruction Words = From.instructionAt(Next.Begin);
  spv::Op Opcode = Words.opcode();
  if (Opcode == OpFunction) {
    writeFunction(Next);
  } else if (Opcode == OpEntryPoint) {
    if (EntryPoints.contains(Next.Begin))
      writeEntryPoint(Words);
  } else if (Opcode == OpExecutionMode || Opcode == OpExecutionModeId) {
    if (KernelFunctions.contains(Next.Subject))
      append_range(Out, Words);
  } else if (!IsPiece || !From.Ids[Next.Subject].IsShared) {
    append_range(Out, Words);
  } else if (Opcode == OpVariable) {
    writeSlot(Words);
  }
}

/// Leaves the variables that the part lacks out of the kernel's interface.
void Splitter::PartWriter::writeEntryPoint(Instruction Words) {
  size_t Fixed = 4 + readString(Words.drop_front(3)).size() / sizeof(uint32_t);
  SmallVector<uint32_t> Operands(Words.slice(1, Fixed - 1));
  copy_if(Words.drop_front(Fixed), std::back_inserter(Operands),
          [&](uint32_t Id) { return Kept[Id]; });
  appendInstruction(Out, OpEntryPoint, Operands);
}

void Splitter::PartWriter::writeExports() {
  for (const auto &[Id, Name] : From.SharedNames) {
    if (IsPiece ? !Kept[Id] : From.Ids[Id].IsVisible)
      continue;
    size_t Begin = Out.size();
    appendInstruction(Out, OpDecorate,
                      {Id, uint32_t(spv::Decoration::LinkageAttributes)},
                      IsPiece ? getSlotName(Id) : Name);
    // The kind of linkage follows the name.
    Out.push_back(uint32_t(spv::LinkageType::Export));
    Out[Begin] += 1 << spv::WordCountShift;
    if (IsPiece)
      appendInstruction(
          Out, OpDecorate,
          {Id, uint32_t(spv::Decoration::Alignment), sizeof(uint64_t)});
  }
}

void Splitter::PartWriter::writeSlot(Instruction Variable) {
  constexpr auto Storage = uint32_t(spv::StorageClass::CrossWorkgroup);
  uint32_t Pointer = Variable[1], Id = Variable[2];
  uint32_t SlotType = NextId++, Null = NextId++;
  appendInstruction(Out, OpTypePointer, {SlotType, Storage, Pointer});
  appendInstruction(Out, OpConstantNull, {Pointer, Null});
  appendInstruction(Out, OpVariable, {SlotType, Id, Storage, Null});
  Result.Slots.push_back(Id);
}

/// Writes the instructions that compute the shared address \p Id from a slot,
/// unless \p Computed has it. Returns their result.
uint32_t
Splitter::PartWriter::computeAddress(uint32_t Id,
                                     DenseMap<uint32_t, uint32_t> &Computed) {
  if (uint32_t Known = Computed.lookup(Id))
    return Known;
  Instruction Definition = From.instructionAt(From.Ids[Id].Offset);
  SmallVector<uint32_t> Operands = {Definition[1], NextId++};
  if (Definition.opcode() == OpVariable) {
    Operands.push_back(Id);
    appendInstruction(Out, OpLoad, Operands);
  } else {
    assert(Definition.opcode() == OpSpecConstantOp && "an address is derived");
    Operands.push_back(computeAddress(Definition[4], Computed));
    append_range(Operands, Definition.drop_front(5));
    appendInstruction(Out, spv::Op(Definition[3]), Operands);
  }
  return Computed[Id] = Operands[1];
}

/// Each function computes the shared addresses that it uses at its start.
void Splitter::PartWriter::writeFunction(const Item &Next) {
  ArrayRef<uint32_t> Words = From.Whole.words();
  const FunctionFacts &Facts = From.Functions.at(Next.Subject);
  uint32_t CodeBegin = Facts.CodeBegin ? Facts.CodeBegin : Next.End;
  auto Shared = make_filter_range(Facts.AddressOperands, [&](uint32_t Offset) {
    return From.Ids[Words[Offset]].IsShared;
  });
  append_range(Out, Words.slice(Next.Begin, CodeBegin - Next.Begin));
  DenseMap<uint32_t, uint32_t> Computed;
  for (uint32_t Offset : Shared)
    computeAddress(Words[Offset], Computed);
  size_t Copy = Out.size();
  append_range(Out, Words.slice(CodeBegin, Next.End - CodeBegin));
  for (uint32_t Offset : Shared)
    Out[Copy + Offset - CodeBegin] = Computed.at(Words[Offset]);
}

Splitter::Part Splitter::makeVariableModule() const {
  return PartWriter(*this, {}).write();
}

Splitter::Part Splitter::makePiece(ArrayRef<uint32_t> Kernels) const {
  assert(!Kernels.empty() && "a piece has a kernel");
  return PartWriter(*this, Kernels).write();
}

} // namespace offload::spirv
