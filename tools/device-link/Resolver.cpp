//===- Resolver.cpp - Finds the definitions of device symbols -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Resolver.h"
#include "Describe.h"
#include "Exports.h"
#include "LibraryABI.h"
#include "Linking.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace llvm;

namespace offload::link {
namespace {

/// Device code reaches a `link` variable, and any variable under `requires
/// unified_shared_memory`, through a pointer whose name ends like this.
constexpr StringLiteral ReferenceSuffix = "_decl_tgt_ref_ptr";

/// An attribute of an imported function that another definition may override on
/// the host. Its value is the identity of the library that defines it.
constexpr StringLiteral ImportedFromMark = "omp-imported-from";

/// A file from which the link takes only what it needs.
struct Candidate {
  std::string Path;
  std::unique_ptr<MemoryBuffer> File;
  StringRef Bitcode;
  /// Empty for a member of an archive.
  StringRef Identity;
  /// The library's dynamic symbols. True means that another file's definition
  /// takes the symbol's place, even in the library's own code.
  StringMap<bool> Dynamic;
  bool IsUsed = false;

  MemoryBufferRef getCode() const { return {Bitcode, Path}; }
  /// Whether the library's host code would call another file's definition in
  /// place of \p F, which is its own or one that it has imported.
  bool allowsOverride(const Function &F) const {
    return Dynamic.lookup(F.getName()) || F.hasFnAttribute(ImportedFromMark);
  }
};

/// Sets the fields of \p Library that come from its ELF file.
Error readLibrary(Candidate &Library) {
  auto File = object::ELF64LEObjectFile::create(*Library.File);
  if (!File)
    return File.takeError();
  for (object::SectionRef Section : File->sections())
    if (expectedToOptional(Section.getName()) == ompabi::ExportSection)
      if (Error Err = Section.getContents().moveInto(Library.Bitcode))
        return Err;
  if (Library.Bitcode.size() <= ompabi::IdentityLength)
    return createStringError("its device code is damaged; build it again");
  Library.Identity = Library.Bitcode.take_front(ompabi::IdentityLength);
  Library.Bitcode = Library.Bitcode.drop_front(ompabi::IdentityLength);

  auto Tags = File->getELFFile().dynamicEntries();
  if (!Tags)
    return Tags.takeError();
  bool IsSymbolic = any_of(*Tags, [](const auto &Tag) {
    return Tag.getTag() == ELF::DT_SYMBOLIC ||
           (Tag.getTag() == ELF::DT_FLAGS && Tag.getVal() & ELF::DF_SYMBOLIC);
  });
  for (object::ELFSymbolRef Symbol : File->getDynamicSymbolIterators()) {
    StringRef Name;
    uint32_t Flags = 0;
    if (Error Err = joinErrors(Symbol.getName().moveInto(Name),
                               Symbol.getFlags().moveInto(Flags)))
      return Err;
    if (!(Flags & object::SymbolRef::SF_Undefined))
      Library.Dynamic[Name] =
          !IsSymbolic && Symbol.getOther() == ELF::STV_DEFAULT;
  }
  return Error::success();
}

class Resolver {
public:
  Resolver(Module &Program, const Inputs &Files, ObjectLinker Linker)
      : Program(Program), HostSymbols(from_range, Files.HostSymbols),
        HiddenSymbols(from_range, Files.HiddenSymbols), Linker(Linker) {}
  /// Takes no definitions from the file if \p IsDependency.
  Error addCandidate(const std::string &Path, bool IsDependency);
  Expected<std::vector<std::string>> run();

private:
  /// The definition that an undefined symbol gets.
  struct Offer {
    /// The host would have taken a member if no library had the symbol. A
    /// library's symbol that the host lacks may be `device_type(nohost)`.
    enum RankTy { Exported, Member, NotOnHost } Rank;
    Candidate *From;
    /// A library's variable has that library's identity in its name.
    std::string Name;
  };

  bool defines(StringRef Name) const {
    GlobalValue *Own = Program.getNamedValue(Name);
    return Own && !Own->isDeclaration() && !Own->hasLocalLinkage();
  }
  bool isOverridden(const Candidate &Library, const Function &F) const;
  Error checkOverride(const Candidate &Library, const Function &Theirs) const;
  SmallVector<const Offer *> findNeeded();
  void bindSymbols(const Candidate &Library, Module &Code) const;
  Error take(Candidate &From);
  void borrowReferences();
  Error checkReferences(const Candidate &Library) const;

  Module &Program;
  StringSet<> HostSymbols, HiddenSymbols;
  ObjectLinker Linker;
  std::deque<Candidate> Candidates;
  StringMap<Offer> Offers;
  /// The first library to export each function, or null if that one is weak.
  StringMap<const Candidate *> FirstExporters;
  /// The symbols that findNeeded has answered for.
  StringSet<> Asked;
};

/// Whether code that is imported from \p Library must call a definition from
/// elsewhere in place of \p F.
bool Resolver::isOverridden(const Candidate &Library, const Function &F) const {
  if (!Library.allowsOverride(F) || HiddenSymbols.contains(F.getName()) ||
      any_of(F.users(), IsaPred<GlobalAlias>))
    return false;
  auto Found = Offers.find(F.getName());
  return defines(F.getName()) ||
         (Found != Offers.end() && Found->second.Rank == Offer::Exported);
}

/// The library's own image is finished, so its regions cannot follow the host
/// in calling the function of the program, or of an earlier library, in place
/// of \p Theirs.
Error Resolver::checkOverride(const Candidate &Library,
                              const Function &Theirs) const {
  StringRef Name = Theirs.getName();
  if (!Theirs.hasFnAttribute(CalledByRegionMark) ||
      Theirs.hasWeakODRLinkage() || !Library.allowsOverride(Theirs))
    return Error::success();
  auto Explain = [&](const Twine &Overrider) {
    return (Overrider + " defines " + describe(Theirs) +
            ", but the target regions of '" + Library.Path +
            "' can only call the definition that they were linked with")
        .str();
  };
  auto Refuse = [&](const Twine &Overrider) {
    return createStringError(Explain(Overrider) +
                             "; link that library statically");
  };
  if (Function *Own = Program.getFunction(Name);
      Own && defines(Name) && !HiddenSymbols.contains(Name)) {
    // Definitions of equal strength are mostly copies from one archive. The
    // host's compiler may also have inlined one that is not weak.
    if (Own->hasExternalLinkage() && Theirs.hasWeakLinkage())
      return Refuse("this link");
    if (Own->hasExternalLinkage() || Own->hasWeakAnyLinkage())
      warn(Explain("this link"));
    return Error::success();
  }
  const Candidate *First = FirstExporters.lookup(Name);
  if (First && Theirs.hasWeakLinkage() &&
      First->Identity !=
          Theirs.getFnAttribute(ImportedFromMark).getValueAsString())
    return Refuse("'" + First->Path + "'");
  return Error::success();
}

Error Resolver::addCandidate(const std::string &Path, bool IsDependency) {
  Expected<std::unique_ptr<MemoryBuffer>> File = readInput(Path);
  if (!File)
    return File.takeError();
  Candidate &New = Candidates.emplace_back();
  New.Path = Path;
  New.File = std::move(*File);
  New.Bitcode = New.File->getBuffer();
  if (identify_magic(New.Bitcode) == file_magic::elf_shared_object)
    if (Error Err = readLibrary(New))
      return createFileError(Path, std::move(Err));

  // This reads only the symbols. Unreadable code must do no harm in a member
  // that nothing uses, and a use is reported as an undefined symbol.
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> Code = readSymbols(Context, New.getCode());
  if (!Code) {
    warn(toString(Code.takeError()));
    return Error::success();
  }
  for (GlobalValue &Symbol : (*Code)->global_values()) {
    if (!isOffered(Symbol))
      continue;
    StringRef Name = ompabi::splitIdentity(Symbol.getName()).first;
    if (auto *F = dyn_cast<Function>(&Symbol)) {
      if (Error Err = checkOverride(New, *F))
        return Err;
      if (New.Dynamic.contains(Name))
        FirstExporters.try_emplace(Name, F->hasWeakLinkage() ? nullptr : &New);
    }
    if (IsDependency)
      continue;
    Offer Next{New.Identity.empty()         ? Offer::Member
               : New.Dynamic.contains(Name) ? Offer::Exported
                                            : Offer::NotOnHost,
               &New, Symbol.getName().str()};
    // The host gets such a symbol from elsewhere, so the library's is private.
    if (Next.Rank == Offer::NotOnHost && HostSymbols.contains(Name))
      continue;
    if (auto [Known, IsNew] = Offers.try_emplace(Name, Next);
        Next.Rank < Known->second.Rank)
      Known->second = Next;
  }
  return Error::success();
}

/// Returns the offers for what is undefined now, and gives each
/// undefined variable the name that it has in its library's exports.
SmallVector<const Resolver::Offer *> Resolver::findNeeded() {
  SmallVector<const Offer *> Needed;
  for (GlobalObject &Symbol : make_early_inc_range(Program.global_objects())) {
    auto Found = Offers.find(Symbol.getName());
    if (!Symbol.isDeclaration() || Symbol.use_empty() || Found == Offers.end())
      continue;
    const Offer &Chosen = Found->second;
    // As on the host, a weak reference takes no member from an archive.
    if (Chosen.Rank == Offer::Member && Symbol.hasExternalWeakLinkage())
      continue;
    if (GlobalValue *Imported = Program.getNamedValue(Chosen.Name);
        Imported && Imported != &Symbol) {
      Symbol.replaceAllUsesWith(Imported);
      Symbol.eraseFromParent();
      continue;
    }
    Symbol.setName(Chosen.Name);
    if (Asked.insert(Chosen.Name).second)
      Needed.push_back(&Chosen);
  }
  return Needed;
}

/// Makes the references within \p Code reach what they reach on the host. The
/// host's own binding of variables is followed at run time.
void Resolver::bindSymbols(const Candidate &Library, Module &Code) const {
  for (GlobalValue &Symbol : Code.global_values()) {
    StringRef Name = Symbol.getName();
    if (!isOffered(Symbol) || !ompabi::splitIdentity(Name).second.empty())
      continue;
    auto *F = dyn_cast<Function>(&Symbol);
    // The mark speaks of the library's regions, and not of this link's.
    if (F)
      F->removeFnAttr(CalledByRegionMark);
    if (!defines(Name) && Offers.lookup(Name).From == &Library) {
      if (F && Library.Dynamic.lookup(Name) && !F->hasWeakODRLinkage())
        F->addFnAttr(ImportedFromMark, Library.Identity);
      Symbol.setLinkage(GlobalValue::WeakAnyLinkage);
    } else if (F && isOverridden(Library, *F)) {
      F->deleteBody();
    } else {
      Symbol.setLinkage(GlobalValue::InternalLinkage);
    }
  }
}

Error Resolver::take(Candidate &From) {
  From.IsUsed = true;
  std::unique_ptr<Module> Code;
  if (Error Err = Linker.Read(From.getCode()).moveInto(Code))
    return Err;
  if (From.Identity.empty())
    return Linker.Link(std::move(Code));
  bindSymbols(From, *Code);
  LLVMContext &Context = Program.getContext();
  Program.getOrInsertNamedMetadata(ImportsMetadata)
      ->addOperand(MDNode::get(
          Context,
          MDString::get(
              Context,
              (From.Identity + sys::path::filename(From.Path)).str())));
  return linkInto(Program, std::move(Code), "'" + From.Path + "'",
                  llvm::Linker::LinkOnlyNeeded);
}

/// Each object defines the pointer to a variable that it uses, but the host
/// sets only those that it has too. For the others, takes the library's.
void Resolver::borrowReferences() {
  for (GlobalVariable &Pointer : Program.globals()) {
    StringRef Name = Pointer.getName();
    Candidate *From = Offers.lookup(Name).From;
    if (From && !HostSymbols.contains(Name) &&
        Name.consume_back(ReferenceSuffix) && From->Dynamic.contains(Name)) {
      Pointer.setInitializer(nullptr);
      Pointer.setLinkage(GlobalValue::ExternalLinkage);
    }
  }
}

/// A map clause sets the program's pointer to a `link` variable. Imported code
/// sees that only if the host takes the library's pointer for the same one.
Error Resolver::checkReferences(const Candidate &Library) const {
  for (const GlobalVariable &Pointer : Program.globals()) {
    auto [Name, Identity] = ompabi::splitIdentity(Pointer.getName());
    if (StringRef Variable = Name; Identity == Library.Identity &&
                                   Variable.consume_back(ReferenceSuffix) &&
                                   Library.Dynamic.contains(Variable) &&
                                   HostSymbols.contains(Name) &&
                                   !Library.Dynamic.lookup(Name))
      return createStringError(
          "the device code of '" + Library.Path + "' cannot use this link's " +
          describe(Variable) + "; let the library export '" + Name +
          "' too, without -Bsymbolic");
  }
  return Error::success();
}

Expected<std::vector<std::string>> Resolver::run() {
  borrowReferences();
  for (SmallVector<const Offer *> Needed; !(Needed = findNeeded()).empty();)
    for (const Offer *Next : Needed)
      if (Error Err =
              defines(Next->Name) ? Error::success() : take(*Next->From))
        return Err;
  std::vector<std::string> Libraries;
  for (const Candidate &Next : Candidates)
    if (Next.IsUsed && !Next.Identity.empty()) {
      if (Error Err = checkReferences(Next))
        return Err;
      Libraries.push_back(Next.Path);
    }
  return Libraries;
}

} // namespace

Expected<std::vector<std::string>>
resolveSymbols(Module &Program, const Inputs &Files, ObjectLinker Linker) {
  Resolver Symbols(Program, Files, Linker);
  for (const std::string &Path : Files.Candidates)
    if (Error Err = Symbols.addCandidate(Path, /*IsDependency=*/false))
      return Err;
  for (const std::string &Path : Files.Dependencies)
    if (Error Err = Symbols.addCandidate(Path, /*IsDependency=*/true))
      return Err;
  return Symbols.run();
}

} // namespace offload::link
