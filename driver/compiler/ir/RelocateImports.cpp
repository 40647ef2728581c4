//===- RelocateImports.cpp - Reaches other modules' variables -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// After a dynamic link, each variable stays in the module that defines it. Its
// address is known only once that module is loaded, so the driver stores the
// address into the importer's own variables then. A *relocation* says where.
//
//===----------------------------------------------------------------------===//

#include "NeutralIR.h"
#include "NeutralPasses.h"
#include "Symbols.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace zep::compiler {
namespace {

/// Each node of this metadata has the fields of a Relocation, in order.
constexpr StringLiteral RelocationsName = "zep.relocations";

/// If \p C points into another module's variable, lists a relocation that
/// stores
/// \p C at \p Offset of \p Holder. Returns whether it did.
bool addRelocation(GlobalVariable &Holder, uint64_t Offset, Constant *C) {
  Module &M = *Holder.getParent();
  if (auto *Cast = dyn_cast<PtrToIntOperator>(C);
      Cast && C->getType()->isIntegerTy(64))
    C = cast<Constant>(Cast->getPointerOperand());
  APInt Addend(64, 0);
  auto *Target = dyn_cast<GlobalVariable>(C->stripAndAccumulateConstantOffsets(
      M.getDataLayout(), Addend, /*AllowNonInbounds=*/true));
  uint32_t Exporter = 0;
  if (!Target ||
      !to_integer(Target->getAttribute(ExporterAttribute).getValueAsString(),
                  Exporter))
    return false;

  // The driver must be able to find the holder, and to write to it.
  NamedMDNode *List = M.getOrInsertNamedMetadata(RelocationsName);
  if (Holder.hasLocalLinkage())
    Holder.setName(StaticPrefix + "r" + Twine(List->getNumOperands()));
  Holder.setLinkage(GlobalValue::ExternalLinkage);
  Holder.setConstant(false);

  LLVMContext &Context = M.getContext();
  auto Number = [&](uint64_t Value) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt64Ty(Context), Value));
  };
  StringRef Symbol =
      Target->getAttribute(ExporterSymbolAttribute).getValueAsString();
  List->addOperand(MDNode::get(
      Context, {MDString::get(Context, Holder.getName()), Number(Offset),
                Number(Exporter), MDString::get(Context, Symbol),
                Number(Addend.getZExtValue())}));
  return true;
}

/// Returns \p C, which lies at \p Offset of \p Holder, with a null and a
/// relocation in place of each address of another module's variable.
Constant *relocate(GlobalVariable &Holder, Constant *C, uint64_t Offset) {
  if (!isa<ConstantAggregate>(C))
    return addRelocation(Holder, Offset, C)
               ? Constant::getNullValue(C->getType())
               : C;
  const DataLayout &Layout = Holder.getDataLayout();
  auto *Struct = dyn_cast<StructType>(C->getType());
  SmallVector<Constant *> Elements;
  for (auto [I, Element] : enumerate(C->operand_values())) {
    uint64_t At = Struct ? Layout.getStructLayout(Struct)->getElementOffset(I)
                         : I * Layout.getTypeAllocSize(Element->getType());
    Elements.push_back(relocate(Holder, cast<Constant>(Element), Offset + At));
  }
  if (auto *Array = dyn_cast<ArrayType>(C->getType()))
    return ConstantArray::get(Array, Elements);
  return Struct ? ConstantStruct::get(Struct, Elements)
                : ConstantVector::get(Elements);
}

} // namespace

Error relocateImports(Module &M) {
  SmallVector<GlobalVariable *> Imported;
  for (GlobalVariable &Variable : M.globals())
    if (Variable.hasInitializer())
      Variable.setInitializer(relocate(Variable, Variable.getInitializer(), 0));
    else if (Variable.hasAttribute(ExporterAttribute))
      Imported.push_back(&Variable);

  // Each imported variable gets a slot that holds its address. A function that
  // uses the variable loads the address at its start.
  for (GlobalVariable *Variable : Imported) {
    auto *Slot = new GlobalVariable(
        M, Variable->getType(), false, GlobalValue::InternalLinkage, nullptr,
        "", nullptr, GlobalValue::NotThreadLocal, GlobalSpace);
    Slot->setInitializer(relocate(*Slot, Variable, 0));
    Variable->removeDeadConstantUsers();
    convertUsersOfConstantsToInstructions(Variable);
    for (Use &U : make_early_inc_range(Variable->uses())) {
      auto *User = dyn_cast<Instruction>(U.getUser());
      if (!User)
        return createStringError("an initial value computes with the address "
                                 "of '" +
                                 getSourceName(*Variable) +
                                 "', which is in another module");
      BasicBlock &Entry = User->getFunction()->getEntryBlock();
      IRBuilder<> B(&Entry, Entry.begin());
      Type *Pointer = B.getPtrTy();
      if (auto *Cast = dyn_cast<AddrSpaceCastInst>(User);
          Cast && Cast->getType() == Pointer) {
        Cast->replaceAllUsesWith(
            B.CreateLoad(Pointer, B.CreateAddrSpaceCast(Slot, Pointer)));
        Cast->eraseFromParent();
      } else {
        U.set(B.CreateLoad(Variable->getType(),
                           B.CreateAddrSpaceCast(Slot, Pointer)));
      }
    }
  }
  return Error::success();
}

std::vector<Relocation> readRelocations(const Module &M) {
  std::vector<Relocation> All;
  const NamedMDNode *List = M.getNamedMetadata(RelocationsName);
  if (!List)
    return All;
  for (const MDNode *Node : List->operands()) {
    assert(Node->getNumOperands() == 5 && "a relocation has five fields");
    auto Text = [&](unsigned I) {
      return cast<MDString>(Node->getOperand(I))->getString().str();
    };
    auto Number = [&](unsigned I) {
      return mdconst::extract<ConstantInt>(Node->getOperand(I))->getZExtValue();
    };
    All.push_back(
        {Text(0), Number(1), uint32_t(Number(2)), Text(3), int64_t(Number(4))});
  }
  return All;
}

} // namespace zep::compiler
