//===- Layouts.cpp - Host and device must agree on their data -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes can still see different text, as under `#ifdef __SPIRV__`, or get
// different flags. clang compares nothing, and the device would misread what
// the host gives it. So the host's pass records the layouts of each region's
// variables and of `declare target` variables, and the device's pass refuses
// any that differ.
//
//===----------------------------------------------------------------------===//

#include "DeviceCode.h"
#include "HostNotes.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace offload::frontend {
namespace {

/// The classes whose layout some device code depends on. Copying or comparing a
/// pointer to a class does not count.
class UsedClasses final : public DynamicRecursiveASTVisitor {
public:
  explicit UsedClasses(ASTContext &Context) {
    ShouldVisitImplicitCode = true;
    DeviceCode Code(Context);
    for (Stmt *Body : Code.Bodies)
      TraverseStmt(Body);
  }

  bool contains(const RecordDecl &Record) const {
    return Used.contains(Record.getCanonicalDecl());
  }

  bool VisitExpr(Expr *E) override {
    add(E->getType());
    if (needsPointees(E))
      for (Stmt *Child : E->children())
        if (auto *Operand = dyn_cast_if_present<Expr>(Child))
          for (Expr *Form : {Operand, Operand->IgnoreParenCasts()})
            add(Form->getType()->getPointeeType());
    return true;
  }

private:
  static bool needsPointees(Expr *E) {
    if (auto *Binary = dyn_cast<BinaryOperator>(E))
      return Binary->isAdditiveOp() || Binary->isCompoundAssignmentOp();
    if (auto *Unary = dyn_cast<UnaryOperator>(E))
      return Unary->isIncrementDecrementOp();
    // A callee may be in another file, so a call counts as a use of the
    // pointee.
    return isa<MemberExpr, CallExpr>(E);
  }

  void add(QualType Type) {
    if (!Type.isNull())
      if (const RecordDecl *Record = Type->getAsRecordDecl())
        Used.insert(Record->getCanonicalDecl());
  }

  llvm::DenseSet<const Decl *> Used;
};

class Layouts final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    if (isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      Regions.push_back(&D);
  }

  void visitDeclareTarget(const Decl &D, SourceLocation) override {
    if (auto *Variable = dyn_cast<VarDecl>(&D); Variable && !D.isTemplated())
      Globals.insert(Variable);
  }

  void finish() override {
    for (const HostNote &Note : getHostNotes(Compiler, "layouts"))
      OnHost[Note.Key].push_back(Note.Value);
    for (OMPExecutableDirective *Region : Regions)
      compareArguments(*Region);
    for (const VarDecl *Variable : Globals)
      compare("variable " + Variable->getQualifiedNameAsString(),
              Variable->getName(), describe(Variable->getType()),
              Variable->getLocation());
    // Describing a class may append further classes.
    for (size_t I = 0; I < Reached.size(); ++I) {
      const RecordDecl &Record = *Reached[I];
      std::string Name = getName(Record), Layout = describeFields(Record);
      if (Record.hasNameForLinkage())
        compare("class " + Name, Name, Layout, Record.getLocation(), &Record);
    }
  }

  void editModule(llvm::Module &M) override {
    for (const HostNote &Note : Notes)
      addHostNote(M, "layouts", Note.Key, Note.Value);
  }

private:
  /// Also compares the order of the captures, as a kernel takes them by
  /// position.
  void compareArguments(OMPExecutableDirective &D) {
    PresumedLoc At = Context.getSourceManager().getPresumedLoc(D.getBeginLoc());
    std::string Key = (llvm::sys::path::filename(At.getFilename()) + ":" +
                       Twine(At.getLine()))
                          .str();
    if (!compare(Key, "", "", D.getBeginLoc()))
      return;
    const CapturedStmt &Region = *D.getCapturedStmt(llvm::omp::OMPD_target);
    for (auto [Position, Capture, Field] : llvm::enumerate(
             Region.captures(), Region.getCapturedRecordDecl()->fields())) {
      if (Capture.capturesVariableArrayType())
        continue;
      StringRef Name =
          Capture.capturesThis() ? "this" : Capture.getCapturedVar()->getName();
      if (!compare((Key + " " + Twine(Position) + " " + Name).str(), Name,
                   describe(Field->getType().getNonReferenceType()),
                   D.getBeginLoc()))
        return refuse(D.getBeginLoc(),
                      "the host does not pass '" + Name +
                          "' to this region where the device expects it; use "
                          "the same variables on both, in the same order");
    }
  }

  /// Records \p Layout in the host's pass, and checks it in the device's.
  /// Returns whether the host has \p Key, which has one layout for each
  /// instance of a template. A \p Class may differ as long as no device code
  /// uses it.
  bool compare(const std::string &Key, StringRef Name, StringRef Layout,
               SourceLocation Where, const RecordDecl *Class = nullptr) {
    std::string Digest = llvm::utohexstr(llvm::xxh3_64bits(Layout));
    if (!OnDevice) {
      Notes.push_back({Key, Digest});
      return true;
    }
    auto Known = OnHost.find(Key);
    if (Known == OnHost.end())
      return false;
    if (!llvm::is_contained(Known->second, Digest) &&
        (!Class || isUsed(*Class)))
      refuse(Where, "'" + Name +
                        "' has another layout on the device than on the host; "
                        "it must not depend on macros or flags that differ "
                        "between them");
    return true;
  }

  bool isUsed(const RecordDecl &Class) {
    if (!Used)
      Used.emplace(Context);
    return Used->contains(Class);
  }

  /// Returns a text that stands for the layout of \p Type. It leaves out a
  /// class behind a pointer, which may be incomplete in one pass. finish()
  /// compares such classes by name.
  std::string describe(QualType Type, bool IsPointee = false) {
    if (Type->isPointerOrReferenceType())
      return "*" + describe(Type->getPointeeType(), true);
    if (const ArrayType *Array = Context.getAsArrayType(Type)) {
      auto *Fixed = dyn_cast<ConstantArrayType>(Array);
      return "[" + (Fixed ? llvm::utostr(Fixed->getZExtSize()) : "") + "]" +
             describe(Array->getElementType(), IsPointee);
    }
    bool HasSize = !Type->isIncompleteType() && !Type->isFunctionType();
    if (const RecordDecl *Record = Type->getAsRecordDecl()) {
      if (HasSize)
        Reached.insert(Record);
      if (HasSize && !IsPointee)
        return describeFields(*Record);
      // A macro may have chosen the arguments of a template.
      return isa<ClassTemplateSpecializationDecl>(Record) ? getName(*Record)
                                                          : "";
    }
    return HasSize ? llvm::utostr(Context.getTypeSize(Type)) +
                         (Type->isFloatingType() ? "f" : "")
                   : "";
  }

  std::string getName(const RecordDecl &Record) const {
    PrintingPolicy Policy = Context.getPrintingPolicy();
    Policy.AnonymousTagLocations = false;
    Policy.SuppressTagKeyword = true;
    return QualType(Context.getCanonicalTagType(&Record)).getAsString(Policy);
  }

  std::string describeFields(const RecordDecl &Record) {
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(&Record);
    std::string Text = llvm::itostr(Layout.getSize().getQuantity()) + "{";
    if (auto *Class = dyn_cast<CXXRecordDecl>(&Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        Text += describe(Base.getType());
    for (const FieldDecl *Field : Record.fields())
      Text += (Field->getName() + "@" +
               Twine(Layout.getFieldOffset(Field->getFieldIndex())) + ":" +
               describe(Field->getType()) + ";")
                  .str();
    return llvm::utohexstr(llvm::xxh3_64bits(Text));
  }

  SmallVector<OMPExecutableDirective *> Regions;
  llvm::SetVector<const VarDecl *> Globals;
  llvm::SetVector<const RecordDecl *> Reached;
  std::optional<UsedClasses> Used;
  std::vector<HostNote> Notes;
  llvm::StringMap<SmallVector<StringRef, 1>> OnHost;
};

} // namespace

std::unique_ptr<Mend> createLayouts(CompilerInstance &Compiler) {
  return std::make_unique<Layouts>(Compiler);
}

} // namespace offload::frontend
