// Finds Node-API in the program that loads the addon. An import library would have to name that program, and
// Electron, or an application that ships a renamed node.exe, has a name of its own.
#include <windows.h>

namespace {

FARPROC find_in_host(const char* name) {
  if (const FARPROC function = GetProcAddress(GetModuleHandleW(nullptr), name)) return function;
  // A program that embeds Node has it in a library.
  const HMODULE library = GetModuleHandleW(L"libnode.dll");
  return library ? GetProcAddress(library, name) : nullptr;
}

}  // namespace

// A call to a `dllimport` function goes through a pointer of this name. scripts/compile.ts gives the list.
#define IMPORT(name) FARPROC __imp_##name = find_in_host(#name);
extern "C" {
NODE_API_FUNCTIONS
}
