//===- SharedVariables.cpp - One copy of what several images define -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Device code reaches an exported variable through a table in its image (see
// SharedVariablesName in DeviceABI.h). If an earlier image has the same
// variable, this file points the table's entry to that image's copy. The host's
// dynamic linker has already decided which definitions are the same variable:
// they have the same host address.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace omptarget {

Error Program::shareVariables(SharedFinder FindShared) {
  Expected<ol_symbol_handle_t> Symbol = findSymbol(
      ompabi::SharedVariableNamesName, OL_SYMBOL_KIND_GLOBAL_VARIABLE);
  if (!Symbol || !*Symbol)
    return Symbol.takeError();
  size_t Length = 0;
  if (Error Err =
          check(olGetSymbolInfo(*Symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE,
                                sizeof(Length), &Length)))
    return Err;
  char *Address = nullptr;
  auto ReadAll = [&](const char *Name, void *To, size_t Size) -> Error {
    if (Error Err = findVariable(Name, Size).moveInto(Address))
      return Err;
    return read(To, Address, Size);
  };
  std::string Names(Length, '\0');
  if (Error Err =
          ReadAll(ompabi::SharedVariableNamesName, Names.data(), Length))
    return Err;
  std::vector<char *> Table(count(Names, '\0'));
  size_t TableSize = Table.size() * sizeof(char *);
  if (Error Err = ReadAll(ompabi::SharedVariablesName, Table.data(), TableSize))
    return Err;

  StringMap<Variable *> Declared;
  for (Variable &Next : Variables)
    Declared[Next.Host->Name] = &Next;
  bool IsChanged = false;
  char *Host = nullptr;
  const char *Name = Names.c_str();
  for (char *&Entry : Table) {
    bool IsGuard = !*Name;
    Variable *Mapped = Declared.lookup(Name);
    if (!IsGuard)
      Host = Mapped ? Mapped->Host->Address : Source->resolve(Name);
    Name += std::strlen(Name) + 1;
    if (!Host)
      continue;

    SharedKey Key{Host, IsGuard};
    std::optional<SharedVariable> Earlier = FindShared(Key);
    IsChanged |= Earlier.has_value();
    SharedVariables.push_back(Earlier.value_or(SharedVariable{Key, Entry}));
    Entry = SharedVariables.back().Device;
    if (Mapped)
      Mapped->Device = Entry;
  }
  return IsChanged ? write(Address, Table.data(), TableSize) : Error::success();
}

} // namespace omptarget
