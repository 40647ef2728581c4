//===- PointerGraph.h - Describes where data holds pointers -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_POINTERGRAPH_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_POINTERGRAPH_H

#include "MapHintABI.h"
#include "PointerUses.h"

namespace offload::frontend {

/// Builds a pointer graph of MapHintABI.h from types. Adding edges needs the
/// AST, and emitting them does not.
class PointerGraph {
public:
  /// The graph gets the pointers that \p Uses knows to be used, or all pointers
  /// if that is null. \p Uses must stay alive while edges are added.
  explicit PointerGraph(ASTContext &Context, const PointerUses *Uses = nullptr);

  /// Adds kernel argument number \p Index. \p Flags are for an argument that
  /// refers to a pointer.
  void addArgument(unsigned Index, const CapturedStmt::Capture &Capture,
                   QualType Type, uint32_t Flags);
  void addVariable(const VarDecl &Variable, StringRef Symbol);
  void addVirtualTable(const CXXRecordDecl &Class, StringRef Symbol,
                       int64_t Size);

  /// Whether the runtime would have nothing to do.
  bool empty() const { return Lists.front().empty() && !HeadFlags; }
  /// Returns the address of the head.
  llvm::GlobalVariable *emit(llvm::Module &M) const;
  /// Emits the graph into the registry, unless it is empty.
  void emitIntoRegistry(llvm::Module &M) const;

private:
  using Use = PointerUses::Node;
  using EdgeData = omptarget::PointerEdge;

  /// Says which pointers of an object count.
  struct Selection {
    /// Every pointer, because unknown code may get the object.
    bool TakesAll;
    /// The captured object, if its members are cells of their own.
    PointerUses::Root Owner = nullptr;
  };
  struct Edge : EdgeData {
    /// The symbol whose address is the `Position`, if there is one.
    std::string Symbol;
    /// The index of the children in `Lists`, or 0 if there are none.
    size_t Children = 0;
    /// The type of the objects, until their children are looked up.
    QualType Target;
    Selection Among = {};
    /// Whether the objects cannot be bases of larger ones.
    bool IsComplete = false;
    /// Whether the pointer is a member of a closure object.
    bool IsCapture = false;
  };
  using EdgeList = std::vector<Edge>;
  /// A pointer whose group, that of the pointers it may be compared with, is
  /// not complete yet.
  struct Candidate {
    /// One for each type that the pointer's target may have.
    EdgeList Edges;
    const void *Group;
    /// Whether the group may reach beyond the struct that holds the pointer.
    bool ReachesOut;
  };
  using Candidates = std::vector<Candidate>;

  void addRoot(Edge Root);
  void addNamed(const Edge &Root, const VarDecl &Variable, uint32_t Flags);
  Edge leadTo(QualType Type, Selection Among, bool IsComplete, int64_t Count);
  EdgeList leadToTargets(QualType Pointer, const Use &How, Selection Among);
  Candidate describePointer(QualType Pointer, int64_t Offset, const Use *How,
                            Selection Among);
  void resolve(Edge &Next);
  void collect(QualType Type, int64_t Offset, Selection Among, bool IsComplete,
               EdgeList &List, Candidates &Open);
  void collectMembers(const RecordDecl &Record, int64_t Offset, Selection Among,
                      EdgeList &List, Candidates &Open);
  static void closeGroups(Candidates &Inner, EdgeList &List, Candidates *Outer);

  ASTContext &Context;
  const PointerUses *Uses;
  uint32_t HeadFlags = 0;
  bool NeedsRegistry = false;
  /// The first list has the children of the head.
  std::deque<EdgeList> Lists;
  /// How many of the lists have had their edges resolved.
  size_t NumResolved = 1;
  llvm::DenseMap<std::tuple<const Type *, PointerUses::Root, unsigned>, size_t>
      ListOfType;
};

} // namespace offload::frontend

#endif
