//===- ItemCode.cpp - Code for one work item ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ItemCode.h"

#include "CallGraph.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;
using zep::compiler::ArgumentInfo, zep::compiler::ArgumentKind,
    zep::compiler::FunctionInfo, zep::compiler::KernelInfo,
    zep::compiler::LocalSpace, zep::compiler::ProgramInfo;

namespace zep::cpu {

static_assert(MaxGroupSize <= compiler::MaxGroupSize);

static Function &currentFunction(IRBuilderBase &B) {
  return *B.GetInsertBlock()->getParent();
}

LoadInst *loadGroupField(IRBuilderBase &B, Type *Ty, uint64_t Offset) {
  LoadInst *Load = B.CreateLoad(
      Ty, B.CreateInBoundsPtrAdd(currentFunction(B).getArg(GroupParam),
                                 B.getInt64(Offset)));
  Load->setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(B.getContext(), {}));
  return Load;
}

Value *loadGroupSize(IRBuilderBase &B, unsigned Dim) {
  LoadInst *Size =
      loadGroupField(B, B.getInt32Ty(), offsetof(Group, Size) + 4 * Dim);
  Size->setMetadata(
      LLVMContext::MD_range,
      MDBuilder(B.getContext())
          .createRange(APInt(32, 1), APInt(32, MaxGroupSize + 1)));
  return Size;
}

bool isGroupConstant(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple())
    return false;
  const auto *Base = dyn_cast<Argument>(
      Load->getPointerOperand()->stripInBoundsConstantOffsets());
  return Base &&
         (Base->getArgNo() == GroupParam || Base->getArgNo() == ArgumentsParam);
}

bool isCallTo(const Instruction &I, const Function *Callee) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand() == Callee;
}

SmallVector<CallInst *> findCalls(Module &M, Primitive P) {
  SmallVector<CallInst *> Calls;
  if (Function *Callee = findPrimitive(M, P))
    for (User *U : Callee->users())
      Calls.push_back(cast<CallInst>(U));
  return Calls;
}

SmallVector<CallInst *> findCalls(Function &F, Primitive P) {
  SmallVector<CallInst *> Calls;
  if (Function *Callee = findPrimitive(*F.getParent(), P))
    for (Instruction &I : instructions(F))
      if (isCallTo(I, Callee))
        Calls.push_back(cast<CallInst>(&I));
  return Calls;
}

void replaceCall(CallInst *Call, function_ref<Value *(IRBuilderBase &)> Build) {
  IRBuilder<> B(Call);
  Value *Result = Build(B);
  if (!Call->getType()->isVoidTy())
    Call->replaceAllUsesWith(Result);
  Call->eraseFromParent();
}

Function *findService(const Module &M, Service S) {
  return M.getFunction(ServiceNames[size_t(S)]);
}

CallInst *callService(IRBuilderBase &B, Service S, ArrayRef<Value *> Operands) {
  bool Returns =
      is_contained({Service::Shuffle, Service::Ballot, Service::Converge}, S);
  auto *Ty = FunctionType::get(
      Returns ? B.getInt32Ty() : B.getVoidTy(),
      to_vector(map_range(Operands, [](Value *V) { return V->getType(); })),
      false);
  CallInst *Call =
      B.CreateCall(currentFunction(B).getParent()->getOrInsertFunction(
                       ServiceNames[size_t(S)], Ty),
                   Operands);
  Call->getCalledFunction()->setDoesNotThrow();
  return Call;
}

void callFail(IRBuilderBase &B, Fault Cause) {
  Function *Fail = callService(B, Service::Fail, B.getInt32(uint32_t(Cause)))
                       ->getCalledFunction();
  Fail->setDoesNotReturn();
  Fail->addFnAttr(Attribute::Cold);
}

namespace {

SmallVector<Type *> leadingTypes(LLVMContext &Context) {
  Type *Id = Type::getInt32Ty(Context);
  return {PointerType::getUnqual(Context), Id, Id, Id};
}

FunctionType *withLeadingParams(FunctionType *Ty) {
  SmallVector<Type *> Params = leadingTypes(Ty->getContext());
  append_range(Params, Ty->params());
  return FunctionType::get(Ty->getReturnType(), Params, Ty->isVarArg());
}

AttributeList withLeadingParams(LLVMContext &Context, AttributeList List,
                                unsigned Count) {
  AttrBuilder State(Context), Id(Context);
  State.addDereferenceableAttr(sizeof(Group)).addAlignmentAttr(alignof(Group));
  Id.addRangeAttr(ConstantRange(APInt(32, 0), APInt(32, MaxGroupSize)));
  SmallVector<AttributeSet> Params{AttributeSet::get(Context, State)};
  Params.append(3, AttributeSet::get(Context, Id));
  for (unsigned I = 0; I < Count; ++I)
    Params.push_back(List.getParamAttrs(I));
  // Reading the Group is an effect that the function did not have.
  AttributeSet Effects =
      List.getFnAttrs().removeAttribute(Context, Attribute::Memory);
  return AttributeList::get(Context, Effects, List.getRetAttrs(), Params);
}

SmallVector<Value *> leadingArguments(Function &F) {
  return to_vector_of<Value *>(make_pointer_range(
      make_range(F.arg_begin(), F.getArg(ArgumentsParam - 1) + 1)));
}

void addLeadingParams(Module &M) {
  LLVMContext &Context = M.getContext();
  for (Function *Old : to_vector(make_pointer_range(M))) {
    if (Old->isDeclaration())
      continue;
    Function *New = Function::Create(withLeadingParams(Old->getFunctionType()),
                                     Old->getLinkage(), "", M);
    New->setCallingConv(Old->getCallingConv());
    New->setAttributes(
        withLeadingParams(Context, Old->getAttributes(), Old->arg_size()));
    New->takeName(Old);
    New->splice(New->begin(), Old);
    for (Argument &Param : Old->args())
      Param.replaceAllUsesWith(New->getArg(ArgumentsParam + Param.getArgNo()));
    Old->replaceAllUsesWith(New);
    Old->eraseFromParent();
  }

  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || (Call->getCalledFunction() &&
                    Call->getCalledFunction()->isDeclaration()))
        continue;
      replaceCall(Call, [&](IRBuilderBase &B) {
        SmallVector<Value *> Operands = leadingArguments(F);
        append_range(Operands, Call->args());
        CallInst *New = B.CreateCall(withLeadingParams(Call->getFunctionType()),
                                     Call->getCalledOperand(), Operands);
        New->setCallingConv(Call->getCallingConv());
        New->setAttributes(withLeadingParams(Context, Call->getAttributes(),
                                             Call->arg_size()));
        return New;
      });
    }
}

Value *loadPointer(IRBuilderBase &B, uint64_t Offset) {
  return loadGroupField(B, B.getPtrTy(), Offset);
}

Function *createItemFunction(Module &M, const KernelInfo &Info) {
  LLVMContext &Context = M.getContext();
  Function *Body = M.getFunction(Info.Symbol);
  Body->setLinkage(Function::InternalLinkage);
  Body->removeFnAttr(Attribute::NoInline);
  Body->addFnAttr(Attribute::AlwaysInline);

  SmallVector<Type *> Params = leadingTypes(Context);
  Params.append(2, PointerType::getUnqual(Context));
  Params.push_back(Type::getInt64Ty(Context));
  Function *Item = Function::Create(
      FunctionType::get(Type::getVoidTy(Context), Params, false),
      Function::ExternalLinkage, Info.Symbol + EntrySuffix, M);
  Item->setAttributes(withLeadingParams(Context, Body->getAttributes(), 0));
  Item->removeFnAttr(Attribute::AlwaysInline);

  IRBuilder<> B(BasicBlock::Create(Context, "", Item));
  SmallVector<Value *> Operands = leadingArguments(*Item);
  uint64_t Offset = 0;
  for (const ArgumentInfo &Argument : Info.Arguments) {
    Offset = alignTo(Offset, Argument.Alignment);
    llvm::Argument *Param = Body->getArg(Operands.size());
    Value *V = B.CreateInBoundsPtrAdd(Item->getArg(ArgumentsParam),
                                      B.getInt64(Offset));
    if (Argument.Kind == ArgumentKind::Local)
      V = B.CreateInBoundsPtrAdd(loadPointer(B, offsetof(Group, Local)),
                                 B.CreateLoad(B.getInt64Ty(), V));
    else if (!Param->hasByValAttr())
      V = B.CreateAlignedLoad(Param->getType(), V,
                              commonAlignment(Align(BlockAlignment), Offset));
    Operands.push_back(V);
    Offset += Argument.Size;
  }
  B.CreateCall(Body, Operands)
      ->setAttributes(Body->getAttributes().removeFnAttributes(Context));
  B.CreateRetVoid();
  if (Offset)
    Item->addDereferenceableParamAttr(ArgumentsParam, Offset);
  Item->addParamAttr(ArgumentsParam, Attribute::getWithAlignment(
                                         Context, Align(BlockAlignment)));
  return Item;
}

/// Gives each variable the first offset that is free in all kernels that can
/// reach it, so that a function that they share needs no table.
void placeLocalVariables(Module &M, MutableArrayRef<Kernel> Kernels) {
  CallGraph Calls(M);
  DenseMap<Function *, Kernel *> KernelOf;
  for (Kernel &K : Kernels)
    KernelOf[K.Entry] = &K;

  for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
    if (Variable.getAddressSpace() != LocalSpace)
      continue;
    convertUsersOfConstantsToInstructions(&Variable);
    Variable.removeDeadConstantUsers();
    SmallVector<Function *> Users;
    for (User *U : Variable.users())
      Users.push_back(cast<Instruction>(U)->getFunction());
    SmallVector<Kernel *> Owners;
    uint64_t Offset = 0;
    for (Function *F : Calls.reaching(Users))
      if (Kernel *K = KernelOf.lookup(F)) {
        Owners.push_back(K);
        Offset = std::max(Offset, K->Plan.LocalBytes);
      }
    // No vector of a row should straddle two cache lines.
    Offset = alignTo(
        Offset,
        std::max(Align(64), M.getDataLayout().getPreferredAlign(&Variable)));
    for (Kernel *K : Owners)
      K->Plan.LocalBytes =
          Offset + M.getDataLayout().getTypeAllocSize(Variable.getValueType());

    for (User *U : make_early_inc_range(Variable.users())) {
      auto *Cast = cast<AddrSpaceCastInst>(U);
      IRBuilder<> B(Cast);
      Cast->replaceAllUsesWith(B.CreateInBoundsPtrAdd(
          loadPointer(B, offsetof(Group, Local)), B.getInt64(Offset)));
      Cast->eraseFromParent();
    }
    Variable.eraseFromParent();
  }
}

void lowerQueries(Module &M, ArrayRef<Kernel> Kernels) {
  auto Lower = [&](Primitive P, auto Build) {
    for (CallInst *Call : findCalls(M, P))
      replaceCall(Call,
                  [&](IRBuilderBase &B) -> Value * { return Build(B, *Call); });
  };
  auto Dim = [](CallInst &Call) {
    return cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue();
  };
  auto Field = [&](uint64_t Offset) {
    return [=](IRBuilderBase &B, CallInst &Call) {
      Type *Ty = Call.getType();
      uint64_t Skip =
          Call.arg_empty() ? 0 : Dim(Call) * Ty->getIntegerBitWidth() / 8;
      return loadGroupField(B, Ty, Offset + Skip);
    };
  };
  auto Within = [](uint64_t Begin, uint64_t End) {
    return [=](IRBuilderBase &B, CallInst &Call) {
      Value *Pointer = Call.getArgOperand(0);
      Value *Above = B.CreateICmpUGE(Pointer, loadPointer(B, Begin));
      return B.CreateAnd(Above, B.CreateICmpULE(Pointer, loadPointer(B, End)));
    };
  };

  Lower(Primitive::LocalId, [&](IRBuilderBase &, CallInst &Call) {
    return Call.getFunction()->getArg(LocalIdParam + Dim(Call));
  });
  Lower(Primitive::LocalSize, [&](IRBuilderBase &B, CallInst &Call) {
    return loadGroupSize(B, Dim(Call));
  });
  Lower(Primitive::GroupId, Field(offsetof(Group, Id)));
  Lower(Primitive::GroupCount, Field(offsetof(Group, Count)));
  Lower(Primitive::GlobalOffset, Field(offsetof(Group, GlobalOffset)));
  Lower(Primitive::PrintfBuffer, Field(offsetof(Group, PrintfBuffer)));
  Lower(Primitive::GridCounter, Field(offsetof(Group, GridCounter)));
  Lower(Primitive::IsLocal,
        Within(offsetof(Group, Local), offsetof(Group, LocalEnd)));
  Lower(Primitive::IsPrivate,
        Within(offsetof(Group, Private), offsetof(Group, PrivateEnd)));
  Lower(Primitive::Trap, [](IRBuilderBase &B, CallInst &) {
    callFail(B, Fault::Trap);
    return nullptr;
  });
  if (all_of(Kernels, [](const Kernel &K) {
        return K.Plan.SubgroupSize == DefaultSubgroupSize;
      }))
    Lower(Primitive::SubgroupSize, [](IRBuilderBase &B, CallInst &) {
      return B.getInt32(DefaultSubgroupSize);
    });
  Lower(Primitive::SubgroupSize, Field(offsetof(Group, SubgroupSize)));
}

} // namespace

std::vector<Kernel> createItemFunctions(Module &M, const ProgramInfo &Program) {
  if (Program.Options.ExportFunctions)
    for (const FunctionInfo &Info : Program.Functions)
      if (Function *F = M.getFunction(Info.Symbol))
        F->addFnAttr(CallGraph::ExportedAttribute);
  // At -O0, clang puts a kernel's body in a noinline function of its own.
  for (Function &F : M)
    if (F.hasOneUse())
      F.removeFnAttr(Attribute::NoInline);
  addLeadingParams(M);
  std::vector<Kernel> Kernels;
  for (const KernelInfo &Info : Program.Kernels) {
    Kernel &K = Kernels.emplace_back(&Info, createItemFunction(M, Info));
    K.Plan.SubgroupSize = Info.RequiredSubgroupSize ? Info.RequiredSubgroupSize
                                                    : DefaultSubgroupSize;
  }
  placeLocalVariables(M, Kernels);
  lowerQueries(M, Kernels);
  return Kernels;
}

void specialize(Kernel &K) {
  SmallDenseMap<uint64_t, uint64_t> Known{
      {offsetof(Group, SubgroupSize), K.Plan.SubgroupSize}};
  if (const auto &Size = K.Info->RequiredGroupSize; Size[0])
    for (unsigned Dim = 0; Dim < 3; ++Dim)
      Known[offsetof(Group, Size) + 4 * Dim] = Size[Dim];
  for (Instruction &I : instructions(*K.Entry)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    APInt Offset(64, 0);
    if (Load &&
        Load->getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(
            I.getDataLayout(), Offset) == K.Entry->getArg(GroupParam))
      if (uint64_t Value = Known.lookup(Offset.getZExtValue()))
        I.replaceAllUsesWith(ConstantInt::get(I.getType(), Value));
  }
}

} // namespace zep::cpu
