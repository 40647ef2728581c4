//===- RuntimeCalls.cpp - Prepares for Fortran's runtimes -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang describes each derived type in a constant, to which descriptors point.
// In a descriptor that the host has made, that is an address of the host. So
// both sides list their descriptions under the same names, and libomptarget
// pairs them as it pairs virtual tables.
//
//===----------------------------------------------------------------------===//

#include "DeviceRuntime.h"
#include "FortranABI.h"
#include "FortranIRPasses.h"
#include "SourcePlaces.h"

#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace ompabi::fortran;

namespace offload::link {
namespace {

constexpr StringLiteral RuntimePrefix = "_FortranA";

/// The descriptions of the program's own types.
SmallVector<GlobalVariable *> findTypeDescriptions(Module &M) {
  SmallVector<GlobalVariable *> Found;
  for (GlobalVariable &Variable : M.globals())
    if (StringRef Name = Variable.getName();
        Name.starts_with("_Q") && Name.contains("EXdtX") &&
        !Name.starts_with("_QM__fortran") && !Variable.isDeclaration())
      Found.push_back(&Variable);
  return Found;
}

/// \p T if it is the struct of a descriptor, and else null.
StructType *asDescriptor(Type *T) {
  constexpr unsigned HeadMembers = 7;
  auto *Struct = dyn_cast<StructType>(T);
  return Struct && Struct->isLiteral() &&
                 Struct->getNumElements() >= HeadMembers &&
                 Struct->getElementType(HeadMembers - 1)->isIntegerTy(8)
             ? Struct
             : nullptr;
}

/// An addendum is the address of the type's description, and an array.
bool hasAddendum(StructType *Descriptor) {
  return Descriptor->elements().drop_back().back()->isPointerTy();
}

/// The struct of \p Argument if that is a descriptor on the stack, or null.
StructType *getLocalDescriptor(Value *Argument) {
  auto *Variable = dyn_cast<AllocaInst>(Argument);
  return Variable ? asDescriptor(Variable->getAllocatedType()) : nullptr;
}

/// Whether \p Load reads the address of a type's description from a descriptor.
bool loadsDynamicType(LoadInst &Load) {
  auto *Member = dyn_cast<GetElementPtrInst>(Load.getPointerOperand());
  return Member && Load.getType()->isPointerTy() &&
         asDescriptor(Member->getSourceElementType()) &&
         Member->getNumIndices() == 2 && !Member->hasAllZeroIndices();
}

/// Adds an offload entry of the kind that libomptarget reads only on demand.
void addTableEntry(Module &M, Constant *Address, const Twine &Name) {
  constexpr int32_t IndirectVTable = 0x20;
  offloading::emitOffloadingEntry(M, object::OFK_OpenMP, Address, Name.str(),
                                  sizeof(uint64_t), IndirectVTable, /*Data=*/0);
}

} // namespace

/// Marks what the link step may refuse: calls of other files' functions, and
/// arithmetic on `real(10)`.
void markFortranPlaces(Module &M) {
  LLVMContext &Context = M.getContext();
  auto IsWide = [](Value *V) { return V->getType()->isX86_FP80Ty(); };
  for (Function &F : M) {
    if (const DISubprogram *Source = F.getSubprogram())
      F.addFnAttr(
          ompabi::PlaceMark,
          (Source->getFilename() + ":" + Twine(Source->getLine())).str());
    for (Instruction &I : instructions(F)) {
      const DILocation *Place = I.getDebugLoc();
      Function *Callee = calleeOf(&I);
      if (!Place ||
          !(IsWide(&I) || any_of(I.operand_values(), IsWide) ||
            (Callee && Callee->isDeclaration() && !Callee->isIntrinsic())))
        continue;
      std::string Text =
          (Place->getFilename() + ":" + Twine(Place->getLine())).str();
      I.setMetadata(
          LLVMContext::MD_annotation,
          MDNode::get(Context, {MDString::get(Context, ompabi::PlaceMark),
                                MDString::get(Context, Text),
                                MDString::get(Context, F.getName())}));
    }
  }
}

/// flang does not check what malloc returns, so its calls get a function that
/// stops the kernel if the heap is full. And an assignment of an intrinsic type
/// gets a function without the code for components.
void prepareRuntimeCalls(Module &M) {
  for (CallInst *Call : collect<CallInst>(M)) {
    Function *Callee = Call->getCalledFunction();
    if (!Callee || !Callee->isDeclaration())
      continue;
    StringRef Name = Callee->getName();
    auto Redirect = [&](const Twine &To) {
      Call->setCalledFunction(
          M.getOrInsertFunction(To.str(), Call->getFunctionType()));
    };
    if (Name == "malloc")
      Redirect("__omp_fortran_allocate");
    else if (Name.starts_with("_FortranAAssign") &&
             Name != "_FortranAAssignPolymorphic")
      if (StructType *From = getLocalDescriptor(Call->getArgOperand(1));
          From && !hasAddendum(From))
        Redirect(Name + "OfIntrinsicType");
  }
}

void translateFortranTypes(Module &M) {
  bool NeedsTypes = false;
  for (Instruction *I : collect<Instruction>(M)) {
    if (calleeOf(I) && calleeOf(I)->getName().starts_with(RuntimePrefix))
      NeedsTypes |= any_of(I->operand_values(), [](Value *Argument) {
        StructType *Descriptor = getLocalDescriptor(Argument);
        return Descriptor && hasAddendum(Descriptor);
      });
    // An address that only moves to another descriptor may stay the host's.
    auto *Load = dyn_cast<LoadInst>(I);
    if (!Load || !loadsDynamicType(*Load) ||
        all_of(Load->users(), IsaPred<InsertValueInst>))
      continue;
    IRBuilder<> B(Load->getNextNode());
    Value *Own =
        B.CreateCall(M.getOrInsertFunction("__omp_fortran_translate_type",
                                           B.getPtrTy(), B.getPtrTy()),
                     Load);
    Load->replaceUsesWithIf(Own, [&](Use &U) { return U.getUser() != Own; });
    NeedsTypes = true;
  }
  if (NeedsTypes)
    M.getOrInsertNamedMetadata(FortranTypesMetadata);

  for (GlobalVariable *Description : findTypeDescriptions(M))
    M.insertGlobalVariable(new GlobalVariable(
        Description->getType(), true, GlobalValue::WeakAnyLinkage, Description,
        TypePointerPrefix + Description->getName()));
  // A type may have bindings that no file defines for the device.
  for (Function &F : M)
    if (F.isDeclaration() && !F.use_empty() &&
        all_of(F.users(), IsaPred<Constant>) && !F.isIntrinsic() &&
        F.getName().starts_with("_Q") && none_of(F.users(), [](User *U) {
          return any_of(U->users(), IsaPred<Instruction>);
        }))
      F.setLinkage(GlobalValue::ExternalWeakLinkage);
}

void addFortranEntries(Module &M) {
  for (GlobalVariable *Description : findTypeDescriptions(M))
    addTableEntry(M, Description, TypePointerPrefix + Description->getName());

  // A file without such statements may be in a program without the runtime.
  if (none_of(M, [](const Function &F) {
        StringRef Name = F.getName();
        return Name.consume_front(RuntimePrefix) &&
               (Name.starts_with("io") || Name.starts_with("Stop") ||
                Name == "Exit");
      }))
    return;
  SmallVector<Constant *> Functions;
#define ADD_FUNCTION(Name, Signature)                                          \
  Functions.push_back(                                                         \
      cast<Constant>(M.getOrInsertFunction("_FortranA" #Name,                  \
                                           Type::getVoidTy(M.getContext()))    \
                         .getCallee()));
  OMPABI_FORTRAN_HOST_FUNCTIONS(ADD_FUNCTION)
#undef ADD_FUNCTION
  Constant *Table = ConstantStruct::getAnon(Functions);
  addTableEntry(M,
                new GlobalVariable(M, Table->getType(), true,
                                   GlobalValue::PrivateLinkage, Table,
                                   HostFunctionsName),
                HostFunctionsName);
}

} // namespace offload::link
