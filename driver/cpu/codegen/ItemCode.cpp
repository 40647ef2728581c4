//===- ItemCode.cpp - Code for one work item ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"
#include "CallGraph.h"
#include "Kernel.h"

#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;
using zep::compiler::ArgumentInfo, zep::compiler::ArgumentKind,
    zep::compiler::LocalSpace;

namespace zep::cpu {

static_assert(MaxGroupSize <= compiler::MaxGroupSize);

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
  // The function now reads the Group, which its memory effects do not allow
  // for.
  AttributeSet Effects =
      List.getFnAttrs().removeAttribute(Context, Attribute::Memory);
  return AttributeList::get(Context, Effects, List.getRetAttrs(), Params);
}

SmallVector<Value *> leadingArguments(Function &F) {
  return to_vector_of<Value *>(make_pointer_range(
      make_range(F.arg_begin(), F.getArg(ArgumentsParam - 1) + 1)));
}

Value *loadPointer(IRBuilderBase &B, uint64_t Offset) {
  return loadGroupField(B, B.getPtrTy(), Offset);
}

void createItemFunction(Function *Body, const DataLayout &Neutral) {
  assert(Body->arg_size() >= ArgumentsParam &&
         "cpu-add-item-parameters has run");
  Module &M = *Body->getParent();
  LLVMContext &Context = M.getContext();
  Body->setLinkage(Function::InternalLinkage);
  Body->removeFnAttr(Attribute::NoInline);
  Body->addFnAttr(Attribute::AlwaysInline);

  SmallVector<Type *> Params = leadingTypes(Context);
  Params.append(2, PointerType::getUnqual(Context));
  Params.push_back(Type::getInt64Ty(Context));
  Function *Item = Function::Create(
      FunctionType::get(Type::getVoidTy(Context), Params, false),
      Function::ExternalLinkage, Body->getName() + EntrySuffix, M);
  Item->setAttributes(withLeadingParams(Context, Body->getAttributes(), 0));
  Item->removeFnAttr(Attribute::AlwaysInline);

  IRBuilder<> B(BasicBlock::Create(Context, "", Item));
  SmallVector<Value *> Operands = leadingArguments(*Item);
  uint64_t Offset = 0;
  for (llvm::Argument &Param : drop_begin(Body->args(), ArgumentsParam)) {
    ArgumentInfo Argument = compiler::describeArgument(Param, Neutral);
    Offset = alignTo(Offset, Argument.Alignment);
    Value *V = B.CreateInBoundsPtrAdd(Item->getArg(ArgumentsParam),
                                      B.getInt64(Offset));
    if (Argument.Kind == ArgumentKind::Local)
      V = B.CreateInBoundsPtrAdd(loadPointer(B, offsetof(Group, Local)),
                                 B.CreateLoad(B.getInt64Ty(), V));
    else if (!Param.hasByValAttr())
      V = B.CreateAlignedLoad(Param.getType(), V,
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
}

} // namespace

void allowInlining(Module &M) {
  for (Function &F : M)
    if (F.hasOneUse())
      F.removeFnAttr(Attribute::NoInline);
}

void addItemParameters(Module &M) {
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

Error createItemFunctions(Module &M) {
  const DataLayout Neutral(compiler::NeutralDataLayout);
  for (Function *Kernel : to_vector(
           make_pointer_range(make_filter_range(M, compiler::isKernel)))) {
    if (!is_contained(SubgroupSizes, getSubgroupSize(*Kernel)))
      return createStringError("kernel '" + compiler::getSourceName(*Kernel) +
                               "' requires sub-groups of " +
                               Twine(getSubgroupSize(*Kernel)) +
                               " items; this device has 8, 16 and 32");
    createItemFunction(Kernel, Neutral);
  }
  return Error::success();
}

void placeLocalVariables(Module &M) {
  CallGraph Calls(M);
  for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
    if (Variable.getAddressSpace() != LocalSpace)
      continue;
    convertUsersOfConstantsToInstructions(&Variable);
    Variable.removeDeadConstantUsers();
    SmallVector<Function *> Users;
    for (User *U : Variable.users())
      Users.push_back(cast<Instruction>(U)->getFunction());
    SmallVector<Function *> Owners;
    uint64_t Offset = 0;
    for (Function *F : Calls.reaching(Users))
      if (F && isEntry(*F)) {
        Owners.push_back(F);
        Offset = std::max(Offset, getNumber(*F, LocalBytesAttribute));
      }
    // Start on a cache line, so that vector accesses do not straddle two lines.
    Offset = alignTo(
        Offset,
        std::max(Align(64), M.getDataLayout().getPreferredAlign(&Variable)));
    for (Function *Entry : Owners)
      setNumber(
          *Entry, LocalBytesAttribute,
          Offset + M.getDataLayout().getTypeAllocSize(Variable.getValueType()));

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

void lowerQueries(Module &M) {
  auto Lower = [&](Primitive P, auto Build) { replaceCalls(M, P, Build); };
  auto Field = [&](uint64_t Offset) {
    return [=](IRBuilderBase &B, CallInst &Call) {
      Type *Ty = Call.getType();
      uint64_t Skip = Call.arg_empty() ? 0
                                       : compiler::getDimension(Call) *
                                             Ty->getIntegerBitWidth() / 8;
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
    return Call.getFunction()->getArg(LocalIdParam +
                                      compiler::getDimension(Call));
  });
  Lower(Primitive::LocalSize, [&](IRBuilderBase &B, CallInst &Call) {
    return loadGroupSize(B, compiler::getDimension(Call));
  });
  Lower(Primitive::GroupId, Field(offsetof(Group, Id)));
  Lower(Primitive::GroupCount, Field(offsetof(Group, Count)));
  Lower(Primitive::GlobalOffset, Field(offsetof(Group, GlobalOffset)));
  Lower(Primitive::PrintfBuffer, Field(offsetof(Group, PrintfBuffer)));
  Lower(Primitive::GridCounter, Field(offsetof(Group, GridCounter)));
  Lower(Primitive::ClockMHz, Field(offsetof(Group, ClockMHz)));
  Lower(Primitive::Nanoseconds, [](IRBuilderBase &B, CallInst &) {
    return callService(B, Service::Clock);
  });
  Lower(Primitive::IsLocal,
        Within(offsetof(Group, Local), offsetof(Group, LocalEnd)));
  Lower(Primitive::IsPrivate,
        Within(offsetof(Group, Private), offsetof(Group, PrivateEnd)));
  Lower(Primitive::Trap, [](IRBuilderBase &B, CallInst &) {
    callFail(B, Fault::Trap);
    return nullptr;
  });
  // Kernels may share a function, so the size is constant only if all agree.
  if (all_of(findEntries(M), [](const Function *Entry) {
        return getSubgroupSize(*Entry) == DefaultSubgroupSize;
      }))
    Lower(Primitive::SubgroupSize, [](IRBuilderBase &B, CallInst &) {
      return B.getInt32(DefaultSubgroupSize);
    });
  Lower(Primitive::SubgroupSize, Field(offsetof(Group, SubgroupSize)));
}

void foldSizes(Function &F) {
  if (!isEntry(F))
    return;
  // The known fields of the Group, by their offsets.
  SmallDenseMap<uint64_t, uint64_t> Known{
      {offsetof(Group, SubgroupSize), getSubgroupSize(F)}};
  if (auto Size = compiler::getRequiredGroupSize(F); Size[0])
    for (unsigned Dim = 0; Dim < 3; ++Dim)
      Known[offsetof(Group, Size) + 4 * Dim] = Size[Dim];
  for (Instruction &I : instructions(F)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    APInt Offset(64, 0);
    if (Load &&
        Load->getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(
            I.getDataLayout(), Offset) == F.getArg(GroupParam))
      if (uint64_t Value = Known.lookup(Offset.getZExtValue()))
        I.replaceAllUsesWith(ConstantInt::get(I.getType(), Value));
  }
}

} // namespace zep::cpu
