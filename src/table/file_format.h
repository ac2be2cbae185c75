// Which format a file of results is in.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "hullspeed/error.h"

namespace hullspeed::table {

std::string format_by_extension(const std::filesystem::path& file);
bool is_arrow_format(std::string_view format);
Error unusable_format(const std::filesystem::path& file, const std::string& format);

}  // namespace hullspeed::table
