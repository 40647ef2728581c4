//===- Sections.cpp - Mends the ranges of mapped arrays -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang maps as many elements as a section has, starting at an address that it
// computes from the extents. That address is wrong after a scalar subscript,
// and for characters. The size is wrong if the elements have gaps between them,
// if their size is known only at run time, and for an absent argument.
//
// So the host's code computes each range anew, from the strides. A map covers
// everything from the first element to the last. An update moves one contiguous
// run of elements after the other.
//
//===----------------------------------------------------------------------===//

#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

/// An `index` in the host's code.
struct Number {
  Builder *B;
  std::string Name;

  Number apply(StringRef Operation, const Number &Other) const {
    return {
        B, B->value("arith.{0} {1}, {2} : index", Operation, Name, Other.Name)};
  }
  Number operator+(const Number &Other) const { return apply("addi", Other); }
  Number operator-(const Number &Other) const { return apply("subi", Other); }
  Number operator*(const Number &Other) const { return apply("muli", Other); }
  /// Returns this number if `A Predicate B` holds, and else \p Otherwise.
  Number when(const Number &Left, StringRef Predicate, const Number &Right,
              const Number &Otherwise) const {
    return {B, B->value("arith.select {0}, {1}, {2} : index",
                        Left.compare(Predicate, Right), Name, Otherwise.Name)};
  }
  std::string compare(StringRef Predicate, const Number &Other) const {
    return B->value("arith.cmpi {0}, {1}, {2} : index", Predicate, Name,
                    Other.Name);
  }
};

/// The elements of one map. Sizes and strides count units of its `var_type`.
class Section {
public:
  Section(Module &M, const Map &Item)
      : M(M), Item(Item), B(M, Item.Info), Zero(constant(0)), One(constant(1)),
        Size(One), Present(One) {}

  void describePointee(StringRef BoxType, size_t Rank);
  void describeVariable(StringRef ElementType, ArrayRef<StringRef> Extents);
  /// Gives the map its range.
  void finish();

private:
  struct Dimension {
    Number First, Count, Stride;
  };
  /// The operands of `omp.map.bounds`.
  enum Bound { Lower, Upper, Extent, Stride };

  Number constant(int64_t Value) { return {&B, B.index(Value)}; }
  Number read(const Value &V) { return {&B, B.convert(V, "index")}; }
  Number getBound(size_t Dim, Bound Which) {
    return read(M.getDefinition(Item.Info.getGroup(Map::Bounds)[Dim].Name)
                    ->getGroup(Which)
                    .front());
  }
  void addDimension(const Number &Step) {
    Number First = getBound(Dims.size(), Lower);
    Dims.push_back({First, getBound(Dims.size(), Upper) - First + One, Step});
  }
  void setRange(const Map &Of, const Number &First, const Number &Length);
  void updateOtherRuns(const Number &Start, const Number &Run,
                       const Number &Runs, ArrayRef<Number> Repeats);
  void refuseGaps(const Number &Runs);

  Module &M;
  const Map &Item;
  Builder B;
  Number Zero, One, Size;
  /// 0 for an absent argument, and else 1.
  Number Present;
  std::vector<Dimension> Dims;
};

void Section::describePointee(StringRef BoxType, size_t Rank) {
  std::string Box = B.value("fir.load {0} : {1}", Item.getVariable().Name,
                            Item.getVariable().Type);
  Size.Name = B.value("fir.box_elesize {0} : ({1}) -> index", Box, BoxType);
  for (size_t Dim = 0; Dim < Rank; ++Dim) {
    std::string Triple = M.makeName();
    B.line("{0}:3 = fir.box_dims {1}, {2} : ({3}, index) -> (index, index, "
           "index)",
           Triple, Box, B.index(int64_t(Dim)), BoxType);
    if (Item.Info.getGroup(Map::Bounds).size() == Rank)
      addDimension({&B, Triple + "#2"});
    else
      Dims.push_back({Zero, {&B, Triple + "#1"}, {&B, Triple + "#2"}});
  }
  Item.Info.set("var_type", "i8");
}

void Section::describeVariable(StringRef ElementType,
                               ArrayRef<StringRef> Extents) {
  // The groups of the operands of `hlfir.declare`.
  constexpr unsigned Shape = 1, Lengths = 2;
  Operation *Declaration = Item.Declaration;
  if (auto [Kind, Length] = unwrap(ElementType, "!fir.char").split(',');
      !Kind.empty()) {
    int64_t Known = 1;
    Size = Length.getAsInteger(10, Known) && Length == "?"
               ? read(Declaration->getGroup(Lengths).front())
               : constant(Known);
    Item.Info.set("var_type", "!fir.char<" + Kind + ",?>");
  }
  if (Item.isOptional())
    Present.Name =
        B.value("arith.index_castui {0} : i1 to index",
                B.value("fir.is_present {0} : ({1}) -> i1",
                        Item.getVariable().Name, Item.getVariable().Type));

  Number Step = Size;
  for (auto [Dim, Text] : enumerate(Extents)) {
    addDimension(Step);
    if (int64_t Known = 0; !Text.getAsInteger(10, Known)) {
      Step = Step * constant(Known);
    } else if (Declaration && Dim + 1 < Extents.size()) {
      // A shape lists the extents, or each after its lower bound.
      ArrayRef<Value> Listed =
          M.getDefinition(Declaration->getGroup(Shape).front().Name)->Operands;
      Step = Step *
             read(Listed[Listed.size() == Extents.size() ? Dim : 2 * Dim + 1]);
    } else {
      Step = Step * getBound(Dim, Extent);
    }
  }
}

void Section::setRange(const Map &Of, const Number &First,
                       const Number &Length) {
  Of.setRange(*First.B, First.Name, (First + Length - One).Name);
}

void Section::finish() {
  // A run takes in the leading dimensions that have no gaps. Each of the others
  // repeats it.
  Number Start = Zero, Run = Size, Runs = One, Below = Zero, Above = Zero;
  std::vector<Number> Repeats;
  for (const auto &[First, Count, Step] : Dims) {
    Present = Present.when(Count, "sgt", Zero, Zero);
    Start = Start + First * Step;
    Number Reach = (Count - One) * Step;
    Below = Below + Reach.apply("minsi", Zero);
    Above = Above + Reach.apply("maxsi", Zero);
    Number Joined = Count.when(Step, "eq", Run, One).when(Runs, "eq", One, One);
    Repeats.push_back(One.when(Joined, "eq", Count, Count));
    Run = Run * Joined;
    Runs = Runs * Repeats.back();
  }
  // The descriptor of an absent argument is undefined, so nothing multiplies by
  // Present.
  auto IfPresent = [&](const Number &N) {
    return N.when(Present, "ne", Zero, Zero);
  };
  Runs = IfPresent(Runs);
  if (Item.Construct.Name == "omp.target_update") {
    setRange(Item, IfPresent(Start), IfPresent(Run));
    updateOtherRuns(Start, Run, Runs, Repeats);
    return;
  }
  setRange(Item, IfPresent(Start + Below), IfPresent(Above - Below + Size));
  if (!Dims.empty() && Item.has("from") && !Item.has("to"))
    refuseGaps(Runs);
}

void Section::updateOtherRuns(const Number &Start, const Number &Run,
                              const Number &Runs, ArrayRef<Number> Repeats) {
  if (Dims.empty())
    return;
  // The construct's other operands may be defined after the map.
  Builder Late(M, Item.Construct);
  auto Move = [&](const Number &N) { return Number{&Late, N.Name}; };
  Number Rest{&Late, M.makeName()}, Offset = Move(Start);
  Late.line("fir.do_loop {0} = {1} to {2} step {1} {{", Rest.Name, One.Name,
            (Move(Runs) - One).Name);
  for (auto [Dim, Repeat] : zip(Dims, Repeats)) {
    Offset = Offset + Rest.apply("remsi", Repeat) * Dim.Stride;
    Rest = Rest.apply("divsi", Repeat);
  }
  Operation Info = Item.Info, Update = Item.Construct;
  Info.Results = M.makeName();
  setRange({Info, Update, nullptr}, Offset, Run);
  constexpr unsigned UpdatedMaps = 3;
  Update.setGroup(UpdatedMaps, {{Info.Results, Info.Rest}});
  Late.copy(Info);
  Late.copy(Update);
  Late.line("}");
}

// `from` alone would overwrite the host's elements in the gaps.
void Section::refuseGaps(const Number &Runs) {
  auto AddText = [&](const std::string &Text) {
    std::string Symbol = "_QQmend" + utohexstr(xxh3_64bits(Text)), Escaped;
    for (char C : Text + '\0')
      Escaped += "\\" + toHex(StringRef(&C, 1));
    std::string Type = formatv("!fir.char<1,{0}>", Text.size() + 1);
    M.declare(Symbol, formatv("fir.global linkonce @{0} constant : {1} {{\n"
                              "%text = fir.string_lit \"{2}\"({3}) : {1}\n"
                              "fir.has_value %text : {1}\n}",
                              Symbol, Type, Escaped, Text.size() + 1));
    Type = "!fir.ref<" + Type + ">";
    return B.convert(
        {B.value("fir.address_of(@{0}) : {1}", Symbol, Type), Type},
        "!fir.ref<i8>");
  };
  constexpr StringLiteral Report = "_FortranAReportFatalUserError",
                          Types = "(!fir.ref<i8>, !fir.ref<i8>, i32) -> ()";
  M.declare(Report, "func.func private @" + Report + Types);
  Place Where = Item.Construct.getPlace();
  B.line("fir.if {0} {{", Runs.compare("sgt", One));
  B.line("fir.call @{0}({1}, {2}, {3}) : {4}", Report,
         AddText("map(from:) has an array or section that is not contiguous; "
                 "write 'tofrom', or move it with 'target update'"),
         AddText(Where.File), B.value("arith.constant {0} : i32", Where.Line),
         Types);
  B.line("}");
}

/// Whether flang's range may be wrong for the variable \p Item, which has no
/// descriptor.
bool needsRange(const Map &Item, StringRef Element, size_t Rank) {
  if (Item.Info.getGroup(Map::Bounds).size() < Rank)
    return false;
  if (Element.starts_with("!fir.char<")) {
    if (Item.Declaration)
      return true;
    if (Element.ends_with("?>"))
      return false;
  }
  return Item.isOptional() || (Rank && Item.getName().ends_with(")"));
}

} // namespace

Error measureSections(Module &M) {
  if (M.isForDevice())
    return Error::success();
  for (const Map &Item : findMaps(M)) {
    if (Item.isByCopy() || Item.has("return_param") ||
        !Item.Info.getGroup(Map::Members).empty())
      continue;
    StringRef Element = Item.getVariable().Type;
    StringRef Box = unwrap(Element, "!fir.ref");
    SmallVector<StringRef> Extents = consumeExtents(Element);
    bool IsClass = Box.starts_with("!fir.class<");
    bool HasBox = IsClass || Box.starts_with("!fir.box<");
    // A mapper divides the size by that of the declared type.
    if (Element.starts_with("*") || HasBox != Item.isPointee() ||
        (IsClass && Item.Info.has("mapper_id")))
      continue;
    if (HasBox
            ? Extents.empty() && !IsClass && !Element.starts_with("!fir.char<")
            : !needsRange(Item, Element, Extents.size()))
      continue;
    Section Elements(M, Item);
    if (HasBox)
      Elements.describePointee(Box, Extents.size());
    else
      Elements.describeVariable(Element, Extents);
    Elements.finish();
  }
  return Error::success();
}

} // namespace offload::hlfir
