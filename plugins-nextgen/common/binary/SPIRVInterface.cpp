//===- SPIRVInterface.cpp - What a module offers and needs ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVInterface.h"

#include "SPIRVParse.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using spv::Op;

namespace offload {
namespace {

/// This size is far above any device's limit, and low enough that offsets
/// cannot overflow.
constexpr uint64_t MaxArgumentBytes = 1 << 24;

/// The limit of the SPIR-V specification. A deeper type could overflow the
/// stack of a driver's compiler.
constexpr unsigned MaxTypeDepth = 255;

/// This type is wider than a module's ids, so that no id is one of DenseMap's
/// reserved keys.
using Id = uint64_t;

struct Type {
  /// The size is 0 for a type that a C struct cannot hold.
  uint64_t Size = 0;
  uint64_t Alignment = 1;
  std::string Name = "opaque";
  std::optional<spv::StorageClass> Storage;
  Id Pointee = 0;
  bool IsVector = false;
  /// These two have the same meaning as in ArgumentSlot.
  uint8_t Kind = OLX_ARGUMENT_PLAIN, Dimensions = 0;
};

struct Decorations {
  uint64_t Alignment = 0;
  bool Packed = false, ByValue = false, BuiltIn = false;
  std::optional<spv::LinkageType> Linkage;
  StringRef LinkName;
};

/// Collects a module's interface, one instruction at a time. The module must
/// outlive the reader.
class InterfaceReader {
public:
  void read(const spirv::ParsedInstruction &Inst);
  /// \p Words is the size of the module, which limits the work.
  Expected<SPIRVInterface> finish(size_t Words);

private:
  void readType(Op Opcode, Id Result, ArrayRef<uint32_t> Operands);
  void readNesting(Id Result, ArrayRef<uint32_t> Members);
  void readDecoration(ArrayRef<uint32_t> Words);
  KernelLayout layOut(ArrayRef<std::pair<Id, Id>> Parameters);

  DenseMap<Id, Type> Types;
  /// How deeply each array or struct type is nested.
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
  StringSet<> HostNames;
  Id OpenFunction = 0;
  std::optional<spv::AddressingModel> Addressing;
};

void InterfaceReader::readNesting(Id Result, ArrayRef<uint32_t> Members) {
  unsigned Depth = 0;
  for (Id Member : Members)
    Depth = std::max(Depth, Depths.lookup(Member));
  Depths[Result] = ++Depth;
  Deepest = std::max(Deepest, Depth);
}

void InterfaceReader::readType(Op Opcode, Id Result,
                               ArrayRef<uint32_t> Operands) {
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

void InterfaceReader::readDecoration(ArrayRef<uint32_t> Words) {
  Decorations &Target = Decorated[Words[1]];
  uint32_t Last = Words.back();
  switch (spv::Decoration(Words[2])) {
  case spv::Decoration::Alignment:
    Target.Alignment = Last;
    break;
  case spv::Decoration::CPacked:
    Target.Packed = true;
    break;
  case spv::Decoration::FuncParamAttr:
    Target.ByValue |= Last == uint32_t(spv::FunctionParameterAttribute::ByVal);
    break;
  case spv::Decoration::LinkageAttributes:
    Target.LinkName = spirv::readString(Words.drop_front(3));
    Target.Linkage = spv::LinkageType(Last);
    break;
  default:
    break;
  }
}

void InterfaceReader::read(const spirv::ParsedInstruction &Inst) {
  spirv::Instruction Words = Inst.Words;
  // These two decorations may be newer than the grammar, so they are read
  // whether or not they were checked.
  if (std::optional<StringRef> Name = Words.getHostName())
    HostNames.insert(*Name);
  if (Words.isDecoration(spv::Decoration::BuiltIn))
    Decorated[Words[1]].BuiltIn = true;
  if (!Inst.IsChecked)
    return;
  switch (Op Opcode = Words.opcode()) {
  case Op::OpMemoryModel:
    Addressing = spv::AddressingModel(Words[1]);
    break;
  case Op::OpEntryPoint:
    EntryPoints.emplace_back(Words[2], spirv::readString(Words.drop_front(3)));
    break;
  case Op::OpExecutionMode:
    if (spv::ExecutionMode(Words[2]) == spv::ExecutionMode::Initializer)
      Initializers.insert(Words[1]);
    if (spv::ExecutionMode(Words[2]) == spv::ExecutionMode::Finalizer)
      Finalizers.insert(Words[1]);
    break;
  case Op::OpDecorate:
    readDecoration(Words);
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
    Constants[Inst.Result] = Make_64(Words.size() > 4 ? Words[4] : 0, Words[3]);
    break;
  case Op::OpVariable:
    if (!OpenFunction)
      Variables.insert(Inst.Result);
    break;
  case Op::OpFunction:
    OpenFunction = Inst.Result;
    Functions[OpenFunction];
    break;
  case Op::OpFunctionParameter:
    Functions[OpenFunction].emplace_back(Inst.Result, Inst.Type);
    break;
  case Op::OpFunctionCall:
    Callees.push_back(Words[3]);
    break;
  case Op::OpFunctionEnd:
    OpenFunction = 0;
    break;
  default:
    if (Inst.Result && !Inst.Type)
      readType(Opcode, Inst.Result, Words.drop_front(2));
  }
}

KernelLayout InterfaceReader::layOut(ArrayRef<std::pair<Id, Id>> Parameters) {
  KernelLayout Layout;
  // Callers that pass 8-byte slots pad the last one.
  uint64_t End = 0, StructAlignment = 8;
  for (auto [Parameter, TypeId] : Parameters) {
    Type Held = Types.lookup(TypeId);
    if (!Layout.Parameters.empty())
      Layout.Signature += ", ";
    Decorations Marks = Decorated.lookup(Parameter);
    Layout.IsGlobalPointer.push_back(
        !Marks.ByValue && (Held.Storage == spv::StorageClass::CrossWorkgroup ||
                           Held.Storage == spv::StorageClass::UniformConstant));
    if (Held.Storage == spv::StorageClass::Workgroup) {
      Layout.Signature += "local ptr";
      Layout.Parameters.push_back({0, 0, /*IsLocal=*/true});
      ++Layout.LocalParameters;
      continue;
    }
    if (Marks.ByValue) {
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

Expected<SPIRVInterface> InterfaceReader::finish(size_t Words) {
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
  Result.HostNames = std::move(HostNames);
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
    // clang names the constructor kernels of C++ for OpenCL _GLOBAL__sub_I_*.
    if (Initializers.contains(Function) || Name == "spirv$device$init" ||
        Name.starts_with("_GLOBAL__sub_I_"))
      Result.Constructors.push_back(Name);
    if (Finalizers.contains(Function) || Name == "spirv$device$fini")
      Result.Destructors.push_back(Name);
  }
  for (const auto &[Target, Marks] : Decorated) {
    // clang leaves pieces of llvm.global_ctors in the module, which are no
    // symbols of the program.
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

/// Whether InterfaceReader relies on the grammar of \p Inst.
bool needsCheck(spirv::Instruction Inst) {
  using enum Op;
  using spv::Decoration;
  using spv::ExecutionMode;
  Op Opcode = Inst.opcode();
  uint32_t Second = Inst.size() > 2 ? Inst[2] : 0;
  if (Opcode == OpDecorate && Decoration(Second) == Decoration::FuncParamAttr)
    return Inst.back() == uint32_t(spv::FunctionParameterAttribute::ByVal);
  if (Opcode == OpDecorate)
    return is_contained({Decoration::Alignment, Decoration::CPacked,
                         Decoration::LinkageAttributes},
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

} // namespace

Expected<SPIRVInterface> SPIRVInterface::parse(StringRef Bytes) {
  Expected<spirv::Module> Module = spirv::Module::read(Bytes);
  if (!Module)
    return malformedSPIRV(toString(Module.takeError()));
  if (Module->wasByteSwapped())
    return malformedSPIRV("it lacks the little-endian magic number");

  InterfaceReader Collected;
  auto Visit = [&](const spirv::ParsedInstruction &Inst) {
    Collected.read(Inst);
  };
  Error Err = spirv::parse(*Module, Visit);
  // A driver may support an extension that is newer than SPIRV-Tools. For such
  // a module, only the instructions that we read have to follow the grammar.
  if (Err && any_of(*Module, [](spirv::Instruction Inst) {
        return Inst.opcode() == Op::OpExtension;
      })) {
    consumeError(std::move(Err));
    Collected = {};
    Err = spirv::parseTolerantly(*Module, Visit, needsCheck);
  }
  if (Err)
    return malformedSPIRV(toString(std::move(Err)));
  return Collected.finish(Module->words().size());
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

Expected<SPIRVInterface> SPIRVInterfaceCache::parse(StringRef Bytes) {
  // A SYCL program is linked with about a dozen libraries.
  constexpr size_t MaxEntries = 16;
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  ScopedLock Lock(Mutex);
  for (const auto &[Known, Interface] : Recent)
    if (Known == Hash)
      return Interface;
  Lock.unlock();
  Expected<SPIRVInterface> Parsed = SPIRVInterface::parse(Bytes);
  if (!Parsed)
    return Parsed;
  Lock.lock();
  Recent.emplace_front(Hash, *Parsed);
  if (Recent.size() > MaxEntries)
    Recent.pop_back();
  return Parsed;
}

} // namespace offload
