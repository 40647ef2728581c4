//===- PassLibrary.h - Declares named passes from a table -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A pass is a plain function. A library lists its passes in a Passes.def:
//
//   OFFLOAD_PASS("merge-barriers", mergeBarriers, "One line of help")
//   OFFLOAD_PIPELINE("legalize", "merge-barriers,dce", "One line of help")
//
// and expands that table in one source file:
//
//   constexpr offload::passes::PassInfo Table[] = {
//   #include "Passes.def"
//   };
//   const offload::passes::PassLibrary MyPasses{"Title", Table};
//
// The function's first parameter, `Module &` or `Function &`, makes it a module
// pass or a function pass. It may also take, in this order:
//
//   - the analysis manager of that unit of IR;
//   - a StringRef, which receives the text between the brackets of `name<a;b>`.
//
// It returns void, PreservedAnalyses, or an Error to refuse the code. The first
// refusal ends the pipeline, and PassRunner::run returns it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_PASSES_PASSLIBRARY_H
#define OFFLOAD_SUPPORT_PASSES_PASSLIBRARY_H

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

#include <algorithm>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace offload::passes {

/// One row of a Passes.def. Exactly one of the last three members is set.
struct PassInfo {
  llvm::StringRef Name, Help;
  bool TakesParameters = false;
  void (*AddToModule)(llvm::ModulePassManager &, llvm::StringRef) = nullptr;
  void (*AddToFunction)(llvm::FunctionPassManager &, llvm::StringRef) = nullptr;
  /// The passes that a pipeline's name stands for, in the syntax of `-passes`.
  llvm::StringRef Pipeline;
};

/// The passes of one part of the project.
struct PassLibrary {
  /// The heading in `offload-opt --print-passes`.
  llvm::StringRef Title;
  llvm::ArrayRef<PassInfo> Passes;
  /// Registers analyses, or passes at the extension points of `default<O2>`.
  /// offload-opt calls this for every library, whatever the module's target.
  void (*Extend)(llvm::PassBuilder &) = nullptr;
};

namespace detail {

/// A string literal as a template argument. LLVM asks a pass's type for its
/// name, so each pass needs a type of its own.
template <size_t Size> struct PassName {
  constexpr PassName(const char (&From)[Size]) {
    std::copy_n(From, Size, Text);
  }
  char Text[Size];
};

/// Hands each error in \p Err to the diagnostic handler of \p Context.
void diagnose(llvm::LLVMContext &Context, llvm::Error Err);

/// Whether a pass of the running pipeline has reported an error.
bool hasFailed(const llvm::LLVMContext &Context);

/// Adapts the function \p Run to LLVM's pass managers.
template <PassName Name, auto Run> struct NamedPass;

template <PassName Name, typename ResultT, typename UnitT, typename... Rest,
          ResultT (*Run)(UnitT &, Rest...)>
struct NamedPass<Name, Run> : llvm::PassInfoMixin<NamedPass<Name, Run>> {
  using Unit = std::remove_const_t<UnitT>;
  using Manager = llvm::AnalysisManager<Unit>;

  explicit NamedPass(llvm::StringRef Parameters) : Parameters(Parameters) {}

  static llvm::StringRef name() { return Name.Text; }
  /// Our passes lower the code, so `optnone` must not skip them.
  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(Unit &IR, Manager &Analyses) {
    if (hasFailed(IR.getContext()))
      return llvm::PreservedAnalyses::all();
    std::tuple<Manager &, llvm::StringRef> Optional(Analyses, Parameters);
    auto Call = [&] { return Run(IR, std::get<Rest>(Optional)...); };
    if constexpr (std::is_same_v<ResultT, llvm::PreservedAnalyses>) {
      return Call();
    } else {
      if constexpr (std::is_void_v<ResultT>)
        Call();
      else
        diagnose(IR.getContext(), Call());
      return llvm::PreservedAnalyses::none();
    }
  }

  static constexpr PassInfo describe(llvm::StringRef Help) {
    PassInfo Info{Name.Text, Help,
                  (std::is_same_v<Rest, llvm::StringRef> || ...)};
    auto Add = [](llvm::PassManager<Unit> &Passes, llvm::StringRef Text) {
      Passes.addPass(NamedPass(Text));
    };
    if constexpr (std::is_same_v<Unit, llvm::Module>)
      Info.AddToModule = Add;
    else
      Info.AddToFunction = Add;
    return Info;
  }

  std::string Parameters;
};

} // namespace detail
} // namespace offload::passes

#define OFFLOAD_PASS(NAME, FUNCTION, HELP)                                     \
  ::offload::passes::detail::NamedPass<NAME, &(FUNCTION)>::describe(HELP),
#define OFFLOAD_PIPELINE(NAME, PASSES, HELP)                                   \
  {.Name = (NAME), .Help = (HELP), .Pipeline = (PASSES)},

#endif
