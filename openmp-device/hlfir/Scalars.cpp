//===- Scalars.cpp - Mends the implicit maps of scalars -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

bool isCharacter(const Map &Item) {
  return Item.getVariable().Type.starts_with("!fir.ref<!fir.char<");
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

} // namespace

/// To OpenMP a `character` is no scalar, so its default is `tofrom`. flang
/// passes a short one by value, and of an assumed length only the first letter.
Error mapCharacters(Module &M) {
  for (const Map &Item : findMaps(M)) {
    if (!Item.getArgument())
      continue;
    // flang passes an assumed length with the address, and so maps the text a
    // second time.
    if (Item.isPointee() && Item.has("implicit") &&
        Item.getVariable().Type.starts_with("!fir.ref<!fir.boxchar<")) {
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

/// flang maps a descriptor even for an absent argument of assumed shape, so in
/// the region the argument seems present.
Error passPresence(Module &M) {
  for (const Map &Item : findMaps(M)) {
    const Value *Argument = Item.getArgument();
    if (!Argument || StringRef(Argument->Type).starts_with("!fir.ref<") ||
        Item.isPointee())
      continue;
    // The map's variable is a copy of the descriptor, which this stores.
    Operation *Dummy = nullptr;
    for (auto At = Item.Info.Self;
         !Dummy && At != At->Parent->Operations.begin();)
      if ((--At)->Name == "fir.if")
        At->walk([&](Operation &Store) {
          if (Store.Name == "fir.store" &&
              Store.Operands[1].Name == Item.getVariable().Name)
            Dummy = M.getDefinition(Store.Operands[0].Name);
        });
    if (!Dummy || !Dummy->get("fortran_attrs").contains("optional"))
      continue;

    std::string Box = Argument->Name;
    std::string Type = StringRef(Argument->Type).rsplit(" loc(").first.str();
    Operation &First = Item.Construct.getBody().Operations.front();
    std::string Present =
        passToRegion(M, Item.Construct,
                     {Builder(M, Item.Construct)
                          .value("fir.is_present {0} : ({1}) -> i1",
                                 Dummy->getResult(1), Type),
                      "i1"});
    Builder B(M, First);
    Item.Construct.replaceUses(
        Box, B.value("arith.select {0}, {1}, {2} : {3}", Present, Box,
                     B.value("fir.absent {0}", Type), Type));
  }
  return Error::success();
}

} // namespace offload::hlfir
