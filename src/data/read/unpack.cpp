// Decompresses gzip, xz, zstd, bzip2 and zip files, and converts UTF-16 to UTF-8.
#include "data/read/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include "data/text.h"
#include "hullspeed/error.h"

namespace hullspeed::data {
namespace {

constexpr std::size_t unpack_step = 1 << 16;

/// Counts the bytes that a file unpacks to, and throws Error past its limit. Prices pack about 4 to 1, so a
/// file made to fill the memory is stopped long before `max_bytes`.
class UnpackLimit {
 public:
  UnpackLimit(std::size_t packed, std::size_t max_bytes)
      : limit_(std::min(max_bytes, std::max(std::size_t{256} << 20, 100 * packed))) {}

  void count(std::size_t bytes, const std::string& name) {
    unpacked_ += bytes;
    if (unpacked_ > limit_)
      throw Error(fmt::format("{} unpacks to more than its limit of {} bytes", name, limit_));
  }

 private:
  std::size_t limit_, unpacked_ = 0;
};

[[noreturn]] void refuse_damaged(const std::string& name, const char* reason) {
  throw Error(fmt::format("{} cannot be unpacked, and may be damaged: {}", name,
                          reason != nullptr ? reason : "it ends too soon"));
}

/// With zlib, because libarchive does not check a gzip file's checksum.
std::string gunzip(std::string_view bytes, const std::string& name, UnpackLimit& limit) {
  z_stream stream{};
  if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  std::string text, block(unpack_step, '\0');
  text.reserve(std::min(6 * bytes.size(), std::size_t{1} << 30));
  for (int status = Z_OK; status != Z_STREAM_END || bytes.find_first_not_of('\0') != bytes.npos;) {
    if (status == Z_STREAM_END) inflateReset(&stream);  // Another member follows.
    const std::size_t offered = std::min(bytes.size(), unpack_step);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = static_cast<uInt>(offered);
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = unpack_step;
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) refuse_damaged(name, stream.msg);
    bytes.remove_prefix(offered - stream.avail_in);
    limit.count(unpack_step - stream.avail_out, name);
    text.append(block, 0, unpack_step - stream.avail_out);
  }
  return text;
}

std::vector<TextFile> unarchive(std::string_view bytes, const std::string& name, UnpackLimit& limit) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_xz(reader.get());
  archive_read_support_filter_zstd(reader.get());
  archive_read_support_filter_bzip2(reader.get());
  const bool zip = bytes.starts_with("PK");
  zip ? archive_read_support_format_zip(reader.get()) : archive_read_support_format_raw(reader.get());
  const auto check = [&](auto status) {
    if (status < ARCHIVE_WARN) refuse_damaged(name, archive_error_string(reader.get()));
    return status;
  };
  check(archive_read_open_memory(reader.get(), bytes.data(), bytes.size()));
  std::vector<TextFile> files;
  std::string block(unpack_step, '\0');
  for (archive_entry* entry = nullptr;
       check(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    const char* entry_name = archive_entry_pathname(entry);
    const std::string path = entry_name != nullptr ? entry_name : "unnamed.csv";
    if (path == "[Content_Types].xml" || path == "mimetype")
      throw Error(name + " is a workbook. Save its sheet as CSV");
    if (path.ends_with('/') || path.starts_with("__MACOSX/") || path.ends_with(".DS_Store")) continue;
    TextFile file{zip ? fmt::format("{}!{}", name, path) : name};
    while (const la_ssize_t size = archive_read_data(reader.get(), block.data(), block.size())) {
      if (size < 0) refuse_damaged(name, archive_error_string(reader.get()));
      limit.count(size, name);
      file.text.append(block, 0, size);
    }
    files.push_back(std::move(file));
  }
  // Vendors put a report or a licence beside the prices.
  const auto is_csv = [](const TextFile& file) {
    return same_word(file.name.substr(file.name.rfind('.') + 1), "csv");
  };
  if (std::ranges::any_of(files, is_csv)) std::erase_if(files, std::not_fn(is_csv));
  if (files.empty()) throw Error(name + " holds no files");
  std::ranges::sort(files, {}, &TextFile::name);
  return files;
}

void decode(TextFile& file) {
  std::string& text = file.text;
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    const std::unique_ptr<std::remove_pointer_t<iconv_t>, decltype(&iconv_close)> converter(
        iconv_open("UTF-8", "UTF-16"), iconv_close);
    std::string utf8(text.size() * 3 / 2, '\0');
    char *in = text.data(), *out = utf8.data();
    std::size_t in_left = text.size(), out_left = utf8.size();
    iconv(converter.get(), &in, &in_left, &out, &out_left);
    if (in_left > 1) throw Error(file.name + " is not valid UTF-16. Save it again as UTF-8");
    utf8.resize(utf8.size() - out_left);
    text = std::move(utf8);
  }
  if (text.starts_with("\ufeff")) text.erase(0, 3);
  while (text.ends_with('\x1a') || text.ends_with('\0')) text.pop_back();
  if (std::string_view(text).substr(0, 4096).find('\0') != text.npos) {
    throw Error(file.name + " is not text. Save the prices as CSV, in UTF-8");
  }
}

}  // namespace

std::vector<TextFile> unpack(std::string bytes, const std::string& name, std::size_t max_bytes) {
  UnpackLimit limit(bytes.size(), max_bytes);
  std::vector<TextFile> files;
  if (bytes.starts_with("\x1f\x8b")) {
    files.push_back({name, gunzip(bytes, name, limit)});
  } else if (std::ranges::any_of(std::array{"PK\x03\x04", "PK\x05\x06",
                                            "\xfd"
                                            "7zXZ",
                                            "\x28\xb5\x2f\xfd", "BZh"},
                                 [&](const char* magic) { return bytes.starts_with(magic); })) {
    files = unarchive(bytes, name, limit);
  } else {
    limit.count(bytes.size(), name);
    files.push_back({name, std::move(bytes)});
  }
  for (TextFile& file : files) decode(file);
  return files;
}

}  // namespace hullspeed::data
