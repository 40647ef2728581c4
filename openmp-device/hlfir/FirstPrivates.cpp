//===- FirstPrivates.cpp - Starts private copies from the host ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang maps a firstprivate array or derived type, and the region copies what
// is mapped. If the variable is on the device already, that has the device's
// values. So the host makes a copy, which cannot be there, and maps that.
//
//===----------------------------------------------------------------------===//

#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

constexpr StringLiteral AnyBox = "!fir.box<none>";

/// Adds an allocatable that can hold the value of a descriptor of \p Type.
Value addAllocatable(Builder &B, StringRef Type) {
  StringRef Kind = Type.split('<').first;
  size_t Rank = consumeExtents(Type).size();
  std::string Zero = B.index(0), Data = Type.str(), Shape, Length, Types;
  if (Rank) {
    Data = "!fir.array<" + join(SmallVector<StringRef>(Rank, "?x"), "") + Data +
           ">";
    Types = formatv(", !fir.shape<{0}>", Rank);
    Shape = "(" +
            B.value("fir.shape {0} : ({1}) -> !fir.shape<{2}>",
                    join(SmallVector<StringRef>(Rank, Zero), ", "),
                    join(SmallVector<StringRef>(Rank, "index"), ", "), Rank) +
            ")";
  }
  if (unwrap(Type, "!fir.char").ends_with("?")) {
    Length = " typeparams " + Zero;
    Types += ", index";
  }
  std::string Box = formatv("{0}<!fir.heap<{1}>>", Kind, Data);
  Value Variable{B.allocate(Box), "!fir.ref<" + Box + ">"};
  B.line("fir.store {0} to {1} : {2}",
         B.value("fir.embox {0}{1}{2} : (!fir.heap<{3}>{4}) -> {5}",
                 B.value("fir.zero_bits !fir.heap<{0}>", Data), Shape, Length,
                 Data, Types, Box),
         Variable.Name, Variable.Type);
  return Variable;
}

/// The address in the descriptor \p Box, which is an AnyBox, as a \p Type.
std::string getData(Builder &B, StringRef Box, StringRef Type) {
  return B.convert(
      {B.value("fir.box_addr {0} : ({1}) -> !fir.ref<none>", Box, AnyBox),
       "!fir.ref<none>"},
      Type);
}

std::string loadBox(Builder &B, const Value &Variable) {
  return B.convert({B.value("fir.load {0} : {1}", Variable.Name, Variable.Type),
                    unwrap(Variable.Type, "!fir.ref").str()},
                   AnyBox);
}

/// Copies what \p Source describes, with its allocatable components, to an
/// allocatable that lasts until after \p Target. The copy of an unallocated
/// variable is unallocated.
Value makeCopy(Builder &B, const Value &Source, Operation &Target) {
  constexpr StringLiteral
      Assign = "_FortranAAssignTemporary",
      AssignType = "(!fir.ref<!fir.box<none>>, !fir.box<none>, !fir.ref<i8>, "
                   "i32) -> ()",
      Destroy = "_FortranADestroyWithoutFinalization",
      DestroyType = "(!fir.box<none>) -> ()";
  B.M.declare(Assign, "func.func private @" + Assign + AssignType);
  B.M.declare(Destroy, "func.func private @" + Destroy + DestroyType);

  Value Copy = addAllocatable(B, Source.Type);
  std::string From = B.convert(Source, AnyBox);
  std::string Exists = B.value("arith.cmpi ne, {0}, {1} : index",
                               getData(B, From, "index"), B.index(0));
  B.line("fir.if {0} {{", Exists);
  B.line("fir.call @{0}({1}, {2}, {3}, {4}) : {5}", Assign,
         B.convert(Copy, "!fir.ref<!fir.box<none>>"), From,
         B.value("fir.zero_bits !fir.ref<i8>"),
         B.value("arith.constant 0 : i32"), AssignType);
  B.line("}");

  Builder After(B.M, *std::next(Target.Self));
  After.line("fir.if {0} {{", Exists);
  std::string Made = loadBox(After, Copy);
  After.line("fir.call @{0}({1}) : {2}", Destroy, Made, DestroyType);
  After.line("fir.freemem {0} : !fir.heap<i8>",
             getData(After, Made, "!fir.heap<i8>"));
  After.line("}");
  // A deferred region would outlive the copy.
  Target.erase("nowait");
  return Copy;
}

void copyDescribed(Module &M, const Map &Item, StringRef Box) {
  Operation &Pointee =
      *M.getDefinition(Item.Info.getGroup(Map::Members).front().Name);
  Builder B(M, Pointee);
  Value &Variable = Item.getVariable();
  if (M.isForDevice())
    Variable.Name = B.allocate(Box);
  else
    Variable.Name = B.convert(
        makeCopy(B,
                 {B.value("fir.load {0} : {1}", Variable.Name, Variable.Type),
                  Box.str()},
                 Item.Construct),
        Variable.Type);
  Map Data{Pointee, Item.Construct, nullptr};
  Data.getVariable() = Variable;
  Value &Address = Pointee.getGroup(Map::PointerAddress).front();
  Address.Name = B.value("fir.box_offset {0} base_addr : ({1}) -> {2}",
                         Variable.Name, Variable.Type, Address.Type);
  Data.setByReference("to");
}

void copyRecord(Module &M, const Map &Item, StringRef Type) {
  Builder B(M, Item.Info);
  Value &Variable = Item.getVariable();
  Item.setByReference("to");
  if (M.isForDevice()) {
    Variable.Name = B.allocate(Type);
    return;
  }
  std::string Box = formatv("!fir.box<{0}>", Type);
  Value Source{B.value("fir.embox {0} : ({1}) -> {2}", Variable.Name,
                       Variable.Type, Box),
               Box};
  Variable.Name = getData(B, loadBox(B, makeCopy(B, Source, Item.Construct)),
                          Variable.Type);
}

/// For a `declare target` scalar, flang would read the device's variable.
void copyNumber(Module &M, const Map &Item, StringRef Type) {
  Builder B(M, Item.Info);
  Value &Variable = Item.getVariable();
  std::string Copy = B.allocate(Type);
  if (!M.isForDevice())
    B.line("fir.store {0} to {1} : {2}",
           B.value("fir.load {0} : {1}", Variable.Name, Variable.Type), Copy,
           Variable.Type);
  Variable.Name = Copy;
}

} // namespace

// The device's side replaces the variable too, because flang gives a kernel no
// parameter for one that is `declare target`.
Error copyFirstPrivates(Module &M) {
  // flang also maps a `private` derived type, without a name, to read its
  // descriptors. A mapper may have put it on the device without its padding.
  for (const Map &Item : findMaps(M))
    if (!Item.Info.has("name") && Item.getType().starts_with("!fir.type<") &&
        !Item.isPointee())
      Item.setByReference("to|implicit");
  for (Operation *Target : M.findAll("omp.target"))
    for (const auto &[Item, Index] : findFirstPrivates(M, *Target)) {
      std::string Type = unwrap(Item.getVariable().Type, "!fir.ref").str();
      if (StringRef Data = unwrapDescriptor(Type); !Data.empty()) {
        // A pointer's copy has the same target.
        if (!Data.starts_with("!fir.ptr<") && !Data.contains("!fir.array<*"))
          copyDescribed(M, Item, Type);
      } else if (Type.starts_with("!fir.type<")) {
        copyRecord(M, Item, Type);
      } else if (isDeviceVariable(M, Item)) {
        copyNumber(M, Item, Type);
      }
    }
  return Error::success();
}

} // namespace offload::hlfir
