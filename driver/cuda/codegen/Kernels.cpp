//===- Kernels.cpp - Entries, work items and sub-groups -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CUDAPasses.h"
#include "Reachability.h"
#include "Symbols.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using zep::compiler::getDimension, zep::compiler::Primitive;

namespace zep::cuda {
namespace {

/// A kernel takes its LaunchState as one vector of this many 64-bit words.
constexpr unsigned StateWords = sizeof(LaunchState) / sizeof(uint64_t);
Type *getStateType(LLVMContext &Context) {
  return FixedVectorType::get(Type::getInt64Ty(Context), StateWords);
}

/// The primitives that read a special register, which Dim chooses.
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

/// The primitives that become one intrinsic. The intrinsic takes the
/// primitive's operands, and then Extra if there is one.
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

Argument *getStateParameter(Function &Kernel) {
  assert(isPTXEntry(Kernel) && !Kernel.arg_empty() &&
         "cuda-lower-kernels has added the parameter");
  return Kernel.getArg(Kernel.arg_size() - 1);
}

void lowerKernel(Function *Old) {
  Module &M = *Old->getParent();
  LLVMContext &Context = M.getContext();
  auto IsLocal = [&](unsigned I) {
    return Old->getArg(I)->hasAttribute(compiler::LocalAttribute);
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
  if (auto [X, Y, Z] = compiler::getRequiredGroupSize(*New);
      X && uint64_t(X) * Y * Z <= compiler::MaxGroupSize)
    New->addFnAttr("nvvm.reqntid",
                   utostr(X) + "," + utostr(Y) + "," + utostr(Z));
  // With this bound, ptxas limits the registers so that such a group fits.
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

} // namespace

void lowerKernels(Module &M) {
  for (Function *Kernel :
       to_vector(make_pointer_range(make_filter_range(M, compiler::isKernel))))
    lowerKernel(Kernel);
}

void checkNullCalls(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isIndirectCall())
      Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    IRBuilder<> B(Call);
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateIsNull(Call->getCalledOperand()), Call->getIterator(),
        /*Unreachable=*/true));
    B.CreateCall(compiler::declarePrimitive(*F.getParent(), Primitive::Trap));
  }
}

void lowerPrimitives(Module &M) {
  for (const auto &Row : Geometry)
    replaceCalls(M, Row.Id, [&](IRBuilderBase &B, CallInst &Call) {
      return B.CreateIntrinsic(Row.Registers[getDimension(Call)], {});
    });
  for (const auto &Row : Operations)
    replaceCalls(M, Row.Id, [&](IRBuilderBase &B, CallInst &Call) {
      SmallVector<Value *, 4> Operands(Call.args());
      if (Row.Extra)
        Operands.push_back(B.getInt32(*Row.Extra));
      return B.CreateIntrinsic(Row.Replacement, Operands);
    });
  replaceCalls(M, Primitive::SubgroupSize, [](IRBuilderBase &B, CallInst &) {
    return B.getInt32(WarpSize);
  });
  replaceCalls(M, Primitive::Nanoseconds, [](IRBuilderBase &B, CallInst &) {
    return B.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_globaltimer, {});
  });
  replaceCalls(M, Primitive::Trap, [](IRBuilderBase &B, CallInst &) {
    // The fence lets the host see what the work item has just printed.
    B.CreateFence(AtomicOrdering::SequentiallyConsistent);
    return B.CreateIntrinsic(Intrinsic::trap, {});
  });
}

void publishFunctions(Module &M) {
  for (Function &F : M)
    if (F.hasFnAttribute(compiler::ExportedAttribute))
      new GlobalVariable(M, F.getType(), /*isConstant=*/true,
                         GlobalValue::ExternalLinkage, &F,
                         FunctionAddressPrefix + F.getName(), nullptr,
                         GlobalValue::NotThreadLocal, compiler::GlobalSpace);
}

void lowerLaunchState(Module &M) {
  // A function cannot see its kernel's parameters. So a function that was not
  // inlined reads a copy of the LaunchState in shared memory.
  Type *StateType = getStateType(M.getContext());
  GlobalVariable *Copy = nullptr;
  auto ReadWord = [&](IRBuilderBase &B, uint64_t Index) -> Value * {
    Function *F = B.GetInsertBlock()->getParent();
    if (isPTXEntry(*F))
      return B.CreateExtractElement(getStateParameter(*F), Index);
    if (!Copy)
      Copy = new GlobalVariable(M, StateType, false, Function::InternalLinkage,
                                UndefValue::get(StateType), "zep_launch_state",
                                nullptr, GlobalValue::NotThreadLocal,
                                compiler::LocalSpace);
    return B.CreateLoad(B.getInt64Ty(),
                        B.CreateConstGEP1_64(B.getInt64Ty(), Copy, Index));
  };
  replaceCalls(
      M, Primitive::GlobalOffset, [&](IRBuilderBase &B, CallInst &Call) {
        uint64_t Dim = getDimension(Call);
        return B.CreateAnd(B.CreateLShr(ReadWord(B, Dim / 2), Dim % 2 * 32),
                           UINT32_MAX);
      });
  replaceCalls(M, Primitive::ClockMHz, [&](IRBuilderBase &B, CallInst &) {
    constexpr size_t Offset = offsetof(LaunchState, ClockMHz);
    return B.CreateTrunc(B.CreateLShr(ReadWord(B, Offset / 8), Offset % 8 * 8),
                         B.getInt32Ty());
  });
  auto ReadPointer = [&](size_t Offset) {
    return [&, Offset](IRBuilderBase &B, CallInst &) {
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

  // The optimiser took these primitives for constants, and so inferred memory
  // effects that the loads of the copy violate.
  for (Function &F : M)
    if (!F.isDeclaration())
      F.removeFnAttr(Attribute::Memory);

  // Every work item stores the same bytes, so none needs to wait for another.
  compiler::Reachability Graph(M, /*FollowInitializers=*/true);
  for (Function &Kernel : make_filter_range(M, isPTXEntry))
    if (Graph.from(Kernel).contains(Copy)) {
      IRBuilder<> B(M.getContext());
      B.SetInsertPointPastAllocas(&Kernel);
      B.CreateStore(getStateParameter(Kernel), Copy);
    }
}

void limitVectorizers(Function &F) {
  constexpr size_t MaxPhiOperands = 1024;
  for (BasicBlock &Block : F) {
    size_t Operands = 0;
    for (PHINode &Phi : Block.phis())
      Operands += Phi.getNumIncomingValues();
    // Despite its name, this is the attribute that all vectorisers obey.
    if (Operands > MaxPhiOperands)
      F.addFnAttr(Attribute::NoImplicitFloat);
  }
}

} // namespace zep::cuda
