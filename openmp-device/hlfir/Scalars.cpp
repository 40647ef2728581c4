//===- Scalars.cpp - Mends the implicit maps of scalars -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Directives.h"
#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

bool isCharacter(const Map &Item) {
  return Item.getVariable().Type.starts_with("!fir.ref<!fir.char<");
}

bool hasAssumedLength(const Map &Item) {
  return Item.getVariable().Type.starts_with("!fir.ref<!fir.boxchar<");
}

/// Whether the item is a number that does not fit in a kernel's parameter.
bool isWide(const Map &Item) {
  return is_contained<StringRef>(
      {"complex<f64>", "complex<f80>", "i128", "f80"}, Item.getType());
}

/// Whether \p User leaves the variable that is its operand \p Index as it is.
bool onlyReads(const Operation &User, size_t Index) {
  // A function in a `do concurrent` is pure, and `omp.parallel` names the
  // variables that it makes private.
  return User.Name == "fir.load" || User.Name == "omp.parallel" ||
         (User.Name == "hlfir.assign" && Index == 0) ||
         (User.Name == "fir.call" && !User.Results.empty());
}

bool mayWrite(Operation &Target, StringRef Argument) {
  StringSet<> Addresses = {Argument};
  bool Writes = false;
  Target.walk([&](Operation &User) {
    for (auto [Index, Operand] : enumerate(User.Operands)) {
      if (!Addresses.contains(Operand.Name))
        continue;
      if (User.Name == "hlfir.declare")
        Addresses.insert_range(
            std::array{User.getResult(0), User.getResult(1)});
      else
        Writes |= !onlyReads(User, Index);
    }
  });
  return Writes;
}

std::string getName(const Operation &Declaration) {
  // In a mangled name, only the letters that start the parts are capitals.
  std::string Mangled = unquote(Declaration.get("uniq_name"));
  return Mangled.substr(Mangled.find_last_of("EC") + 1);
}

/// Whether \p Directive may ask for \p Declaration to be firstprivate.
bool isListedAsFirstPrivate(StringRef Directive, const Operation &Declaration) {
  if (!Directive.starts_with("target") || Directive.contains("(firstprivate"))
    return true;
  for (StringRef Clause : drop_begin(split(Directive, "firstprivate(")))
    if (StringRef List = Clause.split(')').first;
        List.contains('/') ||
        is_contained(split(List, ','), getName(Declaration)))
      return true;
  return false;
}

/// Maps `tofrom` the variables that flang has made firstprivate by default, if
/// they are \p Wanted. In HLFIR they look like those of a clause.
void mapInsteadOfCopying(Module &M, function_ref<bool(const Map &)> Wanted) {
  DirectiveReader Source;
  for (Operation *Target : M.findAll("omp.target")) {
    // Dropping a variable changes the indices of those after it.
    auto Privates = findFirstPrivates(M, *Target);
    for (auto [Item, Index] : reverse(Privates)) {
      if (!Item.Declaration || !Wanted(Item) ||
          isListedAsFirstPrivate(Source.read(*Target), *Item.Declaration))
        continue;
      dropPrivateCopy(M, Item, Index);
      Item.Info.set("name", "\"" + getName(*Item.Declaration) + "\"");
      ArrayRef<Value> Text = Item.Info.getGroup(Map::Members);
      Map{Text.empty() ? Item.Info : *M.getDefinition(Text.front().Name),
          *Target, nullptr}
          .setByReference("to|from");
    }
  }
}

} // namespace

/// To OpenMP a `character` is no scalar, so its default is `tofrom`. flang
/// makes it firstprivate, and of an assumed length it passes only the first
/// letter.
Error mapCharacters(Module &M) {
  mapInsteadOfCopying(M, [](const Map &Item) {
    return isCharacter(Item) || hasAssumedLength(Item);
  });
  for (const Map &Item : findMaps(M)) {
    if (!Item.getArgument())
      continue;
    // flang passes an assumed length with the address, and so maps the text a
    // second time.
    if (Item.isPointee() && Item.has("implicit") && hasAssumedLength(Item)) {
      Builder B(M, Item.Info);
      Item.setRange(B, B.index(0), B.index(-1));
    }
    if (!isCharacter(Item))
      continue;
    if (!Item.has("implicit")) {
      if (Item.isByCopy() && Item.getType().ends_with("?>"))
        Item.setByReference("to|priv");
    } else if (Item.isByCopy()) {
      // `defaultmap(to)` is the only source of `to` for a value.
      Item.setByReference(Item.has("to") ? "to|implicit" : "to|from|implicit");
    } else if (Item.has("to")) {
      Item.setByReference("to|from|implicit");
    }
  }
  return Error::success();
}

/// Inside `target data`, flang makes a scalar firstprivate even if a clause
/// maps it, so that the region's result is lost.
Error keepScalarsMapped(Module &M) {
  DenseMap<std::pair<Operation *, Operation *>, Operation *> Mapped;
  for (const Map &Item : findMaps(M))
    if (Item.Declaration && Item.Info.has("name") && Item.getArgument() &&
        !Item.isPointee() && !Item.isByCopy())
      Mapped[{&Item.Construct, Item.Declaration}] = &Item.Info;
  for (Operation *Target : M.findAll("omp.target")) {
    auto Privates = findFirstPrivates(M, *Target);
    for (auto [Item, Index] : reverse(Privates))
      if (Operation *Info = Mapped.lookup({Target, Item.Declaration});
          Info && Info->Operands.front().Type == Item.getVariable().Type)
        dropPrivateCopy(M, {*Info, *Target, Item.Declaration}, Index);
  }
  return Error::success();
}

/// flang passes each scalar of a `do concurrent` by value, even a variable of
/// `reduce`, or one that a single iteration sets.
Error mapConcurrentResults(Module &M) {
  for (const Map &Item : findMaps(M))
    // Only the maps of such a loop have mangled names.
    if (Item.isByCopy() && Item.getName().starts_with("_Q") &&
        mayWrite(Item.Construct, Item.getArgument()->Name))
      Item.setByReference("to|from|implicit");
  return Error::success();
}

/// flang cuts a value to 8 bytes where it passes one, and reads it even if it
/// is an absent argument. Elsewhere it maps a wide firstprivate scalar, so that
/// the region gets an old value if the variable is on the device.
Error copyScalars(Module &M) {
  for (const Map &Item : findMaps(M)) {
    if (!Item.getArgument())
      continue;
    bool IsDefault = Item.isByCopy() && !Item.has("to");
    bool IsForPrivateCopy = !Item.Info.has("name");
    if (Item.isByCopy() && !IsDefault && !IsForPrivateCopy)
      Item.setByReference("to|implicit");
    else if (Item.isByCopy()    ? isWide(Item) || Item.isOptional()
             : IsForPrivateCopy ? isWide(Item) || isCharacter(Item)
                                : isWide(Item) && Item.has("implicit") &&
                                      Item.has("to") && !Item.has("from"))
      Item.setByReference("to|priv");
  }
  return Error::success();
}

/// The optional argument of assumed shape that \p Item maps, or null. The map's
/// variable is a copy of its descriptor.
static Operation *findOptionalArray(Module &M, const Map &Item) {
  Operation *Dummy = nullptr;
  for (auto At = Item.Info.Self;
       !Dummy && At != At->Parent->Operations.begin();) {
    --At;
    if (At->Name == "fir.if")
      At->walk([&](Operation &Store) {
        if (Store.Name == "fir.store" &&
            Store.Operands[1].Name == Item.getVariable().Name)
          Dummy = M.getDefinition(Store.Operands[0].Name);
      });
  }
  return Dummy && Dummy->get("fortran_attrs").contains("optional") ? Dummy
                                                                   : nullptr;
}

/// A region gets an address even for an absent argument, which then seems to be
/// present.
Error passPresence(Module &M) {
  // The runtime copies these already, and flang's copy would always be present.
  for (Operation *Target : M.findAll("omp.target")) {
    auto Privates = findFirstPrivates(M, *Target);
    for (auto [Item, Index] : reverse(Privates))
      if (Item.isOptional() && Item.has("priv"))
        dropPrivateCopy(M, Item, Index);
  }
  for (const Map &Item : findMaps(M)) {
    const Value *Argument = Item.getArgument();
    if (!Argument || Item.isPointee())
      continue;
    std::string Address = Argument->Name;
    std::string Type = StringRef(Argument->Type).rsplit(" loc(").first.str();
    Operation *Dummy = nullptr;
    if (!Type.starts_with("!fir.ref<"))
      Dummy = findOptionalArray(M, Item);
    else if (Item.isOptional() && Item.Info.getGroup(Map::Members).empty())
      Dummy = Item.Declaration;
    if (!Dummy)
      continue;

    Operation &First = Item.Construct.getBody().Operations.front();
    std::string Present =
        passToRegion(M, Item.Construct,
                     {Builder(M, Item.Construct)
                          .value("fir.is_present {0} : ({1}) -> i1",
                                 Dummy->getResult(1), Type),
                      "i1"});
    Builder B(M, First);
    Item.Construct.replaceUses(
        Address, B.value("arith.select {0}, {1}, {2} : {3}", Present, Address,
                         B.value("fir.absent {0}", Type), Type));
  }
  return Error::success();
}

} // namespace offload::hlfir
