// Drivers are loaded at run time, so that one binary starts on any machine.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace hullspeed::gpu {

/// A shared library. It is never unloaded, since drivers leave threads and exit handlers behind.
class Library {
 public:
  /// Loads the first of `files` that can be found. Throws an Error that calls the library `title`.
  Library(std::string_view title, std::initializer_list<const char*> files);

  /// Throws Error if it is missing.
  void* symbol(const char* name) const;

 private:
  void* handle_ = nullptr;
};

/// The program or shared library that this code or data is part of.
std::filesystem::path file_holding(const void* address);

/// A function of a library, with its name for error messages.
template <typename Signature>
struct Function;

template <typename Result, typename... Arguments>
struct Function<Result(Arguments...)> {
  Function(const Library& library, const char* symbol)
      : name(symbol), call(reinterpret_cast<Result (*)(Arguments...)>(library.symbol(symbol))) {}

  const char* name;
  Result (*call)(Arguments...);
};

}  // namespace hullspeed::gpu
