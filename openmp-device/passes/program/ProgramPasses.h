//===- ProgramPasses.h - Passes that form one program -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These passes turn linked objects into a closed program, with its runtime and
// its library, and with only direct calls. Passes.def has their names and
// order.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_PROGRAM_PROGRAMPASSES_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_PROGRAM_PROGRAMPASSES_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace offload::link {

// Linking.cpp
void prepareObject(llvm::Module &Object);
void markFastMath(llvm::Module &M);
llvm::Error linkRuntime(llvm::Module &M, llvm::StringRef Path);
llvm::Error linkLibrary(llvm::Module &M);

// Exports.cpp
void dropKernels(llvm::Module &M);
void markLibrary(llvm::Module &M, llvm::StringRef Identity);
void exportLibrary(llvm::Module &M, llvm::StringRef Identity);
void listImports(llvm::Module &M);

// SharedVariables.cpp
void shareVariables(llvm::Module &M);

// VirtualCalls.cpp
void markVirtualCalls(llvm::Module &M);
void translateTablePointers(llvm::Module &M);

// Flatten.cpp
void flattenPointers(llvm::Module &M);
void inlineDebugBodies(llvm::Module &M);

// Printf.cpp
void bindStreams(llvm::Module &M);
void simplifyPrintf(llvm::Module &M);
void promoteFloatArguments(llvm::Module &M);

// Fortran.cpp
llvm::Error linkFortranRuntime(llvm::Module &M);
llvm::Error checkFortran(const llvm::Module &M);

// Library.cpp
void defineLibrary(llvm::Module &M);

// Constructors.cpp
void addConstructorKernels(llvm::Module &M);

// Symbols.cpp
void wrapSymbols(llvm::Module &Object, llvm::StringRef Names);
void yieldDefinitions(llvm::Module &Object, llvm::StringRef Names);
void internalize(llvm::Module &M);
void noteReferrers(llvm::Module &M);
llvm::Error checkDefined(const llvm::Module &M);

// Calls.cpp
llvm::Error checkSignatures(llvm::Module &M);
void shareIndirectCalls(llvm::Module &M);
void makeCallsDirect(llvm::Module &M);
void lowerVariableArguments(llvm::Module &M);
void copyByValueArguments(llvm::Module &M);

} // namespace offload::link

#endif
