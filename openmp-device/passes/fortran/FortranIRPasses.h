//===- FortranIRPasses.h - Passes on flang's IR -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_FORTRAN_FORTRANIRPASSES_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_FORTRAN_FORTRANIRPASSES_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace offload::link {

// Names.cpp
llvm::Error nameFortranKernels(llvm::Module &M, llvm::StringRef Hash);
void locateConstructs(llvm::Module &M);
void orderMapNames(llvm::Module &M);

// HostTeams.cpp
void forkTeamsLoops(llvm::Module &M);

// Retarget.cpp
void retargetFortran(llvm::Module &M);
void passScalarsAsIntegers(llvm::Module &M);
void alignDescriptors(llvm::Module &M);
void followLinks(llvm::Module &M);

// RuntimeCalls.cpp
void markFortranPlaces(llvm::Module &M);
void prepareRuntimeCalls(llvm::Module &M);
void translateFortranTypes(llvm::Module &M);
void addFortranEntries(llvm::Module &M);

// Reductions.cpp
void mendArrayReductions(llvm::Module &M);

// Complex.cpp
void passComplexAsC(llvm::Module &M);

// Loops.cpp
void lowerCallbackLoops(llvm::Module &M);
void reorderNests(llvm::Module &M);

// Subscripts.cpp
void splitSubscripts(llvm::Function &F);

// Outlined.cpp
void inlineConstructs(llvm::Module &M);
void unpackCaptures(llvm::Module &M);
void hoistTeamsReductions(llvm::Module &M);
void dropLastBarriers(llvm::Module &M);
void privatizeTemporaries(llvm::Module &M);

} // namespace offload::link

#endif
