//===- SharedVariables.cpp - Variables that another image may define ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The host has one copy of a variable that several libraries define, such as an
// inline one. Each library has an image of its own, though. So code reaches its
// variables through a table, like the GOT of an ELF library, and the host
// redirects entries to the copies of images that it loaded earlier. The same
// serves the variables of code that is imported from a library; see
// Exports.cpp.
//
//===----------------------------------------------------------------------===//

#include "DeviceABI.h"
#include "Exports.h"
#include "IRUtils.h"
#include "LibraryABI.h"
#include "ProgramPasses.h"
#include "SPIRVForms.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Whether \p Variable belongs in the table for its own sake. A guard that
/// kept its name follows its variable.
bool isShared(const GlobalVariable &Variable) {
  auto [Name, Identity] = ompabi::splitIdentity(Variable.getName());
  return Identity.empty()
             ? isInterposable(Variable)
             : !Variable.isDeclaration() && !Name.starts_with("_ZGV");
}

class VariableSharer {
public:
  explicit VariableSharer(Module &M) : M(M), B(M.getContext()) {}
  void run();

private:
  void add(GlobalVariable &Variable, const Twine &Name);
  Value *loadAddress(GlobalVariable &Variable);
  bool holdsSharedAddress(Constant *Value) const;
  void patchInitializer(GlobalVariable &Holder, Constant *Part, uint64_t At);
  void redirectUses(GlobalVariable &Variable);
  void destroyOnlyOwn(GlobalVariable &Variable);

  Module &M;
  IRBuilder<> B;
  /// The variables in the table, each with its index.
  MapVector<Constant *, uint64_t> Shared;
  std::string Names;
  GlobalVariable *Table = nullptr;
  /// The constructor that puts shared addresses into initial values.
  Function *Patcher = nullptr;
  /// The stores of Patcher, each with its variable and offset. The addresses
  /// are made last, because redirecting a variable deletes its unused
  /// constants.
  SmallVector<std::tuple<StoreInst *, GlobalVariable *, uint64_t>> Patches;
};

void VariableSharer::add(GlobalVariable &Variable, const Twine &Name) {
  Shared.try_emplace(&Variable, Shared.size());
  Names += Name.str() + '\0';
}

Value *VariableSharer::loadAddress(GlobalVariable &Variable) {
  LoadInst *Number = B.CreateLoad(
      B.getInt64Ty(),
      B.CreateConstInBoundsGEP1_64(B.getInt64Ty(), Table, Shared[&Variable]));
  Number->setMetadata(LLVMContext::MD_invariant_load,
                      MDNode::get(M.getContext(), {}));
  // The cast tells the SPIR-V writer that the address is in global memory.
  return B.CreateAddrSpaceCast(
      B.CreateIntToPtr(Number, B.getPtrTy(GlobalSpace)), B.getPtrTy());
}

bool VariableSharer::holdsSharedAddress(Constant *Value) const {
  if (isa<GlobalValue>(Value))
    return Shared.contains(Value);
  return any_of(Value->operand_values(), [&](llvm::Value *Part) {
    return holdsSharedAddress(cast<Constant>(Part));
  });
}

/// If \p Part, which lies \p At bytes into the initial value of \p Holder,
/// holds the address of a shared variable, has Patcher store the redirected
/// address.
void VariableSharer::patchInitializer(GlobalVariable &Holder, Constant *Part,
                                      uint64_t At) {
  if (!holdsSharedAddress(Part))
    return;
  const DataLayout &DL = M.getDataLayout();
  if (isa<ConstantAggregate>(Part)) {
    auto *Struct = dyn_cast<StructType>(Part->getType());
    for (unsigned I = 0; Constant *Element = Part->getAggregateElement(I); ++I)
      patchInitializer(
          Holder, Element,
          At + (Struct ? DL.getStructLayout(Struct)->getElementOffset(I)
                       : I * DL.getTypeAllocSize(Element->getType())));
    return;
  }
  if (!Patcher) {
    Patcher = Function::Create(FunctionType::get(B.getVoidTy(), false),
                               GlobalValue::InternalLinkage, "", M);
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Patcher));
    B.SetInsertPoint(B.CreateRetVoid());
  }
  Holder.setConstant(false);
  Patches.emplace_back(
      B.CreateAlignedStore(Part, PoisonValue::get(B.getPtrTy()),
                           commonAlignment(Holder.getAlign().valueOrOne(), At)),
      &Holder, At);
}

void VariableSharer::redirectUses(GlobalVariable &Variable) {
  DenseMap<Function *, Value *> Addresses;
  for (Use &U : make_early_inc_range(Variable.uses())) {
    auto *User = dyn_cast<Instruction>(U.getUser());
    if (!User)
      continue;
    Value *&Address = Addresses[User->getFunction()];
    if (!Address) {
      B.SetInsertPointPastAllocas(User->getFunction());
      Address = loadAddress(Variable);
    }
    U.set(Address);
  }
}

/// Makes the destructor of \p Variable do nothing if another image owns the
/// variable. C++'s guard already keeps it from being constructed twice.
void VariableSharer::destroyOnlyOwn(GlobalVariable &Variable) {
  Function *Destructor = M.getFunction(("__dtor_" + Variable.getName()).str());
  if (!Destructor || !findGuard(Variable))
    return;
  BasicBlock *Body = &Destructor->getEntryBlock();
  Body = SplitBlock(Body, Body->getFirstNonPHIOrDbgOrAlloca());
  BasicBlock *Skip = BasicBlock::Create(M.getContext(), "", Destructor);
  ReturnInst::Create(M.getContext(), Skip);
  Instruction *Jump = Destructor->getEntryBlock().getTerminator();
  B.SetInsertPoint(Jump);
  replace(*Jump,
          B.CreateCondBr(B.CreateICmpEQ(loadAddress(Variable), &Variable), Body,
                         Skip));
}

void VariableSharer::run() {
  for (GlobalVariable &Variable : M.globals()) {
    if (!isShared(Variable))
      continue;
    add(Variable, Variable.getName());
    if (GlobalVariable *Guard = findGuard(Variable))
      add(*Guard, "");
  }
  if (Shared.empty())
    return;
  // clang's `$ref` variables only keep others from being deleted.
  for (GlobalVariable &Holder : M.globals())
    if (Holder.hasInitializer() && !Holder.getName().starts_with("llvm.") &&
        !Holder.getName().ends_with("$ref"))
      patchInitializer(Holder, Holder.getInitializer(), 0);

  auto Variables = to_vector(make_first_range(Shared));
  auto Define = [&](Constant *Value, StringRef Name) {
    return new GlobalVariable(M, Value->getType(), false,
                              GlobalValue::ExternalLinkage, Value, Name);
  };
  Table = Define(ConstantArray::get(
                     ArrayType::get(B.getPtrTy(), Variables.size()), Variables),
                 ompabi::SharedVariablesName);
  Define(ConstantDataArray::getString(M.getContext(), Names, false),
         ompabi::SharedVariableNamesName);

  convertUsersOfConstantsToInstructions(Variables);
  for (Constant *Variable : Variables)
    redirectUses(*cast<GlobalVariable>(Variable));
  for (Constant *Variable : Variables)
    destroyOnlyOwn(*cast<GlobalVariable>(Variable));
  // Patcher writes to this image's own copy of each holder, because the copy of
  // an image that was loaded earlier may be in use.
  for (auto [Store, Holder, At] : Patches)
    Store->setOperand(StoreInst::getPointerOperandIndex(),
                      B.CreateConstGEP1_64(B.getInt8Ty(), Holder, At));
  if (Patcher)
    appendToGlobalCtors(M, Patcher, /*Priority=*/0);
}

} // namespace

bool isInterposable(const GlobalVariable &Variable) {
  return !Variable.isDeclaration() && !Variable.isConstant() &&
         !Variable.hasLocalLinkage() && !Variable.hasHiddenVisibility() &&
         Variable.getAddressSpace() == 0 &&
         none_of(ArrayRef<StringRef>{"llvm.", "__omp_", ".", "_ZGV"},
                 [&](StringRef Prefix) {
                   return Variable.getName().starts_with(Prefix);
                 });
}

GlobalVariable *findGuard(GlobalVariable &Variable) {
  StringRef Name = Variable.getName();
  std::string Length =
      Name.consume_front("_Z")
          ? ""
          : std::to_string(ompabi::splitIdentity(Name).first.size());
  return Variable.getParent()->getNamedGlobal(("_ZGV" + Length + Name).str());
}

void shareVariables(Module &M) { VariableSharer(M).run(); }

} // namespace offload::link
