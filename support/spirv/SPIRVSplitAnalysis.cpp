//===- SPIRVSplitAnalysis.cpp - Finds what ties a module's parts ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVParse.h"
#include "SPIRVSplit.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <spirv/unified1/OpenCL.std.h>

using namespace llvm;
using enum spv::Op;

namespace offload::spirv {

/// The most operations that may lie between a variable and a constant address
/// that a function uses. It bounds the recursion that writes them.
constexpr uint8_t MaxAddressDepth = 16;

/// Fills in a Splitter, from one pass over the instructions.
class Splitter::Analysis {
public:
  Analysis(Splitter &Result, uint32_t Bound)
      : Result(Result), Ids(Result.Ids), Notes(Bound), Aliases(Bound) {
    Ids.resize(Bound);
  }

  void read(const ParsedInstruction &Inst);
  /// Returns whether the module can be split.
  bool finish();

private:
  struct Note {
    /// For an address in global or constant memory that is known at load time,
    /// the variable, and how many operations lie in between.
    uint32_t Variable = 0;
    uint8_t Depth = 0;
    /// Whether this constant, or this variable's initial value, holds such an
    /// address in some other way.
    bool HoldsAddress = false;
    /// Whether this value is used for more than reading the memory behind it.
    bool Escapes = false;
    bool IsConstant = false, IsBuiltIn = false, IsImported = false;
    /// The last function that was seen to use the id.
    uint32_t LastUser = 0;
  };

  void readAnnotation(const ParsedInstruction &Inst, uint32_t Offset);
  void readDecoration(Instruction Words);
  void readDefinition(const ParsedInstruction &Inst, uint32_t Offset);
  void readCode(const ParsedInstruction &Inst, uint32_t Offset);
  void followOperand(const ParsedInstruction &Inst, unsigned Index);
  void chooseSharedVariables();
  bool nameSharedVariables();

  void addItem(uint32_t Offset, Instruction Words, uint32_t Subject) {
    Result.Items.push_back({Offset, uint32_t(Offset + Words.size()), Subject});
  }
  bool isId(uint32_t Word) const { return Word && Word < Ids.size(); }

  Splitter &Result;
  std::vector<IdFacts> &Ids;
  std::vector<Note> Notes;
  /// Joins the pointers that may be derived from each other.
  IntEqClasses Aliases;
  DenseMap<uint32_t, StringRef> HostNames;
  DenseMap<uint32_t, SmallVector<uint32_t, 0>> Parameters;
  std::vector<Instruction> Calls;
  /// The target of an annotation, and another id that the annotation names.
  std::vector<std::pair<uint32_t, uint32_t>> AnnotationUses;
  /// The variables and constant addresses, each after those that it is made of.
  std::vector<uint32_t> Addresses;
  uint32_t Function = 0, OpenCLStd = 0;
  bool HasLabel = false, UsesPrintf = false, IsTied = false;
};

void Splitter::Analysis::read(const ParsedInstruction &Inst) {
  Instruction Words = Inst.Words;
  IsTied |= Inst.Result >= Ids.size() || Words.getContinuedOpcode() ||
            any_of(Inst.IdOperands,
                   [&](unsigned Index) { return !isId(Words[Index]); });
  if (IsTied)
    return;
  uint32_t Offset = Result.Whole.offsetOf(Words);
  if (Function)
    return readCode(Inst, Offset);
  switch (Words.opcode()) {
  case OpCapability:
    Result.HasLinkage |= Words.back() == uint32_t(spv::Capability::Linkage);
    IsTied = Words.back() == uint32_t(spv::Capability::FunctionPointersINTEL);
    return addItem(Offset, Words, 0);
  case OpExtInstImport:
    if (readString(Words.drop_front(2)) == "OpenCL.std")
      OpenCLStd = Inst.Result;
    [[fallthrough]];
  case OpExtension:
  case OpMemoryModel:
  case OpString:
  case OpSource:
  case OpSourceContinued:
  case OpSourceExtension:
  case OpModuleProcessed:
    return addItem(Offset, Words, 0);
  case OpEntryPoint:
    Result.KernelNames.push_back(readString(Words.drop_front(3)));
    Result.EntryPoints.push_back(Offset);
    return addItem(Offset, Words, Words[2]);
  case OpExecutionMode:
  case OpExecutionModeId:
  case OpName:
  case OpMemberName:
  case OpDecorate:
  case OpDecorateId:
  case OpDecorateString:
  case OpMemberDecorate:
  case OpMemberDecorateString:
    return readAnnotation(Inst, Offset);
  case OpLine:
  case OpNoLine:
    return;
  default:
    return readDefinition(Inst, Offset);
  }
}

void Splitter::Analysis::readAnnotation(const ParsedInstruction &Inst,
                                        uint32_t Offset) {
  Instruction Words = Inst.Words;
  IsTied = !isId(Words[1]);
  if (IsTied)
    return;
  addItem(Offset, Words, Words[1]);
  readDecoration(Words);
  for (unsigned Index : Inst.IdOperands)
    if (Index > 1)
      AnnotationUses.emplace_back(Words[1], Words[Index]);
  // The parser does not know the operands of vendors' annotations.
  if (is_contained({OpDecorateId, OpExecutionModeId}, Words.opcode()) ||
      Words.isDecoration(spv::Decoration::AliasScopeINTEL) ||
      Words.isDecoration(spv::Decoration::NoAliasINTEL))
    for (uint32_t Word : Words.wordsFrom(3))
      if (isId(Word))
        AnnotationUses.emplace_back(Words[1], Word);
}

void Splitter::Analysis::readDecoration(Instruction Words) {
  uint32_t Target = Words[1];
  Notes[Target].IsConstant |= Words.isDecoration(spv::Decoration::Constant);
  Notes[Target].IsBuiltIn |= Words.isDecoration(spv::Decoration::BuiltIn);
  if (std::optional<StringRef> Name = Words.getHostName())
    HostNames[Target] = *Name;
  if (!Words.isDecoration(spv::Decoration::LinkageAttributes))
    return;
  if (Words.back() == uint32_t(spv::LinkageType::Import))
    Notes[Target].IsImported = true;
  else
    HostNames.try_emplace(Target, readString(Words.drop_front(3)));
}

void Splitter::Analysis::readDefinition(const ParsedInstruction &Inst,
                                        uint32_t Offset) {
  Instruction Words = Inst.Words;
  spv::Op Opcode = Words.opcode();
  uint32_t Id = Inst.Result;
  if (!Result.FirstDefinition)
    Result.FirstDefinition = Result.Items.size();
  if (Opcode == OpTypeForwardPointer)
    return addItem(Offset, Words, Words[1]);
  // An extended instruction outside functions is debug information.
  Note &Own = Notes[Id];
  IsTied = !Id || Opcode == OpExtInst || Opcode == OpDecorationGroup ||
           (Own.IsImported && !Own.IsBuiltIn && Opcode != OpFunction);
  if (IsTied)
    return;
  addItem(Offset, Words, Id);
  Ids[Id].Owner = Id;
  Ids[Id].Offset = Offset;
  if (Opcode == OpFunction) {
    Function = Id;
    HasLabel = false;
  }

  auto Operation = Opcode == OpSpecConstantOp ? spv::Op(Words[3]) : OpNop;
  // The uses of an address as a number count as escapes by themselves.
  bool Derives = derivesAddress(Operation) || Operation == OpConvertPtrToU;
  for (unsigned Index : Inst.IdOperands) {
    uint32_t Used = Words[Index];
    Note &Operand = Notes[Used];
    Ids[Id].Uses.push_back(Used);
    // Only a type may refer to a later definition.
    IsTied |= Inst.Type && !Ids[Used].Owner;
    if (Derives && Index == 4 && Operand.Variable &&
        Operand.Depth < MaxAddressDepth) {
      Own.Variable = Operand.Variable;
      Own.Depth = Operand.Depth + 1;
      Aliases.join(Id, Used);
    } else if (Operand.Variable || Operand.HoldsAddress) {
      Own.HoldsAddress = Operand.Escapes = true;
    }
  }

  if (Opcode == OpVariable && !Own.IsBuiltIn) {
    using enum spv::StorageClass;
    auto Storage = spv::StorageClass(Words[3]);
    Own.IsConstant |= Storage == UniformConstant;
    if (Storage == CrossWorkgroup || Storage == UniformConstant)
      Own.Variable = Id;
    else
      IsTied |= Storage != Workgroup;
  }
  if (Own.Variable)
    Addresses.push_back(Id);
}

void Splitter::Analysis::readCode(const ParsedInstruction &Inst,
                                  uint32_t Offset) {
  Instruction Words = Inst.Words;
  spv::Op Opcode = Words.opcode();
  FunctionFacts &Facts = Result.Functions[Function];
  if (HasLabel && !Facts.CodeBegin &&
      !is_contained({OpVariable, OpLine, OpNoLine}, Opcode))
    Facts.CodeBegin = Offset;
  HasLabel |= Opcode == OpLabel;
  if (Inst.Result)
    Ids[Inst.Result].Owner = Function;
  // An imported function may do anything with a pointer, and print it too.
  UsesPrintf |= Notes[Function].IsImported;
  if (Opcode == OpFunctionParameter) {
    Parameters[Function].push_back(Inst.Result);
    Notes[Inst.Result].Escapes = Notes[Function].IsImported;
  }
  if (Opcode == OpFunctionCall)
    Calls.push_back(Words);

  for (unsigned Index : Inst.IdOperands) {
    uint32_t Used = Words[Index];
    Note &Operand = Notes[Used];
    if (Ids[Used].Owner != Function &&
        std::exchange(Operand.LastUser, Function) != Function)
      Ids[Function].Uses.push_back(Used);
    if (Operand.Variable)
      Facts.AddressOperands.push_back(Offset + Index);
    // A value that is read from a slot cannot be part of a constant, nor the
    // initial value of a variable.
    IsTied |= Operand.Variable ? Opcode == OpVariable || !Facts.CodeBegin ||
                                     (Operand.Depth && Operand.HoldsAddress)
                               : Operand.HoldsAddress;
    followOperand(Inst, Index);
  }
  if (Opcode == OpFunctionEnd) {
    Result.Items.back().End = Offset + Words.size();
    Function = 0;
  }
}

/// Notes what becomes of word \p Index of \p Inst, should it be a pointer.
void Splitter::Analysis::followOperand(const ParsedInstruction &Inst,
                                       unsigned Index) {
  using namespace OpenCLLIB;
  Instruction Words = Inst.Words;
  spv::Op Opcode = Words.opcode();
  bool IsStd = Opcode == OpExtInst && Words[3] == OpenCLStd;
  UsesPrintf |= IsStd && Words[4] == Printf;
  if ((derivesAddress(Opcode) && Index == 3) ||
      (Opcode == OpSelect && Index > 3) ||
      (Opcode == OpPhi && Index > 1 && Index % 2)) {
    Aliases.join(Inst.Result, Words[Index]);
    return;
  }
  // finish() joins the arguments of calls with the parameters.
  bool IsHarmless =
      Opcode == OpLoad || Opcode == OpFunctionCall ||
      (is_contained({OpCopyMemory, OpCopyMemorySized}, Opcode) && Index == 2) ||
      (IsStd && (Words[4] == Printf || Words[4] == Vloadn));
  Notes[Words[Index]].Escapes |= !IsHarmless;
}

void Splitter::Analysis::chooseSharedVariables() {
  for (Instruction Call : Calls)
    for (auto [Argument, Parameter] :
         zip(Call.drop_front(4), Parameters[Call[3]]))
      Aliases.join(Argument, Parameter);
  Aliases.compress();
  BitVector Escapes(Aliases.getNumClasses());
  for (auto [Id, Own] : enumerate(Notes))
    if (Own.Escapes)
      Escapes.set(Aliases[Id]);
  for (uint32_t Id : Addresses) {
    const Note &Own = Notes[Id];
    Ids[Id].IsVisible = Own.Variable == Id && HostNames.contains(Id);
    Ids[Id].IsShared = Own.Variable != Id
                           ? Ids[Own.Variable].IsShared
                           : !Own.IsConstant || Ids[Id].IsVisible ||
                                 Own.HoldsAddress || Escapes[Aliases[Id]];
  }
}

bool Splitter::Analysis::nameSharedVariables() {
  std::vector<uint32_t> Kernels;
  Kernels.reserve(Result.EntryPoints.size());
  for (uint32_t Offset : Result.EntryPoints)
    Kernels.push_back(Result.instructionAt(Offset)[2]);
  // The variables that kernels reach only through other variables are exported
  // too. Intel's driver lets other modules use only memory that has an export.
  BitVector Reached = Result.reach(std::move(Kernels), /*UsesSlots=*/false);
  // The hash keeps the names apart from those of other modules in a link.
  std::string Prefix = "__offload_variable_" +
                       utohexstr(xxh3_64bits(Result.Whole.bytes())) + "_";
  for (uint32_t Id : Addresses) {
    if (Notes[Id].Variable != Id || !Ids[Id].IsShared || !Reached[Id])
      continue;
    // A compiler must see the strings that printf gets, and this may be one.
    if (UsesPrintf && Notes[Id].IsConstant)
      return false;
    Result.SharedNames[Id] =
        Ids[Id].IsVisible ? HostNames[Id].str() : Prefix + utostr(Id);
  }
  return true;
}

bool Splitter::Analysis::finish() {
  if (IsTied || Function)
    return false;
  for (auto [Target, Used] : AnnotationUses) {
    if (Notes[Used].Variable || Notes[Used].HoldsAddress)
      return false;
    Ids[Ids[Target].Owner].Uses.push_back(Used);
  }
  chooseSharedVariables();
  return nameSharedVariables();
}

std::optional<Splitter> Splitter::analyze(Module Whole) {
  if (!Whole.hasDenseIds())
    return std::nullopt;
  uint32_t Bound = Whole.words()[BoundWord];
  Splitter Result(std::move(Whole));
  Analysis Reader(Result, Bound);
  if (errorToBool(parseTolerantly(
          Result.Whole,
          [&](const ParsedInstruction &Inst) { Reader.read(Inst); })) ||
      !Reader.finish())
    return std::nullopt;
  return Result;
}

} // namespace offload::spirv
