#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hullspeed {

/// ` Did you mean 'close'?` if one of `names` is a likely spelling of `word`; otherwise empty.
std::string suggestion(std::string_view word, std::span<const std::string> names);

}  // namespace hullspeed
