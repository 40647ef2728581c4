//===- Selectors.cpp - Context selectors that clang cannot decide ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang chooses the variant of a `metadirective` or `declare variant` while it
// parses. It takes a condition for false if that is not yet a constant, and
// answers `target_device` without regard to the device. This mend refuses such
// selectors, except in a file without device constructs.
//
// The choice leaves no trace in the AST, so the mend watches the tokens.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

#include "clang/Lex/Preprocessor.h"

namespace offload::frontend {
namespace {

/// Finds the directives that have context selectors in a stream of tokens. They
/// may be pragmas or attributes.
class SelectorFinder {
public:
  struct Directive {
    /// Whether it is a `declare variant` without `begin`. clang checks the
    /// conditions of that itself, also in templates.
    bool HasCheckedConditions = false;
    /// Whether one of its variants is a device construct.
    bool NamesTarget = false;
    /// Where it first has the selector set `target_device`, if it does.
    SourceLocation TargetDevice;
    llvm::DenseSet<SourceLocation> Tokens;
  };

  void read(const Token &Next) {
    if (IsInside)
      readClauses(Next);
    else if (spells(Next, "metadirective") && startsDirective(1))
      open(/*HasCheckedConditions=*/false);
    else if (spells(Next, "variant") && spells(before(1), "declare") &&
             startsDirective(spells(before(2), "begin") ? 3 : 2))
      open(/*HasCheckedConditions=*/!spells(before(2), "begin"));
    Recent[Count++ % Recent.size()] = Next;
  }

  std::vector<Directive> Found;

private:
  static bool spells(const Token &T, StringRef Word) {
    return T.is(tok::identifier) && T.getIdentifierInfo()->getName() == Word;
  }

  const Token &before(size_t Distance) const {
    return Recent[(Count - Distance) % Recent.size()];
  }

  /// Whether a directive's name follows the token at \p Distance.
  bool startsDirective(size_t Distance) const {
    return before(Distance).is(tok::annot_pragma_openmp) ||
           (before(Distance).is(tok::l_paren) &&
            spells(before(Distance + 1), "directive"));
  }

  void open(bool HasCheckedConditions) {
    Found.emplace_back().HasCheckedConditions = HasCheckedConditions;
    IsInside = true;
    Depth = 0;
  }

  void readClauses(const Token &Next) {
    Directive &Current = Found.back();
    Current.Tokens.insert(Next.getLocation());
    if (Depth == 1) {
      Current.NamesTarget |=
          spells(Next, "target") && before(1).isOneOf(tok::colon, tok::l_paren);
      if (Next.is(tok::equal) && spells(before(1), "target_device") &&
          Current.TargetDevice.isInvalid())
        Current.TargetDevice = before(1).getLocation();
    }
    Depth += Next.isOneOf(tok::l_paren, tok::l_brace) -
             Next.isOneOf(tok::r_paren, tok::r_brace);
    IsInside = Depth >= 0 && Next.isNot(tok::annot_pragma_openmp_end);
  }

  /// A ring of the last tokens. Its size divides the range of `Count`.
  std::array<Token, 4> Recent = {};
  size_t Count = 0;
  bool IsInside = false;
  /// The number of open brackets in the current directive.
  int Depth = 0;
};

class Selectors final : public Mend {
public:
  explicit Selectors(CompilerInstance &Compiler) : Mend(Compiler) {
    Compiler.getPreprocessor().setTokenWatcher(
        [Finder = Finder](const Token &Next) { Finder->read(Next); });
  }

  void finish() override {
    llvm::DenseMap<SourceLocation, const Expr *> Unknown = findUnknownValues();
    for (const SelectorFinder::Directive &One : Finder->Found) {
      // The device's pass sees no file without device constructs. The host's
      // takes a file for one if clang has dropped its only `target`.
      if (!OnDevice && !One.NamesTarget)
        continue;
      if (One.TargetDevice.isValid())
        refuse(One.TargetDevice,
               "clang would decide 'target_device' without regard to the "
               "device; choose between the variants with an 'if' statement, "
               "or with 'device={...}' inside the target region");
      if (One.HasCheckedConditions)
        continue;
      for (SourceLocation Where : One.Tokens)
        if (const Expr *Value = Unknown.lookup(Where))
          refuse(Where,
                 Value->isValueDependent()
                     ? "clang would take this selector for false, as it "
                       "depends on a template's parameter; choose between the "
                       "variants with 'if constexpr'"
                     : "clang would take this selector for false, as it is not "
                       "an integer constant; choose between the variants with "
                       "an 'if' statement or an 'if' clause");
    }
  }

private:
  /// The conditions and scores that are not constants, by their first tokens.
  llvm::DenseMap<SourceLocation, const Expr *> findUnknownValues() const {
    llvm::DenseMap<SourceLocation, const Expr *> Unknown;
    for (const std::unique_ptr<OMPTraitInfo> &One : getAllSelectors(Context))
      One->anyScoreOrCondition([&](Expr *&Value, bool) {
        if (Value && (Value->isValueDependent() ||
                      !Value->isIntegerConstantExpr(Context)))
          Unknown[Value->getBeginLoc()] = Value;
        return false;
      });
    return Unknown;
  }

  /// The preprocessor shares it, as that may outlive the mend.
  std::shared_ptr<SelectorFinder> Finder = std::make_shared<SelectorFinder>();
};

} // namespace

std::unique_ptr<Mend> createSelectors(CompilerInstance &Compiler) {
  return std::make_unique<Selectors>(Compiler);
}

} // namespace offload::frontend
