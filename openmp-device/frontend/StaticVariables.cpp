//===- StaticVariables.cpp - Static variables under declare target --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang does not register a static or hidden variable with the runtime, which
// then maps a second copy that no kernel reads. This mend gives such a variable
// an offload entry, and on the device a name that no other object has.
//
//===----------------------------------------------------------------------===//

#include "EntryTable.h"
#include "Sources.h"

#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"

namespace offload::frontend {
namespace {

class StaticVariables final : public Mend {
public:
  using Mend::Mend;

  void editModule(llvm::Module &M) override {
    if (OnDevice)
      for (const HostNote &Note : getHostNotes(Compiler, "statics"))
        publish(M.getNamedGlobal(Note.Key), Note.Value);
    else if (llvm::NamedMDNode *Table = M.getNamedMetadata(EntryTable))
      for (llvm::MDNode *Row : Table->operands())
        addEntry(M, {Row});
  }

private:
  void addEntry(llvm::Module &M, EntryRow Row) {
    using Kinds = llvm::OffloadEntriesInfoManager;
    if (Row.isKernel() ||
        Row.getNumber(EntryRow::Flags) != Kinds::OMPTargetGlobalVarEntryTo)
      return;
    // The two sides' copies of a constant are equal without any transfer.
    llvm::GlobalVariable *Variable = M.getNamedGlobal(Row.getName());
    if (!Variable || Variable->isDeclaration() || Variable->isConstant() ||
        !(Variable->hasLocalLinkage() || Variable->hasHiddenVisibility()))
      return;
    uint64_t Size =
        M.getDataLayout().getTypeAllocSize(Variable->getValueType());
    // An entry without a size would stand for a kernel.
    if (Size == 0)
      return;
    if (!Unit)
      Unit = getUnitHash(Compiler);
    std::string Name = Variable->getName().str();
    if (Variable->hasLocalLinkage())
      Name += "_" + llvm::utohexstr(*Unit, true);
    llvm::offloading::emitOffloadingEntry(M, llvm::object::OFK_OpenMP, Variable,
                                          Name, Size,
                                          Kinds::OMPTargetGlobalVarEntryTo, 0);
    addHostNote(M, "statics", Variable->getName(), Name);
  }

  /// Exports the device's copy as \p Name. \p Variable is null if no device
  /// code uses it.
  static void publish(llvm::GlobalVariable *Variable, StringRef Name) {
    if (!Variable || Variable->isDeclaration())
      return;
    if (Variable->hasLocalLinkage()) {
      Variable->setName(Name);
      Variable->setLinkage(llvm::GlobalValue::WeakODRLinkage);
    }
    Variable->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  }

  std::optional<uint64_t> Unit;
};

} // namespace

std::unique_ptr<Mend> createStaticVariables(CompilerInstance &Compiler) {
  return std::make_unique<StaticVariables>(Compiler);
}

} // namespace offload::frontend
