//===- HLFIR.cpp - Reads, edits and prints HLFIR --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HLFIR.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cassert>
#include <numeric>

using namespace llvm;

namespace offload::hlfir {
namespace {

constexpr StringLiteral GroupSizes = "operandSegmentSizes";

/// The position of the first of the characters \p Wanted that is in no brackets
/// and no string, or the size of \p Text.
size_t findOutside(StringRef Text, StringRef Wanted) {
  int Depth = 0;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (C == '-' && Text.substr(At).starts_with("->")) {
      ++At;
    } else if (!Depth && Wanted.contains(C)) {
      return At;
    } else if (C == '"') {
      for (++At; At < Text.size() && Text[At] != '"'; ++At)
        At += Text[At] == '\\';
    } else {
      Depth += (C == '(' || C == '<' || C == '[' || C == '{') -
               (C == ')' || C == '>' || C == ']' || C == '}');
    }
  }
  return Text.size();
}

/// If \p Text starts with \p Open, consumes it up to the matching \p Close, and
/// returns what is between them.
StringRef consumeGroup(StringRef &Text, StringRef Open, StringRef Close) {
  if (!Text.consume_front(Open))
    return "";
  StringRef Inner = Text.take_front(findOutside(Text, Close.take_front()));
  Text = Text.substr(Inner.size() + Close.size());
  return Inner;
}

/// Matches the entry of the property \p Name.
auto isProperty(StringRef Name) {
  return [Name](StringRef Entry) { return Entry.split(" = ").first == Name; };
}

SmallVector<unsigned> getGroupSizes(const Operation &Op) {
  SmallVector<unsigned> Sizes;
  for (StringRef Size :
       splitList(Op.get(GroupSizes).split(':').second.drop_back()))
    Size.getAsInteger(10, Sizes.emplace_back());
  return Sizes;
}

Operation &insert(Block &Into, std::list<Operation>::iterator Before) {
  auto New = Into.Operations.emplace(Before);
  New->Self = New;
  New->Parent = &Into;
  return *New;
}

} // namespace

SmallVector<StringRef> splitList(StringRef List) {
  SmallVector<StringRef> Items;
  while (!List.empty()) {
    size_t End = findOutside(List, ",");
    Items.push_back(List.take_front(End).trim());
    List = List.substr(End + 1);
  }
  return Items;
}

StringRef unwrap(StringRef Type, StringRef Wrapper) {
  return Type.consume_front(Wrapper) && Type.consume_front("<")
             ? Type.take_front(findOutside(Type, ">"))
             : "";
}

StringRef unwrapDescriptor(StringRef Type) {
  return unwrap(Type,
                Type.starts_with("!fir.class") ? "!fir.class" : "!fir.box");
}

SmallVector<StringRef> consumeExtents(StringRef &Type) {
  SmallVector<StringRef> Extents;
  for (StringRef Wrapper : {"!fir.ref", "!fir.box", "!fir.class", "!fir.heap",
                            "!fir.ptr", "!fir.array"})
    if (StringRef Inner = unwrap(Type, Wrapper); !Inner.empty())
      Type = Inner;
  while (isDigit(Type.front()) || Type.front() == '?') {
    Extents.push_back(Type.split('x').first);
    Type = Type.split('x').second;
  }
  return Extents;
}

std::string unquote(StringRef String) {
  std::string Text;
  String.consume_front("\"");
  while (!String.empty() && String.front() != '"') {
    if (String.consume_front("\\") && String.size() > 1 &&
        isHexDigit(String.front())) {
      Text += fromHex(String.take_front(2));
      String = String.drop_front(2);
    } else {
      Text += String.take_front();
      String = String.substr(1);
    }
  }
  return Text;
}

//===-- Operations --------------------------------------------------------===//

std::string Operation::getResult(unsigned Index) const {
  auto [Base, Count] = StringRef(Results).split(':');
  return Count.empty() ? Results : (Base + "#" + Twine(Index)).str();
}

bool Operation::has(StringRef Property) const {
  return any_of(Properties, isProperty(Property));
}

StringRef Operation::get(StringRef Property) const {
  auto Found = find_if(Properties, isProperty(Property));
  return Found == Properties.end() ? "" : StringRef(*Found).split(" = ").second;
}

void Operation::set(StringRef Property, const Twine &Text) {
  std::string Entry = (Property + " = " + Text).str();
  erase(Property);
  Properties.push_back(std::move(Entry));
}

void Operation::erase(StringRef Property) {
  erase_if(Properties, isProperty(Property));
}

MutableArrayRef<Value> Operation::getGroup(unsigned Index) {
  SmallVector<unsigned> Sizes = getGroupSizes(*this);
  assert(Index < Sizes.size() && "the operation has no such group");
  return MutableArrayRef(Operands).slice(
      std::reduce(Sizes.begin(), Sizes.begin() + Index), Sizes[Index]);
}

void Operation::setGroup(unsigned Index, std::vector<Value> Values) {
  SmallVector<unsigned> Sizes = getGroupSizes(*this);
  auto First =
      Operands.begin() + std::reduce(Sizes.begin(), Sizes.begin() + Index);
  Operands.insert(Operands.erase(First, First + Sizes[Index]), Values.begin(),
                  Values.end());
  Sizes[Index] = Values.size();
  set(GroupSizes, formatv("array<i32: {0}>", iterator_range(Sizes)));
}

Operation *Operation::findOwner(StringRef OwnerName) const {
  Operation *Owner = Parent->Owner;
  return !Owner || Owner->Name == OwnerName ? Owner
                                            : Owner->findOwner(OwnerName);
}

void Operation::walk(function_ref<void(Operation &)> Visit) {
  for (Region &Blocks : Regions)
    for (Block &Each : Blocks)
      for (Operation &Inner : Each.Operations) {
        Visit(Inner);
        Inner.walk(Visit);
      }
}

void Operation::replaceUses(StringRef Old, StringRef New) {
  walk([From = Old.str(), To = New.str()](Operation &User) {
    for (Value &Operand : User.Operands)
      if (Operand.Name == From)
        Operand.Name = To;
  });
}

// A location may wrap the place in a name, or list those that include its file.
Place Operation::getPlace() const {
  StringRef Text = Location;
  for (size_t At = 0; (At = Text.find('"')) != StringRef::npos;) {
    StringRef String = Text.substr(At);
    Text = String.substr(findOutside(String, ":(),]"));
    Place Found{unquote(String)};
    if (Text.consume_front(":") && !Text.consumeInteger(10, Found.Line))
      return Found;
  }
  return {};
}

Error Operation::refuse(const Twine &Message) const {
  Place Where = getPlace();
  return createStringError(Where.File + ":" + Twine(Where.Line) + ": " +
                           Message);
}

void Operation::print(raw_ostream &Out) const {
  if (Name.empty()) {
    Out << Rest;
    return;
  }
  Out << Results << (Results.empty() ? "\"" : " = \"") << Name << "\"(";
  interleaveComma(Operands, Out, [&](const Value &V) { Out << V.Name; });
  Out << ')';
  if (!Successors.empty())
    Out << '[' << Successors << ']';
  if (!Properties.empty())
    Out << " <{" << join(Properties, ", ") << "}>";
  for (const Region &Blocks : Regions) {
    Out << (&Blocks == Regions.data() ? " ({\n" : "}, {\n");
    for (const Block &Each : Blocks) {
      if (!Each.Label.empty()) {
        Out << Each.Label << '(';
        interleaveComma(Each.Arguments, Out, [&](const Value &V) {
          Out << V.Name << ": " << V.Type;
        });
        Out << "):\n";
      }
      for (const Operation &Inner : Each.Operations) {
        Inner.print(Out);
        Out << '\n';
      }
    }
  }
  Out << (Regions.empty() ? " " : "}) ") << Attributes << " : (";
  interleaveComma(Operands, Out, [&](const Value &V) { Out << V.Type; });
  Out << ") -> " << Rest << ' ' << Location;
}

//===-- Modules -----------------------------------------------------------===//

class Parser {
public:
  Parser(Module &M, StringRef Text) : M(M), Text(Text) {}

  Error run() {
    nextLine();
    if (parseOperation(M.Top) && Text.trim().empty())
      return Error::success();
    return createStringError("cannot read line " + Twine(LineNumber) +
                             " of flang's HLFIR, near '" + Line.take_front(60) +
                             "'");
  }

private:
  void nextLine() {
    std::tie(Line, Text) = Text.split('\n');
    Line = Line.ltrim();
    ++LineNumber;
  }

  bool parseOperation(Block &Into) {
    Operation &Op = insert(Into, Into.Operations.end());
    if (Line.starts_with("%")) {
      Op.Results = Line.split(" = ").first;
      Line = Line.split(" = ").second;
      M.Definitions[StringRef(Op.Results).split(':').first] = &Op;
    }
    if (Op.Name = consumeGroup(Line, "\"", "\""); Op.Name.empty())
      return false;
    SmallVector<StringRef> Names = splitList(consumeGroup(Line, "(", ")"));
    Op.Successors = consumeGroup(Line, "[", "]");
    append_range(Op.Properties,
                 map_range(splitList(consumeGroup(Line, " <{", "}>")),
                           [](StringRef S) { return S.str(); }));
    if (Op.has("sym_name"))
      M.Symbols[unquote(Op.get("sym_name"))] = &Op;
    if (Line == " ({" && !parseRegions(Op))
      return false;
    if (StringRef Inner = consumeGroup(Line, " {", "}"); !Inner.empty())
      Op.Attributes = ("{" + Inner + "}").str();
    SmallVector<StringRef> Types = splitList(consumeGroup(Line, " : (", ")"));
    if (Types.size() != Names.size() || !Line.consume_front(" -> "))
      return false;
    for (auto [Name, Type] : zip(Names, Types))
      Op.Operands.push_back({Name.str(), Type.str()});
    // Only a function's type has blanks outside brackets, and it is in some.
    size_t End = findOutside(Line, " ");
    Op.Rest = Line.take_front(End);
    Op.Location = Line.substr(End + 1);
    return true;
  }

  bool parseRegions(Operation &Op) {
    // Moving a list keeps its elements in place, but a vector would copy it.
    std::list<Region> Regions(1);
    for (nextLine(); !Line.consume_front("})"); nextLine()) {
      if (Line == "}, {") {
        Regions.emplace_back();
        continue;
      }
      bool IsLabel = Line.starts_with("^");
      if (IsLabel || Regions.back().empty())
        Regions.back().emplace_back().Owner = &Op;
      if (IsLabel)
        parseLabel(Regions.back().back());
      else if (!parseOperation(Regions.back().back()))
        return false;
    }
    Op.Regions.assign(std::move_iterator(Regions.begin()),
                      std::move_iterator(Regions.end()));
    return true;
  }

  void parseLabel(Block &New) {
    New.Label = Line.take_front(Line.find_first_of("(:"));
    Line = Line.drop_front(New.Label.size());
    for (StringRef Argument : splitList(consumeGroup(Line, "(", ")"))) {
      auto [Name, Type] = Argument.split(": ");
      New.Arguments.push_back({Name.str(), Type.str()});
    }
  }

  Module &M;
  StringRef Text, Line;
  unsigned LineNumber = 0;
};

Expected<std::unique_ptr<Module>> Module::parse(StringRef Text) {
  auto M = std::make_unique<Module>();
  if (Error Err = Parser(*M, Text).run())
    return Err;
  return M;
}

std::string Module::print() const {
  std::string Text;
  raw_string_ostream Out(Text);
  Top.Operations.front().print(Out);
  return Text += '\n';
}

bool Module::isForDevice() const {
  return StringRef(Top.Operations.front().Attributes)
      .contains("omp.is_target_device = true");
}

std::vector<Operation *> Module::findAll(StringRef Name) {
  std::vector<Operation *> Found;
  getRoot().walk([&](Operation &Op) {
    if (Op.Name == Name)
      Found.push_back(&Op);
  });
  return Found;
}

Operation *Module::findSymbol(StringRef Symbol) {
  return Symbols.lookup(Symbol);
}

Operation *Module::getDefinition(StringRef Result) const {
  return Definitions.lookup(Result.split('#').first);
}

bool Module::declare(StringRef Symbol, const Twine &Line) {
  auto [Entry, IsNew] = Symbols.try_emplace(Symbol);
  if (IsNew) {
    Block &Body = getRoot().getBody();
    Entry->second = &insert(Body, Body.Operations.end());
    Entry->second->Rest = (Line + " " + getRoot().Location).str();
  }
  return IsNew;
}

std::string Module::makeName() { return "%mend" + utostr(NumNames++); }

//===-- Builders ----------------------------------------------------------===//

void Builder::addLine(std::string Text) {
  if (!Text.ends_with('{'))
    Text += " " + Before.Location;
  Operation &New = insert(*Before.Parent, Before.Self);
  New.Rest = std::move(Text);
  New.Location = Before.Location;
}

void Builder::copy(const Operation &Original) {
  raw_string_ostream Out(insert(*Before.Parent, Before.Self).Rest);
  Original.print(Out);
}

std::string Builder::allocate(StringRef Type) {
  Operation *Scope = Before.Parent->Owner;
  while (!is_contained<StringRef>(
      {"func.func", "omp.parallel", "omp.target", "omp.task", "omp.teams"},
      Scope->Name))
    Scope = Scope->Parent->Owner;
  return Builder(M, Scope->getBody().Operations.front())
      .value("fir.alloca {0}", Type);
}

} // namespace offload::hlfir
