//===- Names.cpp - Names of kernels, constructs and variables -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FortranIRPasses.h"
#include "IRUtils.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace offload::link {
namespace {

std::string makeKernelPrefix(uint64_t Numbers) {
  return "__omp_offloading_" + utohexstr(Hi_32(Numbers), true) + "_" +
         utohexstr(Lo_32(Numbers), true) + "_";
}

/// The text of \p Variable, if that is a string of the compiler's own.
std::optional<StringRef> getOwnText(const GlobalVariable &Variable) {
  auto *Text = dyn_cast_if_present<ConstantDataArray>(
      Variable.hasLocalLinkage() ? Variable.getInitializer() : nullptr);
  if (Text && Text->isCString())
    return Text->getAsCString();
  return std::nullopt;
}

/// Replaces \p Old in the names of symbols, and in the strings that name them.
void replaceInNames(Module &M, StringRef Old, StringRef New) {
  auto Translate = [&](StringRef Text) {
    auto [Before, After] = Text.split(Old);
    return (Before + New + After).str();
  };
  for (GlobalObject &Symbol : M.global_objects())
    if (Symbol.getName().contains(Old))
      Symbol.setName(Translate(Symbol.getName()));
  for (GlobalVariable &Variable : M.globals())
    if (auto Text = getOwnText(Variable); Text && Text->contains(Old))
      Variable.replaceInitializer(
          ConstantDataArray::getString(M.getContext(), Translate(*Text)));
  for (Function &F : M)
    if (DISubprogram *Info = F.getSubprogram())
      for (auto [I, Operand] : enumerate(Info->operands()))
        if (auto *Text = dyn_cast_if_present<MDString>(Operand);
            Text && Text->getString().contains(Old))
          Info->replaceOperandWith(
              I, MDString::get(M.getContext(), Translate(Text->getString())));
}

} // namespace

/// flang names a kernel `__omp_offloading_<disk>_<inode>_<procedure>_l<line>`.
/// That gives two builds of one file the same kernels, and two builds from
/// copies of a file different objects. So \p Hash replaces the two numbers.
Error nameFortranKernels(Module &M, StringRef Hash) {
  uint64_t Numbers = 0;
  if (Hash.getAsInteger(16, Numbers))
    return createStringError("fortran-name-kernels needs a hexadecimal number, "
                             "not '" +
                             Hash + "'");
  NamedMDNode *Table = M.getNamedMetadata("omp_offload.info");
  if (!Table)
    return Error::success();

  // An included file has its own inode. Both sides number the regions alike.
  enum { Kind, Disk, Inode, Order = 6 };
  std::map<uint64_t, uint64_t> FileOfRegion;
  for (MDNode *Row : Table->operands()) {
    auto Get = [&](unsigned Column) {
      return mdconst::extract<ConstantInt>(Row->getOperand(Column))
          ->getZExtValue();
    };
    if (Get(Kind) != 0)
      continue;
    FileOfRegion[Get(Order)] = Make_64(Get(Disk), Get(Inode));
    Metadata *Zero = Row->getOperand(Kind);
    Row->replaceOperandWith(Disk, Zero);
    Row->replaceOperandWith(Inode, Zero);
  }
  SmallSetVector<uint64_t, 2> Files(from_range,
                                    make_second_range(FileOfRegion));
  for (uint64_t File : Files)
    replaceInNames(M, makeKernelPrefix(File), makeKernelPrefix(Numbers++));

  // Each shared library must launch its own kernel, even if another library
  // has one of the same name.
  for (GlobalVariable &Variable : M.globals())
    if (Variable.getName().ends_with(".region_id") &&
        !Variable.hasLocalLinkage())
      Variable.setVisibility(GlobalValue::HiddenVisibility);
  return Error::success();
}

/// flang tells the runtime no place for a target region, and the module's name
/// for the file of any other construct. The calls' own places are right.
void locateConstructs(Module &M) {
  OpenMPIRBuilder Places(M);
  Places.initialize();
  for (CallInst *Call : collect<CallInst>(M)) {
    const DILocation *Place = Call->getDebugLoc();
    if (!Place || !calleeOf(Call) ||
        !calleeOf(Call)->getName().starts_with("__tgt_target_"))
      continue;
    SmallString<128> Path = Place->getFilename();
    sys::path::make_absolute(Place->getDirectory(), Path);
    uint32_t Size = 0;
    Constant *Text = Places.getOrCreateSrcLocStr(
        Place->getScope()->getSubprogram()->getName(), Path, Place->getLine(),
        Place->getColumn(), Size);
    Call->setArgOperand(0, Places.getOrCreateIdent(Text, Size));
  }
}

/// flang describes a mapped variable as ";file;name;line;column;;", and clang
/// as ";name;file;line;column;;".
void orderMapNames(Module &M) {
  DenseMap<Constant *, Constant *> Ordered;
  auto Order = [&](Constant *Old) -> Constant * {
    auto *Variable = dyn_cast<GlobalVariable>(Old);
    std::optional<StringRef> Text =
        Variable ? getOwnText(*Variable) : std::nullopt;
    SmallVector<StringRef> Fields;
    Text.value_or("").split(Fields, ';');
    constexpr size_t FromName = 5;
    if (Fields.size() < FromName + 2)
      return Old;
    // The file's name may have semicolons of its own.
    std::rotate(Fields.begin() + 1, Fields.end() - FromName,
                Fields.end() - FromName + 1);
    Constant *&New = Ordered[Old];
    if (!New)
      New = IRBuilder<>(M.getContext())
                .CreateGlobalString(join(Fields, ";"), "", 0, &M);
    return New;
  };
  for (GlobalVariable *List : to_vector(make_pointer_range(M.globals())))
    if (List->getName().starts_with(".offload_mapnames"))
      if (auto *Names = dyn_cast<ConstantArray>(List->getInitializer()))
        List->setInitializer(ConstantArray::get(
            Names->getType(),
            to_vector(map_range(Names->operand_values(), [&](Value *Name) {
              return Order(cast<Constant>(Name));
            }))));
}

} // namespace offload::link
