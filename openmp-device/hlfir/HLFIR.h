//===- HLFIR.h - flang's intermediate form, read from text ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// HLFIR is a dialect of MLIR. In MLIR's generic form each operation has the
// same syntax and starts a line, and no two values of a module share a name:
//
//   %0:2 = "name"(operands) <{properties}> ({
//   ^block(arguments):
//     operations
//   }) {attributes} : (operand types) -> result types loc(place)
//
// So a mend needs neither MLIR's headers nor flang's libraries. Types and the
// values of properties stay text.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_HLFIR_HLFIR_H
#define OFFLOAD_OPENMP_DEVICE_HLFIR_HLFIR_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <list>
#include <memory>

namespace offload::hlfir {

using llvm::StringRef;

/// A value's name, such as `%4#1`, and its type.
struct Value {
  std::string Name, Type;
};

struct Operation;

struct Block {
  /// Such as `^bb1`. A region's first block has none if it has no arguments.
  std::string Label;
  /// Each type is followed by the argument's `loc(...)`.
  std::vector<Value> Arguments;
  std::list<Operation> Operations;
  /// The operation in one of whose regions the block is.
  Operation *Owner = nullptr;
};
using Region = std::list<Block>;

struct Place {
  std::string File;
  unsigned Line = 0;
};

struct Operation {
  /// Such as `%4:2`, or empty.
  std::string Results;
  /// Empty for a line that a Builder has written, which is all in Rest.
  std::string Name;
  std::vector<Value> Operands;
  std::string Successors;
  /// Each is `name = value`, or just a name.
  std::vector<std::string> Properties;
  std::vector<Region> Regions;
  /// Such as `{omp.composite}`, or empty.
  std::string Attributes;
  /// The types of the results.
  std::string Rest;
  /// Such as `loc("a.f90":3:1)`.
  std::string Location;
  Block *Parent = nullptr;
  std::list<Operation>::iterator Self;

  /// The name of a result, as an operand spells it.
  std::string getResult(unsigned Index = 0) const;

  bool has(StringRef Property) const;
  /// The value of a property, or an empty text.
  StringRef get(StringRef Property) const;
  void set(StringRef Property, const llvm::Twine &Text);
  void erase(StringRef Property);

  /// An operation with optional operands sorts them into groups, which the
  /// property operandSegmentSizes counts.
  llvm::MutableArrayRef<Value> getGroup(unsigned Index);
  void setGroup(unsigned Index, std::vector<Value> Values);

  /// The first block of the first region.
  Block &getBody() { return Regions.front().front(); }
  /// The closest operation of this name around this one, or null.
  Operation *findOwner(StringRef OwnerName) const;
  /// Visits the operations inside this one, outer ones first. \p Visit may
  /// insert operations.
  void walk(llvm::function_ref<void(Operation &)> Visit);
  /// Has all operations inside this one use \p New instead of \p Old.
  void replaceUses(StringRef Old, StringRef New);

  Place getPlace() const;
  /// An error that starts with the file and line of the operation.
  llvm::Error refuse(const llvm::Twine &Message) const;

  void print(llvm::raw_ostream &Out) const;
};

/// The symbols of `declare target` variables and common blocks, each with its
/// clause, which is `to` or `link`.
using DeviceVariables = llvm::StringMap<std::string>;

/// What the mends of both sides of a source file share. The host's run first.
struct SourceFacts {
  /// The host's HLFIR, as flang has written it.
  std::string HostText;
  /// What module files say, and flang does not know.
  DeviceVariables Imported;
  /// How many parameters the maps of components add to each kernel.
  llvm::StringMap<unsigned> AddedParameters;
};

/// The HLFIR of one source file, for the host or for the device.
class Module {
public:
  /// Reads what flang prints with MLIR's flags for the generic form, for debug
  /// information and for a local scope.
  static llvm::Expected<std::unique_ptr<Module>> parse(StringRef Text);
  std::string print() const;

  bool isForDevice() const;
  Operation &getRoot() { return Top.Operations.front(); }
  /// All operations of this name, in the order of the text.
  std::vector<Operation *> findAll(StringRef Name);
  /// The operation with this `sym_name`, or null.
  Operation *findSymbol(StringRef Symbol);
  /// The operation that has \p Result, or null for the argument of a block or
  /// for a value of a Builder.
  Operation *getDefinition(StringRef Result) const;

  /// Adds a line, such as the declaration of a function, to the module unless
  /// it has \p Symbol. Returns whether it did.
  bool declare(StringRef Symbol, const llvm::Twine &Line);
  std::string makeName();

  SourceFacts *Shared = nullptr;

private:
  friend class Parser;

  Block Top;
  llvm::StringMap<Operation *> Definitions;
  llvm::StringMap<Operation *> Symbols;
  unsigned NumNames = 0;
};

/// Inserts operations before an operation, and gives them its location. They
/// may have the dialects' own syntax, which is shorter. Mends do not see them.
class Builder {
public:
  Builder(Module &M, Operation &Before) : M(M), Before(Before) {}

  /// Adds an operation without a result, or a line that opens or closes a
  /// region. The arguments are those of llvm::formatv.
  template <typename... Types>
  void line(const char *Format, const Types &...Arguments) {
    addLine(llvm::formatv(false, Format, Arguments...).str());
  }
  /// Adds an operation with one result, and returns the result's name.
  template <typename... Types>
  std::string value(const char *Format, const Types &...Arguments) {
    std::string Name = M.makeName();
    addLine(Name + " = " + llvm::formatv(false, Format, Arguments...).str());
    return Name;
  }

  /// Adds an operation that is not in the module.
  void copy(const Operation &Original);

  std::string index(int64_t Number) {
    return value("arith.constant {0} : index", Number);
  }
  std::string convert(const Value &From, StringRef Type) {
    return value("fir.convert {0} : ({1}) -> {2}", From.Name, From.Type, Type);
  }
  /// Adds a variable to the function or construct around the builder's place.
  std::string allocate(StringRef Type);

  Module &M;

private:
  void addLine(std::string Text);

  Operation &Before;
};

/// Splits a list at its commas, but not at those in brackets or strings.
llvm::SmallVector<StringRef> splitList(StringRef List);

/// The `T` of the type `<Wrapper><T>`, or an empty text for any other type.
StringRef unwrap(StringRef Type, StringRef Wrapper);

/// The type of the data of a descriptor, or an empty text for any other type.
StringRef unwrapDescriptor(StringRef Type);

/// Splits the extents, such as `10` or `?`, from the start of an array's type,
/// and leaves the type of an element.
llvm::SmallVector<StringRef> consumeExtents(StringRef &Type);

/// The text of a string in quotes.
std::string unquote(StringRef String);

} // namespace offload::hlfir

#endif
