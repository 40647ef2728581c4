//===- MemberPointers.cpp - Tells the runtime which pointers are followed -===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang maps a struct as plain bytes, so a region that evaluates `G.Cells[I]`
// gets the host's address unless a clause has attached that pointer. This mend
// adds a list item for each pointer or reference member that a construct
// follows, and the runtime attaches it if its target is mapped. See
// MemberPointerHint in libomptarget/HostABI.h.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/MapVector.h"

namespace offload::frontend {
namespace {

/// Storage whose address the host can safely work out before the construct. It
/// lies in a variable, or behind one pointer: reading a second pointer through
/// the first could fault, as the first may be null or a device's address.
struct HostPath {
  bool operator==(const HostPath &) const = default;

  /// An lvalue, or `this`.
  Expr *Root;
  /// Where that one pointer is in the root, if there is one. In bytes.
  std::optional<int64_t> Pointer = {};
  int64_t Offset = 0;
};

/// A struct behind a pointer, as a region uses it.
struct Pointee {
  HostPath Start;
  int64_t Size;
  bool MayChange;
};

/// Collects the paths of the member pointers that some code follows.
class FollowedPointers final : public DynamicRecursiveASTVisitor {
public:
  /// \p Region is the outermost capture of a target construct, or null for the
  /// list items of a data construct.
  FollowedPointers(ASTContext &Context, const CapturedStmt *Region)
      : Context(Context), Region(Region) {}

  bool VisitArraySubscriptExpr(ArraySubscriptExpr *E) override {
    return follow(E->getBase());
  }
  bool VisitArraySectionExpr(ArraySectionExpr *E) override {
    return follow(E->getBase());
  }
  bool VisitUnaryOperator(UnaryOperator *E) override {
    if (E->getOpcode() != UO_Deref)
      return true;
    notePointee(E->getSubExpr());
    return follow(E->getSubExpr());
  }
  bool VisitMemberExpr(MemberExpr *E) override {
    if (E->getMemberDecl()->getType()->isReferenceType())
      add(locateField(E));
    if (!E->isArrow())
      return true;
    notePointee(E->getBase(), /*MayChange=*/!Read.contains(E));
    return follow(E->getBase());
  }
  bool VisitImplicitCastExpr(ImplicitCastExpr *E) override {
    if (E->getCastKind() != CK_LValueToRValue)
      return true;
    auto *Member = dyn_cast<MemberExpr>(E->getSubExpr()->IgnoreParens());
    while (Member && !Member->isArrow())
      Member = dyn_cast<MemberExpr>(Member->getBase()->IgnoreParenImpCasts());
    Read.insert(Member);
    return true;
  }
  bool VisitVarDecl(VarDecl *Local) override {
    return !Local->hasInit() || handOver(Local->getInit());
  }
  bool VisitBinaryOperator(BinaryOperator *E) override {
    // The end of a range must be translated like the pointer that runs to it.
    if ((E->isComparisonOp() || E->getOpcode() == BO_Sub) &&
        E->getLHS()->getType()->isPointerType() &&
        E->getRHS()->getType()->isPointerType())
      return compare(E->getLHS(), E->getRHS());
    bool SetsVariable = E->getOpcode() == BO_Assign &&
                        isa<DeclRefExpr>(E->getLHS()->IgnoreParens());
    return !SetsVariable || follow(E->getRHS());
  }
  bool VisitCallExpr(CallExpr *Call) override {
    FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && (Callee->isTrivial() || Callee->isVariadic()))
      return true;
    if (auto *Method = dyn_cast<CXXMemberCallExpr>(Call))
      handOver(Method->getImplicitObjectArgument());
    for (Expr *Argument : Call->arguments())
      handOver(Argument);
    return true;
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *E) override {
    if (!E->getConstructor()->isTrivial())
      for (Expr *Argument : E->arguments())
        handOver(Argument);
    return true;
  }
  bool TraverseUnaryExprOrTypeTraitExpr(UnaryExprOrTypeTraitExpr *) override {
    return true;
  }

  /// The pointers of a group are attached all or none.
  using Group = SmallVector<HostPath, 2>;
  SmallVector<Group, 4> Found;
  SmallVector<Pointee> Pointees;

private:
  using MaybePath = std::optional<HostPath>;
  /// Longer arrays in a struct are not searched for pointers.
  static constexpr uint64_t MaxElements = 16;

  static MaybePath advance(MaybePath Path, int64_t Bytes) {
    if (Path)
      Path->Offset += Bytes;
    return Path;
  }
  static MaybePath load(MaybePath Path) {
    if (!Path || Path->Pointer)
      return {};
    return HostPath{Path->Root, Path->Offset};
  }
  int64_t getOffset(const FieldDecl *Field) const {
    return Context.getFieldOffset(Field) / Context.getCharWidth();
  }
  int64_t getOffset(const CXXRecordDecl *Class,
                    const CXXBaseSpecifier &Base) const {
    return Context.getASTRecordLayout(Class)
        .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
        .getQuantity();
  }

  void add(const Group &Paths) {
    if (!llvm::is_contained(Found, Paths))
      Found.push_back(Paths);
  }
  void add(MaybePath Path) {
    if (Path)
      add(Group{*Path});
  }

  void notePointee(Expr *Pointer, bool MayChange = true) {
    Pointer = Pointer->IgnoreParenBaseCasts();
    QualType Type = getObjectType(Pointer);
    MaybePath Start = locate(Pointer);
    if (!Start || !Start->Pointer || Start->Offset || !Type->isRecordType() ||
        Type->isIncompleteType())
      return;
    MayChange &= !Type.isConstQualified();
    auto *Known = llvm::find_if(
        Pointees, [&](const Pointee &Other) { return Other.Start == *Start; });
    if (Known == Pointees.end())
      Pointees.push_back({*Start, getSize(Type), MayChange});
    else
      Known->MayChange |= MayChange;
  }

  /// An expression for the variable that is valid outside the region.
  Expr *findOutside(DeclRefExpr *Use) const {
    auto *Variable = dyn_cast<VarDecl>(Use->getDecl());
    if (!Variable || !Region)
      return Variable ? Use : nullptr;
    for (auto [Capture, Value] :
         llvm::zip(Region->captures(), Region->capture_inits()))
      if ((Capture.capturesVariable() || Capture.capturesVariableByCopy()) &&
          declaresSameEntity(Capture.getCapturedVar(), Variable))
        return dyn_cast<DeclRefExpr>(Value->IgnoreImpCasts());
    // The host need not have a variable that is only for the device.
    bool IsShared = Variable->isFileVarDecl() &&
                    OMPDeclareTargetDeclAttr::getDeviceType(Variable) ==
                        OMPDeclareTargetDeclAttr::DT_Any;
    return IsShared ? Use : nullptr;
  }

  MaybePath findRoot(const Decl *Key, Expr *Root) {
    if (!Root)
      return {};
    return HostPath{Roots.try_emplace(Key, Root).first->second};
  }

  /// The field itself, also if it is a reference.
  MaybePath locateField(MemberExpr *E) {
    auto *Field = dyn_cast<FieldDecl>(E->getMemberDecl());
    if (!Field || Field->isBitField())
      return {};
    return advance(locate(E->getBase()), getOffset(Field));
  }

  /// What the lvalue \p E names, or what the pointer value \p E points to.
  MaybePath locate(Expr *E) {
    E = E->IgnoreParens();
    if (E->isInstantiationDependent())
      return {};
    if (isa<CXXThisExpr>(E))
      return findRoot(nullptr, E);
    if (auto *Use = dyn_cast<DeclRefExpr>(E))
      return findRoot(Use->getDecl(), findOutside(Use));
    if (auto *Member = dyn_cast<MemberExpr>(E))
      return Member->getMemberDecl()->getType()->isReferenceType()
                 ? load(locateField(Member))
                 : locateField(Member);
    if (auto *Unary = dyn_cast<UnaryOperator>(E);
        Unary && llvm::is_contained({UO_Deref, UO_AddrOf}, Unary->getOpcode()))
      return locate(Unary->getSubExpr());
    if (auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
      auto Index = Element->getIdx()->getIntegerConstantExpr(Context);
      if (!Index || E->getType()->isVariablyModifiedType())
        return {};
      return advance(locate(Element->getBase()),
                     Index->getExtValue() * getSize(E->getType()));
    }
    auto *Cast = dyn_cast<CastExpr>(E);
    if (!Cast)
      return {};
    switch (Cast->getCastKind()) {
    case CK_NoOp:
    case CK_ArrayToPointerDecay:
      return locate(Cast->getSubExpr());
    case CK_LValueToRValue:
      return E->getType()->isPointerType() ? load(locate(Cast->getSubExpr()))
                                           : locate(Cast->getSubExpr());
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
      return locateBase(*Cast);
    default:
      return {};
    }
  }

  MaybePath locateBase(CastExpr &Cast) {
    MaybePath Path = locate(Cast.getSubExpr());
    QualType Class = getObjectType(Cast.getSubExpr());
    for (const CXXBaseSpecifier *Base : Cast.path()) {
      if (!Path || Base->isVirtual())
        return {};
      Path->Offset += getOffset(Class->getAsCXXRecordDecl(), *Base);
      Class = Base->getType();
    }
    return Path;
  }

  int64_t getSize(QualType Type) const {
    return Context.getTypeSizeInChars(Type).getQuantity();
  }
  static QualType getObjectType(const Expr *E) {
    return E->isPRValue() && E->getType()->isPointerType()
               ? E->getType()->getPointeeType()
               : E->getType();
  }

  /// Notes the members that the value of the pointer \p E comes from.
  bool follow(Expr *E) {
    if (!E->getType()->isPointerType())
      return true;
    E = E->IgnoreParenCasts();
    if (!E->getType()->isObjectPointerType() &&
        !E->getType()->isVoidPointerType())
      return true;
    if (auto *Sum = dyn_cast<BinaryOperator>(E); Sum && Sum->isAdditiveOp())
      return follow(Sum->getLHS()) && follow(Sum->getRHS());
    if (auto *Choice = dyn_cast<ConditionalOperator>(E))
      return follow(Choice->getTrueExpr()) && follow(Choice->getFalseExpr());
    if (auto *Step = dyn_cast<UnaryOperator>(E);
        Step && Step->isIncrementDecrementOp())
      return follow(Step->getSubExpr());
    if (isa<MemberExpr, ArraySubscriptExpr>(E))
      add(locate(E));
    return true;
  }

  bool compare(Expr *Left, Expr *Right) {
    Group Members;
    for (Expr *Side : {Left->IgnoreParenCasts(), Right->IgnoreParenCasts()})
      if (isa<MemberExpr>(Side) && isDataAddress(Side->getType()))
        if (MaybePath Path = locate(Side))
          Members.push_back(*Path);
    if (!Members.empty())
      add(Members);
    return true;
  }

  /// A function or a local variable gets \p E, and may follow all its pointers.
  bool handOver(Expr *E) {
    if (!E)
      return true;
    if (auto *Copy = dyn_cast<CXXConstructExpr>(E->IgnoreImplicit());
        Copy && Copy->getConstructor()->isTrivial() && Copy->getNumArgs() == 1)
      E = Copy->getArg(0);
    notePointee(E);
    QualType Type = getObjectType(E);
    if (MaybePath Path = locate(E); Path && Type->isRecordType())
      addPointersIn(Type, *Path, /*IsOutermost=*/true);
    return follow(E);
  }

  void addPointersIn(QualType Type, HostPath At, bool IsOutermost = false) {
    if (isDataAddress(Type))
      return add(At);
    if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type))
      for (uint64_t I = 0, Count = Array->getZExtSize();
           I < Count && Count <= MaxElements; ++I)
        addPointersIn(Array->getElementType(),
                      *advance(At, I * getSize(Array->getElementType())));
    const RecordDecl *Record = Type->getAsRecordDecl();
    if (!Record || !Record->isCompleteDefinition() || Record->isUnion())
      return;
    if (auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (!Base.isVirtual())
          addPointersIn(Base.getType(), *advance(At, getOffset(Class, Base)));
    // clang attaches the pointers and references that a lambda captures.
    bool SkipsOwn = IsOutermost && Record->isLambda() && !At.Offset;
    // Pointers of one type may be the bounds of one array.
    llvm::SmallMapVector<QualType, Group, 4> ByType;
    for (const FieldDecl *Field : Record->fields()) {
      QualType Member = Field->getType();
      HostPath Path = *advance(At, getOffset(Field));
      if (SkipsOwn && isDataAddress(Member))
        continue;
      if (Member->isPointerType() && isDataAddress(Member) &&
          !Record->isLambda())
        ByType[Member->getPointeeType()->getCanonicalTypeUnqualified()]
            .push_back(Path);
      else
        addPointersIn(Member, Path);
    }
    for (const Group &Paths : llvm::make_second_range(ByType))
      add(Paths);
  }

  static bool isDataAddress(QualType Type) {
    return Type->isPointerOrReferenceType() &&
           !Type->getPointeeType()->isFunctionType();
  }

  ASTContext &Context;
  const CapturedStmt *Region;
  /// The outermost members whose value is only read.
  llvm::SmallPtrSet<const MemberExpr *, 8> Read;
  /// One expression for each variable, so that equal paths compare equal.
  llvm::DenseMap<const Decl *, Expr *> Roots;
};

class MemberPointers final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &Directive,
                      const Place &) override {
    if (OnDevice)
      return;
    bool IsRegion =
        isOpenMPTargetExecutionDirective(Directive.getDirectiveKind());
    FollowedPointers Pointers(
        Context,
        IsRegion ? cast<CapturedStmt>(Directive.getAssociatedStmt()) : nullptr);
    if (IsRegion) {
      Pointers.TraverseStmt(Directive.getRawStmt());
    } else if (isa<OMPTargetDataDirective, OMPTargetEnterDataDirective>(
                   Directive)) {
      // Here the runtime only needs to know of pointers beside mapped members.
      SmallVector<const Expr *> Items;
      for (const auto *Clause : Directive.getClausesOfKind<OMPMapClause>())
        if (!const_cast<OMPMapClause *>(Clause)->getIteratorModifier())
          llvm::append_range(Items, Clause->varlist());
      if (Items.size() > 1)
        for (const Expr *Item : Items)
          Pointers.TraverseStmt(const_cast<Expr *>(Item));
    }

    SmallVector<OMPClause *> Clauses(Directive.clauses());
    Where = Directive.getBeginLoc();
    SmallVector<HostPath> Starts;
    for (ArrayRef<HostPath> Group : Pointers.Found)
      for (const HostPath &Path : Group) {
        if (Path.Offset < 0)
          break;
        Starts.push_back({Path.Root, Path.Pointer});
        Clauses.push_back(makeHint(Path, Path.Offset + getPointerSize(),
                                   OMPC_MAP_alloc,
                                   /*IsTied=*/&Path != Group.begin()));
      }
    for (const Pointee &Object : Pointers.Pointees)
      if (IsRegion && llvm::is_contained(Starts, Object.Start))
        Clauses.push_back(
            makeHint(Object.Start, Object.Size,
                     Object.MayChange ? OMPC_MAP_tofrom : OMPC_MAP_to));
    if (Clauses.size() > Directive.getNumClauses())
      setClauses(Context, Directive, Clauses);
  }

private:
  Expr *makeNumber(int64_t Value) {
    return IntegerLiteral::Create(Context, llvm::APInt(64, Value, true),
                                  Context.LongTy, Where);
  }
  Expr *makeCast(Expr *Pointer, QualType To) {
    return CStyleCastExpr::Create(
        Context, To, VK_PRValue, CK_BitCast, Pointer, nullptr, {},
        Context.getTrivialTypeSourceInfo(To), Where, Where);
  }
  Expr *makeUnary(UnaryOperatorKind Kind, Expr *Operand, QualType Result,
                  ExprValueKind Category) {
    return UnaryOperator::Create(Context, Operand, Kind, Result, Category,
                                 OK_Ordinary, Where, false, {});
  }

  /// The start of the struct, as a `char *`.
  Expr *makeStart(const HostPath &Path) {
    QualType Bytes = Context.getPointerType(Context.CharTy);
    Expr *Start = Path.Root;
    if (Start->isLValue())
      Start = makeUnary(UO_AddrOf, Start,
                        Context.getPointerType(Start->getType()), VK_PRValue);
    Start = makeCast(Start, Bytes);
    if (!Path.Pointer)
      return Start;
    Start = BinaryOperator::Create(Context, Start, makeNumber(*Path.Pointer),
                                   BO_Add, Bytes, VK_PRValue, OK_Ordinary,
                                   Where, {});
    // The pointer may have any type, and lie in a packed struct.
    TypedefDecl *Loose = Context.buildImplicitTypedef(Bytes, "__any_pointer");
    Loose->addAttr(MayAliasAttr::CreateImplicit(Context));
    Loose->addAttr(AlignedAttr::CreateImplicit(Context, true, makeNumber(1)));
    QualType Any = Context.getTypeDeclType(static_cast<TypeDecl *>(Loose));
    Start = makeUnary(UO_Deref, makeCast(Start, Context.getPointerType(Any)),
                      Any, VK_LValue);
    return makeCast(ImplicitCastExpr::Create(Context, Bytes, CK_LValueToRValue,
                                             Start, nullptr, VK_PRValue, {}),
                    Bytes);
  }

  /// An implicit `map(ompx_hold, Type: Start[0:Size])`. A variable of
  /// its own keeps clang from combining it with the program's items.
  OMPClause *makeHint(const HostPath &Path, int64_t Size,
                      OpenMPMapClauseKind Type, bool IsTied = false) {
    Expr *Item = new (Context) ArraySectionExpr(
        makeStart(Path), makeNumber(0), makeNumber(Size), nullptr,
        Context.ArraySectionTy, VK_LValue, OK_Ordinary, Where, {}, Where);
    ValueDecl *Key =
        VarDecl::Create(Context, Context.getTranslationUnitDecl(), Where, Where,
                        &Context.Idents.get("member pointer"), Context.CharTy,
                        nullptr, SC_None);
    OMPClauseMappableExprCommon::MappableExprComponentList Components;
    Components.emplace_back(Item, Key, false);
    SmallVector<OpenMPMapModifierKind> Modifiers(NumberOfOMPMapClauseModifiers,
                                                 OMPC_MAP_MODIFIER_unknown);
    Modifiers[0] = OMPC_MAP_MODIFIER_ompx_hold;
    if (IsTied)
      Modifiers[1] = OMPC_MAP_MODIFIER_close;
    Expr *NoMapper = nullptr;
    return OMPMapClause::Create(
        Context, {}, Item, Key, Components, NoMapper, nullptr, Modifiers,
        SmallVector<SourceLocation>(Modifiers.size()), {}, {}, Type, true, {});
  }

  int64_t getPointerSize() const {
    return Context.getTypeSizeInChars(Context.VoidPtrTy).getQuantity();
  }

  SourceLocation Where;
};

} // namespace

std::unique_ptr<Mend> createMemberPointers(CompilerInstance &Compiler) {
  return std::make_unique<MemberPointers>(Compiler);
}

} // namespace offload::frontend
