//===- VirtualTables.cpp - Virtual calls on objects that the host made ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A mapped object points to the host's virtual table. clang pairs the two
// sides' tables only for a whole variable that a region maps, and translates no
// pointer. This mend pairs them for each class that any clause maps, and marks
// the loads of table pointers so that the link step translates them.
//
//===----------------------------------------------------------------------===//

#include "PointerGraph.h"
#include "Sources.h"

#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/VTableBuilder.h"
#include "clang/Sema/Sema.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"
#include "llvm/IR/InstIterator.h"

namespace offload::frontend {
namespace {

class VirtualTables final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &Directive,
                      const Place &) override {
    if (!Context.getLangOpts().CPlusPlus || (OnDevice && !isForSPIRV()))
      return;
    for (const auto *Clause : Directive.getClausesOfKind<OMPMapClause>())
      for (const Expr *Item : Clause->varlist())
        visitType(isa<ArraySectionExpr>(Item)
                      ? ArraySectionExpr::getBaseOriginalType(Item)
                      : Item->getType());
    if (isOpenMPTargetExecutionDirective(Directive.getDirectiveKind()))
      for (const auto *Clause :
           Directive.getClausesOfKind<OMPFirstprivateClause>())
        for (const Expr *Item : Clause->varlist())
          visitType(Item->getType());
  }

  void editModule(llvm::Module &M) override {
    for (Table &Next : Tables) {
      if (Next.IsInternal)
        Next.EntryName += "." + llvm::utohexstr(getUnitHash(Compiler));
      OnDevice ? definePointer(M, Next) : addEntry(M, Next);
    }
    Pointers.emitIntoRegistry(M);
    if (!isForSPIRV())
      return;
    for (llvm::Function &F : M)
      for (llvm::Instruction &I : instructions(F))
        if (isa<llvm::LoadInst>(I) && I.getName().starts_with("vtable"))
          I.setMetadata("offload.table_pointer",
                        llvm::MDNode::get(M.getContext(), {}));
  }

private:
  struct Table {
    std::string Symbol;
    /// The name of the offload entry, and of the device's variable that points
    /// to the device's table.
    std::string EntryName;
    uint64_t Size;
    bool IsInternal, SuitsDevice;
  };

  /// Whether the device's table would refer only to code that is meant for it.
  static bool suitsDevice(const VTableLayout &Layout) {
    return llvm::all_of(Layout.vtable_components(), [](VTableComponent Slot) {
      if (!Slot.isUsedFunctionPointerKind())
        return true;
      const CXXMethodDecl *Method = Slot.getFunctionDecl();
      return Method->isPureVirtual() || !Method->isUserProvided() ||
             OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Method);
    });
  }

  void visitType(QualType Type) {
    if (!Type->getPointeeType().isNull())
      Type = Type->getPointeeType();
    visitClass(Context.getBaseElementType(Type)->getAsCXXRecordDecl());
  }

  void visitClass(CXXRecordDecl *Class) {
    if (!Class || !Class->isCompleteDefinition() || !Seen.insert(Class).second)
      return;
    if (Class->isDynamicClass())
      addTable(*Class);
    for (const CXXBaseSpecifier &Base : Class->bases())
      visitClass(Base.getType()->getAsCXXRecordDecl());
    for (const FieldDecl *Field : Class->fields())
      visitClass(
          Context.getBaseElementType(Field->getType().getNonReferenceType())
              ->getAsCXXRecordDecl());
  }

  void addTable(CXXRecordDecl &Class) {
    const VTableLayout &Layout =
        cast<ItaniumVTableContext>(Context.getVTableContext())
            ->getVTableLayout(&Class);
    Table &New = Tables.emplace_back();
    llvm::raw_string_ostream Symbol(New.Symbol);
    std::unique_ptr<MangleContext>(Context.createMangleContext())
        ->mangleCXXVTable(&Class, Symbol);
    New.EntryName = "__omp_vtable." + New.Symbol;
    New.IsInternal = !Class.isExternallyVisible();
    New.Size = Layout.vtable_components().size() * sizeof(uint64_t);
    New.SuitsDevice = suitsDevice(Layout);
    if (!OnDevice)
      Pointers.addVirtualTable(Class, New.Symbol, New.Size);
    // Sema::MarkVTableUsed would do this, but ignores host code in the device's
    // pass.
    if (OnDevice && New.SuitsDevice) {
      Sema &Semantics = Compiler.getSema();
      Semantics.VTablesUsed[Class.getCanonicalDecl()] = true;
      Semantics.VTableUses.emplace_back(Class.getCanonicalDecl(),
                                        Class.getLocation());
    }
  }

  /// Returns the table's symbol, which is weak unless this file defines it.
  static llvm::Constant *refer(llvm::Module &M, const Table &Wanted) {
    if (llvm::GlobalVariable *Known = M.getNamedGlobal(Wanted.Symbol))
      return Known;
    return new llvm::GlobalVariable(
        M, llvm::Type::getInt8Ty(M.getContext()), true,
        llvm::GlobalValue::ExternalWeakLinkage, nullptr, Wanted.Symbol);
  }

  static void addEntry(llvm::Module &M, const Table &Next) {
    llvm::offloading::emitOffloadingEntry(
        M, llvm::object::OFK_OpenMP, refer(M, Next), Next.EntryName, Next.Size,
        llvm::OffloadEntriesInfoManager::OMPTargetGlobalVarEntryIndirectVTable,
        /*Data=*/0);
  }

  /// Defines the device's pointer to the table. It is null if the class is not
  /// for the device, and then still tells the link step to check table
  /// pointers.
  static void definePointer(llvm::Module &M, const Table &Next) {
    auto *Pointer = llvm::PointerType::getUnqual(M.getContext());
    M.insertGlobalVariable(new llvm::GlobalVariable(
        Pointer, true, llvm::GlobalValue::WeakAnyLinkage,
        Next.SuitsDevice ? refer(M, Next)
                         : llvm::Constant::getNullValue(Pointer),
        Next.EntryName));
  }

  SmallVector<Table, 0> Tables;
  /// Tells the runtime which pointers an object with each table holds.
  PointerGraph Pointers{Context};
  llvm::DenseSet<const CXXRecordDecl *> Seen;
};

} // namespace

std::unique_ptr<Mend> createVirtualTables(CompilerInstance &Compiler) {
  return std::make_unique<VirtualTables>(Compiler);
}

} // namespace offload::frontend
