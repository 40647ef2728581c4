//===- UpdateSyntax.cpp - Forms of target update that clang refuses -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang takes neither two sections of one array in a directive, nor a section
// of a shaped pointer such as `(([N][M])P)[0:N][1]`. Before the parser sees
// such a directive, this mend rewrites its tokens as a block with one directive
// for each item, and a pointer to an array for each shape. It does the same if
// a clause with an iterator stands beside other items; see Iterators.cpp.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "clang/Lex/Preprocessor.h"

namespace offload::frontend {
namespace {

using Tokens = ArrayRef<Token>;

bool isWord(const Token &T, StringRef Word) {
  return T.is(tok::identifier) && T.getIdentifierInfo()->getName() == Word;
}

/// The index of the first \p Wanted outside of brackets, or the size.
size_t findOutside(Tokens Line, tok::TokenKind Wanted) {
  int Depth = 0;
  for (auto [Index, T] : llvm::enumerate(Line)) {
    if (Depth == 0 && T.is(Wanted))
      return Index;
    Depth += T.isOneOf(tok::l_paren, tok::l_square) -
             T.isOneOf(tok::r_paren, tok::r_square);
  }
  return Line.size();
}

/// Removes the tokens up to and including \p End from \p Line, and returns the
/// ones before \p End.
Tokens takeUntil(Tokens &Line, tok::TokenKind End) {
  Tokens Taken = Line.take_front(findOutside(Line, End));
  Line = Line.drop_front(std::min(Taken.size() + 1, Line.size()));
  return Taken;
}

/// Drops \p Words and a colon, if \p List begins with them.
Tokens dropModifier(Tokens List, ArrayRef<StringRef> Words) {
  bool IsThere = List.size() > Words.size() &&
                 List[Words.size()].is(tok::colon) &&
                 llvm::equal(List.take_front(Words.size()), Words, isWord);
  return IsThere ? List.drop_front(Words.size() + 1) : List;
}

/// The clauses of one `target update`.
struct UpdateClauses {
  struct Item {
    /// The clause's name, its parenthesis and its modifiers.
    Tokens Opening;
    Tokens Text;

    Tokens getArray() const {
      return Text.take_front(findOutside(Text, tok::l_square));
    }
    bool hasIterator() const {
      return llvm::any_of(Opening,
                          [](const Token &T) { return isWord(T, "iterator"); });
    }
    bool isShaped() const {
      return Text.size() > 3 && Text[0].is(tok::l_paren) &&
             Text[1].is(tok::l_paren) && Text[2].is(tok::l_square) &&
             Text.back().is(tok::r_square);
    }
  };

  explicit UpdateClauses(Tokens Line) {
    while (!Line.empty()) {
      Tokens Start = Line;
      bool HasList = Line.size() > 1 && Line[1].is(tok::l_paren);
      Line = Line.drop_front(HasList ? 2 : 1);
      Tokens List = HasList ? takeUntil(Line, tok::r_paren) : Tokens();
      if (!HasList || !(isWord(Start[0], "to") || isWord(Start[0], "from"))) {
        if (Start[0].is(tok::kw_if) && Condition.Value.empty() && !List.empty())
          Condition = {Start[0], dropModifier(List, {"target", "update"})};
        else if (isWord(Start[0], "device") && Device.Value.empty() &&
                 !List.empty())
          Device = {Start[0], dropModifier(List, {"device_num"})};
        else if (Start[0].isNot(tok::comma))
          llvm::append_range(Others, Start.drop_back(Line.size()));
        continue;
      }
      if (size_t Colon = findOutside(List, tok::colon); Colon != List.size())
        List = List.drop_front(Colon + 1);
      Tokens Opening(Start.begin(), List.begin());
      while (!List.empty())
        Items.push_back({Opening, takeUntil(List, tok::comma)});
    }
  }

  bool needsRewriting() const {
    auto IsSame = [](const Token &A, const Token &B) {
      return A.getKind() == B.getKind() && !A.isAnnotation() &&
             A.getIdentifierInfo() == B.getIdentifierInfo();
    };
    for (auto [Index, One] : llvm::enumerate(Items)) {
      if (One.isShaped() ||
          (One.hasIterator() &&
           (One.Opening.data() != Items[0].Opening.data() ||
            One.Opening.data() != Items.back().Opening.data())))
        return true;
      for (const Item &Earlier : ArrayRef(Items).take_front(Index))
        if (One.getArray().size() < One.Text.size() &&
            llvm::equal(One.getArray(), Earlier.getArray(), IsSame))
          return true;
    }
    return false;
  }

  SmallVector<Item> Items;
  /// The clauses `if` and `device`. The value is empty if there is none.
  struct {
    Token Name;
    Tokens Value;
  } Condition = {}, Device = {};
  SmallVector<Token> Others;
};

/// Takes the place of clang's handler of `#pragma omp`, which hands the parser
/// the directive's tokens between two annotation tokens.
class DirectiveReader final : public PragmaHandler {
public:
  explicit DirectiveReader(Preprocessor &PP) : PragmaHandler("omp"), PP(PP) {}

  void HandlePragma(Preprocessor &, PragmaIntroducer Introducer,
                    Token &) override {
    SmallVector<Token, 32> Line;
    Token Next;
    for (PP.Lex(Next); !Next.isOneOf(tok::eod, tok::eof); PP.Lex(Next))
      Line.push_back(Next);
    Begin = Introducer.Loc;
    End = Next.getLocation();
    Output.clear();
    if (!rewrite(Line))
      addDirective({Line});
    auto Copy = std::make_unique<Token[]>(Output.size());
    llvm::copy(Output, Copy.get());
    PP.EnterTokenStream(std::move(Copy), Output.size(),
                        /*DisableMacroExpansion=*/false, /*IsReinject=*/false);
  }

private:
  bool rewrite(Tokens Line) {
    if (Line.size() < 2 || !isWord(Line[0], "target") ||
        !isWord(Line[1], "update"))
      return false;
    UpdateClauses Clauses(Line.drop_front(2));
    if (!Clauses.needsRewriting())
      return false;
    admitVariableLengths(Line[0].getLocation());
    Output.push_back(make(tok::l_brace));
    evaluateOnce(Clauses);
    for (const UpdateClauses::Item &One : Clauses.Items) {
      Output.push_back(make(tok::l_brace));
      Tokens Text = One.Text;
      SmallVector<Token, 1> Array;
      if (One.isShaped())
        Array.push_back(declareShape(Text));
      addDirective({Line.take_front(2), One.Opening, Array, Text,
                    make(tok::r_paren), Clauses.Others});
      Output.push_back(make(tok::r_brace));
    }
    Output.push_back(make(tok::r_brace));
    return true;
  }

  /// Declares variables for `if` and `device`, which all the items share.
  void evaluateOnce(UpdateClauses &Clauses) {
    Token Open = make(tok::l_paren), Close = make(tok::r_paren);
    Token Runs = make("__runs"), Device = make("__device");
    Token Equal = make(tok::equal), Not = make(tok::exclaim);
    Token Long = make("long");
    bool HasCondition = !Clauses.Condition.Value.empty();
    if (HasCondition) {
      add({Long, Runs, Equal, Not, Not, Open, Clauses.Condition.Value, Close,
           make(tok::semi)});
      Clauses.Others.append({Clauses.Condition.Name, Open, Runs, Close});
    }
    if (Clauses.Device.Value.empty())
      return;
    // Where the condition is false, the device's expression may be invalid.
    add({Long, Device, Equal});
    if (HasCondition)
      add({Not, Runs, make(tok::question), Runs, make(tok::colon)});
    add({Open, Clauses.Device.Value, Close, make(tok::semi)});
    Clauses.Others.append({Clauses.Device.Name, Open, Device, Close});
  }

  /// Turns off warnings of variable-length arrays, as the user wrote none.
  void admitVariableLengths(SourceLocation From) const {
    DiagnosticsEngine &Engine = PP.getDiagnostics();
    Engine.pushMappings(From);
    Engine.setSeverityForGroup(diag::Flavor::WarningOrError, "vla",
                               diag::Severity::Ignored, From);
    Engine.popMappings(End);
  }

  /// Removes `(([N][M])P)` from the start of \p Item, and returns the `Name` in
  /// `__typeof__(*(P)) (*Name)[M] = (__typeof__(Name))(P);`.
  Token declareShape(Tokens &Item) {
    assert(Item.front().is(tok::l_paren) && "the item is shaped");
    Item = Item.drop_front();
    Tokens Pointer = takeUntil(Item, tok::r_paren).drop_front();
    Tokens Extents = takeUntil(Pointer, tok::r_paren).drop_front();
    Extents = Extents.drop_front(
        std::min(findOutside(Extents, tok::r_square) + 1, Extents.size()));
    Token Name = make("__shaped"), TypeOf = make("__typeof__");
    Token Open = make(tok::l_paren), Close = make(tok::r_paren);
    Token Star = make(tok::star);
    // To C++, the parenthesis after `__typeof__(expression)` would be a call.
    add({make("__extension__"), TypeOf, Open});
    add({TypeOf, Open, Star, Open, Pointer, Close, Close, Close});
    add({Open, Star, Name, Close, Extents, make(tok::equal)});
    add({Open, TypeOf, Open, Name, Close, Close, Open, Pointer, Close});
    Output.push_back(make(tok::semi));
    return Name;
  }

  void add(std::initializer_list<Tokens> Parts) {
    for (Tokens Part : Parts)
      llvm::append_range(Output, Part);
  }

  void addDirective(std::initializer_list<Tokens> Parts) {
    Output.push_back(make(tok::annot_pragma_openmp));
    add(Parts);
    Output.push_back(make(tok::annot_pragma_openmp_end));
    Output.back().setLocation(End);
  }

  Token make(tok::TokenKind Kind) const {
    Token New;
    New.startToken();
    New.setKind(Kind);
    New.setLocation(Begin);
    return New;
  }

  Token make(StringRef Word) const {
    IdentifierInfo *Identifier = PP.getIdentifierInfo(Word);
    Token New = make(Identifier->getTokenID());
    New.setIdentifierInfo(Identifier);
    return New;
  }

  Preprocessor &PP;
  /// The extent of the current directive.
  SourceLocation Begin, End;
  SmallVector<Token, 32> Output;
};

/// Installs the reader when the first file is entered, because only then has
/// the parser added the handler that the reader replaces.
struct ReaderInstaller final : PPCallbacks {
  explicit ReaderInstaller(Preprocessor &PP) : PP(PP) {}

  void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind,
                   FileID) override {
    if (Reader)
      return;
    // Handlers are removed by name, so the parser later removes the reader in
    // the belief that it is its own.
    Reader = std::make_unique<DirectiveReader>(PP);
    PP.RemovePragmaHandler(Reader.get());
    PP.AddPragmaHandler(Reader.get());
  }

  Preprocessor &PP;
  std::unique_ptr<DirectiveReader> Reader;
};

struct UpdateSyntax final : Mend {
  explicit UpdateSyntax(CompilerInstance &Compiler) : Mend(Compiler) {
    Preprocessor &PP = Compiler.getPreprocessor();
    PP.addPPCallbacks(std::make_unique<ReaderInstaller>(PP));
  }
};

} // namespace

std::unique_ptr<Mend> createUpdateSyntax(CompilerInstance &Compiler) {
  return std::make_unique<UpdateSyntax>(Compiler);
}

} // namespace offload::frontend
