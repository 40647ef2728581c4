//===- SPIRVForms.cpp - How IR stands for parts of SPIR-V -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVForms.h"
#include "DeviceABI.h"
#include "IRUtils.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace offload::link {
namespace {

constexpr std::pair<AtomicRMWInst::BinOp, spv::Op> AtomicOpcodes[] = {
    {AtomicRMWInst::Xchg, spv::OpAtomicExchange},
    {AtomicRMWInst::Add, spv::OpAtomicIAdd},
    {AtomicRMWInst::Sub, spv::OpAtomicISub},
    {AtomicRMWInst::And, spv::OpAtomicAnd},
    {AtomicRMWInst::Or, spv::OpAtomicOr},
    {AtomicRMWInst::Xor, spv::OpAtomicXor},
    {AtomicRMWInst::Max, spv::OpAtomicSMax},
    {AtomicRMWInst::Min, spv::OpAtomicSMin},
    {AtomicRMWInst::UMax, spv::OpAtomicUMax},
    {AtomicRMWInst::UMin, spv::OpAtomicUMin},
    {AtomicRMWInst::FAdd, spv::OpAtomicFAddEXT},
};

} // namespace

bool hasIllegalShape(const Type *T) {
  auto *Vector = dyn_cast<FixedVectorType>(T);
  if (Vector &&
      (T->isIntOrIntVectorTy(1) || T->isPtrOrPtrVectorTy() ||
       !is_contained({2U, 3U, 4U, 8U, 16U}, Vector->getNumElements())))
    return true;
  return hasIllegalWidth(T) || any_of(T->subtypes(), hasIllegalShape);
}

bool comesAsPair(const Argument &Parameter) {
  using namespace PatternMatch;
  auto ReadsLowHalf = [](const User *U) {
    uint64_t Operand = 0;
    if (match(U, m_And(m_Value(), m_ConstantInt(Operand))))
      return isUInt<32>(Operand);
    if (match(U, m_Shl(m_Value(), m_ConstantInt(Operand))))
      return Operand >= 32;
    return isa<TruncInst>(U) && U->getType()->getIntegerBitWidth() <= 32;
  };
  return isKernel(*Parameter.getParent()) &&
         Parameter.getType()->isIntegerTy(64) && !Parameter.use_empty() &&
         all_of(Parameter.users(), ReadsLowHalf);
}

StringRef getInstructionName(const Function &F) {
  StringRef Name = F.getName();
  if (size_t Length = 0;
      Name.consume_front("_Z") && !Name.consumeInteger(10, Length))
    Name = Name.take_front(Length);
  return F.isDeclaration() && Name.consume_front("__spirv_")
             ? Name.split('.').first
             : "";
}

void describeEffects(Function &F) {
  StringRef Name = getInstructionName(F);
  assert(!Name.empty() && "the function stands for no instruction");
  F.setDoesNotThrow();
  if (!Name.starts_with("BuiltIn") && !Name.starts_with("ocl_") &&
      Name != SpecConstantName) {
    F.setConvergent();
    return;
  }
  F.setNotConvergent();
  F.setWillReturn();
  F.setNoSync();
  if (any_of(F.args(), [](auto &A) { return A.getType()->isPointerTy(); })) {
    F.setOnlyAccessesArgMemory();
  } else {
    F.setDoesNotAccessMemory();
    F.setSpeculatable();
  }
}

Value *callInstruction(IRBuilderBase &B, const Twine &Name, Type *Result,
                       ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Parameters;
  for (Value *Argument : Arguments)
    Parameters.push_back(Argument->getType());
  FunctionType *Type = FunctionType::get(Result, Parameters, false);
  std::string Symbol;
  raw_string_ostream Stream(Symbol);
  Stream << "__spirv_" << Name;
  Module &M = *B.GetInsertBlock()->getModule();
  // A suffix tells overloads apart.
  if (Function *Other = M.getFunction(Symbol);
      Other && Other->getFunctionType() != Type)
    Stream << '.' << *Type;
  auto *F = cast<Function>(M.getOrInsertFunction(Symbol, Type).getCallee());
  describeEffects(*F);
  return B.CreateCall(F, Arguments);
}

Value *isOnCPU(IRBuilderBase &B) {
  return callInstruction(B, SpecConstantName, B.getInt1Ty(),
                         B.getInt32(ompabi::OnCPUConstant));
}

Value *callOpenCL(IRBuilderBase &B, StringRef Name, Type *Result,
                  ArrayRef<Value *> Arguments) {
  return callInstruction(B, "ocl_" + Name, Result, Arguments);
}

spv::Op getAtomicOpcode(AtomicRMWInst::BinOp Operation) {
  for (auto [Known, Opcode] : AtomicOpcodes)
    if (Known == Operation)
      return Opcode;
  return spv::OpNop;
}

} // namespace offload::link
