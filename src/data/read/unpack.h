// Turns the bytes of a file, compressed or not, into UTF-8 text.
#pragma once

#include <string>
#include <vector>

namespace hullspeed::data {

/// A file's text in UTF-8, and its name for messages.
struct TextFile {
  std::string name, text;
};

/// The text, or one for each price file in a zip archive. Throws Error if the bytes are damaged, are not
/// text, or unpack to more than `max_bytes` or to far more than prices ever do.
std::vector<TextFile> unpack(std::string bytes, const std::string& name, std::size_t max_bytes);

}  // namespace hullspeed::data
