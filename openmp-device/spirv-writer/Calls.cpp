//===- Calls.cpp - Calls, and instructions that look like calls -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Writer.h"

#include "llvm/IR/IntrinsicInst.h"

#include <spirv/unified1/OpenCL.std.h>

using namespace llvm;
using namespace spv;

namespace offload::link {
namespace {

struct BuiltInRow {
  StringLiteral Name;
  BuiltIn Which;
  bool HasDimensions;
};
#define ROW(Name, HasDimensions) {#Name, BuiltIn##Name, HasDimensions}
constexpr BuiltInRow BuiltInRows[] = {
    ROW(NumWorkgroups, true),      ROW(WorkgroupSize, true),
    ROW(WorkgroupId, true),        ROW(LocalInvocationId, true),
    ROW(GlobalInvocationId, true), ROW(GlobalSize, true),
    ROW(GlobalOffset, true),       ROW(SubgroupSize, false),
    ROW(SubgroupMaxSize, false),   ROW(NumSubgroups, false),
    ROW(SubgroupId, false),        ROW(SubgroupLocalInvocationId, false),
};
#undef ROW

struct NamedRow {
  StringLiteral Name;
  Op Opcode;
  Capability Needs;
  /// Whether the second operand is a literal GroupOperation.
  bool HasOperation;
};
#define ROW(Name, Needs, HasOperation)                                         \
  {#Name, Op##Name, Capability##Needs, HasOperation}
constexpr NamedRow NamedRows[] = {
    ROW(ControlBarrier, Kernel, false),
    ROW(MemoryBarrier, Kernel, false),
    ROW(ReadClockKHR, ShaderClockKHR, false),
    ROW(GroupAll, Groups, false),
    ROW(GroupAny, Groups, false),
    ROW(GroupBroadcast, Groups, false),
    ROW(GroupIAdd, Groups, true),
    ROW(GroupFAdd, Groups, true),
    ROW(GroupNonUniformElect, GroupNonUniform, false),
    ROW(GroupNonUniformAll, GroupNonUniformVote, false),
    ROW(GroupNonUniformAny, GroupNonUniformVote, false),
    ROW(GroupNonUniformBallot, GroupNonUniformBallot, false),
    ROW(GroupNonUniformBroadcast, GroupNonUniformBallot, false),
    ROW(GroupNonUniformBroadcastFirst, GroupNonUniformBallot, false),
    ROW(GroupNonUniformShuffle, GroupNonUniformShuffle, false),
    ROW(GroupNonUniformShuffleXor, GroupNonUniformShuffle, false),
    ROW(GroupNonUniformShuffleUp, GroupNonUniformShuffleRelative, false),
    ROW(GroupNonUniformShuffleDown, GroupNonUniformShuffleRelative, false),
    ROW(SubgroupShuffleINTEL, SubgroupShuffleINTEL, false),
    ROW(SubgroupShuffleDownINTEL, SubgroupShuffleINTEL, false),
    ROW(SubgroupShuffleXorINTEL, SubgroupShuffleINTEL, false),
};
#undef ROW

struct OpenCLRow {
  StringLiteral Name;
  OpenCLLIB::Entrypoints Number;
};
constexpr OpenCLRow OpenCLRows[] = {
#define OPENCL_FUNCTION(Name, Enumerator) {#Name, OpenCLLIB::Enumerator},
#include "OpenCLFunctions.def"
};

template <typename Row, size_t Size>
const Row *findRow(const Row (&Rows)[Size], StringRef Name) {
  const Row *Found = find_if(Rows, [&](auto &R) { return R.Name == Name; });
  return Found == std::end(Rows) ? nullptr : Found;
}

} // namespace

Writer::Written Writer::writeCall(const CallInst &Call) {
  const llvm::Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return {fail("the device has no inline assembly")};
  if (Callee->isIntrinsic())
    return writeIntrinsic(Call);
  if (Callee->isDeclaration()) {
    StringRef Name = getInstructionName(*Callee);
    if (Name.consume_front("BuiltIn"))
      return {writeBuiltIn(Call, Name)};
    if (Name.consume_front("ocl_"))
      return {writeOpenCLStd(Call, Name)};
    if (Name == SpecConstantName)
      return {writeSpecConstant(Call)};
    return {writeNamed(Call, Name)};
  }
  Functions[Current].Callees.insert(Callee);
  Words Operands{Functions[Callee].Result};
  for (const Value *Argument : Call.args())
    Operands.push_back(Argument->getType()->isPointerTy() &&
                               Callee->hasFnAttribute(KernelBodyAttribute)
                           ? pointer(Argument, byteType())
                           : value(Argument));
  return {emit(OpFunctionCall, type(Call.getType()), Operands)};
}

Writer::Written Writer::writeIntrinsic(const CallInst &Call) {
  if (auto *Copy = dyn_cast<MemCpyInst>(&Call)) {
    Align Alignment =
        std::min({Copy->getDestAlign().valueOrOne(),
                  Copy->getSourceAlign().valueOrOne(), Align(128)});
    return emitVoid(OpCopyMemorySized,
                    {pointer(Copy->getRawDest(), byteType()),
                     pointer(Copy->getRawSource(), byteType()),
                     value(Copy->getLength()),
                     uint32_t(MemoryAccessAlignedMask) |
                         (Copy->isVolatile() ? MemoryAccessVolatileMask : 0),
                     uint32_t(Alignment.value())});
  }
  if (!Call.isLifetimeStartOrEnd())
    return {fail("the device has no '" + Call.getCalledFunction()->getName() +
                 "'")};
  if (!isa<AllocaInst>(Call.getArgOperand(0)))
    return {};
  return emitVoid(Call.getIntrinsicID() == Intrinsic::lifetime_start
                      ? OpLifetimeStart
                      : OpLifetimeStop,
                  {lookup(Call.getArgOperand(0)).Result, 0});
}

Id Writer::writeBuiltIn(const CallInst &Call, StringRef Name) {
  const BuiltInRow *Row = findRow(BuiltInRows, Name);
  if (!Row || Call.arg_size() != Row->HasDimensions)
    return fail("there is no built-in variable '" + Name + "' of this shape");
  unsigned Bits = Row->HasDimensions ? 64 : 32;
  Id Type = Row->HasDimensions ? B.type(OpTypeVector, {B.intType(Bits), 3})
                               : B.intType(Bits);
  Id &Variable = BuiltIns[Row->Which];
  if (!Variable) {
    Variable =
        B.define(Builder::Globals, OpVariable,
                 B.pointerType(StorageClassInput, Type), {StorageClassInput});
    B.decorate(Variable, DecorationBuiltIn, {uint32_t(Row->Which)});
    B.decorate(Variable, DecorationConstant);
    Words Linkage = withString({}, ("__spirv_BuiltIn" + Name).str());
    Linkage.push_back(LinkageTypeImport);
    B.decorate(Variable, DecorationLinkageAttributes, Linkage);
  }
  Functions[Current].Variables.insert(Variable);
  Id Result = emit(OpLoad, Type, {Variable});
  if (Row->HasDimensions)
    Result = emit(OpVectorExtractDynamic, B.intType(Bits),
                  {Result, value(Call.getArgOperand(0))});
  return Call.getType()->isIntegerTy(Bits)
             ? Result
             : emit(OpUConvert, type(Call.getType()), {Result});
}

Id Writer::writeSpecConstant(const CallInst &Call) {
  auto *Number = dyn_cast<ConstantInt>(Call.getArgOperand(0));
  if (!Number)
    return fail("the ID of a specialization constant is not a constant");
  Id &Result = SpecConstants[Number->getZExtValue()];
  if (!Result) {
    Result =
        B.define(Builder::Globals, OpSpecConstantFalse, B.type(OpTypeBool), {});
    B.decorate(Result, DecorationSpecId, {uint32_t(Number->getZExtValue())});
  }
  return Result;
}

Id Writer::writeOpenCLStd(const CallInst &Call, StringRef Name) {
  const OpenCLRow *Row = findRow(OpenCLRows, Name);
  if (!Row)
    return fail("there is no OpenCL function '" + Name + "'");
  // A pointer argument receives a second result, of this type.
  Id Pointee = Name == "frexp" || Name == "remquo" ? B.intType(32)
                                                   : type(Call.getType());
  Words Operands{B.getOpenCLStd(), uint32_t(Row->Number)};
  for (const Value *Argument : Call.args())
    Operands.push_back(Argument->getType()->isPointerTy()
                           ? pointer(Argument, Pointee)
                           : value(Argument));
  return emit(OpExtInst, type(Call.getType()), Operands);
}

Id Writer::writeNamed(const CallInst &Call, StringRef Name) {
  const NamedRow *Row = findRow(NamedRows, Name);
  if (!Row)
    return fail("the link step cannot write the instruction 'Op" + Name + "'");
  B.require(Row->Needs);
  Words Operands;
  for (const Value *Argument : Call.args()) {
    auto *Literal = dyn_cast<ConstantInt>(Argument);
    Operands.push_back(Row->HasOperation && Operands.size() == 1 && Literal
                           ? Literal->getZExtValue()
                           : value(Argument));
  }
  return Call.getType()->isVoidTy()
             ? emitVoid(Row->Opcode, Operands).Result
             : emit(Row->Opcode, type(Call.getType()), Operands);
}

} // namespace offload::link
