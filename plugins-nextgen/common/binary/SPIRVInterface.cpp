//===- SPIRVInterface.cpp - A module from outside -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVInterface.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.hpp11>

using namespace llvm;
using spv::Op;

namespace offload {
namespace {

constexpr size_t HeaderWords = 5;

/// Far above any device's limit, and low enough that offsets cannot overflow.
constexpr uint64_t MaxArgumentBytes = 1 << 24;

/// SPIR-V's own limit. Drivers' compilers walk types recursively.
constexpr unsigned MaxTypeDepth = 255;

/// Wider than the module's ids, so that none is a reserved key of a DenseMap.
using Id = uint64_t;

struct Type {
  /// 0 for a type that a C struct cannot hold.
  uint64_t Size = 0;
  uint64_t Alignment = 1;
  std::string Name = "opaque";
  std::optional<spv::StorageClass> Storage;
  Id Pointee = 0;
  bool IsVector = false;
  /// As in an ArgumentSlot.
  uint8_t Kind = OLX_ARGUMENT_PLAIN, Dimensions = 0;
};

struct Decorations {
  uint64_t Alignment = 0;
  bool Packed = false, ByValue = false, BuiltIn = false;
  std::optional<spv::LinkageType> Linkage;
  StringRef LinkName;
};

/// Collects what the interface needs, one instruction at a time. SPIRV-Tools
/// has checked each one's operands against the grammar. Refers to the words.
class Reader {
public:
  void read(const spv_parsed_instruction_t &Inst);
  Expected<SPIRVInterface> finish(size_t Words);

private:
  void readType(Op Opcode, Id Result, ArrayRef<uint32_t> Operands);
  void readNesting(Id Result, ArrayRef<uint32_t> Members);
  void readDecoration(const spv_parsed_instruction_t &Inst);
  KernelLayout layOut(ArrayRef<std::pair<Id, Id>> Parameters);

  DenseMap<Id, Type> Types;
  /// Of arrays and structs.
  DenseMap<Id, unsigned> Depths;
  unsigned Deepest = 0;
  bool UsesDouble = false;
  DenseMap<Id, uint64_t> Constants;
  DenseMap<Id, Decorations> Decorated;
  DenseSet<Id> Variables, Initializers, Finalizers;
  /// Each function's parameters, as an id and its type.
  DenseMap<Id, SmallVector<std::pair<Id, Id>, 0>> Functions;
  std::vector<std::pair<Id, std::string>> EntryPoints;
  std::vector<Id> Callees;
  Id OpenFunction = 0;
  std::optional<spv::AddressingModel> Addressing;
};

const char *readString(const spv_parsed_instruction_t &Inst, unsigned Operand) {
  return reinterpret_cast<const char *>(Inst.words +
                                        Inst.operands[Operand].offset);
}

void Reader::readNesting(Id Result, ArrayRef<uint32_t> Members) {
  unsigned Depth = 0;
  for (Id Member : Members)
    Depth = std::max(Depth, Depths.lookup(Member));
  Depths[Result] = ++Depth;
  Deepest = std::max(Deepest, Depth);
}

void Reader::readType(Op Opcode, Id Result, ArrayRef<uint32_t> Operands) {
  Type New;
  switch (Opcode) {
  case Op::OpTypeBool:
    New = {1, 1, "bool"};
    break;
  case Op::OpTypeInt:
  case Op::OpTypeFloat: {
    static constexpr const char *Names[2][4] = {
        {"char", "short", "int", "long"}, {"fp8", "half", "float", "double"}};
    uint32_t Bits = Operands[0];
    UsesDouble |= Opcode == Op::OpTypeFloat && Bits == 64;
    if (isPowerOf2_32(Bits) && Bits >= 8 && Bits <= 64)
      New = {Bits / 8, Bits / 8,
             Names[Opcode == Op::OpTypeFloat][Log2_32(Bits / 8)]};
    break;
  }
  case Op::OpTypeVector: {
    Type Element = Types.lookup(Operands[0]);
    uint64_t Size = Element.Size * PowerOf2Ceil(Operands[1]);
    if (Size && !Element.IsVector)
      New = {.Size = Size,
             .Alignment = Size,
             .Name = Element.Name + std::to_string(Operands[1]),
             .IsVector = true};
    break;
  }
  case Op::OpTypeArray: {
    readNesting(Result, Operands.take_front());
    Type Element = Types.lookup(Operands[0]);
    New = {SaturatingMultiply(Element.Size, Constants.lookup(Operands[1])),
           Element.Alignment, "array"};
    break;
  }
  case Op::OpTypeStruct:
    readNesting(Result, Operands);
    New.Name = "struct";
    for (Id MemberId : Operands) {
      Type Member = Types.lookup(MemberId);
      if (Member.Size == 0)
        return;
      uint64_t Alignment = Decorated[Result].Packed ? 1 : Member.Alignment;
      New.Size = alignTo(New.Size, Alignment) + Member.Size;
      New.Alignment = std::max(New.Alignment, Alignment);
    }
    New.Size = alignTo(New.Size, New.Alignment);
    break;
  case Op::OpTypePointer:
    New = {8, 8, "ptr", spv::StorageClass(Operands[0]), Operands[1]};
    break;
  case Op::OpTypeImage: {
    bool IsSingle =
        !Operands[3] && !Operands[4]; // Not arrayed or multisampled.
    New = {.Name = "image", .Kind = OLX_ARGUMENT_IMAGE};
    if (IsSingle && Operands[1] <= uint32_t(spv::Dim::Dim3D))
      New.Dimensions = Operands[1] + 1;
    break;
  }
  case Op::OpTypeSampler:
    New = {.Name = "sampler", .Kind = OLX_ARGUMENT_SAMPLER};
    break;
  default:
    return;
  }
  Types[Result] = New.Size > MaxArgumentBytes ? Type() : std::move(New);
}

void Reader::readDecoration(const spv_parsed_instruction_t &Inst) {
  Decorations &Target = Decorated[Inst.words[1]];
  uint32_t Last = Inst.words[Inst.num_words - 1];
  switch (spv::Decoration(Inst.words[2])) {
  case spv::Decoration::Alignment:
    Target.Alignment = Last;
    break;
  case spv::Decoration::CPacked:
    Target.Packed = true;
    break;
  case spv::Decoration::BuiltIn:
    Target.BuiltIn = true;
    break;
  case spv::Decoration::FuncParamAttr:
    Target.ByValue |= Last == uint32_t(spv::FunctionParameterAttribute::ByVal);
    break;
  case spv::Decoration::LinkageAttributes:
    Target.LinkName = readString(Inst, 2);
    Target.Linkage = spv::LinkageType(Last);
    break;
  default:
    break;
  }
}

void Reader::read(const spv_parsed_instruction_t &Inst) {
  ArrayRef<uint32_t> Words(Inst.words, Inst.num_words);
  switch (auto Opcode = Op(Inst.opcode)) {
  case Op::OpMemoryModel:
    Addressing = spv::AddressingModel(Words[1]);
    break;
  case Op::OpEntryPoint:
    EntryPoints.emplace_back(Words[2], readString(Inst, 2));
    break;
  case Op::OpExecutionMode:
    if (spv::ExecutionMode(Words[2]) == spv::ExecutionMode::Initializer)
      Initializers.insert(Words[1]);
    if (spv::ExecutionMode(Words[2]) == spv::ExecutionMode::Finalizer)
      Finalizers.insert(Words[1]);
    break;
  case Op::OpDecorate:
    readDecoration(Inst);
    break;
  case Op::OpGroupDecorate:
    for (Id Target : Words.drop_front(2)) {
      Decorations Group = Decorated.lookup(Words[1]);
      Decorations &Own = Decorated[Target];
      Own.Alignment = std::max(Own.Alignment, Group.Alignment);
      Own.Packed |= Group.Packed;
      Own.ByValue |= Group.ByValue;
    }
    break;
  case Op::OpTypeForwardPointer:
    Types[Words[1]] = {8, 8, "ptr", spv::StorageClass(Words[2])};
    break;
  case Op::OpConstant:
    Constants[Inst.result_id] =
        Make_64(Words.size() > 4 ? Words[4] : 0, Words[3]);
    break;
  case Op::OpVariable:
    if (!OpenFunction)
      Variables.insert(Inst.result_id);
    break;
  case Op::OpFunction:
    OpenFunction = Inst.result_id;
    Functions[OpenFunction];
    break;
  case Op::OpFunctionParameter:
    Functions[OpenFunction].emplace_back(Inst.result_id, Inst.type_id);
    break;
  case Op::OpFunctionCall:
    Callees.push_back(Words[3]);
    break;
  case Op::OpFunctionEnd:
    OpenFunction = 0;
    break;
  default:
    if (Inst.result_id && !Inst.type_id)
      readType(Opcode, Inst.result_id, Words.drop_front(2));
  }
}

KernelLayout Reader::layOut(ArrayRef<std::pair<Id, Id>> Parameters) {
  KernelLayout Layout;
  // Callers that pass 8-byte slots pad the last one.
  uint64_t End = 0, StructAlignment = 8;
  for (auto [Parameter, TypeId] : Parameters) {
    Type Held = Types.lookup(TypeId);
    if (!Layout.Parameters.empty())
      Layout.Signature += ", ";
    if (Held.Storage == spv::StorageClass::Workgroup) {
      Layout.Signature += "local ptr";
      Layout.Parameters.push_back({0, 0, /*IsLocal=*/true});
      ++Layout.LocalParameters;
      continue;
    }
    if (Decorations Marks = Decorated.lookup(Parameter); Marks.ByValue) {
      // A struct's type does not say how it is aligned; its parameter does.
      Held = Types.lookup(Held.Pointee);
      if (Marks.Alignment)
        Held.Alignment = Marks.Alignment;
    }
    if (Held.Kind != OLX_ARGUMENT_PLAIN) {
      Held.Size = Held.Alignment = sizeof(void *);
      Layout.TakesObjects = true;
    }
    uint64_t Offset = alignTo(End, Held.Alignment);
    End = Offset + Held.Size;
    if (Held.Size == 0 || End > MaxArgumentBytes) {
      Layout.Obstacle = "its parameter " +
                        std::to_string(Layout.Parameters.size() + 1) +
                        " has a type that a struct cannot hold";
      return Layout;
    }
    StructAlignment = std::max(StructAlignment, Held.Alignment);
    Layout.Signature += Held.Name;
    Layout.Parameters.push_back({uint32_t(Offset), uint32_t(Held.Size),
                                 /*IsLocal=*/false, Held.Kind,
                                 Held.Dimensions});
  }
  Layout.Size = End;
  Layout.PaddedSize = alignTo(End, StructAlignment);
  return Layout;
}

Error malformedSPIRV(const Twine &Why) {
  return makeError(OL_ERRC_INVALID_BINARY,
                   "the SPIR-V module is malformed: " + Why);
}

Expected<SPIRVInterface> Reader::finish(size_t Words) {
  if (!Addressing || OpenFunction ||
      any_of(Callees, [&](Id Callee) { return !Functions.contains(Callee); }))
    return malformedSPIRV("it ends too early");
  if (Addressing != spv::AddressingModel::Physical64)
    return makeError(OL_ERRC_INVALID_BINARY,
                     "the SPIR-V module is not a kernel module with 64-bit "
                     "pointers; compile it with --target=spirv64");
  if (Deepest > MaxTypeDepth)
    return makeError(OL_ERRC_INVALID_BINARY,
                     "the SPIR-V module nests a type " + Twine(Deepest) +
                         " deep; the limit is " + Twine(MaxTypeDepth));

  SPIRVInterface Result;
  Result.UsesDouble = UsesDouble;
  for (const auto &[Function, Name] : EntryPoints) {
    auto It = Functions.find(Function);
    if (It == Functions.end())
      return malformedSPIRV("the kernel '" + Name + "' has no definition");
    // Kernels can share a function, but each gets a layout of its own.
    if (It->second.size() > Words)
      return malformedSPIRV(
          "its kernels have more parameters than it has words");
    Words -= It->second.size();
    Result.Kernels[Name] = layOut(It->second);
    // The last is what clang makes of constructors in C++ for OpenCL.
    if (Initializers.contains(Function) || Name == "spirv$device$init" ||
        Name.starts_with("_GLOBAL__sub_I_"))
      Result.Constructors.push_back(Name);
    if (Finalizers.contains(Function) || Name == "spirv$device$fini")
      Result.Destructors.push_back(Name);
  }
  for (const auto &[Target, Marks] : Decorated) {
    // clang leaves llvm.global_ctors behind in pieces.
    if (!Marks.Linkage || Marks.BuiltIn || Marks.LinkName.starts_with("llvm."))
      continue;
    if (Marks.Linkage == spv::LinkageType::Import)
      Result.Imports.insert(Marks.LinkName);
    else if (Variables.contains(Target))
      Result.ExportedVariables.insert(Marks.LinkName);
    else if (Functions.contains(Target))
      Result.ExportedFunctions.insert(Marks.LinkName);
    else
      return malformedSPIRV("'" + Marks.LinkName + "' has no definition");
  }
  return Result;
}

Expected<SPIRVInterface> parseWords(ArrayRef<uint32_t> Words) {
  std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> Context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  Reader Collected;
  spv_diagnostic Raw = nullptr;
  spv_result_t Status = spvBinaryParse(
      Context.get(), &Collected, Words.data(), Words.size(), nullptr,
      [](void *Self, const spv_parsed_instruction_t *Inst) {
        static_cast<Reader *>(Self)->read(*Inst);
        return SPV_SUCCESS;
      },
      &Raw);
  std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> Diagnostic(
      Raw, spvDiagnosticDestroy);
  if (Status != SPV_SUCCESS)
    return malformedSPIRV(Diagnostic ? Diagnostic->error
                                     : "it cannot be parsed");
  return Collected.finish(Words.size());
}

/// Whether the Reader has a use for this instruction.
bool isOfInterest(ArrayRef<uint32_t> Inst) {
  using enum Op;
  using spv::Decoration;
  using spv::ExecutionMode;
  auto Opcode = Op(Inst[0] & spv::OpCodeMask);
  uint32_t Second = Inst.size() > 2 ? Inst[2] : 0;
  if (Opcode == OpDecorate && Decoration(Second) == Decoration::FuncParamAttr)
    return Inst.back() == uint32_t(spv::FunctionParameterAttribute::ByVal);
  if (Opcode == OpDecorate)
    return is_contained({Decoration::Alignment, Decoration::CPacked,
                         Decoration::BuiltIn, Decoration::LinkageAttributes},
                        Decoration(Second));
  if (Opcode == OpExecutionMode)
    return is_contained({ExecutionMode::Initializer, ExecutionMode::Finalizer},
                        ExecutionMode(Second));
  return is_contained(
      {OpMemoryModel, OpEntryPoint, OpGroupDecorate, OpTypeBool, OpTypeInt,
       OpTypeFloat, OpTypeVector, OpTypeArray, OpTypeStruct, OpTypePointer,
       OpTypeForwardPointer, OpTypeImage, OpTypeSampler, OpConstant, OpVariable,
       OpFunction, OpFunctionParameter, OpFunctionCall, OpFunctionEnd},
      Opcode);
}

/// What is found in a module without its grammar.
struct Survey {
  /// An extension may be newer than SPIRV-Tools, and still be one that the
  /// driver takes. For a module that declares any, this is the part that the
  /// Reader needs; for another, or one that is cut short, it is empty.
  std::vector<uint32_t> Stripped;
  StringSet<> HostNames;
};

Survey survey(ArrayRef<uint32_t> Words) {
  // HostAccessINTEL, as in Intel's draft and in the published extension.
  constexpr uint32_t HostAccess[] = {6147, 6188};
  Survey Found{Words.take_front(HeaderWords)};
  bool Extended = false;
  for (Words = Words.drop_front(HeaderWords); !Words.empty();) {
    size_t Length = Words[0] >> spv::WordCountShift;
    if (Length == 0 || Length > Words.size())
      return {};
    ArrayRef<uint32_t> Inst = Words.take_front(Length);
    auto Opcode = Op(Inst[0] & spv::OpCodeMask);
    Extended |= Opcode == Op::OpExtension;
    if (Opcode == Op::OpDecorate && Length > 4 &&
        is_contained(HostAccess, Inst[2]))
      Found.HostNames.insert(readLiteral(Inst.drop_front(4)));
    if (isOfInterest(Inst))
      append_range(Found.Stripped, Inst);
    // Any built-in will do, and the module's may be unknown.
    if (Opcode == Op::OpDecorate && Length == 4 &&
        spv::Decoration(Inst[2]) == spv::Decoration::BuiltIn)
      Found.Stripped.back() = uint32_t(spv::BuiltIn::WorkDim);
    Words = Words.drop_front(Length);
  }
  if (!Extended)
    Found.Stripped.clear();
  return Found;
}

} // namespace

Expected<SPIRVInterface> SPIRVInterface::parse(StringRef Bytes) {
  std::vector<uint32_t> Words(Bytes.size() / sizeof(uint32_t));
  if (Bytes.size() % sizeof(uint32_t) || Words.size() < HeaderWords)
    return malformedSPIRV("it has " + Twine(Bytes.size()) +
                          " bytes, which is not a header and whole words");
  std::memcpy(Words.data(), Bytes.data(), Bytes.size());
  if (Words[0] != spv::MagicNumber)
    return malformedSPIRV("it lacks the little-endian magic number");

  Survey Found = survey(Words);
  Expected<SPIRVInterface> Result = parseWords(Words);
  if (!Result && !Found.Stripped.empty()) {
    consumeError(Result.takeError());
    Result = parseWords(Found.Stripped);
  }
  if (Result)
    Result->HostNames = std::move(Found.HostNames);
  return Result;
}

void SPIRVInterface::merge(SPIRVInterface Other) {
  UsesDouble |= Other.UsesDouble;
  for (auto &Kernel : Other.Kernels)
    Kernels.try_emplace(Kernel.first(), std::move(Kernel.second));
  for (auto List :
       {&SPIRVInterface::Constructors, &SPIRVInterface::Destructors})
    append_range(this->*List, Other.*List);
  for (auto Set :
       {&SPIRVInterface::ExportedFunctions, &SPIRVInterface::ExportedVariables,
        &SPIRVInterface::Imports, &SPIRVInterface::HostNames})
    (this->*Set).insert_range((Other.*Set).keys());
  for (const StringSet<> *Exports : {&ExportedFunctions, &ExportedVariables})
    for (StringRef Name : Exports->keys())
      Imports.erase(Name);
}

StringRef readLiteral(ArrayRef<uint32_t> Words) {
  StringRef Bytes(reinterpret_cast<const char *>(Words.data()),
                  Words.size() * sizeof(uint32_t));
  return Bytes.take_until([](char C) { return C == 0; });
}

} // namespace offload
