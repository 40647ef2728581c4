//===- Table.td - The table of API functions ---------------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every function that liboffload exports has one entry in Upstream.td or in
// Extensions.td. This file defines what an entry may say. generate.py turns the
// entries into the entry points, the public header and the reference page.
//
// The entry point of a function F checks the parameters in order, as their
// classes below say, and then calls `Error FImpl(...)`, which a file of
// liboffload/src defines.
//
//===----------------------------------------------------------------------===//

//===-- Kinds of handle ---------------------------------------------------===//

// A handle's C type, and the struct in src/Objects.h that it stands for.
class HandleKind<string type, string object> {
  string Type = type;
  string Object = object;
}

def Platform : HandleKind<"ol_platform_handle_t", "PlatformObject">;
def Device : HandleKind<"ol_device_handle_t", "DeviceObject">;
def Queue : HandleKind<"ol_queue_handle_t", "QueueObject">;
def Event : HandleKind<"ol_event_handle_t", "EventObject">;
def Program : HandleKind<"ol_program_handle_t", "ProgramObject">;
def Symbol : HandleKind<"ol_symbol_handle_t", "SymbolObject">;
def Recording : HandleKind<"olx_recording_handle_t", "RecordingObject">;
def Image : HandleKind<"olx_image_handle_t", "TextureObject">;
def Sampler : HandleKind<"olx_sampler_handle_t", "SamplerObject">;

//===-- Parameters --------------------------------------------------------===//
// A pointer or a handle must not be null unless it has `if_null`, which
// completes the documentation's sentence "If X is null, ...".

class Parameter<string type, string name> {
  string Type = type;
  string Name = name;
  // What the entry point checks: "none", "handle", "non-null" or "non-zero".
  string Check = "none";
  string IfNull = "";
  // The parameter that counts this array's elements. An empty one may be null.
  string Count = "";
  // The struct that a handle stands for.
  string Object = "";
  // The method of tracing::CallLine that prints it for OFFLOAD_TRACE, and
  // another parameter that the method needs.
  string Print = "addValue";
  string PrintWith = "";
}

// Passed on unchecked.
class Value<string type, string name> : Parameter<type, name>;

// A size that must not be 0.
class NonZeroSize<string name> : Parameter<"size_t", name> {
  let Check = "non-zero";
}

// The implementation gets a Live<Object> &, which keeps the object alive during
// the call. With `if_null` it gets a Live<Object> *.
class Handle<HandleKind kind, string name, string if_null = "">
    : Parameter<kind.Type, name> {
  let Check = "handle";
  let Object = kind.Object;
  let IfNull = if_null;
}

// A pointer to data or to a function. OFFLOAD_TRACE prints only its address.
class Pointer<string type, string name, string if_null = "">
    : Parameter<type, name> {
  let Check = "non-null";
  let IfNull = if_null;
}

// A pointer to a struct that OFFLOAD_TRACE prints, with operator<<.
class PrintedStruct<string type, string name> : Pointer<type, name> {
  let Print = "addStruct";
}

// A pointer to `count` elements.
class Array<string type, string name, string count> : Pointer<type, name> {
  let Count = count;
}

// A string that ends with a null character.
class Text<string name, string if_null = "">
    : Pointer<"const char *", name, if_null> {
  let Print = "addText";
}

// Receives a result. OFFLOAD_TRACE prints a scalar one after a successful call.
class Out<string type, string name, string if_null = "">
    : Pointer<type, name, if_null> {
  let Print = "addResult";
}

// Receives a new handle.
class OutHandle<HandleKind kind, string name, string if_null = "">
    : Out<kind.Type # " *", name, if_null>;

// Receives the answer to a query. The parameter `key` decides its type.
class OutInfo<string name, string key> : Pointer<"void *", name> {
  let Print = "addInfo";
  let PrintWith = key;
}

def UserData : Value<"void *", "UserData">;
def Ownership : Value<"olx_ownership_t", "Ownership">;

//===-- Roles -------------------------------------------------------------===//
// A role tells the runtime what a function means to it. FunctionRole.h says
// what follows from each. The arguments of a role are names of parameters.

class Role<string kind> {
  // An enumerator of FunctionRole.
  string Kind = kind;
  // The parameter that names the memory or handle in question, and those with
  // an allocation's size and type. The summary lists leaks from them.
  string Subject = "";
  string Size = "";
  string Type = "";
}

def Plain : Role<"Plain">;
def Initializes : Role<"Initialize">;
def ShutsDown : Role<"ShutDown">;
def Builds : Role<"Build">;
def Annotates : Role<"Annotate">;
def Releases : Role<"Release">;

class Allocates<string address, string size, string type> : Role<"Allocate"> {
  let Subject = address;
  let Size = size;
  let Type = type;
}
class ImportsMemory<string address> : Role<"Import"> { let Subject = address; }
class Frees<string address> : Role<"Free"> { let Subject = address; }
class Destroys<string handle> : Role<"Destroy"> { let Subject = handle; }

//===-- Entries -----------------------------------------------------------===//

class Function<list<Parameter> parameters, Role role> {
  list<Parameter> Parameters = parameters;
  Role Role = role;
}

// A function that LLVM's OffloadAPI.h declares and documents. It also gets the
// twin with the suffix WithCodeLoc.
class Upstream<list<Parameter> parameters, Role role = Plain>
    : Function<parameters, role>;

// A part of the public header and of the reference page. Parts keep the order
// that they have in Extensions.td. In `Doc`, blank lines separate paragraphs, a
// paragraph may be a list of "- " items, and `backticks` mark parameters.
class Documented {
  code Doc = ?;
}

// An olx function.
class Extension<list<Parameter> parameters, Role role = Plain>
    : Function<parameters, role>, Documented;

// A heading, with an optional introduction.
class Section<string title, code doc = ""> : Documented {
  string Title = title;
  let Doc = doc;
}

// Declarations of types and macros in C, with their comments.
class Types<code source> : Documented {
  code Source = source;
  let Doc = "";
}

include "Upstream.td"
include "Extensions.td"
