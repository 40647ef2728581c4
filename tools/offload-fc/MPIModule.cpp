//===- MPIModule.cpp - Lets flang use gfortran's MPI ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Distributions build MPI with gfortran. flang can call its library, but cannot
// read its module files. Nor can Debian's flang read its `mpif.h`, which has
// `real(16)` in the interfaces of MPI_Sizeof. All other names of the module
// `mpi` that need a declaration are in that header.
//
//===----------------------------------------------------------------------===//

#include "MPIModule.h"
#include "Flang.h"

#include "clang/Options/Options.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::fc {

/// The text of the first file \p Name in \p Folders, or an empty text.
static std::string readFirst(const Words &Folders, StringRef Name) {
  for (const std::string &Folder : Folders)
    if (auto Text = expectedToOptional(readFile((Folder + "/" + Name).str())))
      return *Text;
  return "";
}

Error addMPIModule(Session &Run, Words &Command) {
  using namespace clang::options;
  opt::InputArgList Flags = parseFlags(ArrayRef(Command).slice(1), FlangOption);
  Words Folders = Flags.getAllArgValues(OPT_I);
  std::string Header = readFirst(Folders, "mpif.h");
  // gfortran compresses a module file with gzip.
  if (Header.empty() || !readFirst(Folders, "mpi.mod").starts_with("\x1f\x8b"))
    return Error::success();

  std::string Own = Run.getPath("mpi"), Source = Own + "/mpi.f90";
  if (std::error_code Code = sys::fs::create_directory(Own))
    return createFileError(Own, Code);
  Header = Regex("include *.mpif-sizeof\\.h.").sub("", Header);
  if (Error Err = joinErrors(
          writeFile(Own + "/mpif.h", Header),
          writeFile(Source, "module mpi\ninclude 'mpif.h'\nend module\n")))
    return Err;
  Words Compile = {Command[0], "-fsyntax-only", "-w", "-J" + Own, Source};
  for (const std::string &Folder : Folders)
    Compile.push_back("-I" + Folder);
  Command.insert(Command.begin() + 1, "-I" + Own);
  return Run.run(Compile);
}

} // namespace offload::fc
