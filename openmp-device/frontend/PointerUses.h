//===- PointerUses.h - What a region does with its pointers -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A flow-insensitive analysis of a target region and of all that it calls. It
// tracks pointer values from the cells that store them to the operators that
// use them. A cell is a variable, a member of a struct (one cell for all
// objects of the struct), or all other memory that holds one type of pointer.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_POINTERUSES_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_POINTERUSES_H

#include "Mend.h"

#include "llvm/ADT/SetVector.h"

#include <deque>

namespace offload::frontend {

/// Whether \p Type is a pointer or a reference to data.
bool isDataAddress(QualType Type);
/// Whether an object of \p Type is or contains such a pointer or reference.
bool holdsPointers(QualType Type);

class PointerUses {
public:
  /// A cell or an expression, and what may happen to its value.
  struct Node {
    enum UseTy : unsigned {
      Dereferenced = 1,
      Indexed = 2,
      /// A function without a visible body can reach the value.
      Exposed = 4,
      Subtracted = 8,
      /// The value is compared with one that may be dereferenced.
      Bound = 16,
      /// The value may outlast the region, or serve as a number. So the program
      /// could tell the host's address from the device's.
      Observed = 32
    };

    bool is(unsigned Wanted) const { return Uses & Wanted; }

    unsigned Uses = 0;
    /// Equal for all nodes whose values may be compared with each other. Null
    /// if the value is never compared.
    Node *Comparison = nullptr;
    /// The types with pointers in them to which the value may be cast.
    llvm::SmallSetVector<const Type *, 1> Casts;
    /// The nodes that the value may come from.
    SmallVector<Node *, 1> Sources;
  };

  /// Stands for a captured variable, or for `this`.
  using Root = const void *;
  static Root getRoot(const CapturedStmt::Capture &Capture);

  PointerUses(ASTContext &Context, OMPExecutableDirective &Region);

  /// \p Owner, if not null, is a root for which isOnlyAccessed() holds.
  const Node &getField(const FieldDecl &Field, Root Owner) const;
  /// \p Variable is null for `this`.
  const Node &getVariable(const VarDecl *Variable) const;
  const Node &getMemory(QualType Pointer) const;

  /// Whether the region only names members of \p Captured, and hands the object
  /// to nothing. The members of such an object are cells of their own.
  bool isOnlyAccessed(Root Captured) const {
    return !Escaped.contains(Captured);
  }
  bool isOnlyRead(Root Captured) const {
    return isOnlyAccessed(Captured) && !Written.contains(Captured);
  }
  /// Whether a virtual call or an unseen function may get an object of \p Class
  /// through a pointer to one of its polymorphic bases.
  bool isExposedAsBase(const CXXRecordDecl &Class) const;

  /// The global variables with pointers in them that the code names.
  llvm::SetVector<const VarDecl *> Globals;
  /// Whether the region may call a function of the program's whose body is not
  /// known. A template may still get its body at the end of the file.
  bool HasUnseenCallee = false;

private:
  /// Builds the nodes from the AST, in PointerFlow.cpp.
  class Collector;
  enum NodeKind : unsigned { Value, Stored, This, Result, Memory };
  using Key = std::tuple<unsigned, const void *, const void *>;

  /// The address of this object is the root of `this`.
  static constexpr char ThisRoot = 0;

  static const Type *getBareType(QualType Type) {
    return Type.getCanonicalType().getTypePtr();
  }
  static Key getMemoryKey(QualType Pointer);
  Node &get(Key Name);
  const Node &find(Key Name) const;
  /// Passes each use, cast and comparison back to the nodes' sources.
  void propagate();

  std::deque<Node> Nodes;
  llvm::DenseMap<Key, Node *> ByKey;
  /// What operators do with the values of nodes. propagate() starts from these.
  SmallVector<std::pair<Node *, unsigned>> Seeds;
  SmallVector<std::pair<Node *, const Type *>> Casts;
  SmallVector<Node *> Comparisons;
  llvm::DenseSet<Root> Escaped, Written;
  llvm::DenseSet<const Type *> ExposedTypes;
};

} // namespace offload::frontend

#endif
