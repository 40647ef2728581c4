//===- PassRunner.cpp - Runs pipelines of named passes --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PassRunner.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace offload::passes {
namespace {

/// Collects a context's errors while a pipeline runs. Other diagnostics go to
/// the handler that the context had before.
struct CollectingHandler final : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() != DS_Error)
      return Previous && Previous->handleDiagnostics(Info);
    std::string Message;
    raw_string_ostream Stream(Message);
    DiagnosticPrinterRawOStream Printer(Stream);
    Info.print(Printer);
    Messages.push_back(std::move(Message));
    return true;
  }

  Error takeErrors() {
    Error All = Error::success();
    for (const std::string &Message : std::exchange(Messages, {}))
      All = joinErrors(std::move(All), createStringError(Twine(Message)));
    return All;
  }

  std::unique_ptr<DiagnosticHandler> Previous;
  std::vector<std::string> Messages;
};

/// LLVM's `verify` ends the process, which a library must not do.
Error checkIR(const Module &M, StringRef When) {
  std::string Faults;
  raw_string_ostream Stream(Faults);
  if (!verifyModule(M, &Stream))
    return Error::success();
  return createStringError("the device code is not valid LLVM IR" +
                           Twine(When.empty() ? "" : " ") + When + ": " +
                           StringRef(Faults).rtrim());
}

constexpr PassInfo CommonTable[] = {
    OFFLOAD_PASS("check-ir", checkIR,
                 "Refuses invalid IR; the parameter goes into the message")};
constexpr PassLibrary CommonPasses{"Common passes", CommonTable};

} // namespace

void detail::diagnose(LLVMContext &Context, Error Err) {
  handleAllErrors(std::move(Err), [&](const ErrorInfoBase &Failure) {
    Context.emitError(Failure.message());
  });
}

bool detail::hasFailed(const LLVMContext &Context) {
  return Context.getDiagHandlerPtr()->HasErrors;
}

PassRunner::PassRunner(StringRef Job, ArrayRef<const PassLibrary *> Libraries,
                       TargetMachine *Target)
    : Libraries(Libraries), Target(Target), Dumper(Job, Target) {
  this->Libraries.push_back(&CommonPasses);
#ifndef NDEBUG
  StringSet<> Names;
  for (const PassLibrary *Library : this->Libraries)
    for (const PassInfo &Pass : Library->Passes) {
      bool IsNew = Names.insert(Pass.Name).second;
      assert(IsNew && "two passes have the same name");
    }
#endif
}

const PassInfo *PassRunner::find(StringRef Element,
                                 StringRef &Parameters) const {
  StringRef Name = Element.take_until([](char C) { return C == '<'; });
  Parameters = Element.drop_front(Name.size());
  bool HasParameters = Parameters.consume_front("<");
  if (HasParameters && !Parameters.consume_back(">"))
    return nullptr;
  for (const PassLibrary *Library : Libraries)
    for (const PassInfo &Pass : Library->Passes)
      if (Pass.Name == Name && (Pass.TakesParameters || !HasParameters))
        return &Pass;
  return nullptr;
}

void PassRunner::appendSteps(StringRef Pipeline,
                             SmallVectorImpl<StringRef> &Steps) const {
  while (!Pipeline.trim().empty()) {
    int Depth = 0;
    StringRef Step = Pipeline.take_until([&](char C) {
      Depth += (C == '(') - (C == ')');
      return C == ',' && Depth == 0;
    });
    Pipeline = Pipeline.substr(Step.size() + 1);
    Step = Step.trim();
    StringRef Parameters;
    const PassInfo *Pass = find(Step, Parameters);
    if (Pass && !Pass->Pipeline.empty())
      appendSteps(Pass->Pipeline, Steps);
    else
      Steps.push_back(Step);
  }
}

void PassRunner::registerPasses(PassBuilder &Builder) const {
  auto Parse = [this](auto PassInfo::*Add) {
    return [this, Add](StringRef Element, auto &Passes,
                       ArrayRef<PassBuilder::PipelineElement> Nested) {
      StringRef Parameters;
      const PassInfo *Pass = find(Element, Parameters);
      if (!Pass || !(Pass->*Add) || !Nested.empty())
        return false;
      (Pass->*Add)(Passes, Parameters);
      return true;
    };
  };
  using Elements = ArrayRef<PassBuilder::PipelineElement>;
  Builder.registerPipelineParsingCallback(
      std::function<bool(StringRef, ModulePassManager &, Elements)>(
          Parse(&PassInfo::AddToModule)));
  Builder.registerPipelineParsingCallback(
      std::function<bool(StringRef, FunctionPassManager &, Elements)>(
          Parse(&PassInfo::AddToFunction)));
  for (const PassLibrary *Library : Libraries)
    if (Library->Extend)
      Library->Extend(Builder);
}

Error PassRunner::run(Module &M, StringRef Pipeline) {
  LLVMContext &Context = M.getContext();
  PassInstrumentationCallbacks Callbacks;
  // A pass that fails may leave broken IR to the others of its step.
  Callbacks.registerShouldRunOptionalPassCallback(
      [&](StringRef, const Any &) { return !detail::hasFailed(Context); });
  PipelineTuningOptions Tuning;
  Tuning.LoopVectorization = Tuning.SLPVectorization = true;
  PassBuilder Builder(Target, Tuning, std::nullopt, &Callbacks);
  registerPasses(Builder);

  // SPIR-V has no C library, so LLVM must not turn one call into another.
  TargetLibraryInfoImpl LibraryInfo(M.getTargetTriple());
  if (M.getTargetTriple().isSPIRV())
    LibraryInfo.disableAllFunctions();

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Functions.registerPass([&] { return TargetLibraryAnalysis(LibraryInfo); });
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  if (Instrument) {
    // Options such as -print-after look a pass up by this mapping.
    for (const PassLibrary *Library : Libraries)
      for (const PassInfo &Pass : Library->Passes)
        Callbacks.addClassToPassName(Pass.Name, Pass.Name);
    Instrument(Callbacks, Modules);
  }

  SmallVector<StringRef> Steps;
  appendSteps(Pipeline, Steps);
  std::vector<ModulePassManager> Managers(Steps.size());
  for (auto [Step, Manager] : zip(Steps, Managers))
    if (Error Err = Builder.parsePassPipeline(Manager, Step))
      return Err;

  auto Owner = std::make_unique<CollectingHandler>();
  CollectingHandler &Handler = *Owner;
  Handler.Previous = Context.getDiagnosticHandler();
  Context.setDiagnosticHandler(std::move(Owner));
  scope_exit Restore([&] {
    std::unique_ptr<DiagnosticHandler> Previous = std::move(Handler.Previous);
    Context.setDiagnosticHandler(std::move(Previous));
  });

  if (Error Err = Dumper.dump(M, "input", Steps))
    return Err;
  for (auto [Index, Manager] : enumerate(Managers)) {
    Manager.run(M, Modules);
    if (Error Err = Handler.takeErrors())
      return Err;
    if (Error Err =
            Dumper.dump(M, Steps[Index], ArrayRef(Steps).drop_front(Index + 1)))
      return Err;
  }
  return Error::success();
}

void PassRunner::printPasses(raw_ostream &OS) const {
  for (const PassLibrary *Library : Libraries) {
    OS << Library->Title << ":\n";
    for (const PassInfo &Pass : Library->Passes) {
      std::string Name = Pass.Name.str() + (Pass.TakesParameters ? "<>" : "");
      OS << "  " << left_justify(Name, 28) << ' ' << Pass.Help << '\n';
      if (!Pass.Pipeline.empty())
        OS << "      = " << Pass.Pipeline << '\n';
    }
  }
}

} // namespace offload::passes
