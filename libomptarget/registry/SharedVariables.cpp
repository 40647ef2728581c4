//===- SharedVariables.cpp - One copy of what several images define -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Device code reaches an exported variable through a table in its image (see
// SharedVariablesName in DeviceABI.h). If an earlier image has the same
// variable, this file points the table's entry to that image's copy. The host's
// dynamic linker has already decided which definitions are the same variable:
// they have the same host address. An image that has imported a library's code
// (see LibraryABI.h) finds each of its variables as that library would.
//
//===----------------------------------------------------------------------===//

#include "LibraryABI.h"
#include "Program.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace omptarget {

/// Returns the bytes of the variable \p Name, or none if the image lacks it.
Expected<std::string> Program::readText(const char *Name) {
  Expected<ol_symbol_handle_t> Symbol =
      findSymbol(Name, OL_SYMBOL_KIND_GLOBAL_VARIABLE);
  if (!Symbol)
    return Symbol.takeError();
  if (!*Symbol)
    return "";
  size_t Length = 0;
  if (Error Err =
          check(olGetSymbolInfo(*Symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE,
                                sizeof(Length), &Length)))
    return Err;
  char *Address = nullptr;
  if (Error Err = findVariable(Name, Length).moveInto(Address))
    return Err;
  std::string Text(Length, '\0');
  if (Error Err = read(Text.data(), Address, Length))
    return Err;
  return Text;
}

Error Program::findExporters(SharedFinder FindShared) {
  std::string Imports;
  if (Error Err = readText(ompabi::ImportsName).moveInto(Imports))
    return Err;
  for (StringRef Import : split(Imports, '\0')) {
    if (Import.empty())
      continue;
    Exporters.push_back(
        FindShared.Exporter(Import.take_front(ompabi::IdentityLength)));
    // An error would run this image's regions on the host, with other variables
    // than the library's regions have.
    if (!Exporters.back())
      fatal((Source->Path.empty() ? "the program" : "'" + Source->Path + "'") +
            " holds device code from '" +
            Import.drop_front(ompabi::IdentityLength) +
            "', which has changed since the link or is not loaded; link it "
            "again, after any library through which it uses that code");
  }
  return Error::success();
}

Error Program::shareVariables(SharedFinder FindShared) {
  std::string Names;
  if (Error Err = readText(ompabi::SharedVariableNamesName).moveInto(Names))
    return Err;
  if (Names.empty())
    return Error::success();
  std::vector<char *> Table(count(Names, '\0'));
  size_t TableSize = Table.size() * sizeof(char *);
  char *Address = nullptr;
  if (Error Err = findVariable(ompabi::SharedVariablesName, TableSize)
                      .moveInto(Address))
    return Err;
  if (Error Err = read(Table.data(), Address, TableSize))
    return Err;

  struct Definer {
    const Library *Source;
    StringMap<const Library::Symbol *> Declared;
  };
  StringMap<Definer> Definers;
  auto AddDefiner = [&](StringRef Identity, const Library &From) {
    if (auto [Added, IsNew] = Definers.try_emplace(Identity, &From); IsNew)
      for (const Library::Symbol &Host : From.Variables)
        Added->second.Declared[Host.Name] = &Host;
  };
  AddDefiner("", *Source);
  AddDefiner(Source->Identity, *Source);
  for (const std::shared_ptr<const Library> &Exporter : Exporters)
    AddDefiner(Exporter->Identity, *Exporter);
  DenseMap<const Library::Symbol *, size_t> Bound;
  for (auto [Index, Own] : enumerate(Variables))
    Bound[Own.Host] = Index;

  // The image may have both its own and an imported definition of a variable.
  DenseMap<SharedKey, SharedVariable> Chosen;
  bool IsChanged = false;
  SharedKey Key;
  const char *Next = Names.c_str();
  for (char *&Entry : Table) {
    StringRef Text = Next;
    Next += Text.size() + 1;
    auto [Name, Identity] = ompabi::splitIdentity(Text);
    auto Found = Definers.find(Identity);
    if (Found == Definers.end())
      return makeError("the library of the variable '" + Text + "' is unknown");
    const Library &From = *Found->second.Source;
    const Library::Symbol *Mapped = Found->second.Declared.lookup(Name);
    if (Name.empty())
      Key.second |= 1;
    else
      Key = {Mapped ? Mapped->Address : From.resolve(Name.str().c_str()), 0};
    if (!Key.first && !From.Identity.empty())
      Key = {From.Extent.Begin, xxh3_64bits(Name) << 1};
    if (!Key.first)
      continue;

    auto [Copy, IsNew] = Chosen.try_emplace(Key);
    if (IsNew)
      SharedVariables.push_back(
          Copy->second =
              FindShared.Variable(Key).value_or(SharedVariable{Key, Entry}));
    IsChanged |= Entry != Copy->second.Device;
    Entry = Copy->second.Device;
    // An imported variable is mapped too, as its library's image may not load.
    if (auto Own = Bound.find(Mapped); Own != Bound.end())
      Variables[Own->second].Device = Entry;
    else if (Mapped)
      Variables.push_back({Mapped, Entry});
  }
  return IsChanged ? write(Address, Table.data(), TableSize) : Error::success();
}

} // namespace omptarget
