//===- KernelNames.cpp - Different regions get different kernels ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang names a kernel `__omp_offloading_<disk>_<inode>_<function>_l<line>`,
// and the linker keeps one kernel of each name. That merges the regions of
// internal functions from different objects, and makes a build depend on where
// its files lie. This mend replaces the two numbers with a hash of the
// translation unit. For an inline function or a template it uses a hash of that
// function alone, so that the copies in several objects still share one kernel.
//
//===----------------------------------------------------------------------===//

#include "EntryTable.h"
#include "HostNotes.h"
#include "Sources.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/xxhash.h"

namespace offload::frontend {
namespace {

constexpr llvm::StringLiteral KernelPrefix = "__omp_offloading_",
                              EntryPrefix = ".offloading.entry.";

/// Replaces names wherever they stand in a module, also inside other names.
class Renamer {
public:
  void add(StringRef Old, StringRef New) { Table[Old] = New; }

  void run(llvm::Module &M) const {
    for (llvm::GlobalObject &Symbol : M.global_objects()) {
      if (auto New = translate(Symbol.getName()))
        Symbol.setName(*New);
      if (auto *Variable = dyn_cast<llvm::GlobalVariable>(&Symbol))
        renameInText(*Variable);
      else if (auto *F = dyn_cast<llvm::Function>(&Symbol))
        renameIn(F->getSubprogram());
    }
    for (llvm::MDNode *Row : M.getNamedMetadata(EntryTable)->operands())
      renameIn(Row);
  }

private:
  std::optional<std::string> translate(StringRef Text) const {
    auto Try = [&](size_t Begin, size_t End) -> std::optional<std::string> {
      auto Found = Table.find(Text.slice(Begin, End));
      if (Found == Table.end())
        return std::nullopt;
      return (Text.take_front(Begin) + Found->second + Text.substr(End)).str();
    };
    size_t Begin = Text.find(KernelPrefix);
    if (Begin == StringRef::npos)
      return Try(Text.starts_with(EntryPrefix) ? EntryPrefix.size() : 0,
                 Text.size());
    // The name of a kernel ends with its line.
    for (size_t At = Begin; (At = Text.find("_l", At + 1)) != StringRef::npos;)
      if (auto New = Try(Begin, Text.find_first_not_of("0123456789", At + 2)))
        return New;
    return std::nullopt;
  }

  void renameInText(llvm::GlobalVariable &Variable) const {
    auto *Text = dyn_cast_if_present<llvm::ConstantDataArray>(
        Variable.hasInitializer() ? Variable.getInitializer() : nullptr);
    if (!Text || !Text->isCString() || !Variable.hasLocalLinkage())
      return;
    if (auto New = translate(Text->getAsCString()))
      Variable.replaceInitializer(
          llvm::ConstantDataArray::getString(Variable.getContext(), *New));
  }

  void renameIn(llvm::MDNode *Node) const {
    for (unsigned I = 0; Node && I < Node->getNumOperands(); ++I)
      if (auto *Text = dyn_cast_if_present<llvm::MDString>(Node->getOperand(I)))
        if (auto New = translate(Text->getString()))
          Node->replaceOperandWith(
              I, llvm::MDString::get(Node->getContext(), *New));
  }

  llvm::StringMap<std::string> Table;
};

class KernelNames final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    if (OnDevice || !At.Function ||
        !isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      return;
    if (!At.Function->isExternallyVisible())
      return;
    const FunctionDecl *Pattern =
        At.Function->getTemplateInstantiationPattern();
    unsigned Line =
        Context.getSourceManager().getPresumedLineNumber(D.getBeginLoc());
    FunctionsAt[Line].insert(hash(Pattern ? *Pattern : *At.Function));
  }

  void editModule(llvm::Module &M) override {
    if (!M.getNamedMetadata(EntryTable))
      return;
    if (OnDevice)
      return applyHostNames(M);
    uint64_t Unit = getUnitHash(Compiler);
    for (llvm::MDNode *Row : M.getNamedMetadata(EntryTable)->operands())
      chooseName(M, {Row}, Unit);
    // The table keeps the old names, by which the device's pass looks up
    // regions.
    auto Rows = llvm::to_vector(M.getNamedMetadata(EntryTable)->operands());
    M.getNamedMetadata(EntryTable)->clearOperands();
    Names.run(M);
    for (llvm::MDNode *Row : Rows)
      M.getNamedMetadata(EntryTable)->addOperand(Row);
    // Each shared library must launch its own kernel, even if another library
    // has one of the same name.
    for (llvm::GlobalVariable &Variable : M.globals())
      if (Variable.getName().ends_with(".region_id") &&
          !Variable.hasLocalLinkage())
        Variable.setVisibility(llvm::GlobalValue::HiddenVisibility);
  }

private:
  /// Hashes the function's text after preprocessing.
  uint64_t hash(const FunctionDecl &Function) {
    auto [Known, IsNew] = Hashes.try_emplace(&Function);
    if (IsNew) {
      PrintingPolicy Policy = Context.getPrintingPolicy();
      Policy.AnonymousTagLocations = false;
      Policy.PrintAsCanonical = true;
      std::string Text;
      llvm::raw_string_ostream Stream(Text);
      if (const Stmt *Body = Function.getBody())
        Body->printPretty(Stream, nullptr, Policy);
      Known->second = llvm::xxh3_64bits(Text);
    }
    return Known->second;
  }

  static std::string makePrefix(uint32_t First, uint32_t Second) {
    return (KernelPrefix + llvm::utohexstr(First, true) + "_" +
            llvm::utohexstr(Second, true) + "_")
        .str();
  }
  static std::string makePrefix(uint64_t Hash) {
    return makePrefix(llvm::Hi_32(Hash), llvm::Lo_32(Hash));
  }

  /// Chooses the new name for one row of the host's table.
  void chooseName(llvm::Module &M, EntryRow Row, uint64_t Unit) {
    auto Add = [&](const Twine &Old, const Twine &New) {
      Names.add(Old.str(), New.str());
      addHostNote(M, "names", Old.str(), New.str());
    };
    StringRef Name = Row.getName();
    if (Row.isKernel()) {
      unsigned Line = Row.getNumber(EntryRow::Line);
      llvm::GlobalValue *Parent = M.getNamedValue(Name);
      uint64_t Hash = Unit;
      if (Parent && FunctionsAt.contains(Line) &&
          (Parent->hasLinkOnceODRLinkage() || Parent->hasWeakODRLinkage()))
        Hash = llvm::sum_of(FunctionsAt[Line], uint64_t(0));
      // For a file that is on no disk, the inode is a hash of the file's name.
      // It tells the instances of a generic lambda apart; see
      // LambdaRegions.cpp.
      constexpr uint32_t NoDisk = 0xdeadf17e;
      if (Row.getNumber(EntryRow::Disk) == NoDisk)
        Hash += Row.getNumber(EntryRow::Inode);
      std::string Rest = (Name + "_l" + Twine(Line)).str();
      return Add(makePrefix(Row.getNumber(EntryRow::Disk),
                            Row.getNumber(EntryRow::Inode)) +
                     Rest,
                 makePrefix(Hash) + Rest);
    }
    // The address of an `indirect` function is named like a kernel.
    if (StringRef Rest = Name; Rest.consume_front(KernelPrefix))
      return Add(Name,
                 makePrefix(Unit) + Rest.split('_').second.split('_').second);
    // The pointer to a static `link` variable has the inode in its name too.
    constexpr llvm::StringLiteral Suffix = "_decl_tgt_ref_ptr";
    if (!Name.ends_with(Suffix))
      return;
    StringRef Variable = Name.drop_back(Suffix.size()).rsplit('_').first;
    if (llvm::GlobalValue *Static = M.getNamedValue(Variable);
        Static && Static->hasLocalLinkage() &&
        !M.getNamedValue(Name.drop_back(Suffix.size())))
      Add(Name, Variable + "_" + llvm::utohexstr(Unit, true) + Suffix);
  }

  /// Gives the device's symbols the names that the host's pass has chosen.
  void applyHostNames(llvm::Module &M) {
    for (const HostNote &Note : getHostNotes(Compiler, "names"))
      Names.add(Note.Key, Note.Value);
    Names.run(M);
    llvm::Type *Number = llvm::Type::getInt32Ty(M.getContext());
    llvm::Metadata *Zero =
        llvm::ConstantAsMetadata::get(llvm::Constant::getNullValue(Number));
    for (llvm::MDNode *Row : M.getNamedMetadata(EntryTable)->operands())
      if (EntryRow{Row}.isKernel())
        for (unsigned Column : {EntryRow::Disk, EntryRow::Inode})
          Row->replaceOperandWith(Column, Zero);
    // The hash cannot cover flags that only the device's pass gets. If two
    // objects differ only in such flags, LLVM's linker finds two values for
    // this module flag, and prints the flag's name as an error.
    M.addModuleFlag(llvm::Module::Error,
                    "the kernels of " + llvm::utohexstr(getUnitHash(Compiler)) +
                        ": two compilations of a file differ only on the "
                        "device; give each a macro of its own with -D",
                    llvm::Lo_32(hashSources(Compiler)));
  }

  llvm::DenseMap<const FunctionDecl *, uint64_t> Hashes;
  /// The hashes of the functions that have a region at each line.
  llvm::DenseMap<unsigned, llvm::SmallSet<uint64_t, 1>> FunctionsAt;
  Renamer Names;
};

} // namespace

std::unique_ptr<Mend> createKernelNames(CompilerInstance &Compiler) {
  return std::make_unique<KernelNames>(Compiler);
}

} // namespace offload::frontend
