//===- Retarget.cpp - From flang's GPU to spirv64-intel -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang cannot compile for SPIR-V, so offload-fc has it compile for an NVIDIA
// GPU. Little in that IR is particular to the GPU, as long as no pass of LLVM
// has run on it.
//
//===----------------------------------------------------------------------===//

#include "FortranIRPasses.h"
#include "IRUtils.h"

#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Gives a kernel without `thread_limit` the bound that clang gives it, by
/// which the link step knows that the size of a team is its to choose. If a
/// clause has flang's number, the host still passes that with each launch.
void useClangsThreadLimit(GlobalVariable &Environment) {
  constexpr unsigned MaxThreads = 4, FlangsLimit = 128, ClangsLimit = 256;
  Constant *Fields = Environment.getInitializer();
  auto *Limit = cast<ConstantInt>(
      Fields->getAggregateElement(0U)->getAggregateElement(MaxThreads));
  if (Limit->equalsInt(FlangsLimit))
    Environment.setInitializer(ConstantFoldInsertValueInstruction(
        Fields, ConstantInt::get(Limit->getType(), ClangsLimit),
        {0, MaxThreads}));
}

/// flang writes a list of used symbols for each kernel, under names that LLVM
/// does not know. The lists mostly hold variables that no runtime of ours
/// reads.
void mergeUsedLists(Module &M) {
  SmallVector<GlobalValue *> Used;
  for (GlobalVariable &List : make_early_inc_range(M.globals())) {
    if (!List.getName().starts_with("llvm.compiler.used"))
      continue;
    for (Value *Entry : List.getInitializer()->operand_values())
      Used.push_back(cast<GlobalValue>(Entry->stripPointerCasts()));
    List.eraseFromParent();
  }
  erase_if(Used, [](GlobalValue *Symbol) {
    return Symbol->getName().ends_with("_exec_mode");
  });
  appendToCompilerUsed(M, Used);
  for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
    Variable.removeDeadConstantUsers();
    if (Variable.getName().starts_with("__omp_offloading_") &&
        Variable.getName().ends_with("_exec_mode") && Variable.use_empty())
      Variable.eraseFromParent();
  }
}

/// flang stores each parameter of a kernel in a variable. It loads an address
/// from there again, but takes the variable itself for a scalar.
bool isScalar(const Argument &Parameter) {
  auto *Store = Parameter.hasOneUse()
                    ? dyn_cast<StoreInst>(Parameter.user_back())
                    : nullptr;
  return Store && Parameter.getType()->isPointerTy() &&
         isa<AllocaInst>(Store->getPointerOperand()) &&
         none_of(Store->getPointerOperand()->users(), [](const User *U) {
           return isa<LoadInst>(U) && U->getType()->isPointerTy();
         });
}

/// Whether flang's tag for alias analysis says that \p Access is to the
/// descriptor of an array.
bool accessesDescriptor(const Instruction &Access) {
  MDNode *Tag = Access.getMetadata(LLVMContext::MD_tbaa);
  auto *Name = dyn_cast_if_present<MDString>(
      Tag ? cast<MDNode>(Tag->getOperand(1))->getOperand(0).get() : nullptr);
  return Name && Name->getString() == "descriptor member";
}

} // namespace

/// flang declares all parameters of a kernel as pointers. The link step traces
/// thread counts through integers only, and passes those more cheaply.
void passScalarsAsIntegers(Module &M) {
  for (Function *Old : to_vector(make_pointer_range(M))) {
    if (!isKernel(*Old) || none_of(Old->args(), isScalar))
      continue;
    SmallVector<Type *> Types;
    for (Argument &Parameter : Old->args())
      Types.push_back(isScalar(Parameter) ? Type::getInt64Ty(M.getContext())
                                          : Parameter.getType());
    Function *New =
        Function::Create(FunctionType::get(Old->getReturnType(), Types, false),
                         Old->getLinkage());
    M.getFunctionList().insert(Old->getIterator(), New);
    New->takeName(Old);
    New->copyAttributesFrom(Old);
    New->copyMetadata(Old, 0);
    New->splice(New->end(), Old);
    for (auto [From, To] : zip_equal(Old->args(), New->args()))
      for (Use &U : make_early_inc_range(From.uses()))
        U.set(&To);
    Old->replaceAllUsesWith(New);
    Old->eraseFromParent();
  }
}

/// flang copies a descriptor before each use, and gives the copy no alignment.
/// A GPU would then read it byte by byte.
void alignDescriptors(Module &M) {
  for (MemCpyInst *Copy : collect<MemCpyInst>(M))
    if (accessesDescriptor(*Copy)) {
      Copy->setDestAlignment(Align::Of<uint64_t>());
      Copy->setSourceAlignment(Align::Of<uint64_t>());
    }
}

/// A map of a `declare target link` variable sets a pointer to its storage.
/// flang's regions follow that, but its procedures use a variable of their own.
void followLinks(Module &M) {
  for (GlobalVariable &Pointer : M.globals()) {
    StringRef Name = Pointer.getName();
    GlobalVariable *Variable = Name.consume_back("_decl_tgt_ref_ptr")
                                   ? M.getNamedGlobal(Name)
                                   : nullptr;
    if (!Variable)
      continue;
    convertUsersOfConstantsToInstructions({Variable});
    DenseMap<Function *, Value *> Addresses;
    for (Use &U : make_early_inc_range(Variable->uses())) {
      auto *User = dyn_cast<Instruction>(U.getUser());
      if (!User)
        continue;
      Value *&Address = Addresses[User->getFunction()];
      if (!Address)
        Address = IRBuilder<>(&User->getFunction()->front().front())
                      .CreateLoad(Variable->getType(), &Pointer);
      U.set(Address);
    }
  }
}

/// Leaves the data layout to omp-flatten-pointers.
void retargetFortran(Module &M) {
  M.setTargetTriple(Triple("spirv64-intel"));
  mergeUsedLists(M);
  for (Function &F : M)
    if (F.getCallingConv() == CallingConv::PTX_Kernel)
      F.setCallingConv(CallingConv::SPIR_KERNEL);
  for (CallInst *Start : callsOf(M, "__kmpc_target_init"))
    useClangsThreadLimit(
        *cast<GlobalVariable>(Start->getArgOperand(0)->stripPointerCasts()));
}

} // namespace offload::link
