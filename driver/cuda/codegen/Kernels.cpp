//===- Kernels.cpp - Entries, work items and sub-groups -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "CUDAPasses.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using zep::compiler::Primitive;

namespace zep::cuda {
namespace {

/// A LaunchState, as one value.
constexpr unsigned StateWords = sizeof(LaunchState) / sizeof(uint64_t);
Type *getStateType(LLVMContext &Context) {
  return FixedVectorType::get(Type::getInt64Ty(Context), StateWords);
}

constexpr struct {
  Primitive Id;
  Intrinsic::ID Registers[3];
} Geometry[] = {
    {Primitive::LocalId,
     {Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
      Intrinsic::nvvm_read_ptx_sreg_tid_z}},
    {Primitive::LocalSize,
     {Intrinsic::nvvm_read_ptx_sreg_ntid_x,
      Intrinsic::nvvm_read_ptx_sreg_ntid_y,
      Intrinsic::nvvm_read_ptx_sreg_ntid_z}},
    {Primitive::GroupId,
     {Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
      Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
      Intrinsic::nvvm_read_ptx_sreg_ctaid_z}},
    {Primitive::GroupCount,
     {Intrinsic::nvvm_read_ptx_sreg_nctaid_x,
      Intrinsic::nvvm_read_ptx_sreg_nctaid_y,
      Intrinsic::nvvm_read_ptx_sreg_nctaid_z}},
};

/// The intrinsic takes the primitive's operands, and then Extra if there is
/// one.
constexpr struct {
  Primitive Id;
  Intrinsic::ID Replacement;
  std::optional<unsigned> Extra;
} Operations[] = {
    {Primitive::Barrier, Intrinsic::nvvm_barrier_cta_sync_aligned_all, 0},
    {Primitive::SubgroupActive, Intrinsic::nvvm_activemask},
    {Primitive::SubgroupBarrier, Intrinsic::nvvm_bar_warp_sync},
    {Primitive::SubgroupShuffle, Intrinsic::nvvm_shfl_sync_idx_i32,
     WarpSize - 1},
    {Primitive::SubgroupBallot, Intrinsic::nvvm_vote_ballot_sync},
    {Primitive::IsLocal, Intrinsic::nvvm_isspacep_shared},
    {Primitive::IsPrivate, Intrinsic::nvvm_isspacep_local},
};

void replaceCalls(Module &M, Primitive P,
                  function_ref<Value *(IRBuilder<> &, CallInst &)> Build) {
  Function *F = compiler::findPrimitive(M, P);
  if (!F)
    return;
  for (User *U : make_early_inc_range(F->users())) {
    auto *Call = cast<CallInst>(U);
    IRBuilder<> B(Call);
    Call->replaceAllUsesWith(Build(B, *Call));
    Call->eraseFromParent();
  }
}

uint64_t getDimension(const CallInst &Call) {
  return cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue();
}

Argument *getStateParameter(Function &Kernel) {
  return Kernel.getArg(Kernel.arg_size() - 1);
}

} // namespace

void lowerKernel(Module &M, const compiler::KernelInfo &Info) {
  LLVMContext &Context = M.getContext();
  Function *Old = M.getFunction(Info.Symbol);
  auto IsLocal = [&](unsigned I) {
    return Info.Arguments[I].Kind == compiler::ArgumentKind::Local;
  };

  SmallVector<Type *> Types;
  AttributeList Attributes = Old->getAttributes();
  for (Argument &Parameter : Old->args()) {
    unsigned I = Parameter.getArgNo();
    Types.push_back(IsLocal(I) ? Type::getInt32Ty(Context)
                               : Parameter.getType());
    if (IsLocal(I))
      Attributes = Attributes.removeParamAttributes(Context, I);
  }
  Types.push_back(getStateType(Context));

  Function *New =
      Function::Create(FunctionType::get(Old->getReturnType(), Types, false),
                       Function::ExternalLinkage, "", M);
  New->takeName(Old);
  New->setAttributes(Attributes);
  New->setCallingConv(CallingConv::PTX_Kernel);
  New->splice(New->begin(), Old);
  if (auto [X, Y, Z] = Info.RequiredGroupSize;
      X && uint64_t(X) * Y * Z <= compiler::MaxGroupSize)
    New->addFnAttr("nvvm.reqntid",
                   utostr(X) + "," + utostr(Y) + "," + utostr(Z));
  // This makes ptxas leave each thread no more registers than so many can have.
  else if (uint64_t Items = New->getFnAttributeAsParsedInteger(
               compiler::MaxGroupSizeAttribute))
    New->addFnAttr("nvvm.maxntid",
                   utostr(std::min<uint64_t>(Items, compiler::MaxGroupSize)));

  IRBuilder<> B(Context);
  B.SetInsertPointPastAllocas(New);
  for (Argument &Parameter : Old->args()) {
    Value *Replacement = New->getArg(Parameter.getArgNo());
    if (IsLocal(Parameter.getArgNo()))
      Replacement = B.CreateAddrSpaceCast(
          B.CreateInBoundsPtrAdd(getDynamicShared(M),
                                 B.CreateZExt(Replacement, B.getInt64Ty())),
          B.getPtrTy());
    Parameter.replaceAllUsesWith(Replacement);
  }
  Old->eraseFromParent();
}

void guardIndirectCalls(Module &M) {
  SmallVector<CallInst *> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isIndirectCall())
        Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    IRBuilder<> B(Call);
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateIsNull(Call->getCalledOperand()), Call->getIterator(),
        /*Unreachable=*/true));
    B.CreateCall(compiler::declarePrimitive(M, Primitive::Trap));
  }
}

void lowerPrimitives(Module &M) {
  for (const auto &Row : Geometry)
    replaceCalls(M, Row.Id, [&](IRBuilder<> &B, CallInst &Call) {
      return B.CreateIntrinsic(Row.Registers[getDimension(Call)], {});
    });
  for (const auto &Row : Operations)
    replaceCalls(M, Row.Id, [&](IRBuilder<> &B, CallInst &Call) {
      SmallVector<Value *, 4> Operands(Call.args());
      if (Row.Extra)
        Operands.push_back(B.getInt32(*Row.Extra));
      return B.CreateIntrinsic(Row.Replacement, Operands);
    });
  replaceCalls(M, Primitive::SubgroupSize,
               [](IRBuilder<> &B, CallInst &) { return B.getInt32(WarpSize); });
  replaceCalls(M, Primitive::Trap, [](IRBuilder<> &B, CallInst &) {
    // The host is to see what the work item has just printed.
    B.CreateFence(AtomicOrdering::SequentiallyConsistent);
    return B.CreateIntrinsic(Intrinsic::trap, {});
  });
}

void lowerLaunchState(Module &M, MutableArrayRef<Entry> Entries) {
  // A function cannot see its kernel's parameters, so one that was not inlined
  // reads a copy in shared memory.
  Type *StateType = getStateType(M.getContext());
  GlobalVariable *Copy = nullptr;
  SmallPtrSet<const GlobalValue *, 8> Readers;
  auto ReadWord = [&](IRBuilder<> &B, uint64_t Index) -> Value * {
    Function *F = B.GetInsertBlock()->getParent();
    if (F->getCallingConv() == CallingConv::PTX_Kernel)
      return B.CreateExtractElement(getStateParameter(*F), Index);
    if (!Copy)
      Copy = new GlobalVariable(M, StateType, false, Function::InternalLinkage,
                                UndefValue::get(StateType), "zep_launch_state",
                                nullptr, GlobalValue::NotThreadLocal,
                                compiler::LocalSpace);
    Readers.insert(F);
    return B.CreateLoad(B.getInt64Ty(),
                        B.CreateConstGEP1_64(B.getInt64Ty(), Copy, Index));
  };
  replaceCalls(M, Primitive::GlobalOffset, [&](IRBuilder<> &B, CallInst &Call) {
    uint64_t Dim = getDimension(Call);
    return B.CreateAnd(B.CreateLShr(ReadWord(B, Dim / 2), Dim % 2 * 32),
                       UINT32_MAX);
  });
  auto ReadPointer = [&](size_t Offset) {
    return [&, Offset](IRBuilder<> &B, CallInst &) {
      return B.CreateIntToPtr(ReadWord(B, Offset / sizeof(uint64_t)),
                              B.getPtrTy());
    };
  };
  replaceCalls(M, Primitive::PrintfBuffer,
               ReadPointer(offsetof(LaunchState, PrintfBuffer)));
  replaceCalls(M, Primitive::GridCounter,
               ReadPointer(offsetof(LaunchState, GridCounter)));
  if (!Copy)
    return;

  // The optimiser took these primitives for constants.
  for (Function &F : M)
    if (!F.isDeclaration())
      F.removeFnAttr(Attribute::Memory);

  // Every work item stores the same bytes, so none needs to wait for another.
  for (Entry &E : Entries) {
    if (none_of(Readers, [&](auto *F) { return E.Reaches.contains(F); }))
      continue;
    IRBuilder<> B(M.getContext());
    B.SetInsertPointPastAllocas(E.Kernel);
    B.CreateStore(getStateParameter(*E.Kernel), Copy);
    E.Reaches.insert(Copy);
  }
}

} // namespace zep::cuda
