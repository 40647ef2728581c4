//===- Isolation.cpp - Brings constants into their regions ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A target region may use no value from outside. flang breaks that rule for a
// named constant that is an array, and for the shape of an array in a mapped
// common block, and then rejects its own HLFIR.
//
//===----------------------------------------------------------------------===//

#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

/// Repeats at the start of a region the operations that it needs from outside.
class Importer {
public:
  Importer(Module &M, Operation &Target)
      : M(M), Target(Target), B(M, Target.getBody().Operations.front()) {}

  /// Returns the name that \p Outer has in the region, or an empty text if that
  /// value is no constant.
  std::string import(const Value &Outer) {
    auto [Base, Index] = StringRef(Outer.Name).split('#');
    auto Known = Names.find(Base);
    std::string Name = Known == Names.end() ? repeat(Outer) : Known->second;
    Names[Base] = Name;
    return Name.empty() || Index.empty() ? Name : (Name + "#" + Index).str();
  }

private:
  std::string repeat(const Value &Outer) {
    Operation *Source = M.getDefinition(Outer.Name);
    if (!Source)
      return "";
    if (Source->Name == "fir.address_of") {
      Operation *Global = M.findSymbol(Source->get("symbol").drop_front());
      if (!Global || !Global->has("constant"))
        return "";
      // The file that defines a module's constant may have no device code.
      if (!Global->has("initVal") && Global->Regions.front().empty())
        return mapToRegion(M, Target, Outer, "to", "ByRef");
    } else if (!is_contained<StringRef>({"arith.constant", "fir.convert",
                                         "fir.shape", "fir.shape_shift",
                                         "hlfir.declare"},
                                        Source->Name)) {
      return "";
    }
    Operation Copy = *Source;
    for (Value &Operand : Copy.Operands)
      if (Operand.Name = import(Operand); Operand.Name.empty())
        return "";
    std::string Name = M.makeName();
    Copy.Results.replace(0, Copy.Results.find(':'), Name);
    B.copy(Copy);
    return Name;
  }

  Module &M;
  Operation &Target;
  Builder B;
  StringMap<std::string> Names;
};

Error isolate(Module &M, Operation &Target) {
  StringSet<> Inside;
  std::vector<Operation *> Users;
  auto AddArguments = [&](Operation &Op) {
    for (Region &Blocks : Op.Regions)
      for (Block &Each : Blocks)
        for (const Value &Argument : Each.Arguments)
          Inside.insert(Argument.Name);
  };
  AddArguments(Target);
  Target.walk([&](Operation &Op) {
    Inside.insert(StringRef(Op.Results).split(':').first);
    AddArguments(Op);
    Users.push_back(&Op);
  });

  Importer Outside(M, Target);
  for (Operation *User : Users)
    for (Value &Operand : User->Operands)
      if (!Inside.contains(StringRef(Operand.Name).split('#').first))
        if (Operand.Name = Outside.import(Operand); Operand.Name.empty())
          return User->refuse(
              "flang cannot map a variable that this statement uses; if it "
              "calls an "
              "internal procedure, pass the host's variables as arguments");
  return Error::success();
}

} // namespace

Expected<std::string> isolateRegions(StringRef Text) {
  Expected<std::unique_ptr<Module>> M = Module::parse(Text);
  if (!M)
    return M.takeError();
  for (Operation *Target : (*M)->findAll("omp.target"))
    if (Error Err = isolate(**M, *Target))
      return Err;
  return (*M)->print();
}

} // namespace offload::hlfir
