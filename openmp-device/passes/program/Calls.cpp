//===- Calls.cpp - Makes every call direct --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Function pointers are an extension of SPIR-V, and cost every kernel of a
// module a call stack. The whole program is in view, so a function's address
// can be a number, and a call through a pointer a switch over those numbers.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "Describe.h"
#include "DeviceRuntime.h"
#include "Exports.h"
#include "OffloadEntries.h"
#include "ProgramPasses.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offload::link {
namespace {

AllocaInst *allocate(Function &F, Type *T) {
  return IRBuilder<>(&F.getEntryBlock().front()).CreateAlloca(T);
}

/// Converts an argument or result \p V for a side that expects the type \p To.
/// A value that cannot be converted becomes zero.
Value *coerce(IRBuilderBase &B, Value *V, Type *To) {
  Type *From = V->getType();
  if (From == To)
    return V;
  if (!From->isIntOrPtrTy() || !To->isIntOrPtrTy())
    return Constant::getNullValue(To);
  if (From->isPointerTy())
    return B.CreatePtrToInt(V, To);
  return To->isPointerTy() ? B.CreateIntToPtr(V, To)
                           : B.CreateZExtOrTrunc(V, To);
}

/// How many words of 8 bytes a variable argument of the type \p T takes. clang
/// passes structs by address.
uint64_t countArgumentWords(const IRBuilderBase &B, Type *T) {
  return divideCeil(B.GetInsertBlock()->getDataLayout().getTypeAllocSize(T), 8);
}

/// Stores variable \p Arguments in an array of words, which is their va_list.
Value *packArguments(IRBuilderBase &B, ArrayRef<Value *> Arguments) {
  SmallVector<uint64_t> Starts{0};
  for (Value *V : Arguments)
    Starts.push_back(Starts.back() + countArgumentWords(B, V->getType()));
  Value *Pack = allocate(*B.GetInsertBlock()->getParent(),
                         ArrayType::get(B.getInt64Ty(), Starts.back() + 1));
  for (auto [V, Start] : zip_first(Arguments, Starts))
    B.CreateAlignedStore(V, B.CreateConstGEP1_64(B.getInt64Ty(), Pack, Start),
                         Align(8));
  return Pack;
}

/// Calls \p Callee with the arguments of \p Call, converted to its parameters.
/// If \p Packs, the callee's last parameter points to the variable arguments.
Value *callLike(IRBuilderBase &B, CallInst &Call, Function &Callee,
                bool Packs = false) {
  SmallVector<Value *> Arguments;
  unsigned Fixed = Callee.arg_size() - Packs;
  for (auto [Index, T] :
       enumerate(Callee.getFunctionType()->params().take_front(Fixed)))
    Arguments.push_back(Index < Call.arg_size()
                            ? coerce(B, Call.getArgOperand(Index), T)
                            : Constant::getNullValue(T));
  SmallVector<Value *> Rest(
      drop_begin(Call.args(), std::min(Fixed, Call.arg_size())));
  if (Packs) {
    Arguments.push_back(packArguments(B, Rest));
  } else if (Callee.isVarArg()) {
    append_range(Arguments, Rest);
  }
  Value *Result = B.CreateCall(&Callee, Arguments);
  return Call.getType()->isVoidTy() ? nullptr
                                    : coerce(B, Result, Call.getType());
}

/// Whether \p Call can reach \p F, as far as their types tell.
bool suits(const CallInst &Call, const Function &F) {
  auto Same = [](Type *A, Type *B) {
    auto IsWord = [](Type *T) {
      return T->isPointerTy() || T->isIntegerTy(64);
    };
    return A == B || (IsWord(A) && IsWord(B));
  };
  if (F.isVarArg() ? Call.arg_size() < F.arg_size()
                   : Call.arg_size() != F.arg_size())
    return false;
  return (Call.getType()->isVoidTy() ||
          Same(Call.getType(), F.getReturnType())) &&
         all_of(F.args(), [&](const Argument &Parameter) {
           return Same(Parameter.getType(),
                       Call.getArgOperand(Parameter.getArgNo())->getType());
         });
}

/// Whether the structs that \p Call passes by value have the sizes of \p F's.
bool copiesSuit(const CallInst &Call, const Function &F) {
  auto Size = [&](AttributeList Attributes, unsigned Index) -> uint64_t {
    Type *T = Attributes.getParamByValType(Index);
    return T ? F.getDataLayout().getTypeAllocSize(T) : 0;
  };
  return all_of(seq<unsigned>(F.arg_size()), [&](unsigned Index) {
    uint64_t Passed = Size(Call.getAttributes(), Index),
             Taken = Size(F.getAttributes(), Index);
    return !Passed || !Taken || Passed == Taken;
  });
}

/// Whether the indirect \p Call can reach \p F, should its address be taken.
bool mayReach(const CallInst &Call, Function &F) {
  MDNode *Virtual = Call.getMetadata(LLVMContext::MD_callees);
  return suits(Call, F) && (!Virtual || is_contained(Virtual->operands(),
                                                     ValueAsMetadata::get(&F)));
}

using NumberMap = MapVector<Function *, ConstantInt *>;

/// Replaces each address of a function by a number. The number is a hash of the
/// name, so that an object made by one image still works in another image that
/// has its virtual functions. It is even, because a pointer to a member
/// function uses the lowest bit, and too large to be an address on the host.
NumberMap numberFunctions(Module &M) {
  NumberMap Numbers;
  DenseSet<uint64_t> Taken;
  for (Function &F : M) {
    F.removeDeadConstantUsers();
    auto IsAddress = [](const Use &U) {
      auto *Call = dyn_cast<CallBase>(U.getUser());
      return !Call || !Call->isCallee(&U);
    };
    if (none_of(F.uses(), IsAddress))
      continue;
    StringRef Name = F.getFnAttribute(AddressNameMark).getValueAsString();
    uint64_t Number =
        (xxh3_64bits(Name.empty() ? F.getName() : Name) >> 20 | 1ULL << 44)
        << 12;
    while (!Taken.insert(Number).second)
      Number += 1 << 12;
    Numbers[&F] = ConstantInt::get(Type::getInt64Ty(M.getContext()), Number);
    F.replaceUsesWithIf(ConstantExpr::getIntToPtr(Numbers[&F], F.getType()),
                        IsAddress);
  }
  return Numbers;
}

/// Replaces the indirect \p Call by a switch over the functions that it can
/// reach. If \p Translates, the pointer may be the host's, and is looked up.
void dispatch(CallInst &Call, const NumberMap &Numbers, bool Translates) {
  Module &M = *Call.getModule();
  BasicBlock *Before = Call.getParent();
  BasicBlock *After = Before->splitBasicBlock(&Call);
  Before->getTerminator()->eraseFromParent();
  auto MakeBlock = [&] {
    return BasicBlock::Create(M.getContext(), "", After->getParent(), After);
  };

  IRBuilder<> B(Before);
  MDNode *Virtual = Call.getMetadata(LLVMContext::MD_callees);
  Value *Address = Call.getCalledOperand();
  if (Translates && !Virtual)
    Address = B.CreateCall(
        M.getOrInsertFunction(LookupName, B.getPtrTy(), B.getPtrTy()), Address);
  SwitchInst *Switch =
      B.CreateSwitch(B.CreatePtrToInt(Address, B.getInt64Ty()), MakeBlock());
  B.SetInsertPoint(Switch->getDefaultDest());
  B.CreateCall(M.getOrInsertFunction(BadCallName, B.getVoidTy(), B.getInt1Ty()),
               B.getInt1(Virtual));
  B.CreateUnreachable();

  PHINode *Result =
      Call.getType()->isVoidTy()
          ? nullptr
          : PHINode::Create(Call.getType(), 0, "", After->begin());
  for (auto [F, Number] : Numbers) {
    if (!mayReach(Call, *F))
      continue;
    B.SetInsertPoint(MakeBlock());
    Switch->addCase(Number, B.GetInsertBlock());
    if (Value *V = callLike(B, Call, *F))
      Result->addIncoming(V, B.GetInsertBlock());
    B.CreateBr(After);
  }
  replace(Call, Result);
  if (Result && !Result->getNumIncomingValues())
    replace(*Result, PoisonValue::get(Result->getType()));
}

/// Returns a function of \p Type that does nothing but \p Call. Its parameters
/// are the call's operands: the arguments, and last the function pointer.
Function *outlineCall(CallInst &Call, FunctionType *Type) {
  Function *Dispatcher = Function::Create(Type, GlobalValue::InternalLinkage,
                                          "indirect_call", Call.getModule());
  Dispatcher->addFnAttr(Attribute::NoInline);
  Dispatcher->setConvergent();
  IRBuilder<> B(BasicBlock::Create(Call.getContext(), "", Dispatcher));
  SmallVector<Value *> Operands(make_pointer_range(Dispatcher->args()));
  CallInst *Copy = B.CreateCall(Call.getFunctionType(), Operands.back(),
                                ArrayRef(Operands).drop_back());
  Copy->copyMetadata(Call, LLVMContext::MD_callees);
  B.CreateRet(Copy->getType()->isVoidTy() ? nullptr : Copy);
  return Dispatcher;
}

/// Moves the body of \p F to a function whose last parameter is a va_list.
Function *packVariableArguments(Function &F) {
  IRBuilder<> B(F.getContext());
  SmallVector<Type *> Parameters(F.getFunctionType()->params());
  Parameters.push_back(B.getPtrTy());
  Function *New =
      Function::Create(FunctionType::get(F.getReturnType(), Parameters, false),
                       F.getLinkage(), "", F.getParent());
  New->copyAttributesFrom(&F);
  New->takeName(&F);
  New->splice(New->end(), &F);
  for (auto [From, To] : zip(F.args(), New->args()))
    From.replaceAllUsesWith(&To);
  for (Instruction &I : make_early_inc_range(instructions(New)))
    if (auto *Start = dyn_cast<VAStartInst>(&I)) {
      B.SetInsertPoint(Start);
      replace(I, B.CreateStore(New->getArg(F.arg_size()), Start->getArgList()));
    }
  return New;
}

} // namespace

Error checkSignatures(Module &M) {
  for (CallInst *Call : collect<CallInst>(M)) {
    auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
    if (!Callee || Callee->isDeclaration() ||
        (suits(*Call, *Callee) && copiesSuit(*Call, *Callee)))
      continue;
    // A call without a prototype has a variadic type, whatever the callee's.
    if (Call->getFunctionType() ==
            FunctionType::get(Callee->getReturnType(),
                              Callee->getFunctionType()->params(), true) &&
        !Callee->isVarArg())
      continue;
    std::string Text;
    raw_string_ostream Stream(Text);
    Stream << describe(Origin(*Call)) << " calls " << describe(*Callee);
    if (suits(*Call, *Callee))
      Stream << " with a struct of another size than it takes";
    else
      Stream << " as '" << *Call->getFunctionType() << "', but it is '"
             << *Callee->getFunctionType() << "'";
    return createStringError(
        Text + "; make its declarations agree with its definition");
  }
  return Error::success();
}

void shareIndirectCalls(Module &M) {
  // Below either limit, a switch at each call costs only linear space, and the
  // optimiser can fold it where it knows the pointer.
  constexpr size_t MaxCalls = 4, MaxCallees = 8;
  MapVector<std::pair<FunctionType *, MDNode *>, SmallVector<CallInst *>> Alike;
  for (CallInst *Call : collect<CallInst>(M))
    if (Call->isIndirectCall() && !Call->hasOperandBundles() &&
        !Call->getFunctionType()->isVarArg()) {
      auto Types = map_to_vector(Call->operand_values(),
                                 [](Value *V) { return V->getType(); });
      Alike[{FunctionType::get(Call->getType(), Types, false),
             Call->getMetadata(LLVMContext::MD_callees)}]
          .push_back(Call);
    }
  auto Targets = to_vector(make_filter_range(
      make_pointer_range(M), [](Function *F) { return F->hasAddressTaken(); }));
  // A shared switch can become part of a recursion. The parallel regions behind
  // it could then not be inlined into a kernel, and would get one thread.
  FunctionSet Forking = callersOf(M, {"__omp_rt_enter_alone"});
  if (any_of(Targets,
             [&](Function *F) { return !isKernel(*F) && Forking.contains(F); }))
    return;
  for (auto &[Key, Calls] : Alike) {
    CallInst &First = *Calls.front();
    if (Calls.size() <= MaxCalls || size_t(count_if(Targets, [&](Function *F) {
                                      return mayReach(First, *F);
                                    })) <= MaxCallees)
      continue;
    Function *Dispatcher = outlineCall(First, Key.first);
    for (CallInst *Call : Calls)
      replace(*Call, IRBuilder<>(Call).CreateCall(
                         Dispatcher, to_vector(Call->operand_values())));
  }
}

void makeCallsDirect(Module &M) {
  bool HasIndirectFunctions = hasIndirectFunctions(M);
  NumberMap Numbers = numberFunctions(M);
  for (CallInst *Call : collect<CallInst>(M)) {
    auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
    if (!Callee && !Call->isInlineAsm()) {
      dispatch(*Call, Numbers, HasIndirectFunctions);
    } else if (Callee && !Call->getCalledFunction()) {
      IRBuilder<> B(Call);
      replace(*Call, callLike(B, *Call, *Callee));
    }
  }
  for (StringRef Name : {LookupName, BadCallName})
    if (Function *F = M.getFunction(Name); F && !F->isDeclaration())
      F->setLinkage(GlobalValue::InternalLinkage);
}

void lowerVariableArguments(Module &M) {
  for (Function &F : make_early_inc_range(M)) {
    if (!F.isVarArg() || F.isDeclaration())
      continue;
    Function *New = packVariableArguments(F);
    for (User *U : make_early_inc_range(F.users())) {
      auto &Call = cast<CallInst>(*U);
      IRBuilder<> B(&Call);
      replace(Call, callLike(B, Call, *New, /*Packs=*/true));
    }
    F.eraseFromParent();
  }
  for (Instruction *I : collect<Instruction>(M)) {
    if (!isa<VAArgInst, VACopyInst, VAEndInst>(I))
      continue;
    IRBuilder<> B(I);
    Value *List = I->getOperand(0), *Result = nullptr;
    if (auto *Copy = dyn_cast<VACopyInst>(I)) {
      B.CreateStore(B.CreateLoad(B.getPtrTy(), Copy->getSrc()), List);
    } else if (isa<VAArgInst>(I)) {
      Value *Next = B.CreateLoad(B.getPtrTy(), List);
      Result = B.CreateAlignedLoad(I->getType(), Next, Align(8));
      B.CreateStore(B.CreateConstGEP1_64(B.getInt64Ty(), Next,
                                         countArgumentWords(B, I->getType())),
                    List);
    }
    replace(*I, Result);
  }
}

/// The SPIR-V writer ignores `byval`, so the copy must be explicit.
void copyByValueArguments(Module &M) {
  for (Function &F : M)
    for (Argument &Parameter : F.args()) {
      if (F.isDeclaration() || !Parameter.hasByValAttr())
        continue;
      Type *T = Parameter.getParamByValType();
      Align Alignment = Parameter.getParamAlign().valueOrOne();
      AllocaInst *Copy = allocate(F, T);
      Copy->setAlignment(std::max(Copy->getAlign(), Alignment));
      Parameter.replaceAllUsesWith(Copy);
      IRBuilder<>(Copy->getNextNode())
          .CreateMemCpy(Copy, Alignment, &Parameter, Alignment,
                        M.getDataLayout().getTypeAllocSize(T));
      // With the attribute, inlining would copy the argument a second time.
      Parameter.removeAttr(Attribute::ByVal);
      for (User *Call : F.users())
        cast<CallInst>(Call)->removeParamAttr(Parameter.getArgNo(),
                                              Attribute::ByVal);
    }
}

} // namespace offload::link
