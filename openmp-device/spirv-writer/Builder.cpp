//===- Builder.cpp - The words of a SPIR-V module -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Builder.h"

using namespace llvm;
using namespace spv;

namespace offload::link {

constexpr uint32_t ModuleVersion = 0x00010400;

constexpr std::pair<Capability, StringLiteral> ExtensionOf[] = {
    {CapabilityAtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"},
    {CapabilityAtomicFloat64AddEXT, "SPV_EXT_shader_atomic_float_add"},
    {CapabilityFPFastMathModeINTEL, "SPV_INTEL_fp_fast_math_mode"},
    {CapabilityKernelAttributesINTEL, "SPV_INTEL_kernel_attributes"},
    {CapabilityShaderClockKHR, "SPV_KHR_shader_clock"},
    {CapabilitySubgroupShuffleINTEL, "SPV_INTEL_subgroups"},
};

Words withString(Words Head, StringRef Text) {
  size_t At = Head.size();
  Head.resize(At + Text.size() / 4 + 1);
  copy(Text, reinterpret_cast<char *>(&Head[At]));
  return Head;
}

Builder::Builder() {
  for (Capability Always : {CapabilityAddresses, CapabilityKernel,
                            CapabilityLinkage, CapabilityGenericPointer})
    require(Always);
  add(Imports, OpExtInstImport, withString({OpenCLStd}, "OpenCL.std"));
  add(MemoryModel, OpMemoryModel,
      {AddressingModelPhysical64, MemoryModelOpenCL});
  // Intel's compiler allows generic pointers and variables from OpenCL 2.0 on.
  add(Names, OpSource, {SourceLanguageOpenCL_C, 200000});
}

void Builder::add(Section Where, Op Opcode, ArrayRef<uint32_t> Operands) {
  Sections[Where].push_back((Operands.size() + 1) << WordCountShift | Opcode);
  append_range(Sections[Where], Operands);
}

Id Builder::define(Section Where, Op Opcode, Id Type,
                   ArrayRef<uint32_t> Operands) {
  Words All{Type, makeId()};
  append_range(All, Operands);
  add(Where, Opcode, All);
  return All[1];
}

void Builder::require(Capability Capability) {
  if (!Required.insert(Capability).second)
    return;
  add(Capabilities, OpCapability, {uint32_t(Capability)});
  for (const auto &[Needs, Extension] : ExtensionOf)
    if (Needs == Capability && Extended.insert(Extension).second)
      add(Extensions, OpExtension, withString({}, Extension));
}

void Builder::name(Id Target, StringRef Name) {
  if (!Name.empty() && Name.size() < MaxOperands)
    add(Names, OpName, withString({Target}, Name));
}

void Builder::decorate(Id Target, Decoration What,
                       ArrayRef<uint32_t> Operands) {
  Words All{Target, uint32_t(What)};
  append_range(All, Operands);
  add(Decorations, OpDecorate, All);
}

Id Builder::type(Op Opcode, ArrayRef<uint32_t> Operands) {
  Words All{uint32_t(Opcode)};
  append_range(All, Operands);
  Id &Result = Known[All];
  if (!Result) {
    All[0] = Result = makeId();
    add(Globals, Opcode, All);
  }
  return Result;
}

Id Builder::constant(Op Opcode, Id Type, ArrayRef<uint32_t> Operands) {
  Words Key{uint32_t(Opcode), Type};
  append_range(Key, Operands);
  Id &Result = Known[Key];
  if (!Result)
    Result = define(Globals, Opcode, Type, Operands);
  return Result;
}

Id Builder::intType(unsigned Bits) {
  assert(is_contained({8U, 16U, 32U, 64U}, Bits) && "SPIR-V lacks this width");
  if (Bits != 32)
    require(Bits == 8    ? CapabilityInt8
            : Bits == 16 ? CapabilityInt16
                         : CapabilityInt64);
  return type(OpTypeInt, {Bits, 0});
}

Id Builder::floatType(unsigned Bits) {
  assert(is_contained({16U, 32U, 64U}, Bits) && "SPIR-V lacks this width");
  if (Bits != 32)
    require(Bits == 16 ? CapabilityFloat16 : CapabilityFloat64);
  return type(OpTypeFloat, {Bits});
}

Id Builder::arrayType(Id Element, uint64_t Length) {
  assert(Length && "SPIR-V has no empty array");
  return type(OpTypeArray, {Element, integer(64, Length)});
}

Id Builder::pointerType(StorageClass Storage, Id Pointee) {
  return type(OpTypePointer, {uint32_t(Storage), Pointee});
}

Id Builder::number(Id Type, unsigned Bits, uint64_t Value) {
  const uint32_t Halves[] = {uint32_t(Value), uint32_t(Value >> 32)};
  return constant(OpConstant, Type, ArrayRef(Halves, Bits > 32 ? 2 : 1));
}

Id Builder::integer(unsigned Bits, uint64_t Value) {
  return number(intType(Bits), Bits, Value);
}

std::string Builder::finish() const {
  std::vector<uint32_t> All{MagicNumber, ModuleVersion, 0, Bound, 0};
  for (const std::vector<uint32_t> &Section : Sections)
    append_range(All, Section);
  return {reinterpret_cast<const char *>(All.data()), All.size() * 4};
}

} // namespace offload::link
