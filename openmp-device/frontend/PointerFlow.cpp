//===- PointerFlow.cpp - Where the pointers of a region come from ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PointerUses.h"

#include "SyntaxBuilder.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/Builtins.h"

namespace offload::frontend {

/// Adds a node for each cell and expression of the code, and notes how each
/// operator uses its operands. The node of a glvalue stands for its address.
class PointerUses::Collector final : public DynamicRecursiveASTVisitor {
public:
  Collector(PointerUses &Out, ASTContext &Context, const CapturedStmt &Region)
      : Out(Out), Context(Context), Region(Region) {
    ShouldVisitImplicitCode = true;
  }

  void run(Stmt *Body) {
    TraverseStmt(Body);
    // Each function may add further ones.
    for (size_t Next = 0; Next < Functions.size();)
      traverseFunction(*Functions[Next++]);
    if (Out.ExposedTypes.contains(getBareType(Context.VoidTy)))
      for (QualType Type : Erased)
        expose(Type);
    for (auto [Owner, Field] : OwnCells)
      if (!Out.isOnlyAccessed(Owner))
        link(Out.get({Value, Field, Owner}), getReadCell(Field));
    Out.propagate();
  }

  // The body of a lambda or a member function is visited when it is called.
  bool TraverseDecl(Decl *D) override {
    auto *Variable = dyn_cast_if_present<VarDecl>(D);
    if (!Variable || !Variable->hasInit() || !Declared.insert(D).second)
      return true;
    store(getVariableCell(Variable), Variable->getInit());
    return TraverseStmt(Variable->getInit());
  }
  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    for (Expr *Captured : Lambda->capture_inits()) {
      if (Captured && Captured->isPRValue())
        store(getMemoryCell(Captured->getType()), Captured);
      TraverseStmt(Captured);
    }
    return true;
  }
  bool TraverseInitListExpr(InitListExpr *List) override {
    if (!List->isSemanticForm())
      List = List->getSemanticForm();
    initialize(List, List->inits());
    for (Expr *Part : List->inits())
      TraverseStmt(Part);
    return true;
  }
  bool VisitCXXParenListInitExpr(CXXParenListInitExpr *List) override {
    initialize(List, List->getInitExprs());
    return true;
  }
  bool TraverseUnaryExprOrTypeTraitExpr(UnaryExprOrTypeTraitExpr *) override {
    return true;
  }
  bool TraverseTypeLoc(TypeLoc, bool) override { return true; }
  /// Skips the clauses and captures of nested directives.
  bool dataTraverseStmtPre(Stmt *S) override {
    auto *Directive = dyn_cast<OMPExecutableDirective>(S);
    if (Directive && Directive->hasAssociatedStmt())
      TraverseStmt(Directive->getRawStmt());
    return !Directive;
  }

  /// Most expressions pass on the addresses that their operands yield.
  bool VisitExpr(Expr *E) override {
    auto *Cast = dyn_cast<CastExpr>(E);
    if (!yieldsAddress(E) || isa<MemberExpr, CallExpr, ParenExpr>(E) ||
        (Cast && Cast->getCastKind() == CK_LValueToRValue))
      return true;
    auto Operands = llvm::to_vector(E->children());
    auto *Binary = dyn_cast<BinaryOperator>(E);
    if (isa<ConditionalOperator>(E) || (Binary && Binary->isCommaOp()))
      Operands.erase(Operands.begin());
    else if (auto *Block = dyn_cast<StmtExpr>(E))
      Operands = {Block->getSubStmt()->body_back()};
    else if (auto *Opaque = dyn_cast<OpaqueValueExpr>(E))
      Operands = {Opaque->getSourceExpr()};
    else if (auto *Argument = dyn_cast<CXXDefaultArgExpr>(E))
      Operands = {Argument->getExpr()};
    else if (auto *Initializer = dyn_cast<CXXDefaultInitExpr>(E))
      Operands = {Initializer->getExpr()};
    for (Stmt *Child : Operands)
      if (auto *Operand = dyn_cast_if_present<Expr>(Child);
          Operand && (Cast || isNumber(Operand) == isNumber(E)))
        store(getValue(E), Operand);
    return true;
  }
  bool VisitMaterializeTemporaryExpr(MaterializeTemporaryExpr *E) override {
    store(getMemoryCell(E->getType()), E->getSubExpr());
    return true;
  }
  bool VisitCastExpr(CastExpr *Cast) override {
    Expr *Operand = Cast->getSubExpr();
    if (Cast->getCastKind() == CK_LValueToRValue) {
      Loaded.insert(Operand->IgnoreParens());
      if (yieldsAddress(Cast))
        link(getValue(Cast), *access(Operand).Read);
    } else if (Cast->getCastKind() == CK_PointerToIntegral) {
      observe(Operand);
    } else if (llvm::is_contained(
                   {CK_BitCast, CK_LValueBitCast, CK_BaseToDerived, CK_Dynamic},
                   Cast->getCastKind())) {
      QualType To = getObjectType(Cast);
      if (To->isVoidType())
        Erased.insert(getObjectType(Operand));
      else if (holdsPointers(To))
        Out.Casts.emplace_back(&getValue(Operand), getBareType(To));
    }
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *E) override {
    if (auto *Binding = dyn_cast<BindingDecl>(E->getDecl())) {
      store(getValue(E), Binding->getBinding());
      return TraverseStmt(Binding->getBinding());
    }
    auto *Variable = dyn_cast<VarDecl>(E->getDecl());
    if (!Variable)
      return true;
    // No statement declares the variables that clang makes up.
    if (Variable->isImplicit() || isa<OMPCapturedExprDecl>(Variable))
      TraverseDecl(Variable);
    if (Variable->isFileVarDecl() && holdsPointers(Variable->getType()))
      Out.Globals.insert(Variable->getCanonicalDecl());
    if (!MemberBases.contains(E))
      Out.Escaped.insert(Variable->getCanonicalDecl());
    // The pointers in a closure object count as memory.
    if (Variable->getType()->isReferenceType())
      link(getValue(E), getVariableCell(Variable));
    else if (!Accessed.contains(E) ||
             (isInLambda() && E->refersToEnclosingVariableOrCapture()))
      takeAddress(E);
    return true;
  }
  bool VisitCXXThisExpr(CXXThisExpr *E) override {
    if (!Current && !MemberBases.contains(E))
      Out.Escaped.insert(&ThisRoot);
    link(getValue(E), isInLambda() ? getMemoryCell(E->getType())
                                   : Out.get({This, Current, nullptr}));
    return true;
  }
  bool VisitMemberExpr(MemberExpr *E) override {
    if (E->isArrow())
      use(getValue(E->getBase()), Node::Dereferenced);
    auto *Field = dyn_cast<FieldDecl>(E->getMemberDecl());
    if (!Field)
      return true;
    Root Owner = findOwner(E);
    if (Owner && !Loaded.contains(E) && !MemberBases.contains(E))
      Out.Written.insert(Owner);
    if (Field->getType()->isReferenceType()) {
      link(getValue(E), getReadCell(Field, Owner));
      use(getValue(E), Node::Dereferenced);
    } else if (!Accessed.contains(E)) {
      takeAddress(E);
    }
    return true;
  }

  bool VisitArraySubscriptExpr(ArraySubscriptExpr *E) override {
    use(getValue(E->getBase()), Node::Dereferenced | Node::Indexed);
    return true;
  }
  bool VisitAtomicExpr(AtomicExpr *E) override {
    for (Stmt *Operand : E->children())
      dereference(cast<Expr>(Operand));
    return true;
  }
  bool VisitCXXNewExpr(CXXNewExpr *E) override {
    for (Expr *Place : E->placement_arguments())
      dereference(Place);
    if (E->hasInitializer())
      observe(E->getInitializer());
    return true;
  }
  bool VisitUnaryOperator(UnaryOperator *E) override {
    if (E->getOpcode() == UO_Deref)
      use(getValue(E->getSubExpr()), Node::Dereferenced);
    else if (E->isIncrementDecrementOp())
      modify(E, E->getSubExpr(), nullptr);
    return true;
  }
  bool VisitBinaryOperator(BinaryOperator *E) override {
    Expr *Left = E->getLHS(), *Right = E->getRHS();
    if (E->isAssignmentOp()) {
      modify(E, Left, E->isCompoundAssignmentOp() ? nullptr : Right);
      if (!isLocal(Left))
        observe(Right);
    } else if (E->isPtrMemOp()) {
      use(getValue(Left), Node::Dereferenced);
      takeAddresses(getObjectType(Left)->getAsCXXRecordDecl(), E->getType());
    } else if (E->isAdditiveOp() && E->getType()->isPointerType()) {
      use(getValue(E), Node::Indexed);
    } else if ((E->isComparisonOp() || E->getOpcode() == BO_Sub) &&
               isPointer(Left) && isPointer(Right)) {
      Node &Both = Out.get({Result, E, nullptr});
      Both.Sources = {&getValue(Left), &getValue(Right)};
      Both.Uses = E->isEqualityOp() ? 0U : Node::Subtracted;
      Out.Comparisons.push_back(&Both);
    }
    return true;
  }

  bool VisitReturnStmt(ReturnStmt *Return) override {
    store(Out.get({Result, Current, nullptr}), Return->getRetValue());
    return true;
  }
  bool VisitCallExpr(CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    ArrayRef<Expr *> Arguments(Call->getArgs(), Call->getNumArgs());
    auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
    Expr *Object = nullptr;
    if (auto *MemberCall = dyn_cast<CXXMemberCallExpr>(Call))
      Object = MemberCall->getImplicitObjectArgument();
    else if (isa<CXXOperatorCallExpr>(Call) && Method &&
             !Method->isExplicitObjectMemberFunction())
      Object = Arguments.consume_front();
    if (Method && Method->isVirtual() && !Method->hasAttr<FinalAttr>())
      Callee = nullptr;
    call(Call, Callee, Object, Arguments);
    return true;
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *E) override {
    call(E, E->getConstructor(), nullptr, {E->getArgs(), E->getNumArgs()});
    enter(E->getConstructor()->getParent()->getDestructor());
    return true;
  }
  bool VisitCXXInheritedCtorInitExpr(CXXInheritedCtorInitExpr *E) override {
    if (const FunctionDecl *Base = enter(E->getConstructor()))
      for (auto [To, From] :
           llvm::zip(Base->parameters(), Current->parameters()))
        link(getVariableCell(To), getVariableCell(From));
    return true;
  }

private:
  /// The two nodes of a cell. Reading a member gives what the host has put
  /// there, or what the code has stored in that member of any object.
  struct Cell {
    Node *Read, *Write;
  };

  /// A wide integer may hold an address too.
  bool canHoldAddress(QualType Type) const {
    return isDataAddress(Type) ||
           (Type->isIntegerType() && Context.getTypeSize(Type) == 64);
  }
  bool yieldsAddress(const Expr *E) const {
    return E->isGLValue() || canHoldAddress(E->getType());
  }
  static bool isNumber(const Expr *E) {
    return E->isPRValue() && E->getType()->isIntegerType();
  }
  /// Also true of a pointer that is cast to an integer. False of null.
  static bool isPointer(const Expr *E) {
    QualType Type = E->IgnoreParenCasts()->getType();
    return Type->isPointerType() || Type->isArrayType();
  }
  static QualType getObjectType(const Expr *E) {
    return E->isPRValue() && E->getType()->isPointerType()
               ? E->getType()->getPointeeType()
               : E->getType();
  }
  bool isInLambda() const { return Current && isLambdaCallOperator(Current); }

  Node &getValue(const Expr *E) {
    return Out.get({Value, E->IgnoreParens(), nullptr});
  }
  Node &getVariableCell(const VarDecl *Variable) {
    return Out.get({Value, Variable->getCanonicalDecl(), nullptr});
  }
  Node &getMemoryCell(QualType Type) { return Out.get(getMemoryKey(Type)); }
  Node &getWriteCell(const FieldDecl *Field) {
    return Out.get({Stored, Field, nullptr});
  }
  Node &getReadCell(const FieldDecl *Field, Root Owner = nullptr) {
    Node &Read = Out.get({Value, Field, Owner});
    if (Read.Sources.empty()) {
      link(Read, getWriteCell(Field));
      if (Owner)
        OwnCells.emplace_back(Owner, Field);
    }
    return Read;
  }

  static void link(Node &To, Node &From) { To.Sources.push_back(&From); }
  void store(Node &To, const Expr *From) {
    if (From && yieldsAddress(From))
      link(To, getValue(From));
  }
  void use(Node &Used, unsigned How) { Out.Seeds.emplace_back(&Used, How); }
  /// Notes that a builtin operation accesses the array at \p Operand.
  void dereference(Expr *Operand) {
    if (Operand->isPRValue() && isDataAddress(Operand->getType()))
      use(getValue(Operand), Node::Dereferenced | Node::Indexed);
  }

  /// Whether the lvalue \p E surely ends with the region. An object under
  /// construction counts as such, and is observed where it is stored.
  bool isLocal(Expr *E) const {
    E = E->IgnoreParenImpCasts();
    if (auto *Member = dyn_cast<MemberExpr>(E))
      return !Member->getMemberDecl()->getType()->isReferenceType() &&
             (Member->isArrow()
                  ? isa<CXXThisExpr>(Member->getBase()->IgnoreImpCasts()) &&
                        isa_and_present<CXXConstructorDecl>(Current)
                  : isLocal(Member->getBase()));
    if (auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return Element->getBase()->IgnoreImpCasts()->getType()->isArrayType() &&
             isLocal(Element->getBase());
    const VarDecl *Variable = frontend::getVariable(E);
    if (!Variable || !Variable->hasLocalStorage() ||
        Variable->getType()->isReferenceType())
      return false;
    if (Current)
      return !cast<DeclRefExpr>(E)->refersToEnclosingVariableOrCapture() ||
             Region.getCapturedDecl()->Encloses(Variable->getDeclContext());
    return llvm::none_of(Region.captures(), [&](const auto &Capture) {
      return Capture.capturesVariable() && Capture.getCapturedVar() == Variable;
    });
  }
  /// Notes that the program may look at the pointers that \p E is or holds.
  void observe(Expr *E) {
    if (E->getType()->isPointerType())
      use(getValue(E), Node::Observed);
    else
      observeParts(E->getType());
  }
  void observeParts(QualType Type) {
    Type = Context.getBaseElementType(Type);
    if (!holdsPointers(Type))
      return;
    if (isDataAddress(Type))
      return use(getMemoryCell(Type), Node::Observed);
    const RecordDecl *Record = Type->getAsRecordDecl();
    if (auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        observeParts(Base.getType());
    for (const FieldDecl *Field : Record->fields())
      if (isDataAddress(Field->getType()))
        use(getReadCell(Field), Node::Observed);
      else
        observeParts(Field->getType());
  }

  /// The cell that the code reads or writes as the lvalue \p E.
  Cell access(Expr *E) {
    E = E->IgnoreParens();
    Accessed.insert(E);
    auto *Member = dyn_cast<MemberExpr>(E);
    auto *Name = dyn_cast<DeclRefExpr>(E);
    const ValueDecl *Named = Member ? Member->getMemberDecl()
                             : Name ? Name->getDecl()
                                    : nullptr;
    if (Named && Named->getType()->isReferenceType())
      Named = nullptr;
    if (auto *Field = dyn_cast_if_present<FieldDecl>(Named); Field && Member)
      return {&getReadCell(Field, findOwner(Member)), &getWriteCell(Field)};
    auto *Variable = dyn_cast_if_present<VarDecl>(Named);
    Node &Both =
        Variable ? getVariableCell(Variable) : getMemoryCell(E->getType());
    return {&Both, &Both};
  }

  /// Once a cell's address is known, the code may reach it as memory.
  void takeAddress(Expr *E) {
    if (canHoldAddress(E->getType()))
      takeAddress(access(E), E->getType());
  }
  void takeAddress(Cell Taken, QualType Type) {
    link(getMemoryCell(Type), *Taken.Read);
    link(*Taken.Write, getMemoryCell(Type));
  }
  /// A pointer to a member may stand for each member of its \p Type.
  void takeAddresses(const CXXRecordDecl *Class, QualType Type) {
    if (!Class || !Class->hasDefinition() || !isDataAddress(Type))
      return;
    for (const CXXBaseSpecifier &Base : Class->bases())
      takeAddresses(Base.getType()->getAsCXXRecordDecl(), Type);
    for (const FieldDecl *Field : Class->fields())
      if (getMemoryKey(Field->getType()) == getMemoryKey(Type))
        takeAddress({&getReadCell(Field), &getWriteCell(Field)}, Type);
  }

  /// \p E assigns \p New to \p Target, or steps \p Target if \p New is null.
  void modify(Expr *E, Expr *Target, Expr *New) {
    if (!canHoldAddress(Target->getType()))
      return;
    Cell Changed = access(Target);
    store(*Changed.Write, New);
    if (!New)
      use(*Changed.Read, Node::Indexed);
    if (E->isGLValue())
      link(getMemoryCell(E->getType()), New ? getValue(New) : *Changed.Read);
    else if (!New)
      link(getValue(E), *Changed.Read);
  }

  void initialize(Expr *List, ArrayRef<Expr *> Parts) {
    const RecordDecl *Record = List->getType()->getAsRecordDecl();
    if (!Record || List->isGLValue()) {
      for (Expr *Part : Parts)
        if (Part)
          store(List->getType()->isArrayType() ? getMemoryCell(Part->getType())
                                               : getValue(List),
                Part);
      return;
    }
    if (auto *Class = dyn_cast<CXXRecordDecl>(Record))
      Parts = Parts.drop_front(
          std::min<size_t>(Class->getNumBases(), Parts.size()));
    for (const FieldDecl *Field : Record->fields()) {
      if (Field->isUnnamedBitField() || Parts.empty())
        continue;
      // Any member of a union may be the one that is initialized.
      store(getWriteCell(Field),
            Record->isUnion() ? Parts.front() : Parts.consume_front());
    }
  }

  /// The captured object that has \p E as a member, as in `S.Inner.Cells` or
  /// `P->Cells`. Null unless \p E stands in the region's own text.
  Root findOwner(MemberExpr *E) {
    QualType Type = E->getMemberDecl()->getType();
    if (Current || (!isDataAddress(Type) && holdsPointers(Type)))
      return nullptr;
    SmallVector<const Expr *> Chain;
    Expr *Base = E->getBase()->IgnoreParenImpCasts();
    while (!E->isArrow() && isa<MemberExpr>(Base)) {
      E = cast<MemberExpr>(Base);
      if (E->getMemberDecl()->getType()->isReferenceType())
        return nullptr;
      Chain.push_back(E);
      Base = E->getBase()->IgnoreParenImpCasts();
    }
    const VarDecl *Variable = frontend::getVariable(Base);
    if (!isa<CXXThisExpr>(Base) &&
        !(Variable && Region.capturesVariable(Variable)))
      return nullptr;
    MemberBases.insert_range(Chain);
    MemberBases.insert(Base);
    return Variable ? Root(Variable) : &ThisRoot;
  }

  /// Returns the definition of \p Callee, if there is one, to be visited later.
  const FunctionDecl *enter(const FunctionDecl *Callee) {
    const FunctionDecl *Definition = nullptr;
    if (!Callee || !Callee->getBody(Definition))
      return nullptr;
    Functions.insert(Definition);
    return Definition;
  }

  void traverseFunction(const FunctionDecl &Function) {
    Current = &Function;
    if (auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      for (CXXCtorInitializer *One : Constructor->inits()) {
        if (const FieldDecl *Field = One->getAnyMember())
          store(getWriteCell(Field), One->getInit());
        TraverseStmt(One->getInit());
      }
    TraverseStmt(Function.getBody());
  }

  /// \p Callee is null if it is chosen at run time.
  void call(Expr *Call, const FunctionDecl *Callee, Expr *Object,
            ArrayRef<Expr *> Arguments) {
    if (Callee && Callee->isTrivial()) {
      if (Object && !Arguments.empty() && !isLocal(Object))
        observeParts(getObjectType(Object));
      return;
    }
    if (Callee && Callee->getBuiltinID()) {
      if (unsigned Kind = Callee->getMemoryFunctionKind();
          Kind == Builtin::BImemcpy || Kind == Builtin::BImemmove)
        observeParts(getObjectType(Arguments[1]->IgnoreParenCasts()));
      // The host formats for printf, and can read any pointer.
      for (Expr *Argument : Arguments.take_front(Callee->hasAttr<FormatAttr>()
                                                     ? Callee->getNumParams()
                                                     : Arguments.size())) {
        store(getValue(Call), Argument);
        dereference(Argument);
      }
      return;
    }
    if (const FunctionDecl *Definition = enter(Callee)) {
      store(Out.get({This, Definition, nullptr}), Object);
      link(getValue(Call), Out.get({Result, Definition, nullptr}));
      for (const ParmVarDecl *Parameter : Definition->parameters())
        if (!Arguments.empty())
          store(getVariableCell(Parameter), Arguments.consume_front());
    } else {
      Out.HasUnseenCallee |=
          !Callee || Callee->isTemplateInstantiation() ||
          !Context.getSourceManager().isInSystemHeader(Callee->getLocation());
      if (Object)
        expose(Object);
    }
    for (Expr *Argument : Arguments) {
      expose(Argument);
      if (!isNumber(Argument))
        store(getValue(Call), Argument);
    }
  }

  /// Notes that unknown code gets \p E, and may use all that it leads to.
  void expose(Expr *E) {
    if (!isNumber(E))
      expose(getValue(E));
    expose(getObjectType(E));
  }
  void expose(Node &Pointer) {
    use(Pointer, Node::Dereferenced | Node::Indexed | Node::Exposed);
  }
  void expose(QualType Type) {
    Type = Context.getBaseElementType(Type);
    if (!Out.ExposedTypes.insert(getBareType(Type)).second)
      return;
    if (isDataAddress(Type)) {
      expose(getMemoryCell(Type));
      return expose(Type->getPointeeType());
    }
    const RecordDecl *Record = Type->getAsRecordDecl();
    if (!Record || !Record->isCompleteDefinition())
      return;
    if (auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        expose(Base.getType());
    for (const FieldDecl *Field : Record->fields()) {
      QualType Member = Field->getType();
      bool IsCell = isDataAddress(Member) && !Record->isLambda();
      if (IsCell)
        expose(getReadCell(Field));
      expose(IsCell ? Member->getPointeeType() : Member.getNonReferenceType());
    }
  }

  PointerUses &Out;
  ASTContext &Context;
  const CapturedStmt &Region;
  /// The function that is being visited. Null in the region's own text.
  const FunctionDecl *Current = nullptr;
  llvm::SetVector<const FunctionDecl *> Functions;
  llvm::DenseSet<const Decl *> Declared;
  /// The lvalues that are read; that are read or written; and that only serve
  /// to name a member. A parent is visited first, and notes its operands here.
  llvm::DenseSet<const Expr *> Loaded, Accessed, MemberBases;
  /// The types that the code may have hidden behind a `void *`.
  llvm::SetVector<QualType> Erased;
  SmallVector<std::pair<Root, const FieldDecl *>> OwnCells;
};

PointerUses::PointerUses(ASTContext &Context, OMPExecutableDirective &Region) {
  Collector(*this, Context, *Region.getCapturedStmt(llvm::omp::OMPD_target))
      .run(Region.getRawStmt());
}

} // namespace offload::frontend
